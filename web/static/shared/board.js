// The board from above, in its own colours. Lengths are in house radii; the server's y is up, and ours down.

import { capital } from "./controls.js";
import { put, svg } from "./dom.js";

/** For when no camera has seen the print. */
export const PLAIN_BOARD = {
  rings: [1 / 9, 1 / 3, 2 / 3, 1],
  colours: ["#f6f6f6", "#e3a6aa", "#f6f6f6", "#a5bde3", "#f6f6f6"],
  piece_radius: 0.12,
  sides: [],
  edges: [],
  corners: [],
  picture_right: [1, 0],
};

let drawings = 0;

const FAR = 9; // beyond any board
const THINNEST = 0.012; // a line is never drawn thinner
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

/** The part of a convex polygon where dot(point, normal) <= offset. */
function cut(polygon, { normal, offset }) {
  return polygon.flatMap((from, index) => {
    const to = polygon[(index + 1) % polygon.length];
    const [a, b] = [from, to].map((point) => offset - dot(point, normal));
    const crossing = [0, 1].map((axis) => from[axis] + ((to[axis] - from[axis]) * a) / (a - b));
    return [...(a >= 0 ? [from] : []), ...(a >= 0 !== b >= 0 ? [crossing] : [])];
  });
}

const square = (half) => [
  [-half, -half],
  [half, -half],
  [half, half],
  [-half, half],
];
const beyond = (line, by) => ({ normal: line.normal, offset: line.offset + by });

/** The playing surface, as far as it is worth drawing. */
function surface(board, radius) {
  const down = board.down_sheet;
  if (!down)
    return board.edges.length > 2
      ? board.edges.reduce(cut, square(2.6))
      : board.edges.reduce(cut, square(1.6));
  const across = [down[1], -down[0]];
  const bounds = [
    board.back ? beyond(board.back, 4 * radius) : { normal: down, offset: 1.4 },
    board.hog ? beyond(board.hog, 2.6 * radius) : { normal: down.map((v) => -v), offset: 2.6 },
    ...[across, across.map((v) => -v)].map((normal) => {
      const side = board.sides.find((line) => dot(line.normal, normal) > 0.5);
      return side ? beyond(side, Math.max(side.width, THINNEST)) : { normal, offset: 1.35 };
    }),
  ];
  return bounds.reduce(cut, square(FAR));
}

/** The board's direction that points right: a sheet lies along the panel, and a board is squared up. */
function rightward(board, isWide) {
  const down = board.down_sheet;
  const lines = down
    ? isWide
      ? [down, down.map((v) => -v)]
      : [[down[1], -down[0]]]
    : board.edges.map((edge) => edge.normal);
  const choices = lines.length && lines.length <= 8 ? lines : [board.picture_right];
  return choices.reduce((best, next) =>
    dot(next, board.picture_right) > dot(best, board.picture_right) ? next : best,
  );
}

/** An SVG in `box` that shows the print. What lies on it goes into `pieces`. */
export class BoardDrawing {
  constructor(box) {
    this.box = box;
    this.clipId = `surface-${++drawings}`;
    this.print = svg("g", { "aria-hidden": "true" });
    this.pieces = svg("g");
    this.svg = svg(
      "svg",
      { class: "board", role: "img", "aria-label": "The board from above" },
      this.print,
      this.pieces,
    );
    box.append(this.svg);
  }

  onScreen([x, y]) {
    const [rx, ry] = this.right;
    return [x * rx + y * ry, x * ry - y * rx];
  }

  placeOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return this.onScreen([x, y]); // a mirroring is its own inverse
  }

  /** Where to draw a piece. One that lies off the drawing is shown at its edge. */
  within(at, radius) {
    return this.onScreen(at).map((value, axis) =>
      Math.min(Math.max(value, this.bounds[axis] + radius), this.bounds[axis + 2] - radius),
    );
  }

  drawPrint(board, radius, isWide) {
    this.right = rightward(board, isWide);
    const outline = surface(board, radius);
    const polygon = (points, attributes) =>
      svg("polygon", { points: points.map((point) => this.onScreen(point)).join(" "), ...attributes });
    const stripe = (line, kind) => {
      const inner = { normal: line.normal.map((v) => -v), offset: -line.offset };
      return polygon([inner, beyond(line, Math.max(line.width, THINNEST))].reduce(cut, outline), {
        class: kind,
      });
    };
    const [xs, ys] = [0, 1].map((axis) => outline.map((point) => this.onScreen(point)[axis]));
    const margin = 0.04;
    this.bounds = [
      Math.min(...xs) - margin,
      Math.min(...ys) - margin,
      Math.max(...xs) + margin,
      Math.max(...ys) + margin,
    ];
    const [left, top, right, bottom] = this.bounds;
    this.svg.setAttribute("viewBox", [left, top, right - left, bottom - top].join(" "));
    put(
      this.print,
      svg("clipPath", { id: this.clipId }, polygon(outline, {})),
      polygon(outline, { class: "surface", fill: board.colours.at(-1) }),
      board.rings.map((ring, index) => svg("circle", { r: ring, fill: board.colours[index] })).reverse(),
      svg("path", { class: "cross", d: "M-1 0H1M0-1V1" }),
      svg(
        "g",
        { "clip-path": `url(#${this.clipId})` },
        board.corners.map((corner) => polygon(corner, { class: "corner" })),
      ),
      board.back && stripe(board.back, "back"),
      board.hog && stripe(board.hog, "hog"),
      board.sides.map((side) => stripe(side, "back")),
    );
  }
}

/** A piece of radius 10 at the origin. Its text tells the teams apart without colour. */
export const pieceShape = (attributes = {}) =>
  svg(
    "g",
    { class: "piece", ...attributes },
    svg("circle", { class: "reach", r: 15 }),
    svg("circle", { class: "halo", r: 12.4 }),
    svg("circle", { class: "body", r: 9.4 }),
    svg("text", { y: 4.2, "aria-hidden": "true" }),
  );

export function initial(colour, teams) {
  const isShared = teams.some((other) => other !== colour && other[0] === colour[0]);
  return capital(colour).slice(0, isShared ? 3 : 1);
}
