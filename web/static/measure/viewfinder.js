// @ts-check
// The viewfinder: adds views while the phone is moved over the board, and stops when the call is sure.

import { Camera, pause } from "../phone/camera.js";
import { ApiError, request } from "../shared/api.js";
import { capital } from "../shared/controls.js";
import { dialog, h, toast } from "../shared/dom.js";
import { formOf } from "./measurement.js";

const SIDE_PX = 1920;
const QUALITY = 0.92;
const INTERVAL_MS = 250;
const MOVED = 409; // the server's answer to a view of another position

/** @typedef {{id: string, status: string, closest: ?string, message: string, next_view: ?string, corrections: number}} Reading */

// Browsers give a camera only to https pages.
export const hasViewfinder =
  Boolean(navigator.mediaDevices) && "requestVideoFrameCallback" in HTMLVideoElement.prototype;

/** @param {?Reading} view */
function wordsFor(view) {
  if (!view) return ["Looking for the house", "Hold the phone over the rings."];
  const headline = view.closest ? `${capital(view.closest)} is closer` : "Too close to call so far";
  return [headline, `Move slowly round to ${view.next_view}.`];
}

/**
 * The reading with one more frame, or the same one if that frame adds nothing.
 * @param {?Reading} view
 * @param {Blob} frame
 * @param {Record<string, string>} settings
 * @returns {Promise<?Reading>}
 */
async function withFrame(view, frame, settings) {
  try {
    if (view) return await request("POST", `/measurements/${view.id}/views`, formOf(frame));
    // The table keeps only a few photos, so none is sent to be kept until it shows a house.
    const { button_px } = await request("POST", "/measure", formOf(frame, settings));
    return button_px ? await request("POST", "/measurements", formOf(frame, settings)) : null;
  } catch (error) {
    if (!(error instanceof ApiError) || ![400, MOVED, 422].includes(error.status)) throw error;
    if (error.status !== MOVED) return view;
    if (view?.corrections) throw error; // starting afresh would lose them
    return null;
  }
}

/**
 * Resolves to the last reading, once it is sure, needs a player's word, or is closed.
 * @param {?Reading} start
 * @param {Record<string, string>} settings
 */
export async function viewfinder(start, settings) {
  const video = h("video", { autoplay: true, playsinline: true, muted: true });
  const [headline, advice] = [h("h3"), h("p")];
  let [view, isOpen, hasNewFrame, close] = [start, true, false, () => {}];
  const camera = new Camera(video, () => (hasNewFrame = true));
  try {
    await camera.start();
  } catch {
    toast("The camera cannot be opened. Allow it in the browser's settings, or take a photo.");
    return start;
  }
  dialog("Viewfinder", (/** @type {() => void} */ given) => {
    close = given;
    return [h("div", { id: "viewfinder", class: "stack", role: "status" }, video, headline, advice)];
  }).then(() => {
    isOpen = false;
    camera.stop();
  });
  try {
    while (isOpen && (!view || view.next_view)) {
      [headline.textContent, advice.textContent] = wordsFor(view);
      await pause(INTERVAL_MS);
      const frame = isOpen && hasNewFrame && camera.jpeg(SIDE_PX, QUALITY);
      hasNewFrame = false;
      if (frame) view = await withFrame(view, frame, settings);
    }
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    setTimeout(() => toast(error.message)); // once the dialog has gone
  } finally {
    close();
  }
  return view;
}
