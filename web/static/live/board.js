// The live board: its pieces, which glide from one state to the next, and the rings to put them back on.

import { BoardDrawing, initial, pieceShape } from "../shared/board.js";
import { capital, pieceWord } from "../shared/controls.js";
import { put, svg } from "../shared/dom.js";

const distance = (piece) => Math.hypot(...piece.at);

export class LiveBoard extends BoardDrawing {
  constructor(box, { onPiece, onPlace }) {
    super(box);
    Object.assign(this, { onPiece, drawn: null, elements: new Map() });
    this.targets = svg("g", { "aria-hidden": "true" });
    this.svg.append(this.targets);
    this.svg.setAttribute("role", "group");
    this.svg.addEventListener("click", (event) => onPlace(this.placeOf(event)));
  }

  draw(live) {
    const isWide = this.box.clientWidth > 1.05 * this.box.clientHeight;
    const key = JSON.stringify([live.board, isWide]);
    if (key !== this.drawn) this.drawPrint(live.board, live.piece_radius, isWide);
    this.drawn = key;
    this.svg.setAttribute("aria-label", `The board from above. ${live.headline}.`);
    this.drawPieces(live);
    put(
      this.targets,
      (live.guide ?? []).map((target) => this.target(target, live)),
    );
  }

  drawPieces(live) {
    const shown = live.pieces;
    const counting = shown.filter((piece) => piece.counts).sort((a, b) => distance(a) - distance(b));
    for (const [id, element] of this.elements) {
      if (shown.some((piece) => piece.id === id)) continue;
      element.remove();
      this.elements.delete(id);
    }
    for (const piece of shown) {
      const element = this.elements.get(piece.id) ?? this.newPiece(piece.id);
      const rank = counting.indexOf(piece) + 1;
      const [x, y] = this.within(piece.at, live.piece_radius);
      const classes = ["piece", piece.state, rank && "counts", piece.hidden && "covered", piece.remove && "remove"];
      element.style.transform = `translate(${x}px, ${y}px) scale(${live.piece_radius / 10})`;
      element.dataset.colour = piece.colour;
      element.setAttribute("class", classes.filter(Boolean).join(" "));
      element.setAttribute("aria-label", describe(piece, live));
      element.querySelector("text").textContent =
        piece.state === "out" ? "×" : piece.state === "ignored" ? "" : rank || initial(piece.colour, live.teams);
    }
  }

  newPiece(id) {
    const choose = (event) => this.onPiece(id) && event.stopPropagation();
    const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(event));
    const element = pieceShape({ role: "button", tabindex: 0, onclick: choose, onkeydown });
    this.elements.set(id, element);
    this.pieces.append(element);
    return element;
  }

  /** A ring that shows on any print, with the team's letter, and a line from the piece that belongs there. */
  target({ colour, at, reached, piece: id }, live) {
    const [x, y] = this.onScreen(at);
    const piece = !reached && live.pieces.find((each) => each.id === id);
    const [x2, y2] = piece ? this.within(piece.at, live.piece_radius) : [x, y];
    const transform = `translate(${x} ${y}) scale(${live.piece_radius / 10})`;
    return [
      piece && ["under", "over"].map((layer) => svg("line", { class: `way ${layer}`, x1: x, y1: y, x2, y2 })),
      svg(
        "g",
        { class: reached ? "target reached" : "target", "data-colour": colour, transform },
        svg("circle", { class: "under", r: 12 }),
        svg("circle", { class: "over", r: 12 }),
        reached ? svg("path", { d: "m7-13 4 4 7-8" }) : svg("text", { y: 4.2 }, initial(colour, live.teams)),
      ),
    ];
  }
}

export function describe(piece, live) {
  const states = { out: "out of play", spare: "not played in this end", in_play: "in play", ignored: "ignored" };
  const isMeasured = piece.distance_mm != null && piece.state === "in_play";
  return [
    `${capital(piece.colour)} ${pieceWord(live.game)}`,
    piece.counts ? "counting" : states[piece.state],
    isMeasured && `${piece.distance_mm.toFixed(1)} mm from the button`,
  ]
    .filter(Boolean)
    .join(", ");
}
