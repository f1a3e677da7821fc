// From a photo to the game's record.

import { labelOf, named, pointKeys, scorePad, scoreWords, teamOf } from "../shared/controls.js";
import { dialog, h, icon } from "../shared/dom.js";
import { closeUpTeam } from "./result.js";

const isDrawing = (game) => game.in_opening_draw && !game.draw_winner;
const stageName = (game) => (isDrawing(game) ? "the opening draw" : `end ${game.next_end}`);
const scoreboard = () => h("a", { class: "button", href: "/" }, "Scoreboard");
const notice = (words, control) => h("div", { class: "notice ask" }, h("p", {}, words), control);
const primary = (words, onclick) =>
  h(
    "button",
    { id: "record", "data-key": "record", class: "primary", onclick },
    icon("check"),
    h("span", {}, words),
  );

/** What a reading would record, if it is sure: the draw's winner, or the end's score. */
export function sureResult(view) {
  if (!view.is_opening_draw) return view.status === "scored" ? view.score : null;
  const team = view.status === "scored" ? view.score.team : closeUpTeam(view);
  return team && { team };
}

/** Why this photo cannot be recorded in the game on the table, with the way on; nothing if it can. */
export function obstacle(view, game, { useForGame }) {
  if (view.game_id !== game.id) {
    const button = h("button", { class: "primary", onclick: useForGame }, `Use it for ${stageName(game)}`);
    return Boolean(game.next_end) && notice("This photo was measured before the game began.", button);
  }
  if (view.is_opening_draw) return !isDrawing(game) && notice("The draw is already decided.", scoreboard());
  if (game.next_end === view.end) return false;
  const end = game.ends[view.end - 1];
  const words = end
    ? `End ${view.end} is recorded: ${scoreWords(game, end)}.`
    : `End ${view.end} is not in play.`;
  return notice(words, scoreboard());
}

/** While corrections are on their way, the score to record is the one that they will give. */
export const pendingRecord = (view, { record }) =>
  sureResult(view) &&
  primary(`Record ${view.is_opening_draw ? "the draw" : `end ${view.end}`} as corrected`, () => record());

export function drawButtons(view, { record, drawAgain }) {
  return [
    sureResult(view) && primary("Record the draw", () => record()),
    view.reason === "tie" && h("button", { onclick: drawAgain }, "A dead heat: draw again"),
  ];
}

export function endButtons(view, game, { record }) {
  const closest = teamOf(game, closeUpTeam(view));
  const deadHeat = view.status === "too_close" && view.margin?.dead_heat;
  return [
    game.in_opening_draw &&
      notice(`${labelOf(game, game.draw_winner)} won the draw, and nobody is named to start.`, scoreboard()),
    sureResult(view) && primary(`Record end ${view.end}: ${scoreWords(game, view.score)}`, () => record()),
    closest &&
      h(
        "div",
        { class: "card field" },
        h("span", {}, "How many points for ", named(closest), "?"),
        pointKeys(closest, game.pieces, (team, points) => record({ team, points })),
      ),
    deadHeat &&
      h("button", { onclick: () => record(deadHeat) }, `A dead heat. Record: ${scoreWords(game, deadHeat)}`),
  ];
}

export function byHandButton(view, game, { record }) {
  async function onclick() {
    const pad = (close) => scorePad(game, (team, points) => close({ team, points }));
    const score = await dialog(`Score end ${view.end}`, pad);
    if (score) record(score);
  }
  return h("button", { onclick }, "Score by hand");
}
