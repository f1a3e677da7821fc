// The call in words, and what the players can do about it.

import {
  capital,
  disc,
  named,
  pieceWord,
  pointKeys,
  scorePad,
  scores,
  teamButton,
  teamOf,
} from "./controls.js";
import { h, icon, sheet } from "./dom.js";
import { magnified, pieceName } from "./measure-photo.js";

const HEADLINES = {
  too_close: "Too close to call",
  needs_review: "Needs a look",
  no_house: "No house found",
  error: "This photo will not do",
};
const WAIVABLE = ["hand", "object", "colours_unclear", "out_of_view"];

const isCloseUp = (view) => view.reason === "out_of_view" && view.closest;
const team = (game, colour) => (game && teamOf(game, colour)) || { colour, label: capital(colour) };
const scoreWords = (game, { team: colour, points }) =>
  colour ? scores(team(game, colour), points) : "Blank end";

/** `game` is the one that the photo was measured for, if it is still on the table. */
export function verdict(view, game) {
  const isScored = view.status === "scored";
  const colour = isScored ? view.score.team : isCloseUp(view) && view.closest;
  let headline = isScored
    ? scoreWords(game, view.score)
    : isCloseUp(view)
      ? `${capital(colour)} is closer`
      : HEADLINES[view.status];
  if (isScored && view.is_opening_draw)
    headline = colour ? [named(team(game, colour)), " won the draw"] : "No legal stone: draw again";
  // A plain call needs no second sentence, unless it carries a warning.
  const note =
    !isScored || view.message.includes(",")
      ? view.message.replace(/^Too close to call (.)/, (_, first) => first.toUpperCase())
      : view.is_corrected && "With your corrections.";
  return h(
    "div",
    { class: `verdict ${colour || isScored ? "" : "unsure"}`, "data-colour": colour },
    h("h2", {}, headline),
    note && h("p", {}, note),
  );
}

/** The players' word on a comparison that the photo cannot settle. */
function rulings(view, edit) {
  const [first, second] = view.margin.windows.map(({ piece }) =>
    view.pieces.find((one) => one.index === piece),
  );
  if (second) {
    const closer = (piece, than) =>
      teamButton(
        team(null, piece.colour),
        () => edit({ edit: "closer", piece: piece.index, than: than.index }),
        " is closer",
      );
    return [closer(first, second), closer(second, first)];
  }
  const [kind, ...labels] =
    view.margin.against === "house"
      ? ["in_house", "It touches", "It misses"]
      : ["in_play", "It is in play", "It is out"];
  return labels.map((label, at) =>
    h("button", { onclick: () => edit({ edit: kind, piece: first.index, holds: at === 0 }) }, label),
  );
}

export function closeMeasure(view, { edit, settings }) {
  if (!view.margin) return null;
  return h(
    "section",
    { class: "card stack", "aria-label": "The deciding measure" },
    h("h3", { id: "gap" }, view.margin.sentence),
    magnified(view),
    !view.margin.is_certain && h("div", { class: "row fill" }, rulings(view, edit)),
    !view.has_millimetres && h("button", { onclick: settings }, "Give the ring's width, for millimetres"),
  );
}

/** One tap where the call is sure; otherwise the players say what was scored. */
export function recording(view, game, { edit, record, winDraw, retake }) {
  const waive =
    WAIVABLE.includes(view.reason) &&
    h(
      "button",
      { onclick: () => edit({ edit: "complete" }) },
      `Every ${pieceWord(view.game)} is marked right`,
    );
  const again = view.status !== "scored" && h("button", { onclick: retake }, icon("camera"), "Try again");
  if (!game || !view.end) return [waive, again];
  if (view.is_opening_draw ? !game.in_opening_draw : game.next_end !== view.end) {
    const what = view.is_opening_draw ? "The draw" : `End ${view.end}`;
    return h(
      "div",
      { class: "notice ask" },
      h("p", {}, `${what} has been decided on another screen.`),
      h("a", { class: "button", href: "/" }, "Scoreboard"),
    );
  }
  const primary = (words, action) =>
    h("button", { id: "record", class: "primary", onclick: action }, icon("check"), h("span", {}, words));
  if (view.is_opening_draw) {
    const winner = view.status === "scored" ? view.score.team : isCloseUp(view);
    return [winner && primary("Record the draw", () => winDraw(winner)), waive, again];
  }
  const byHand = async () => {
    const score = await sheet(`Score end ${view.end}`, (close) =>
      scorePad(game, (colour, points) => close({ team: colour, points })),
    );
    if (score) record(score);
  };
  const closest = isCloseUp(view) && teamOf(game, view.closest);
  const deadHeat = view.status === "too_close" && view.margin?.dead_heat;
  return [
    view.status === "scored" &&
      primary([`Record end ${view.end}: `, scoreWords(game, view.score)], () => record(view.score)),
    closest &&
      h(
        "div",
        { class: "card field" },
        h("span", {}, "How many points for ", named(closest), "?"),
        pointKeys(closest, game.pieces, (colour, points) => record({ team: colour, points })),
      ),
    deadHeat &&
      h(
        "button",
        { onclick: () => record(deadHeat) },
        h("span", {}, "A dead heat. Record: ", scoreWords(game, deadHeat)),
      ),
    waive,
    again && h("div", { class: "row fill" }, again, h("button", { onclick: byHand }, "Score by hand")),
  ];
}

export function pieceList(view, choose) {
  if (!view.pieces.length) return null;
  const standing = (piece) =>
    piece.out ||
    (piece.counts
      ? view.status === "scored"
        ? "counts"
        : "may count"
      : view.must_touch_house && !piece.in_house && "outside");
  const row = (piece) =>
    h(
      "li",
      {},
      h(
        "button",
        { onclick: () => choose(piece) },
        disc(piece.colour),
        h("strong", {}, pieceName(view, piece)),
        " ",
        h("span", { class: piece.counts && "counts" }, standing(piece)),
        " ",
        h("span", { class: "distance" }, piece.distance),
      ),
    );
  const unit = view.has_millimetres ? "" : ", in % of the house's radius";
  return h(
    "section",
    { class: "card", "aria-label": "Pieces" },
    h("ul", { id: "pieces" }, view.pieces.map(row)),
    h("small", {}, `From the button${unit}. ± is a 95% interval.`),
  );
}
