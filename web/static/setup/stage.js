// The camera's picture, with what shotrock found drawn over it, and taps on it.

import { h, icon, put, svg } from "../shared/dom.js";

const FRAME_MS = 250;
const LOUPE_ZOOM = 4;
const KEY_STEP = 0.004; // of the picture's width; ten times that with Shift
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const MARK_NAMES = { back: "Back line", hog: "Hog line", side: "Side line", edge: "Edge", corner: "Corner area" };

const points = (outline) => outline.map((point) => point.join(",")).join(" ");

// Drawn twice, light on dark, so that it shows on any print.
const traced = (shape, attributes) =>
  svg("g", attributes, svg(shape.tag, { ...shape.at, class: "under" }), svg(shape.tag, shape.at));
const path = (tag, outline) => ({ tag, at: { points: points(outline) } });
const cross = ([u, v], arm) => ({ tag: "path", at: { d: `M${u - arm} ${v}h${2 * arm}M${u} ${v - arm}v${2 * arm}` } });

export class Stage {
  #picture = h("img", { alt: "The camera's picture", draggable: "false", hidden: true });
  #drawing = svg("svg", { "aria-hidden": "true", preserveAspectRatio: "none" });
  #labels = h("div", { class: "labels", "aria-hidden": "true" });
  #taps = svg("g", { class: "taps", "data-mark": "tap" });
  #loupe = h("div", { class: "loupe", hidden: true });
  #sign = h("div", { class: "sign" });
  #frame = h("div", { class: "frame" }, this.#picture, this.#drawing, this.#labels, this.#loupe, this.#sign);
  #size = [4, 3];
  #turn = 0; // each change of picture ends the polling before it
  #onTap = null;
  #cursor = null;

  constructor(parent) {
    put(parent, this.#frame);
    this.say("Waiting for the camera…");
    this.#picture.onload = () => {
      this.#picture.hidden = false;
      this.#frame.style.setProperty("--shape", this.#picture.naturalWidth / this.#picture.naturalHeight);
    };
    // A finger hides what it points at, so the tap lands where it is lifted, under a magnifier.
    this.#frame.onpointerdown = (event) => {
      if (!this.#onTap) return;
      this.#frame.setPointerCapture(event.pointerId);
      this.#point(this.#under(event));
    };
    this.#frame.onpointermove = (event) => this.#frame.hasPointerCapture(event.pointerId) && this.#point(this.#under(event));
    this.#frame.onpointerup = () => this.#land();
    this.#frame.onpointercancel = () => (this.#loupe.hidden = true);
    this.#frame.onkeydown = (event) => this.#press(event);
  }

  /** Covers the picture with a sentence, or with null uncovers it. */
  say(text, button = null) {
    this.#sign.hidden = !text;
    put(this.#sign, icon("camera"), text, button);
  }

  async showLive() {
    for (const turn = ++this.#turn; turn === this.#turn; await new Promise((wake) => setTimeout(wake, FRAME_MS))) {
      if (document.hidden) continue;
      const answer = await fetch("/api/v1/camera/preview.jpg").catch(() => null);
      const jpeg = answer?.ok && (await answer.blob().catch(() => null));
      if (jpeg && turn === this.#turn) this.#load(URL.createObjectURL(jpeg));
    }
  }

  /** Shows one picture, or with null only stops the live one. */
  hold(address) {
    this.#turn++;
    if (address) this.#load(address);
  }

  draw({ size, board }, pieces = []) {
    this.#size = size;
    this.#drawing.setAttribute("viewBox", `-0.5 -0.5 ${size.join(" ")}`);
    put(
      this.#drawing,
      board?.marks.map((mark) => traced(path("polyline", mark.outline), { "data-mark": mark.kind })),
      board?.rings.map((ring) => traced(path("polygon", ring), { "data-mark": "house" })),
      board && traced(cross(board.button, size[0] / 110), { "data-mark": "house" }),
      pieces.map((piece) => traced(path("polygon", piece.outline), { "data-mark": "piece" })),
      this.#taps,
    );
    const oneOfEach = new Map(pieces.map((piece) => [piece.colour, piece]));
    const named = new Map((pieces.length ? [] : (board?.marks ?? [])).map((mark) => [mark.kind, mark]));
    put(
      this.#labels,
      [...named.values()].map((mark) => this.#label(mark.outline[mark.outline.length >> 1], MARK_NAMES[mark.kind], { "data-mark": mark.kind })),
      [...oneOfEach.values()].map(({ colour, outline }) => {
        const lowest = outline.reduce((low, point) => (point[1] > low[1] ? point : low));
        return this.#label(lowest, colour, { "data-colour": colour });
      }),
    );
  }

  /** Calls back with each tap, in the picture's pixels; null ends that. `taps` are those to show. */
  listen(onTap, taps = []) {
    this.#onTap = onTap;
    this.#frame.classList.toggle("tappable", Boolean(onTap));
    if (onTap) this.#frame.tabIndex = 0;
    else this.#frame.removeAttribute("tabindex");
    put(this.#taps, taps.map((tap) => traced(cross(tap, this.#size[0] / 70), {})));
  }

  #load(address) {
    if (this.#picture.src.startsWith("blob:")) URL.revokeObjectURL(this.#picture.src);
    this.#picture.src = address;
  }

  #label([u, v], text, attributes) {
    const label = h("span", attributes, text);
    label.style.left = `clamp(3.2em, ${(100 * u) / this.#size[0]}%, 100% - 3.2em)`;
    label.style.top = `clamp(1em, ${(100 * v) / this.#size[1]}%, 100% - 1em)`;
    return label;
  }

  #under(event) {
    const box = this.#frame.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  #point(shares) {
    const [x, y] = (this.#cursor = shares.map((share) => Math.min(1, Math.max(0, share))));
    const [width, height] = [this.#frame.clientWidth * LOUPE_ZOOM, this.#frame.clientHeight * LOUPE_ZOOM];
    this.#loupe.hidden = false;
    const half = this.#loupe.clientWidth / 2;
    this.#loupe.classList.toggle("right", x < 0.5);
    Object.assign(this.#loupe.style, {
      backgroundImage: `url("${this.#picture.src}")`,
      backgroundSize: `${width}px ${height}px`,
      backgroundPosition: `${half - x * width}px ${half - y * height}px`,
    });
  }

  #land() {
    if (this.#loupe.hidden) return;
    this.#loupe.hidden = true;
    this.#onTap?.(this.#cursor.map((share, axis) => share * this.#size[axis] - 0.5));
  }

  #press(event) {
    if (event.key === "Enter") return this.#land();
    if (!this.#onTap || !KEYS[event.key]) return;
    event.preventDefault();
    const step = KEY_STEP * (event.shiftKey ? 10 : 1);
    this.#point((this.#cursor ?? [0.5, 0.5]).map((share, axis) => share + step * KEYS[event.key][axis]));
  }
}
