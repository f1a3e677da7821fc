// The line score: one column an end.

import { disc, endAddress, named, upTo } from "./controls.js";
import { h, icon } from "./dom.js";

const MAX_EMPTY_ENDS = 12; // a very long game shows its ends as they come

/** `correct(number)`, where given, makes each score a button, and each played end's number a link to its page. */
export function lineScore(game, correct = null, marked = game.next_end) {
  const played = game.ends.length;
  const numbers = upTo(Math.max(played, game.next_end ?? 0, Math.min(game.scheduled_ends, MAX_EMPTY_ENDS)));
  const column = (number) => ({
    class: number === marked ? "now" : number > game.scheduled_ends && "extra",
  });

  const heading = (number) =>
    correct && number <= played
      ? h("a", { href: endAddress(game, number), "aria-label": `See end ${number}` }, String(number))
      : String(number);

  function cell(team, number) {
    const end = game.ends[number - 1];
    if (!end) {
      const hasHammer = number === game.next_end && game.hammer === team.colour;
      return h("td", column(number), hasHammer && [icon("hammer"), h("span", { class: "unseen" }, "hammer")]);
    }
    const scored = end.team === team.colour;
    const text = `${scored ? end.points : 0}${end.state === "provisional" ? "?" : ""}`;
    const look = { class: `points ${scored ? "scored" : ""} ${end.state}` };
    const action = {
      "aria-label": `${team.label} ${text}: correct end ${number}`,
      "data-key": `end-${number}-${team.colour}`,
      onclick: () => correct(number),
    };
    return h(
      "td",
      column(number),
      correct ? h("button", { ...look, ...action }, text) : h("span", look, text),
    );
  }

  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("th", { scope: "col" }, "End"),
        numbers.map((number) => h("th", { scope: "col", ...column(number) }, heading(number))),
      ),
    ),
    h(
      "tbody",
      {},
      game.teams.map((team) =>
        h(
          "tr",
          { "data-colour": team.colour },
          h("th", { scope: "row" }, h("div", {}, disc(team.colour), named(team))),
          numbers.map((number) => cell(team, number)),
        ),
      ),
    ),
  );
}
