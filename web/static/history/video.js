// @ts-check
// "Score a video": sends a filmed game to the table, and shows how far it has got.

import { onState, request } from "../shared/api.js";
import { $, attempt } from "../shared/dom.js";

/** @typedef {{ words: string, percent: number | null, game: string | null }} Progress */

const UPLOAD_MS = 3600000;
const chooser = /** @type {HTMLInputElement} */ ($("video-file"));
let isWatching = false; // an outcome is only for those who saw it under way

/** @param {Progress | undefined} progress */
function show(progress) {
  const isBusy = typeof progress?.percent === "number";
  isWatching ||= isBusy;
  $("video").toggleAttribute("disabled", isBusy);
  $("video-card").hidden = !(progress && isWatching);
  $("video-words").textContent = progress?.words ?? "";
  $("video-progress").setAttribute("value", String(progress?.percent ?? 0));
  $("video-progress").hidden = $("video-cancel").hidden = !isBusy;
  $("video-link").hidden = !progress?.game;
  $("video-link").setAttribute("href", `/games/${progress?.game}`);
}

async function send() {
  const [file] = chooser.files ?? [];
  if (!file) return;
  const form = new FormData();
  form.set("game", /** @type {HTMLSelectElement} */ ($("video-game")).value);
  form.set("file", file);
  chooser.value = "";
  show({ words: "Sending the video…", percent: 0, game: null });
  $("video-cancel").hidden = true;
  try {
    await request("POST", "/videos", form, { timeoutMs: UPLOAD_MS });
  } catch (error) {
    show({ words: /** @type {Error} */ (error).message, percent: null, game: null });
  }
}

$("video").onclick = () => chooser.click();
$("video-cancel").onclick = attempt(() => request("DELETE", "/videos"));
chooser.onchange = send;
let last = "";
onState((/** @type {{ video?: Progress }} */ { video }) => {
  if (last !== JSON.stringify(video ?? null)) show(video);
  last = JSON.stringify(video ?? null);
});
