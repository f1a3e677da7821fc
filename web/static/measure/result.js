// The decision in words, and what the players can do about a doubt.

import { GAME_NAMES, capital, disc, labelOf, pieceWord, scoreWords, teamButton } from "../shared/controls.js";
import { h, icon } from "../shared/dom.js";
import { likelyScores, questionCard } from "../shared/question.js";
import { housesOf } from "./modes.js";
import { houseName, magnified, pieceName } from "./photo.js";

const HEADLINES = {
  too_close: "Too close to call",
  needs_review: "Needs a look",
  no_house: "No house found",
  error: "This photo cannot be used",
};
const WAIVABLE = ["hand", "glare", "object", "colours_unclear", "out_of_view"];
const DOUBTS = { doubtful: "unsure", colour_unclear: "colour unclear", line_unclear: "line unclear" };
const NO_GAME = { teams: [] };

/** The closer team, in a close-up that cannot give the points. */
export const closeUpTeam = (view) => (view.reason === "out_of_view" ? view.closest : null);

export const banner = (kind, colour, headline, ...notes) =>
  h("div", { class: `verdict ${kind}`, "data-colour": colour }, h("h2", {}, headline), notes);

function scoredWords(view, game) {
  const { team } = view.score;
  // The sentences below speak of colours, as the photo does.
  const colour = team && labelOf(game, team) !== capital(team) && ` (${team})`;
  if (!view.is_opening_draw) return [h("bdi", {}, scoreWords(game, view.score)), colour];
  return team ? [h("bdi", {}, labelOf(game, team)), colour, " won the draw"] : "No legal stone: draw again";
}

function correctionNote({ corrections, lapsed, views, count }) {
  const notes = [count, views > 1 && `From ${views} views.`, corrections > 0 && "With your corrections."].filter(Boolean);
  if (!lapsed) return notes.length > 0 && h("p", {}, notes.join(" "));
  const what = lapsed === 1 ? "One correction no longer applies" : `${lapsed} corrections no longer apply`;
  return h("p", {}, `${what}, so check the photo.`);
}

/** `game` is the one that the photo was measured for, if it is still on the table. */
export function verdict(view, game) {
  const corrected = correctionNote(view);
  if (view.nearest?.team) {
    const { team, amount, measured } = view.nearest;
    const by = amount && h("p", { class: "amount" }, `by ${amount}`);
    return banner("", team, `${capital(team)} is closer`, by, amount && h("p", {}, measured), corrected);
  }
  if (view.status === "scored") {
    const warning = view.message.includes(",") && h("p", {}, view.message);
    return banner("", view.score.team, scoredWords(view, game ?? NO_GAME), warning, corrected);
  }
  const closest = closeUpTeam(view);
  if (closest)
    return banner("", closest, `${capital(closest)} is closer`, h("p", {}, view.message), corrected);
  const headline = HEADLINES[view.nearest ? "too_close" : view.status];
  // A tie for nearest outside the house is a certain blank, so its message would not fit.
  const message = view.nearest && view.status === "scored" ? "" : view.message.replace(`${headline} `, "");
  return banner("unsure", null, headline, message !== "" && h("p", {}, capital(message)), corrected);
}

/** With no game in play: the rules that the photo was read by, and one tap for the other game's. */
export function rulesNotice(view, { changeGame }) {
  const other = view.game === "coin" ? "table" : "coin";
  const isUnsaid = view.nearest && (view.nearest.team || view.status === "scored");
  return h(
    "div",
    { id: "rules", class: "notice" },
    h("p", {}, h("small", {}, `By the rules of ${GAME_NAMES[view.game]}`), isUnsaid && view.message),
    h("button", { onclick: () => changeGame(other) }, `It is ${GAME_NAMES[other]}`),
  );
}

const rulingButtons = (piece, kind, labels, edit) =>
  labels.map((label, at) =>
    h("button", { onclick: () => edit({ edit: kind, px: piece.px, holds: at === 0 }) }, label),
  );

/** The players' word on a comparison that the photo cannot settle. */
function rulings(view, edit) {
  const [first, second] = view.margin.windows.map(({ piece }) =>
    view.pieces.find((one) => one.index === piece),
  );
  if (second) {
    const closer = (piece, than) =>
      teamButton(
        { colour: piece.colour, label: pieceName(view, piece) },
        () => edit({ edit: "closer", px: piece.px, than_px: than.px }),
        " is closer",
      );
    return [closer(first, second), closer(second, first)];
  }
  return view.margin.against === "house"
    ? rulingButtons(first, "in_house", ["It touches", "It misses"], edit)
    : rulingButtons(first, "in_play", ["It is in play", "It is out"], edit);
}

export function question(view, game, { edit }) {
  const src = `/api/v1/measurements/${view.id}/question.jpg`;
  const card = view.question && questionCard(view.question, { src, scores: view.likely_scores, game, answer: edit });
  const shown = card || (view.status === "needs_review" && likelyScores(view.likely_scores ?? [], game));
  return shown && h("div", { id: "question", class: "card" }, shown);
}

export function closeMeasure(view, game, { edit }) {
  // While the pieces themselves are in doubt, the photo comes first.
  if (!view.margin || (view.status === "needs_review" && view.reason !== "out_of_view")) return null;
  return h(
    "section",
    { class: "card stack", "aria-label": "The deciding measure" },
    h("h3", { id: "gap" }, view.margin.sentence),
    view.margin.measured !== (view.nearest?.team && view.nearest.measured) && h("small", { id: "measured" }, view.margin.measured),
    magnified(view),
    view.status === "too_close" && likelyScores(view.likely_scores, game),
    !view.margin.is_certain && h("div", { class: "row fill" }, rulings(view, edit)),
  );
}

