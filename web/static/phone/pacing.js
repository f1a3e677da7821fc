// How large the frames are and how often one is taken, from how long the last ones took to send.

// Best first. The table enlarges the smaller size again, so the board stays where it was found.
const LEVELS = [
  { sidePx: 1280, quality: 0.85 },
  { sidePx: 1280, quality: 0.7 },
  { sidePx: 1280, quality: 0.55 },
  { sidePx: 960, quality: 0.55 },
];
const MIN_GAP_S = 0.055; // takes every frame of 15 a second, and every second one of 30
const KEPT_GAP_S = 0.16; // between the frames that are kept while the table is out of reach
const SLOW_SEND_S = 0.125; // play is followed well at 8 frames a second
const FAST_SEND_S = 0.06; // the level above is up to twice the bytes
const SAMPLES = 15;

export class Pacing {
  #level = 0;
  #sends = [];
  #typicalS = 0;
  #takenS = -Infinity;

  get level() {
    return LEVELS[this.#level];
  }

  /**
   * Whether to take the frame of this moment, with `waiting` frames not yet delivered.
   * While frames wait, new ones are taken at half the rate of sending at most, so the queue always drains.
   */
  takes(atS, waiting) {
    const gapS = waiting ? Math.max(KEPT_GAP_S, 2 * this.#typicalS) : MIN_GAP_S;
    if (Math.abs(atS - this.#takenS) < gapS) return false;
    this.#takenS = atS;
    return true;
  }

  /** `waitedS` is the part that the frame spent at the table, which smaller frames would not shorten. */
  sent(totalS, waitedS) {
    this.#sends.push({ totalS, networkS: totalS - waitedS });
    if (this.#sends.length < SAMPLES) return;
    const median = (name) => this.#sends.map((send) => send[name]).sort((a, b) => a - b)[SAMPLES >> 1];
    const networkS = median("networkS");
    this.#typicalS = median("totalS");
    this.#sends = [];
    if (networkS > SLOW_SEND_S) this.#level = Math.min(this.#level + 1, LEVELS.length - 1);
    else if (networkS < FAST_SEND_S) this.#level = Math.max(this.#level - 1, 0);
  }
}
