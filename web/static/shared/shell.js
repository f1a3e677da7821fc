// What every page has: the menu, the tap guard, the signs for offline and saving, and the question for the PIN.

import { onLink, onPending, resumeWrites, whenRefused } from "./api.js";
import { field, segments, tick } from "./controls.js";
import { $, h, icon, dialog, stored, toast, topDialog } from "./dom.js";
import { askForPin, invite } from "./join.js";
import "./tap-guard.js";
import { canSpeak, isVoiceOn, setVoice } from "./voice.js";
import { whoBox } from "./who.js";

const THEMES = [
  ["auto", "Automatic"],
  ["light", "Light"],
  ["dark", "Dark"],
];

function chooseTheme(theme) {
  stored.set("theme", theme);
  dispatchEvent(new CustomEvent("themechosen", { detail: theme }));
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function menu(close) {
  const item = (name, label, action) =>
    h("button", { onclick: () => (close(), action()) }, icon(name), label);
  return [
    h(
      "nav",
      { class: "menu", "aria-label": "Pages" },
      $("links").content.cloneNode(true),
      item("code", "Invite", invite),
      document.fullscreenEnabled && item("expand", "Full screen", toggleFullScreen),
    ),
    field("Look", segments("Look", THEMES, document.documentElement.dataset.chosenTheme, chooseTheme)),
    field("Whose screen is this?", whoBox()),
    canSpeak && tick("Call each end aloud", isVoiceOn(), setVoice),
    h(
      "details",
      {},
      h("summary", {}, "Keeping the screen on"),
      h(
        "p",
        { class: "muted" },
        "On an iPad or iPhone: Settings, Display & Brightness, Auto-Lock, Never. On Android: Settings, Display, Screen timeout. A screen that slept catches up when it wakes.",
      ),
    ),
  ];
}

// Browsers offer this only over https or on localhost; elsewhere the menu says what to do.
function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request("screen").catch(() => {});
}

const saving = h("p", { id: "saving", role: "status" });
let isAskingForPin = false; // a write then waits for the player, and not for the table

function showPending({ count, isLate }) {
  saving.textContent = isLate ? "Not saved yet. Still trying; there is no need to tap again." : "Saving…";
  saving.classList.toggle("late", isLate);
  const host = topDialog() ?? document.body;
  if (!count || isAskingForPin) saving.remove();
  else if (saving.parentNode !== host) host.append(saving);
}

whenRefused(async () => {
  isAskingForPin = true;
  saving.remove();
  return askForPin().finally(() => (isAskingForPin = false));
});
onPending(showPending);
for (const write of resumeWrites()) write.catch((error) => toast(error.message));
onLink((online) => {
  $("offline").hidden = online;
  document.body.classList.toggle("offline", !online);
});
$("menu-button").onclick = () => dialog("Menu", menu);
$("join-and-reload")?.addEventListener("click", async () => (await askForPin()) && location.reload());
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
if (location.hash === "#join") {
  history.replaceState(null, "", location.pathname);
  askForPin();
}
