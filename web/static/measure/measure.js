// Measure: a photo in, a decision out, and the players' corrections in between.

import { change, currentState, onState } from "../shared/api.js";
import { GAME_NAMES, keepingFocus, pieceWord } from "../shared/controls.js";
import { $, attempt, h, icon, put, toast } from "../shared/dom.js";
import { addDialog, patchDialog, pieceDialog, spotDialog, teamsDialog } from "./dialogs.js";
import {
  CAMERA,
  adopt,
  currentPhoto,
  formOf,
  measure,
  onPhoto,
  putAway,
  resume,
  send,
  settledView,
} from "./measurement.js";
import { askedBy, markingHouse, moving, teaching } from "./modes.js";
import { photo } from "./photo.js";
import { byHandButton, drawButtons, endButtons, obstacle, pendingRecord, sureResult } from "./recording.js";
import {
  anotherView,
  banner,
  closeMeasure,
  improvements,
  pieceList,
  question,
  remedies,
  rulesNotice,
  taughtNotice,
  verdict,
  waiver,
} from "./result.js";
import {
  boardSettings,
  chooseGame,
  chooseTeams,
  chosenGame,
  forget,
  isPlaying,
  settingsDialog,
} from "./settings.js";
import { hasViewfinder, viewfinder } from "./viewfinder.js";

const NOT_WORTH_RETRYING = [413, 422];

const firstState = new Promise(onState);
let shown = null; // the reading that is on the screen
let mode = null; // the question that the next tap on the photo answers
let isWhole = false;
let isRecording = false;

const isAddingView = () => currentPhoto().waiting[0]?.[0] === "views";
const gameOf = (view) => (currentState()?.game?.id === view.game_id ? currentState().game : null);
const measureFrom = (source) =>
  measure(
    source,
    firstState.then(() => boardSettings(currentState())),
  );

function ask(question) {
  mode = question;
  drawPhoto();
  $("photo").scrollIntoView({ block: "nearest" });
}

/** The photo and its corrections stay. */
function readAgain(more = {}) {
  const { view, isBusy, source } = currentPhoto();
  drawSources();
  if (view || isBusy) send("settings", { settings: boardSettings(currentState()), ...more });
  else if (source) measureFrom(source);
}

/** A dialog's answer, unless another photo has come meanwhile. */
async function answerTo(asking) {
  const before = currentPhoto();
  const answer = await asking;
  return currentPhoto() === before && answer;
}

/** With no `given` score, what the photo says once all corrections are in. */
async function record(given) {
  const view = await settledView();
  const result = view && (given ?? sureResult(view));
  if (!result || !gameOf(view)) return toast("Nothing was recorded; check the photo first.");
  const [path, body] = view.is_opening_draw
    ? ["/opening-draw", { team: result.team }]
    : ["/ends", { end: view.end, ...result, measurement: view.id }];
  const game = await change("POST", path, body, gameOf(view));
  if (currentPhoto().view === view && !game.is_put_away) location.assign("/");
}

const actions = {
  edit(correction) {
    if (!correction) return;
    mode = null;
    send("edits", correction);
    $("verdict").scrollIntoView({ block: "nearest" });
  },
  record: attempt(async (given) => {
    isRecording = true;
    draw();
    try {
      await record(given);
    } finally {
      isRecording = false;
      draw();
    }
  }),
  async choosePiece(piece) {
    const view = shown;
    const correction = await answerTo(pieceDialog(view, piece));
    if (correction?.edit === "move") ask(moving(view, piece));
    else actions.edit(correction);
  },
  choosePatch: async (patch, px) => actions.edit(await answerTo(patchDialog(shown, patch, px))),
  async teach() {
    let { teams } = shown;
    if (teams.length < 2) {
      teams = await answerTo(teamsDialog(shown));
      if (!teams) return;
      chooseTeams(shown.game, teams);
    }
    ask(teaching(shown, teams));
  },
  forgetTeams: attempt(async () => {
    await forget(shown.game, "teams");
    readAgain();
  }),
  changeGame(kind) {
    if (chosenGame()) chooseGame(kind); // otherwise the next photo still speaks for itself
    readAgain({ settings: boardSettings(currentState(), kind) });
  },
  changeTeams(teams) {
    chooseTeams(shown.game, teams);
    readAgain();
  },
  addView: (input) => $(input).click(),
  /** Goes on from the photo in hand, if `view` is given. */
  look: attempt(async (view) => {
    await firstState;
    const seen = await viewfinder(view, boardSettings(currentState()));
    if (seen && seen !== view) adopt(seen);
  }),
  markHouse: () => ask(markingHouse()),
  useForGame: () => readAgain({ for_game_in_play: true }),
  drawAgain() {
    putAway();
    toast("Play one stone each again, then measure them.");
  },
  settings: attempt(async () => {
    await firstState;
    if (await settingsDialog(currentState(), shown?.game, () => shown && readAgain())) readAgain();
  }),
};

async function onTap(px, { piece, patch, spot }) {
  if (isRecording) return;
  if (mode) {
    const next = mode.tap(px, piece);
    return next.edit ? actions.edit(next) : ask(next);
  }
  if (piece) actions.choosePiece(piece);
  else if (patch) actions.choosePatch(patch, px);
  else if (shown.house) {
    const answer = await answerTo(spot ? spotDialog(shown, px) : addDialog(shown, px));
    if (answer === true) send(`spots/${spot.index}/forget`);
    else actions.edit(answer);
  }
}

function hint() {
  if (mode) return mode.hint;
  if (shown.reason === "game_unclear") return null;
  if (shown.patches.some((patch) => patch.stops_score))
    return "Tap what is outlined in pink to say what it is.";
  return shown.house && `Tap a ${pieceWord(shown.game)} to correct it, or a gap to add one.`;
}

