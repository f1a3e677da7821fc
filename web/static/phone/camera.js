// The device's rear camera: keeping it open, and turning its picture into JPEGs.

import { stored } from "../shared/dom.js";

const MAIN_LENS = /\b0, facing back|^Back Camera$/; // as Android and iOS label it
const WANTED = {
  facingMode: { ideal: "environment" },
  width: { ideal: 1920 },
  height: { ideal: 1080 },
  frameRate: { ideal: 30 }, // at 15, an iPhone may expose for long enough to smear a coin
};
const LARGEST = { ...WANTED, width: { ideal: 4096 }, height: { ideal: 3072 } };
const FROZEN_MS = 3000;
const PHOTO_MS = 4000;
const REFOCUS_MS = 1000;
const STILL_QUALITY = 0.92;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function bytesOf(text) {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export class Camera {
  #video;
  #track = null;
  #canvas = document.createElement("canvas");
  #frameMs = 0;
  #watchdog;
  lenses = []; // the device's cameras, once it has allowed one
  #isOpening = false;
  #isTakingStill = false;

  /** `onFrame(seconds)` comes for each new frame, so a picture frozen by a call is never sent as play. */
  constructor(video, onFrame) {
    this.#video = video;
    const watch = (nowMs) => {
      video.requestVideoFrameCallback(watch);
      this.#frameMs = nowMs;
      // The wall clock, since the page's own stands still while a phone sleeps.
      if (this.#track && !this.#isTakingStill) onFrame(Date.now() / 1000);
    };
    video.requestVideoFrameCallback(watch);
  }

  get isFrozen() {
    return !this.#isTakingStill && performance.now() - this.#frameMs > FROZEN_MS;
  }

  /** Throws what getUserMedia throws. Afterwards it opens the camera again whenever that is lost. */
  async start() {
    await this.#open();
    this.#frameMs = performance.now();
    this.#watchdog = setInterval(() => this.#revive(), FROZEN_MS);
  }

  stop() {
    clearInterval(this.#watchdog);
    this.#watchdog = null;
    this.#close();
  }

  /** The current frame, with its longer side at most `sidePx`. Null if there is none. */
  jpeg(sidePx, quality) {
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(1, sidePx / Math.max(videoWidth, videoHeight));
    const [width, height] = [Math.round(videoWidth * scale), Math.round(videoHeight * scale)];
    if (this.#canvas.width !== width || this.#canvas.height !== height)
      Object.assign(this.#canvas, { width, height });
    const context = this.#canvas.getContext("2d", { alpha: false });
    context.imageSmoothingQuality = "high";
    context.drawImage(this.#video, 0, 0, width, height);
    // Not toBlob, which in Chrome waits for idle time, and so for seconds on a busy phone.
    const encoded = atob(this.#canvas.toDataURL("image/jpeg", quality).split(",")[1]);
    return encoded ? new Blob([bytesOf(encoded)], { type: "image/jpeg" }) : null;
  }

  /** The largest picture that the camera gives. */
  async still() {
    this.#isTakingStill = true;
    try {
      return (await this.#photo()) ?? (await this.#largestFrame());
    } finally {
      this.#frameMs = performance.now();
      this.#isTakingStill = false;
    }
  }

  async #photo() {
    try {
      const capture = new ImageCapture(this.#track);
      const take = async () => {
        const { imageWidth } = await capture.getPhotoCapabilities();
        // Under 16 megapixels: more is slow to send, and finer than a phone's lens.
        return capture.takePhoto({ imageWidth: Math.min(imageWidth.max, 4608) });
      };
      return await Promise.race([take(), pause(PHOTO_MS)]);
    } catch {
      return null; // Safari has ImageCapture only from 18.4
    }
  }

  async #largestFrame() {
    const track = this.#track;
    const change = async (constraints) => {
      await track?.applyConstraints(constraints).catch(() => {});
      await pause(REFOCUS_MS);
    };
    await change(LARGEST);
    const still = this.jpeg(Infinity, STILL_QUALITY);
    await change(WANTED);
    return still;
  }

  /** Takes the next of the device's cameras, and remembers it. Labels vary too much to be relied on. */
  async otherLens() {
    const at = this.lenses.findIndex((lens) => lens.deviceId === this.#track?.getSettings().deviceId);
    stored.set("lens", this.lenses[(at + 1) % this.lenses.length].deviceId);
    this.#close();
    await this.#open();
  }

  /** A phone's own choice of rear camera may be its ultra-wide, or one that changes lens as it goes. */
  async #mainStream() {
    const stream = await navigator.mediaDevices.getUserMedia({ video: WANTED });
    this.lenses = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const lens = this.lenses.find(({ deviceId }) => deviceId === stored.get("lens")) ?? this.lenses.find(({ label }) => MAIN_LENS.test(label));
    const [track] = stream.getVideoTracks();
    if (!lens || lens.deviceId === track.getSettings().deviceId) return stream;
    track.stop();
    const open = (video) => navigator.mediaDevices.getUserMedia({ video });
    return open({ ...WANTED, deviceId: { exact: lens.deviceId } }).catch(() => open(WANTED));
  }

  async #open() {
    const stream = await this.#mainStream();
    [this.#track] = stream.getVideoTracks();
    this.#video.srcObject = stream;
    this.#video.play().catch(() => {}); // a picture that does not play is frozen, and is opened again
  }

  #close() {
    this.#track?.stop();
    this.#track = this.#video.srcObject = null;
  }

  async #revive() {
    if (document.hidden || !this.isFrozen || this.#isOpening) return;
    this.#isOpening = true;
    // Opening it again makes an iPhone ask again, with nobody there to answer. So a live track gets its chance.
    if (this.#track?.readyState === "live") {
      this.#video.play().catch(() => {});
      await pause(REFOCUS_MS);
    }
    if (this.isFrozen && !(this.#track?.muted && this.#track.readyState === "live")) {
      this.#close();
      await this.#open().catch(() => {}); // a call may still hold it
    }
    this.#isOpening = false;
    if (!this.#watchdog) this.#close(); // stopped meanwhile
  }
}
