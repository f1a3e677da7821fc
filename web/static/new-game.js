// Starting a game. Everything is filled in from the last one, so the second tap starts it.

import { currentState, request } from "./api.js";
import {
  GAME_NAMES,
  capital,
  colourSelect,
  field,
  pieceWord,
  segments,
  starts,
  teamButton,
  tick,
} from "./controls.js";
import { attempt, confirm, h, icon, put, sheet, stored } from "./dom.js";

const USUAL = {
  coin: { ends: 5, pieces: 4, colours: ["red", "blue"], endChoices: [5, 10] },
  table: { ends: 8, pieces: 8, colours: ["red", "yellow"], endChoices: [4, 8] },
};
const RECENT_NAMES = 8;

/** The game on the board outranks this screen's memory, which outranks the table's description. */
function planFor(kind) {
  const { game, table } = currentState();
  const usual = USUAL[kind];
  const own = table.game === kind ? table : {};
  const last = game?.game === kind ? game : null;
  const described = JSON.stringify([own.teams, own.pieces]);
  const remembered = stored.get(`plan.${kind}`);
  if (!last && remembered?.described === described) return remembered;
  return {
    described,
    game: kind,
    ends: last?.scheduled_ends ?? usual.ends,
    pieces: last?.pieces ?? own.pieces ?? usual.pieces,
    teams: (own.teams ?? usual.colours).map((colour, side) => ({
      colour: last?.teams[side].colour ?? colour,
      name: game?.teams[side].name ?? "",
    })),
    options: { ...last?.options },
  };
}

export const newGame = attempt(async (kind) => {
  const { game, table } = currentState();
  const isUnderWay = game && !game.finished;
  if (
    isUnderWay &&
    !(await confirm(
      "Leave this game?",
      "It is not finished. You can resume it from History.",
      "Start a new game",
    ))
  )
    return;
  const first = [kind, game?.game, table.game, "table"].find((name) => name in USUAL);
  const recent = request("GET", "/games").then(
    ({ games }) => [...new Set(games.flatMap((past) => past.teams.map((team) => team.name)))].filter(Boolean),
    () => [],
  );
  sheet("New game", (close) => form(planFor(first), recent, close));
});

