// The live panel: what the camera is doing, who is lying shot, and the players' corrections.

import { change, currentState, onLink, onState, request } from "../shared/api.js";
import { capital, disc, named, pieceWord, plural, teamOf } from "../shared/controls.js";
import { $, attempt, dialog, h, icon, put, svg, toast } from "../shared/dom.js";
import { lastShot } from "../shared/last-shot.js";
import { questionCard } from "../shared/question.js";
import { describe, LiveBoard } from "./board.js";

const PREVIEW_MS = 400;
const RANKS = ["nearest", "second nearest", "third nearest", "fourth nearest"];
const WITHOUT_FRAMES = ["starting", "asking", "off", "no_camera", "offline"];
const OFFLINE = { sign: "offline", sign_words: "Offline", message: "This is the board as it last was.", guide: null };
const HINTS = {
  searching: "Point the camera at the rings, from above.",
  blurred: "Nothing is measured until the picture is sharp again.",
  paused: "Nothing on the board counts as a shot until you resume.",
  asking: "Scores can be entered by hand.",
  off: "Scores can be entered by hand.",
};

const isDisplay = document.querySelector(".display") !== null;
const live = () => currentState().live;
const correct = attempt((correction) => request("POST", "/live/corrections", correction));
const consent = attempt((allowed) => request("POST", "/camera/consent", { allowed }));
let isOnline = true;
let placing = null; // the correction that waits for a tap on the board

const board = new LiveBoard($("live-board"), {
  onPiece(id) {
    if (isDisplay || placing) return false;
    correctPiece(id);
    return true;
  },
  onPlace(at) {
    if (placing) correct({ ...placing, at });
    place(null);
  },
});

function place(correction) {
  placing = correction;
  draw(currentState());
}

function correctPiece(id) {
  const now = live();
  const piece = now.pieces.find((each) => each.id === id);
  const other = now.teams.find((colour) => colour !== piece.colour);
  const isInPlay = piece.state === "in_play";
  const rivals = now.pieces
    .filter((each) => isInPlay && each.state === "in_play" && each.colour === other)
    .sort((a, b) => Math.hypot(...a.at) - Math.hypot(...b.at));
  const isBiting = now.game !== "coin" && Math.abs(Math.hypot(...piece.at) - 1 - now.piece_radius) < now.piece_radius;
  dialog(describe(piece, now), (close) => {
    const choice = (symbol, label, action) => h("button", { onclick: () => (close(), action()) }, symbol, h("span", {}, label));
    const say = (action, more = {}) => () => correct({ action, piece: id, ...more });
    if (piece.state === "ignored") return h("div", { class: "menu" }, choice(icon("undo"), `It is a ${pieceWord(now.game)} after all`, say("in_play")));
    const which = () =>
      dialog(`Closer than which ${other} ${pieceWord(now.game)}?`, (done) =>
        h("div", { class: "menu" }, rivals.map((rival, rank) => h("button", { onclick: () => (done(), say("closer", { than: rival.id })()) }, disc(other), `The ${RANKS[rank] ?? "next"} to the button`))),
      );
    return [
      h(
        "div",
        { class: "menu" },
        rivals.length > 0 && choice(icon("measure"), `Closer than ${other}`, rivals.length > 1 ? which : say("closer", { than: rivals[0].id })),
        other && choice(disc(other), `It is ${other}`, say("recolour", { colour: other })),
        isInPlay && isBiting && [choice(icon("check"), "In the house", say("in_house")), choice(icon("blank"), "Not in the house", say("out_of_house"))],
        isInPlay ? choice(icon("flag"), "Out of play", say("out_of_play")) : choice(icon("check"), "In play", say("in_play")),
        choice(icon("move"), "It lies elsewhere", () => place({ action: "move", piece: id })),
        choice(icon("close"), `Not a ${pieceWord(now.game)}`, say("remove")),
      ),
      h("small", {}, "The camera remembers this until the piece moves."),
    ];
  });
}

function addPiece() {
  if (placing) return place(null);
  const word = pieceWord(live().game);
  dialog(`Add a ${word} that the camera missed`, (close) =>
    h(
      "div",
      { class: "row fill" },
      live().teams.map((colour) =>
        h("button", { class: "team-button", "data-colour": colour, onclick: () => (close(), place({ action: "add", colour })) }, `${capital(colour)} ${word}`),
      ),
    ),
  );
}

/** Asks for one picture after another: a stream would hold one of the browser's six connections. */
async function showPicture() {
  await request("GET", "/camera/preview.jpg"); // an image cannot ask for the PIN, and a request can
  const picture = h("img", { class: "live-picture", alt: "What the camera sees" });
  const note = h("p", { class: "muted" });
  let timer;
  const next = () => (picture.src = `/api/v1/camera/preview.jpg?at=${Date.now()}`);
  const shown = (isThere) => () => {
    picture.hidden = !isThere;
    note.textContent = isThere ? live().camera : "The camera has no picture just now.";
    timer = setTimeout(next, PREVIEW_MS);
  };
  Object.assign(picture, { onload: shown(true), onerror: shown(false) });
  next();
  await dialog("The camera's picture", () => [picture, note]);
  Object.assign(picture, { onload: null, onerror: null });
  clearTimeout(timer);
}

