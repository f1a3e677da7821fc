// Sends frames to the table, one at a time and in order. Those taken during a cut follow when it is over.

import { pause } from "./camera.js";
import { Pacing } from "./pacing.js";

const API = "/api/v1/camera";
const MAX_KEPT_S = 60; // about 30 MB
const FRAME_TIMEOUT_MS = 8000;
const STILL_TIMEOUT_MS = 15000;
const RETRY_MS = 500;
const FINAL_REFUSALS = [401, 403, 404, 409];

/** The same after a reload, and different in each tab. */
function ownName() {
  const name = Math.random().toString(36).slice(2);
  try {
    return (sessionStorage["shotrock.sender"] ??= name);
  } catch {
    return name; // private browsing may refuse
  }
}

export class Sender {
  #name = ownName();
  #pacing = new Pacing();
  #camera;
  #onRefused;
  #queue = [];
  #isSending = false;
  #isStopped = false;
  deliveredMs = performance.now();

  /** `onRefused(status, message)` comes once, when the table will take no more frames. */
  constructor(camera, onRefused) {
    this.#camera = camera;
    this.#onRefused = onRefused;
  }

  offer(atS) {
    // One frame may be taken while another is on its way.
    if (this.#isStopped || !this.#pacing.takes(atS, Math.max(0, this.#queue.length - 1))) return;
    const { sidePx, quality } = this.#pacing.level;
    this.#queue.push({ atS, jpeg: this.#camera.jpeg(sidePx, quality) });
    while (atS - this.#queue[0].atS > MAX_KEPT_S) this.#queue.shift();
    if (!this.#isSending) this.#drain();
  }

  stop() {
    this.#isStopped = true;
    fetch(`${API}/frames?sender=${this.#name}`, { method: "DELETE", keepalive: true }).catch(() => {});
  }

  async #drain() {
    this.#isSending = true;
    while (this.#queue.length && !this.#isStopped) {
      const [frame] = this.#queue;
      try {
        await this.#send(frame);
        this.#queue = this.#queue.filter((each) => each !== frame);
      } catch {
        await pause(RETRY_MS);
      }
    }
    this.#isSending = false;
  }

  /** Throws if it is worth sending again. */
  async #send({ atS, jpeg }) {
    if (!jpeg) return;
    const startMs = performance.now();
    const response = await this.#post(`frames?at=${atS}&stills=true&`, jpeg, FRAME_TIMEOUT_MS);
    const answer = await response.json();
    if (FINAL_REFUSALS.includes(response.status)) {
      if (!this.#isStopped) this.#onRefused(response.status, answer.error);
      this.#isStopped = true;
    } else if (response.ok) {
      this.deliveredMs = performance.now();
      this.#pacing.sent((this.deliveredMs - startMs) / 1000, answer.waited_s);
      if (answer.still_wanted) await this.#sendStill();
    } else if (response.status === 429 || response.status >= 500) throw new Error(answer.error);
  }

  async #sendStill() {
    this.deliveredMs = Infinity; // no frames go meanwhile, and nothing is wrong
    try {
      await this.#post("still?", await this.#camera.still(), STILL_TIMEOUT_MS);
    } finally {
      this.deliveredMs = performance.now();
    }
  }

  // Not the pages' shared request(), which would queue the frames among the players' taps.
  #post(path, body, timeoutMs) {
    const patience = new AbortController(); // iOS 15 has no AbortSignal.timeout
    setTimeout(() => patience.abort(), timeoutMs);
    return fetch(`${API}/${path}sender=${this.#name}`, { method: "POST", body, signal: patience.signal });
  }
}