function tools() {
  const tool = (name, label, onclick) => h("button", { onclick }, icon(name), label);
  const undo = shown.corrections > 0 && tool("undo", "Undo", () => send("undo"));
  if (mode?.offer) return tool("check", mode.offer[0], () => actions.edit(mode.offer[1]));
  if (askedBy(shown) || !shown.house) return undo;
  if (mode) return tool("close", "Cancel", () => ask(null));
  return [
    undo,
    tool("expand", isWhole ? "Zoom in" : "Whole photo", () => {
      isWhole = !isWhole;
      drawPhoto();
    }),
    tool("measure", "Fix rings", actions.markHouse),
  ];
}

function drawPhoto() {
  put(
    $("photo"),
    h("p", { id: "hint", class: mode ? "asking" : "muted", "aria-live": "polite" }, hint()),
    photo(shown, { isWhole, mode, onTap }),
    h("div", { class: "row fill tools" }, tools()),
  );
}

function retakeButton() {
  const { source } = currentPhoto();
  const onclick = () => (source === CAMERA ? measureFrom(CAMERA) : $("taken").click());
  return h("button", { onclick }, icon("camera"), "Try again");
}

/** What follows the verdict: how to settle a doubt, and how to record. */
function nextSteps(view) {
  const state = currentState();
  const blocked = state?.game && obstacle(view, state.game, actions);
  const game = !blocked && gameOf(view);
  if (isRecording) return h("button", { id: "record", class: "primary", disabled: true }, "Recording…");
  if (currentPhoto().isBusy) return game && pendingRecord(view, actions);
  const isEnd = game && !view.is_opening_draw;
  return [
    blocked,
    game && (isEnd ? endButtons(view, game, actions) : drawButtons(view, actions)),
    remedies(view, actions),
    view.status !== "scored" &&
      h("div", { class: "row fill" }, retakeButton(), isEnd && byHandButton(view, game, actions)),
  ];
}

function drawVerdict() {
  const view = shown;
  const isFree = currentState() && !isPlaying(currentState()) && !view.game_id;
  const [measured, steps] = [closeMeasure(view, gameOf(view), actions), nextSteps(view)];
  const [asked, offer] = [question(view, gameOf(view), actions), anotherView(view, hasViewfinder, actions)];
  put(
    $("verdict"),
    currentPhoto().isBusy ? banner("correcting", null, isAddingView() ? "Measuring…" : "Correcting…") : verdict(view, gameOf(view)),
    !currentPhoto().isBusy && (view.reason === "object" ? [asked, offer] : [offer, asked]),
    isFree && view.house && view.reason !== "game_unclear" && rulesNotice(view, actions),
    view.as_taught === false && taughtNotice(view, actions),
    view.margin?.is_certain === false ? [measured, steps] : [steps, measured],
  );
}

function drawWithoutView({ source, fault, isBusy }) {
  const retry = fault && source && !NOT_WORTH_RETRYING.includes(fault.status);
  put(
    $("verdict"),
    isBusy && banner("waiting", null, "Measuring…"),
    fault && banner("unsure", null, "Not measured", h("p", {}, fault.message)),
  );
  put(
    $("details"),
    fault?.field
      ? h("button", { onclick: actions.settings }, "Check the board's settings")
      : retry && h("button", { onclick: () => measureFrom(source) }, "Try again"),
  );
}

function draw() {
  const { view, fault, isBusy } = currentPhoto();
  if (view?.photo_id !== shown?.photo_id) {
    mode = null;
    scrollTo(0, 0);
  }
  shown = view;
  if (!isBusy) mode ??= askedBy(view);
  if (isBusy) $("bench").setAttribute("aria-busy", "true");
  else $("bench").removeAttribute("aria-busy");
  $("bench").classList.toggle("answered", Boolean(view));
  $("intro").hidden = Boolean(view || fault || isBusy);
  $("photo").hidden = !view;
  $("take").classList.toggle("primary", !view);
  $("verdict").dataset.for = view?.photo_id;
  if (!view) return drawWithoutView(currentPhoto());
  keepingFocus(() => {
    drawVerdict();
    drawPhoto();
    put(
      $("details"),
      !isBusy && waiver(view, actions),
      view.house && !mode?.houses && [pieceList(view, actions), improvements(view, actions)],
    );
  });
}

function drawSources() {
  const state = currentState();
  $("still").hidden = !state.live;
  const { game } = boardSettings(state);
  $("settings").querySelector("span").textContent = game ? `Board: ${GAME_NAMES[game]}` : "Board";
}

let stage;
onState(({ game, live }) => {
  const now = JSON.stringify([Boolean(live), game && [game.id, game.next_end, game.first, game.draw_winner]]);
  if (now === stage) return;
  stage = now;
  drawSources();
  if (shown) drawVerdict();
});
onPhoto(() => {
  // A question that the last reading asked is void once that reading is.
  if (currentPhoto().view !== shown && askedBy(shown)) mode = null;
  draw();
});

const addView = attempt(async (file) => send("views", formOf(file)));
for (const [input, use] of Object.entries({
  taken: measureFrom,
  chosen: measureFrom,
  "view-taken": addView,
  "view-chosen": addView,
})) {
  $(input).onchange = () => {
    const [file] = $(input).files;
    if (file) use(file);
    $(input).value = ""; // so that the same file can be chosen again
  };
}
$("take").onclick = () => $("taken").click();
$("choose").onclick = () => $("chosen").click();
$("look").hidden = !hasViewfinder;
$("look").onclick = () => actions.look(null);
$("still").onclick = () => measureFrom(CAMERA);
$("settings").onclick = actions.settings;

if (new URLSearchParams(location.search).has(CAMERA)) measureFrom(CAMERA);
else resume();
