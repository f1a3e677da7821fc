// The page that makes this device the table's camera.

import { currentState, request } from "../shared/api.js";
import { $, h, put } from "../shared/dom.js";
import { askForPin } from "../shared/join.js";
import { Camera } from "./camera.js";
import { Sender } from "./sender.js";

const DRAW_MS = 500;
const OFFLINE_MS = 4000;
const LONG_OFFLINE_MS = 30000;
const ADVICE_MS = 2000;
const GOOD_CHECKS = 2; // in a row, and the aim is left alone: each check takes the table's time from play
const LOST_SIGNS = ["searching", "blurred"];
const RUNNING = "#on"; // a phone may load the page afresh after a long lock
const CAMERA_FAULTS = {
  NotAllowedError: "The browser was told not to use the camera. Allow it in the site's settings, beside the address.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another app is using the camera. Close it, and try again.",
};

let camera = null;
let sender = null;
let wakeLock = null;
let goodChecks = 0;
let adviceDueMs = 0;

function say(status, detail, mood = "") {
  if ($("status").textContent !== status) $("status").textContent = status;
  $("status").dataset.mood = mood;
  $("detail").textContent = detail;
}

async function start() {
  $("start").disabled = true;
  keepAwake(); // Safari grants it only during a tap
  try {
    if (!(await request("GET", "/access")).joined && !(await askForPin())) return;
    camera ??= new Camera(document.querySelector("video"), (atS) => sender?.offer(atS));
    await camera.start();
    sender = new Sender(camera, refused);
    goodChecks = 0;
    history.replaceState(null, "", RUNNING);
  } catch (error) {
    say("The camera did not start", CAMERA_FAULTS[error.name] ?? error.message, "bad");
  } finally {
    $("start").disabled = false;
    draw();
  }
}

function stop(status, detail, mood) {
  sender?.stop();
  sender = null;
  history.replaceState(null, "", location.pathname);
  camera.stop();
  wakeLock?.release();
  say(status, detail, mood);
  put($("advice"));
  draw();
}

function refused(status, message) {
  stop("This is not the camera", status === 401 ? "The table has a new PIN. Start again, and enter it." : message, "bad");
}

async function keepAwake() {
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

async function checkAim() {
  const startMs = performance.now();
  adviceDueMs = Infinity;
  const answer = await request("GET", "/camera/advice").catch(() => null);
  adviceDueMs = performance.now() + Math.max(ADVICE_MS, 3 * (performance.now() - startMs));
  if (!answer || !sender) return;
  const isGood = !answer.advice.some((advice) => advice.serious);
  goodChecks = isGood ? goodChecks + 1 : 0;
  put(
    $("advice"),
    isGood && h("li", { "data-mood": "good" }, "The aim is good. Leave the phone where it is, and play."),
    answer.advice.map(({ serious, message }) => h("li", { "data-mood": serious ? "bad" : "" }, message)),
  );
}

/** While the board is lost, and until the aim is good or the players have begun regardless. */
function followAim({ live, game }) {
  const isLost = LOST_SIGNS.includes(live.sign);
  const hasBegun = game?.next_end && Object.values(game.pieces_left).some((left) => left < game.pieces);
  if (isLost) goodChecks = 0;
  if (hasBegun && !isLost && adviceDueMs > 0 && goodChecks < GOOD_CHECKS) {
    goodChecks = GOOD_CHECKS;
    put($("advice")); // it may be about a player's hand
  }
  if (goodChecks < GOOD_CHECKS && performance.now() >= adviceDueMs) checkAim();
}

function draw() {
  const silentMs = sender ? performance.now() - sender.deliveredMs : 0;
  const isOffline = silentMs > OFFLINE_MS && !camera.isFrozen;
  $("camera").dataset.on = Boolean(sender);
  $("start").hidden = Boolean(sender);
  $("stop").hidden = !sender;
  $("lens").hidden = !sender || camera.lenses.length < 2;
  $("check").hidden = !sender || isOffline;
  $("reload").hidden = !isOffline || silentMs < LONG_OFFLINE_MS;
  $("stay-awake").hidden = !sender || wakeLock?.released === false;
  if (!sender) return;
  const state = currentState();
  if (camera.isFrozen) say("The camera has stopped", "It starts again by itself when it is free.", "bad");
  else if (isOffline) say("The table is out of reach", "Play on: the last minute is kept, and sent when the Wi-Fi is back.", "bad");
  else if (!state?.live) say("Starting the camera", "");
  else {
    say(state.live.sign_words, state.live.headline ?? "", state.live.sign === "ready" ? "good" : "");
    followAim(state);
  }
}

$("warning").hidden = isSecureContext;
$("camera").hidden = !isSecureContext;
$("start").onclick = start;
$("stop").onclick = () => stop("Stopped", "The game goes on by hand meanwhile.");
$("check").onclick = () => adviceDueMs < Infinity && checkAim();
$("lens").onclick = () => camera.otherLens().catch(() => {}); // one that fails is frozen, and is opened again
$("reload").onclick = () => location.reload();
document.addEventListener("visibilitychange", () => sender && !document.hidden && keepAwake());
setInterval(draw, DRAW_MS);
if (!("requestVideoFrameCallback" in HTMLVideoElement.prototype)) {
  say("This browser is too old", "Update it, or use another phone.", "bad");
  $("start").disabled = true;
} else if (isSecureContext && location.hash === RUNNING) start();