/** The first thing to try where one photo cannot tell. */
export const anotherView = (view, hasViewfinder, { addView, look }) =>
  view.next_view &&
  h(
    "section",
    { id: "another-view", class: "card stack" },
    h("p", {}, `Leave every ${pieceWord(view.game)} where it is, and look from ${view.next_view}.`),
    h("button", { class: "primary", onclick: () => addView("view-taken") }, icon("camera"), "Add another view"),
    h(
      "div",
      { class: "row fill" },
      h("button", { onclick: () => addView("view-chosen") }, icon("photo"), "Choose one, or a video"),
      hasViewfinder && h("button", { onclick: () => look(view) }, icon("measure"), "Keep looking"),
    ),
  );

const teachButton = (view, teach, kind = null) =>
  h("button", { class: kind, onclick: teach }, icon("edit"), `Teach it your ${pieceWord(view.game)}s`);

/** What settles each reason, besides correcting the photo or taking another. */
const REMEDIES = {
  game_unclear: (_, { changeGame }) =>
    h(
      "div",
      { class: "row fill" },
      ["coin", "table"].map((kind) =>
        h("button", { onclick: () => changeGame(kind) }, `It is ${GAME_NAMES[kind]}`),
      ),
    ),
  colours_unclear: (view, { teach, changeTeams }) => [
    !view.game_id &&
      view.colours_seen.length === 2 &&
      h(
        "button",
        { onclick: () => changeTeams(view.colours_seen) },
        `The teams are ${view.colours_seen.join(" and ")}`,
      ),
    teachButton(view, teach, "primary"),
  ],
  two_houses: (view, { edit }) =>
    h(
      "div",
      { class: "row fill" },
      housesOf(view).map((px, index) =>
        h("button", { onclick: () => edit({ edit: "house", centre_px: px }) }, `House ${houseName(index)}`),
      ),
    ),
  line_unclear: (view, { edit }) =>
    view.pieces
      .filter((piece) => piece.doubts.includes("line_unclear"))
      .map((piece) => {
        const labels = ["in play", "out"].map((words) => `${pieceName(view, piece)} is ${words}`);
        return h("div", { class: "row fill" }, rulingButtons(piece, "in_play", labels, edit));
      }),
  ring_unclear: (_, { markHouse }) => h("button", { onclick: markHouse }, "Mark the outer ring"),
  piece_size: (_, { settings }) => h("button", { onclick: settings }, "Check the sizes"),
  too_many_pieces: (view, { settings }) =>
    !view.game_id && h("button", { onclick: settings }, "Change the pieces a side"),
};

export const remedies = (view, actions) => REMEDIES[view.reason]?.(view, actions);

/** It goes under the photo, so that players have seen what they vouch for. */
export const waiver = (view, { edit }) =>
  WAIVABLE.includes(view.reason) &&
  h("button", { onclick: () => edit({ edit: "complete" }) }, `Every ${pieceWord(view.game)} is marked right`);

function pieceRow(view, piece, choose) {
  const doubt = DOUBTS[piece.doubts[0]];
  const standing = doubt || piece.standing || (view.must_touch_house && !piece.in_house && "outside");
  return h(
    "button",
    { "data-key": `piece ${piece.px}`, onclick: () => choose(piece) },
    disc(piece.colour),
    h("strong", {}, pieceName(view, piece)),
    " ",
    h("span", { class: doubt ? "unsure" : piece.counts && "counts" }, standing),
    " ",
    h("span", { class: "distance" }, piece.distance),
  );
}

const patchRow = (patch, choose) =>
  h(
    "button",
    { "data-key": `patch ${patch.px}`, onclick: () => choose(patch, patch.px) },
    h("strong", {}, capital(patch.name)),
    " ",
    h("span", { class: "effect" }, `${patch.stops_score ? "could" : "cannot"} change the score`),
  );

export function pieceList(view, { choosePiece, choosePatch }) {
  const rows = [
    ...view.pieces.map((piece) => pieceRow(view, piece, choosePiece)),
    ...view.patches.map((patch) => patchRow(patch, choosePatch)),
  ];
  if (!rows.length) return null;
  const unit = view.house_mm ? `, for a ring ${Number(view.house_mm.toFixed(1))} mm wide` : ", in % of the house's radius";
  return h(
    "section",
    { class: "card", "aria-label": "Pieces" },
    h(
      "ul",
      { id: "pieces" },
      rows.map((row) => h("li", {}, row)),
    ),
    view.pieces.length > 0 && h("small", {}, `From the button to the centre${unit}. ± is how far out it could be.`),
  );
}

export function taughtNotice(view, { forgetTeams }) {
  const [pieces, teams] = [`${pieceWord(view.game)}s`, view.taught_teams.join(" and ")];
  const words = view.as_taught
    ? `The teams are told by the ${pieces} that you taught.`
    : `These do not look like the ${pieces} that you taught for ${teams}.`;
  const forget = h("button", { onclick: forgetTeams }, "Forget the colours");
  return h("div", { id: "taught", class: "notice" }, h("p", {}, words), forget);
}

/** Ways to a better reading next time. */
export function improvements(view, actions) {
  const isTaught = view.taught_teams.some((team) => view.teams.includes(team));
  return [
    !view.house_mm && h("button", { onclick: actions.settings }, "Give the ring's width, for millimetres"),
    isTaught && view.as_taught
      ? taughtNotice(view, actions)
      : view.reason !== "colours_unclear" && teachButton(view, actions.teach),
  ];
}
