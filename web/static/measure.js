// Measure: a photo in, a call out, and the players' corrections in between.

import { ApiError, change, currentState, onState, request } from "./api.js";
import { GAME_NAMES, pieceWord } from "./controls.js";
import { $, attempt, h, icon, put } from "./dom.js";
import { askForPin } from "./join.js";
import { photo, pieceName } from "./measure-photo.js";
import { addSheet, boardSettings, pieceSheet, settingsSheet } from "./measure-sheets.js";
import { closeMeasure, pieceList, recording, verdict } from "./measure-verdict.js";

const LARGEST_BYTES = 100e6; // the server's limit, checked here to save the upload
const CAMERA = "camera";

const firstState = new Promise(onState);
let source = null; // the file, or CAMERA
let views = []; // the first call, and one more for each correction
let moving = null; // the piece that the next tap places
let taps = null; // while the house is being marked: its centre, then its outer ring
let isWhole = false;

const view = () => views.at(-1);
const gameOfPhoto = () => (currentState().game?.id === view().game_id ? currentState().game : null);

function show(all) {
  views = all;
  moving = null;
  taps = view()?.reason === "no_house" ? [...view().last_taps] : null;
  draw();
}

async function working(job) {
  $("bench").setAttribute("aria-busy", "true");
  try {
    return await job();
  } finally {
    $("bench").removeAttribute("aria-busy");
  }
}

const measure = attempt(async (given) => {
  source = given;
  show([]);
  $("intro").hidden = true;
  put($("verdict"), h("div", { class: "verdict waiting" }, h("h2", {}, "Measuring…")));
  try {
    if (given.size > LARGEST_BYTES)
      throw new ApiError("The file is over the limit of 100 MB; save it at a smaller size.", 413);
    await firstState;
    const form = new FormData();
    for (const [name, value] of Object.entries(boardSettings(currentState()))) form.set(name, value);
    form.set(given === CAMERA ? "source" : "photo", given);
    show([await working(() => request("POST", "/measurements", form))]);
    scrollTo(0, 0);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    put(
      $("verdict"),
      h("div", { class: "verdict unsure" }, h("h2", {}, "Not measured"), h("p", {}, error.message)),
    );
    put(
      $("details"),
      error.status !== 422 &&
        error.status !== 413 &&
        h("button", { onclick: () => measure(given) }, "Try again"),
    );
  }
});

const actions = {
  edit: attempt(async (edit) => {
    show([...views, await working(() => request("POST", `/measurements/${view().id}/edits`, edit))]);
    $("verdict").scrollIntoView({ block: "nearest" });
  }),
  record: attempt(async (score) => {
    await change("POST", "/ends", { end: view().end, ...score, measurement: view().id }, gameOfPhoto());
    location.assign("/");
  }),
  winDraw: attempt(async (team) => {
    await change("POST", "/opening-draw", { team }, gameOfPhoto());
    location.assign("/");
  }),
  retake: () => (source === CAMERA ? measure(CAMERA) : $("taken").click()),
  async settings() {
    await firstState;
    if (!(await settingsSheet(currentState()))) return;
    drawSettings();
    if (source) measure(source);
  },
};

async function choosePiece(piece) {
  const edit = await pieceSheet(view(), piece);
  if (edit?.edit === "move") {
    [moving, taps] = [piece, null];
    draw();
    $("photo").scrollIntoView({ block: "nearest" });
  } else if (edit) actions.edit(edit);
}

async function onTap(px, piece) {
  if (taps) {
    taps = taps.length === 1 ? [...taps, px] : [px];
    draw();
    if (taps.length === 2) markHouse();
  } else if (moving) actions.edit({ edit: "move", piece: moving.index, px });
  else if (piece) choosePiece(piece);
  else if (view().house) {
    const edit = await addSheet(view(), px);
    if (edit) actions.edit(edit);
  }
}

const markHouse = () => actions.edit({ edit: "house", centre_px: taps[0], ring_px: taps[1] });

function hint() {
  if (taps)
    return [
      "Tap the centre of the house.",
      "Now tap the outside edge of the outer ring.",
      "Is the house where it was? If not, tap its centre.",
    ][taps.length];
  if (moving) return `Tap where ${pieceName(view(), moving)} really is.`;
  return view().house && `Tap a ${pieceWord(view().game)} to correct it, or a gap to add one.`;
}

function tools() {
  const tool = (name, label, action) => h("button", { onclick: () => (action(), draw()) }, icon(name), label);
  if (!view().house) return taps?.length === 2 && tool("check", "Use these marks", markHouse);
  if (taps || moving) return tool("close", "Cancel", () => (taps = moving = null));
  return [
    views.length > 1 && tool("undo", "Undo", () => show(views.slice(0, -1))),
    tool("expand", isWhole ? "Zoom in" : "Whole photo", () => (isWhole = !isWhole)),
    tool("measure", "Fix rings", () => (taps = [])),
  ];
}

function draw() {
  $("bench").classList.toggle("answered", Boolean(view()));
  $("photo").hidden = !view();
  $("take").classList.toggle("primary", !view());
  if (!view()) return put($("details"));
  const address = `/api/v1/measurements/${views[0].id}/photo.jpg`;
  put(
    $("photo"),
    h("p", { id: "hint", class: taps || moving ? "asking" : "muted", "aria-live": "polite" }, hint()),
    photo(view(), address, { isWhole, taps, onTap }),
    h("div", { class: "row fill tools" }, tools()),
  );
  put($("details"), pieceList(view(), choosePiece));
  drawVerdict();
}

function drawVerdict() {
  const [said, measured, buttons] = [
    verdict(view(), gameOfPhoto()),
    closeMeasure(view(), actions),
    recording(view(), gameOfPhoto(), actions),
  ];
  put($("verdict"), said, view().status === "too_close" ? [measured, buttons] : [buttons, measured]);
}

function drawSettings() {
  $("settings").querySelector("span").textContent =
    `Board: ${GAME_NAMES[boardSettings(currentState()).game]}`;
}

let stage;
onState(({ game }) => {
  const now = [game?.id, game?.next_end, game?.in_opening_draw].join();
  if (now === stage) return;
  stage = now;
  drawSettings();
  if (view()) drawVerdict();
});

for (const [button, input] of [
  ["take", "taken"],
  ["choose", "chosen"],
]) {
  $(button).onclick = () => $(input).click();
  $(input).onchange = () => {
    const [file] = $(input).files;
    if (file) measure(file);
    $(input).value = ""; // so that the same file can be chosen again
  };
}
$("still")?.addEventListener("click", () => measure(CAMERA));
$("settings").onclick = actions.settings;

if ($("still") && new URLSearchParams(location.search).has(CAMERA)) measure(CAMERA);
// Asking now saves sending a large photo twice.
else
  request("GET", "/access").then(
    ({ joined }) => joined || askForPin(),
    () => {},
  );
