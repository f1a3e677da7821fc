// The board from above, in its own colours. Lengths are in house radii; the server's y is up, and ours down.

import { capital, pieceWord } from "./controls.js";
import { put, svg } from "./dom.js";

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

const square = (half) => [[-half, -half], [half, -half], [half, half], [-half, half]];
const beyond = (line, by) => ({ normal: line.normal, offset: line.offset + by });

/** The playing surface, as far as it is worth drawing. */
function surface(board, radius) {
  const down = board.down_sheet;
  if (!down) return board.edges.length > 2 ? board.edges.reduce(cut, square(2.6)) : board.edges.reduce(cut, square(1.6));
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
  const lines = down ? (isWide ? [down, down.map((v) => -v)] : [[down[1], -down[0]]]) : board.edges.map((edge) => edge.normal);
  const choices = lines.length && lines.length <= 8 ? lines : [board.picture_right];
  return choices.reduce((best, next) => (dot(next, board.picture_right) > dot(best, board.picture_right) ? next : best));
}

/** Draws into `box`, and keeps each piece's element from one state to the next so that it glides. */
export class BoardView {
  constructor(box, { onPiece, onPlace }) {
    Object.assign(this, { box, onPiece, drawn: null, elements: new Map() });
    this.print = svg("g", { "aria-hidden": "true" });
    this.targets = svg("g", { "aria-hidden": "true" });
    this.pieces = svg("g");
    this.svg = svg("svg", { role: "group", onclick: (event) => onPlace(this.placeOf(event)) }, this.print, this.pieces, this.targets);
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

  draw(live) {
    const isWide = this.box.clientWidth > 1.05 * this.box.clientHeight;
    const key = JSON.stringify([live.board, live.piece_radius.toFixed(2), isWide]);
    if (key !== this.drawn) this.drawPrint(live.board, live.piece_radius, isWide);
    this.drawn = key;
    this.svg.setAttribute("aria-label", `The board from above. ${live.headline}.`);
    this.drawPieces(live);
    put(this.targets, (live.guide ?? []).map((target) => this.target(target, live.piece_radius)));
  }

  drawPrint(board, radius, isWide) {
    this.right = rightward(board, isWide);
    const outline = surface(board, radius);
    const polygon = (points, attributes) => svg("polygon", { points: points.map((point) => this.onScreen(point)).join(" "), ...attributes });
    const stripe = (line, kind) => {
      const inner = { normal: line.normal.map((v) => -v), offset: -line.offset };
      return polygon([inner, beyond(line, Math.max(line.width, THINNEST))].reduce(cut, outline), { class: kind });
    };
    const [xs, ys] = [0, 1].map((axis) => outline.map((point) => this.onScreen(point)[axis]));
    const margin = 0.04;
    this.bounds = [Math.min(...xs) - margin, Math.min(...ys) - margin, Math.max(...xs) + margin, Math.max(...ys) + margin];
    const [left, top, right, bottom] = this.bounds;
    this.svg.setAttribute("viewBox", [left, top, right - left, bottom - top].join(" "));
    put(
      this.print,
      svg("clipPath", { id: "live-surface" }, polygon(outline, {})),
      polygon(outline, { class: "surface", fill: board.colours.at(-1) }),
      board.rings.map((ring, index) => svg("circle", { r: ring, fill: board.colours[index] })).reverse(),
      svg("path", { class: "cross", d: "M-1 0H1M0-1V1" }),
      svg("g", { "clip-path": "url(#live-surface)" }, board.corners.map((corner) => polygon(corner, { class: "corner" }))),
      board.back && stripe(board.back, "back"),
      board.hog && stripe(board.hog, "hog"),
      board.sides.map((side) => stripe(side, "back")),
    );
  }

  drawPieces(live) {
    const shown = live.pieces.filter((piece) => piece.state !== "ignored");
    const counting = shown.filter((piece) => piece.counts).sort((a, b) => Math.hypot(...a.at) - Math.hypot(...b.at));
    for (const [id, element] of this.elements) {
      if (shown.some((piece) => piece.id === id)) continue;
      element.remove();
      this.elements.delete(id);
    }
    for (const piece of shown) {
      const element = this.elements.get(piece.id) ?? this.newPiece(piece.id);
      const rank = counting.indexOf(piece) + 1;
      // One that lies off the drawing is shown at its edge.
      const [x, y] = this.onScreen(piece.at).map((value, axis) =>
        Math.min(Math.max(value, this.bounds[axis] + live.piece_radius), this.bounds[axis + 2] - live.piece_radius),
      );
      element.style.transform = `translate(${x}px, ${y}px) scale(${live.piece_radius / 10})`;
      element.dataset.colour = piece.colour;
      element.setAttribute("class", ["piece", piece.state, rank && "counts", piece.hidden && "covered", piece.remove && "remove"].filter(Boolean).join(" "));
      element.setAttribute("aria-label", describe(piece, live));
      // The letter tells the teams apart without colour.
      element.querySelector("text").textContent = piece.state === "out" ? "×" : rank || initial(piece.colour, live.teams);
    }
  }

  newPiece(id) {
    const choose = (event) => this.onPiece(id) && event.stopPropagation();
    const element = svg(
      "g",
      { role: "button", tabindex: 0, onclick: choose, onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(event)) },
      svg("circle", { class: "reach", r: 15 }),
      svg("circle", { class: "halo", r: 12.4 }),
      svg("circle", { class: "body", r: 9.4 }),
      svg("text", { y: 4.2, "aria-hidden": "true" }),
    );
    this.elements.set(id, element);
    this.pieces.append(element);
    return element;
  }

  target({ colour, at, reached }, radius) {
    const [x, y] = this.onScreen(at);
    return svg(
      "g",
      { class: reached ? "target reached" : "target", "data-colour": colour, transform: `translate(${x} ${y}) scale(${radius / 10})` },
      svg("circle", { r: 12 }),
      reached && svg("path", { d: "m7-13 4 4 7-8" }),
    );
  }
}

function initial(colour, teams) {
  const isShared = teams.some((other) => other !== colour && other[0] === colour[0]);
  return capital(colour).slice(0, isShared ? 3 : 1);
}

export function describe(piece, live) {
  const state = { out: "out of play", spare: "not played in this end", in_play: piece.counts ? "counting" : "in play" }[piece.state];
  const distance = piece.distance_mm != null && piece.state === "in_play" && `${piece.distance_mm.toFixed(1)} mm from the button`;
  return [`${capital(piece.colour)} ${pieceWord(live.game)}`, state, distance].filter(Boolean).join(", ");
}