function turnLine({ game, live: now }) {
  if (now.stage === "practice") return game ? [] : [h("b", {}, "Practice."), " Nothing scores until a game starts."];
  if (now.stage === "draw") return [h("b", {}, "Opening draw."), " One stone each."];
  if (!game?.next_end) return [];
  const left = Object.values(game.pieces_left).reduce((sum, count) => sum + count, 0);
  if (!left) return ["Clear the board to record the end."];
  const team = game.turn && teamOf(game, game.turn);
  return [team && [disc(team.colour), " ", h("b", {}, game.player ? h("bdi", {}, game.player) : named(team), " to play"), " · "], `${plural(left, pieceWord(now.game))} left`];
}

function putBackWords({ guide, game }) {
  const colours = [...new Set(guide.filter((target) => !target.reached).map((target) => target.colour))];
  const count = guide.filter((target) => !target.reached).length;
  const pieces = `${colours.join(" and ")} ${pieceWord(game)}${count > 1 ? "s on their rings" : " on its ring"}`;
  return `Set the ${pieces}. A ring turns green when it is right.`;
}

function detail(now) {
  if (placing) return "Tap the board where it lies.";
  if (now.guide) return now.guide.every((target) => target.reached) ? "Now take away the crossed piece." : putBackWords(now);
  return now.message || HINTS[now.sign] || now.detail || "";
}

let asked; // redrawing a button under a finger would lose the tap

function ask(question, game) {
  if (asked === JSON.stringify(question)) return;
  asked = JSON.stringify(question);
  $("live-question").hidden = !question;
  const src = `/api/v1/live/question.jpg?about=${encodeURIComponent([question?.rest, question?.answers[0].says.piece])}`;
  put($("live-question"), question && questionCard(question, { src, scores: question.likely_scores, game, answer: correct }));
}

let offered;

/** A change to the game's colours or pieces a side, which play has shown to be needed. */
function offer(made) {
  if (offered === JSON.stringify(made)) return;
  offered = JSON.stringify(made);
  $("live-offer").hidden = !made;
  put($("live-offer"), made && [h("p", {}, made.words), h("button", { class: "primary", onclick: attempt(() => change("PUT", "/set", made.says)) }, made.label)]);
}

let demoGame;

function followDemo({ game }) {
  if (demoGame && game && game.id !== demoGame) toast("The video has started again, with a new game.");
  demoGame = game?.id;
  $("live-demo-next").textContent = game?.next_end
    ? "Try tapping a coin. Nothing is kept."
    : "It has ended, and starts again in a moment. To play your own game, leave the demo.";
}

function draw(state) {
  const now = state.live && (isOnline ? state.live : { ...state.live, ...OFFLINE });
  $("live").hidden = !now;
  $("live-consent").hidden = now?.sign !== "asking";
  if (!now) return;
  $("live-consent").querySelector("bdi").textContent = now.camera;
  const hasFrames = !WITHOUT_FRAMES.includes(now.sign);
  const isCurrent = hasFrames && !["searching", "blurred", "paused"].includes(now.sign);
  if (!isCurrent) placing = null; // there is no board to tap, and no Cancel
  Object.assign($("live").dataset, { sign: now.sign, current: isCurrent, placing: Boolean(placing) });
  const team = isCurrent && now.status === "scored" && now.lying?.team;
  put($("live-call"), team && disc(team), h("bdi", {}, isCurrent && now.headline ? now.headline : "Live"));
  $("live-sign").textContent = now.sign_words;
  $("live-empty").querySelector("p").textContent = detail(now);
  $("live-empty").hidden = Boolean(now.board);
  $("live-board").hidden = !now.board;
  put($("live-note"), now.board && (detail(now) || (isCurrent && turnLine(state))));
  Object.assign($("live-pace"), { textContent: now.pace, hidden: !(hasFrames && now.pace) });
  ask((isCurrent && !isDisplay && !placing && now.question) || null, state.game);
  offer((isCurrent && !isDisplay && now.offer) || null);
  if (now.board) board.draw(now);

  for (const id of ["live-picture", "live-measure", "live-pause"]) $(id).hidden = !hasFrames;
  $("live-add").hidden = !isCurrent || !now.teams?.length;
  $("live-add").querySelector("span").textContent = placing ? "Cancel" : "Add";
  $("live-allow").hidden = now.sign !== "off";
  $("live-measure").classList.toggle("primary", isCurrent && now.status === "too_close");
  const bars = svg("svg", { class: "icon", "aria-hidden": "true", viewBox: "0 0 24 24" }, svg("path", { d: "M8 5v14M16 5v14" }));
  const label = now.sign === "paused" ? "Resume" : "Pause";
  // Redrawing a button under a finger would lose the tap.
  if ($("live-pause").textContent !== label) put($("live-pause"), now.sign === "paused" ? icon("play") : bars, h("span", {}, label));
}

$("live-picture").addEventListener("click", attempt(showPicture));
$("live-add").addEventListener("click", addPiece);
$("live-pause").addEventListener("click", attempt(() => request("POST", "/live/pause", { paused: live().sign !== "paused" })));
$("live-allow").addEventListener("click", () => consent(true));
for (const button of $("live-consent").querySelectorAll("button")) {
  button.addEventListener("click", () => consent(button.dataset.allowed === "true"));
}
new ResizeObserver(() => currentState()?.live?.board && board.draw(live())).observe($("live-board"));
(isDisplay ? $("live").parentNode : $("live-tools")).append(lastShot());
onState(draw);
if ($("live-demo")) onState(followDemo);
onLink((online) => {
  isOnline = online;
  if (currentState()) draw(currentState());
});
