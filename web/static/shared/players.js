// Choosing a team's players from those who have played before, or typing a new one.

import { request } from "./api.js";
import { h, icon, put } from "./dom.js";

const MAX_PLAYERS = 4;
const MAX_SUGGESTIONS = 12;

// For suggestions only, so it may be looser than the server's rule.
const keyOf = (name) => name.normalize("NFKC").toLowerCase().replace(/[\s'`\u02bc\u2018\u2019]+/g, " ").trim();

/** Those who play most come first. */
export const knownPlayers = () =>
  request("GET", "/players").then(
    ({ players }) => players.map((player) => player.name),
    () => [],
  );

/** A new name takes the place of the one just removed, which it may be mending. The same name goes last. */
function withPlayer({ players, removed }, name) {
  const at = removed && removed.name !== name ? removed.at : players.length;
  return [...players.slice(0, at), name, ...players.slice(at)];
}

/** A name that was typed and not yet added plays too. */
export const playersOf = (team) => (team.typed?.trim() ? withPlayer(team, team.typed.trim()) : team.players);

/**
 * A field for each of two teams, which edits their `players` and `typed` in place and then calls `changed(team)`.
 * `nameOf(side)` is the field's name in a refusal.
 */
export function playerFields(teams, known, nameOf, changed) {
  const redraws = [];
  return teams.map((team, side) => {
    const update = () => {
      for (const redraw of redraws) redraw();
      changed(team);
    };
    const chosen = h("div", { class: "chips chosen", "data-colour": team.colour });
    const offered = h("div", { class: "chips offered" });
    const box = h("input", {
      name: nameOf(side),
      "aria-label": `Add a ${team.colour} player`,
      value: team.typed,
      maxlength: 40,
      autocomplete: "off",
      enterkeyhint: "done",
    });
    const add = (name) => {
      const spelt = known.find((past) => past.toLowerCase() === name.toLowerCase()) ?? name;
      if (name) Object.assign(team, { players: withPlayer(team, spelt), removed: null });
      box.value = team.typed = "";
      update();
    };
    const remove = (index) => () => {
      team.removed = { at: index, name: team.players.splice(index, 1)[0] };
      update();
    };
    const chip = (label, onclick, ...content) =>
      h("button", { type: "button", "aria-label": label, onclick }, content);
    const addTyped = chip(`Add to ${team.colour}`, () => add(box.value.trim()), icon("plus"));
    box.addEventListener("input", () => {
      team.typed = box.value;
      update();
    });
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      add(box.value.trim());
    });

    function redraw() {
      const isFull = team.players.length >= MAX_PLAYERS;
      const taken = teams.flatMap((each) => each.players.map(keyOf));
      const free = known.filter(
        (name) => !taken.includes(keyOf(name)) && keyOf(name).includes(keyOf(box.value)),
      );
      box.disabled = addTyped.disabled = isFull;
      box.placeholder = isFull ? "The team is full" : "Add a player";
      put(
        chosen,
        team.players.map((name, at) => chip(`Remove ${name}`, remove(at), h("bdi", {}, name), icon("close"))),
      );
      const suggestion = (name) => chip(`${name} plays ${team.colour}`, () => add(name), h("bdi", {}, name));
      put(offered, !isFull && free.slice(0, MAX_SUGGESTIONS).map(suggestion));
    }
    redraws.push(redraw);
    redraw();
    return h(
      "div",
      { class: "field", role: "group", "aria-label": `The ${team.colour} players` },
      h(
        "span",
        {},
        h("span", { class: "disc", "data-colour": team.colour }),
        " Players, in the order they throw",
      ),
      chosen,
      h("div", { class: "add-player" }, box, addTyped),
      offered,
    );
  });
}
