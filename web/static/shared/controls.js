// Controls that several pages share.

import { h, put } from "./dom.js";

export const COLOURS = [
  "red",
  "orange",
  "yellow",
  "green",
  "blue",
  "purple",
  "black",
  "white",
  "silver",
  "gold",
  "copper",
];
export const GAME_NAMES = { coin: "Coin Curling", table: "Table Curling", ice: "Curling" };

export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
export const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
export const pieceWord = (game) => (game === "coin" ? "coin" : "stone");
export const teamOf = (game, colour) => game.teams.find((team) => team.colour === colour);
export const rivalOf = (game, colour) => game.teams.find((team) => team.colour !== colour);
export const disc = (colour) => h("span", { class: "disc", "data-colour": colour, "aria-hidden": "true" });

// Isolated, so that a name written right to left does not reorder the words around it.
export const named = (team) => h("bdi", {}, team.label);

// A name may be singular or plural, so only colours take a verb.
export const isNamed = (team) => team.label !== capital(team.colour);
export const scores = (team, points) =>
  isNamed(team) ? `${points} for ${team.label}` : `${team.label} scores ${points}`;
export const starts = (team) => (isNamed(team) ? " to start" : " starts");
export const labelOf = (game, colour) => teamOf(game, colour)?.label ?? capital(colour);
export const scoreWords = (game, { team, points }) =>
  team ? scores({ colour: team, label: labelOf(game, team) }, points) : "Blank end";

export const totalsWords = (game) =>
  game.teams.map((team) => `${team.label} ${game.totals[team.colour]}`).join(", ");

export function stageWords({ next_end: end, scheduled_ends: ends, in_opening_draw: isDrawing, result }) {
  if (result === "conceded") return "Conceded";
  if (isDrawing) return "Opening draw";
  if (!end) return result ? "Final score" : "Not yet settled";
  return end > ends ? `Extra end ${end - ends}` : `End ${end} of ${ends}`;
}

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const dateWords = (iso) => (isNaN(new Date(iso)) ? "" : DATE.format(new Date(iso)));

export const gameAddress = (game) => `/games/${game.id}`;
export const endAddress = (game, number) => `/games/${game.id}/ends/${number}`;
export const pictureAddress = (name) => `/api/v1/pictures/${encodeURIComponent(name)}`;
export const playerLink = (name) =>
  h("a", { href: `/players?${new URLSearchParams({ name })}` }, h("bdi", {}, name));

/** A table. The first cell of each row heads it. */
export const figures = (headings, rows) =>
  h(
    "table",
    { class: "figures" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((heading) => h(heading ? "th" : "td", { scope: (heading && "col") || null }, heading)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map(([first, ...rest]) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, first),
          rest.map((cell) => h("td", {}, cell)),
        ),
      ),
    ),
  );

export const card = (title, ...content) => h("section", { class: "card stack" }, h("h2", {}, title), content);

export const teamButton = (team, onclick, ...after) =>
  h(
    "button",
    { type: "button", class: "team-button", "data-colour": team.colour, onclick },
    h("span", {}, named(team), after),
  );

/** One key for each score that the team can make. */
export function pointKeys(team, maxPoints, choose, chosen = null) {
  const keys = upTo(maxPoints).map((points) =>
    h(
      "button",
      {
        "aria-label": scores(team, points),
        "aria-current": points === chosen && "true",
        "data-key": `${team.colour}-${points}`,
        onclick: () => choose(team.colour, points),
      },
      String(points),
    ),
  );
  const element = h("div", { class: "keys", "data-colour": team.colour }, keys);
  element.style.setProperty("--across", maxPoints <= 5 ? maxPoints : Math.min(4, Math.ceil(maxPoints / 2)));
  element.style.setProperty("--in-a-row", maxPoints <= 8 ? maxPoints : Math.ceil(maxPoints / 2));
  return element;
}

/** Both teams' keys and a blank. `choose(team, points)`. */
export const scorePad = (game, choose, end = null) =>
  h(
    "div",
    { class: "stack pad" },
    game.teams.map((team) =>
      h(
        "div",
        { class: "field" },
        h("span", {}, disc(team.colour), " Points for ", named(team)),
        pointKeys(team, game.pieces, choose, end?.team === team.colour ? end.points : null),
      ),
    ),
    h(
      "button",
      { "aria-current": end?.team === null && "true", onclick: () => choose(null, 0) },
      "Blank end",
    ),
  );

/** A row of choices, of which one is on. `choices` are [value, label]. */
export function segments(label, choices, chosen, choose) {
  const row = h("div", { class: "segments", role: "group", "aria-label": label });
  const mark = (value) =>
    [...row.children].forEach((button, at) => button.setAttribute("aria-pressed", choices[at][0] === value));
  const pick = (value) => () => {
    mark(value);
    choose(value);
  };
  put(
    row,
    choices.map(([value, text]) => h("button", { type: "button", onclick: pick(value) }, text)),
  );
  mark(chosen);
  return row;
}

export const field = (label, control) =>
  h(control.matches("input, select") ? "label" : "div", { class: "field" }, h("span", {}, label), control);

export const tick = (label, checked, choose, note = null) =>
  h(
    "label",
    { class: "tick" },
    h("input", { type: "checkbox", checked, onchange: (event) => choose(event.target.checked) }),
    h("span", {}, label, note && h("small", {}, note)),
  );

export const colourSelect = (label, chosen, choose, none = false) =>
  h(
    "select",
    { "aria-label": label, onchange: (event) => choose(event.target.value) },
    none && h("option", { value: "" }, none),
    COLOURS.map((colour) => h("option", { value: colour, selected: colour === chosen }, capital(colour))),
  );

/** Redraws, and gives the focus back to the control with the same data-key. */
export function keepingFocus(draw) {
  const key = document.activeElement?.dataset?.key;
  draw();
  if (key) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