function form(plan, recent, close) {
  const root = h("form", { class: "stack", onsubmit: (event) => event.preventDefault() });
  const chips = h("div", { class: "chips", role: "group", "aria-label": "Recent names" });
  const startButtons = h("div", { class: "row fill starts" });
  const extras = h("details", {});
  let names = [];
  let nextSide = 0;

  const begin = attempt(async (first) => {
    if (!root.reportValidity()) return;
    const { game, ends, pieces, teams, options } = plan;
    await request("POST", "/games", {
      game,
      ends,
      pieces,
      teams,
      options,
      first,
      if_revision: currentState().game?.revision ?? 0,
    });
    stored.set(`plan.${game}`, plan);
    close();
  });

  // Redraws, and leaves the focus on the control in the same place.
  const edit = (change) => (value) => {
    const controls = () => [...root.querySelectorAll("button, input, select")];
    const at = controls().indexOf(document.activeElement);
    change(value);
    draw();
    controls()[at]?.focus({ preventScroll: true });
  };

  function drawStarts() {
    const label = (team) => ({ ...team, label: team.name.trim() || capital(team.colour) });
    put(
      startButtons,
      plan.options.opening_draw
        ? h("button", { type: "button", class: "primary", onclick: () => begin(null) }, "Start with the draw")
        : plan.teams.map((team) => teamButton(label(team), () => begin(team.colour), starts(team))),
    );
  }

  function drawChips() {
    const use = (name) =>
      edit(() => {
        plan.teams[nextSide].name = name;
        nextSide = 1 - nextSide;
      });
    const unused = names
      .filter((name) => !plan.teams.some((team) => team.name === name))
      .slice(0, RECENT_NAMES);
    put(
      chips,
      unused.map((name) => h("button", { type: "button", onclick: use(name) }, name)),
    );
    chips.hidden = !unused.length;
  }

  function teamRow(team, side) {
    const recolour = edit((colour) => {
      const rival = plan.teams[1 - side];
      if (rival.colour === colour) rival.colour = team.colour;
      team.colour = colour;
    });
    const oninput = (event) => {
      team.name = event.target.value;
      nextSide = 1 - side;
      drawStarts();
    };
    const name = {
      "aria-label": `Name of team ${side + 1}`,
      placeholder: "Name (optional)",
      value: team.name,
      maxlength: 40,
    };
    return h(
      "div",
      { class: "team-row", "data-colour": team.colour },
      colourSelect(`Colour of team ${side + 1}`, team.colour, recolour),
      h("input", { ...name, autocomplete: "off", oninput, onfocus: () => (nextSide = side) }),
    );
  }

  function count(label, key, choices, most) {
    const isOther = !choices.includes(plan[key]);
    const box = h("input", {
      type: "number",
      min: 1,
      max: most,
      placeholder: "Other",
      "aria-label": `${label}: another number`,
      value: isOther && plan[key],
    });
    const row = segments(
      label,
      choices.map((number) => [number, String(number)]),
      plan[key],
      edit((number) => (plan[key] = number)),
    );
    box.oninput = () => {
      plan[key] = Number(box.value) || USUAL[plan.game][key];
      for (const button of row.children)
        button.setAttribute("aria-pressed", Number(button.textContent) === plan[key]);
    };
    return field(label, h("div", { class: "count" }, row, box));
  }

  function drawExtras() {
    const { options } = plan;
    const set = (key) =>
      edit((on) => {
        options[key] = on;
        if (!options.free_guard_zone) options.world_curling_guard_zone = false;
      });
    const option = (key, label, note) => tick(label, options[key], set(key), note);
    const on = Object.values(options).filter(Boolean).length;
    put(
      extras,
      h("summary", {}, on ? `Options (${on} on)` : "Options"),
      plan.game === "table" && [
        option("opening_draw", "Opening draw", "One stone each; the nearer team chooses who starts."),
        option("free_guard_zone", "Free guard zone", "Guards may not be knocked out before the fifth stone."),
        options.free_guard_zone &&
          option(
            "world_curling_guard_zone",
            "World Curling guard zone",
            "Not the house, only the other team's guards, five stones.",
          ),
        option(
          "world_curling_back_line",
          "World Curling back line",
          "A stone stays until it is wholly across.",
        ),
      ],
      option("draw_allowed", "Allow a draw", "A level game stops, with no extra ends."),
    );
  }

  function draw() {
    const swap = edit(
      () => ([plan.teams[0].colour, plan.teams[1].colour] = [plan.teams[1].colour, plan.teams[0].colour]),
    );
    const kinds = Object.keys(USUAL).map((kind) => [kind, GAME_NAMES[kind]]);
    const switchGame = edit((kind) => {
      const typed = plan.teams.map((team) => team.name);
      plan = planFor(kind);
      plan.teams.forEach((team, side) => (team.name = typed[side] || team.name));
    });
    drawChips();
    drawExtras();
    drawStarts();
    put(
      root,
      segments("Game", kinds, plan.game, switchGame),
      h(
        "div",
        { class: "pair" },
        plan.teams.map(teamRow),
        h("button", { type: "button", "aria-label": "Swap colours", onclick: swap }, icon("swap")),
      ),
      chips,
      h(
        "div",
        { class: "row fill" },
        count("Ends", "ends", USUAL[plan.game].endChoices, 999),
        count(`${capital(pieceWord(plan.game))}s a side`, "pieces", [4, 8], 16),
      ),
      extras,
      plan.game === "coin" &&
        h("p", { class: "muted" }, "The team that has played Coin Curling the longest starts."),
      startButtons,
    );
  }

  recent.then((found) => {
    names = found;
    drawChips();
  });
  draw();
  return root;
}
