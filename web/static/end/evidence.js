// An end's picture with what was measured drawn on it, the deciding gap, and the distances.

import { capital, card, disc, figures, pictureAddress } from "../shared/controls.js";
import { h, put, svg } from "../shared/dom.js";
import { keptPicture } from "../shared/game-actions.js";

const BORDER = 0.08; // of the view, around what must be in it

/** The part of the picture that holds the house and every piece in play. */
function viewOf({ overlay, pieces }) {
  const reaches = overlay.pieces
    .filter((_, index) => pieces[index]?.in_play)
    .flatMap(([a, b, c, d, x, y]) =>
      [-1, 1].map((sign) => [x + sign * Math.hypot(a, c), y + sign * Math.hypot(b, d)]),
    );
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = [...overlay.house, ...reaches].map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return [
      Math.max(0, low - BORDER * (high - low)),
      Math.min(overlay.size_px[axis], high + BORDER * (high - low)),
    ];
  });
  return [left, top, right - left, bottom - top];
}

function annotated(address, evidence, label) {
  const { overlay, pieces } = evidence;
  const view = viewOf(evidence);
  const size = Math.max(view[2], view[3]) / 48;
  const mark = ([a, b, c, d, x, y], index) =>
    svg(
      "g",
      {
        class: pieces[index].counts ? "counts" : pieces[index].in_play ? "" : "out",
        "data-colour": pieces[index].colour,
      },
      svg("circle", { class: "outline", r: 1, transform: `matrix(${[a, b, c, d, x, y]})` }),
      svg("circle", { class: "number", cx: x, cy: y, r: size }),
      svg("text", { x, y: y + 0.45 * size, "font-size": 1.3 * size }, String(index + 1)),
    );
  return svg(
    "svg",
    { class: "annotated", role: "img", "aria-label": label, viewBox: view.join(" ") },
    svg("image", { href: address, width: overlay.size_px[0], height: overlay.size_px[1] }),
    svg("polygon", { class: "outline", points: overlay.house.join(" ") }),
    overlay.pieces.slice(0, pieces.length).map(mark),
  );
}

export function pictureCard({ picture, evidence }, number) {
  const lost = (words) => h("p", { class: "muted" }, words);
  if (!picture) return evidence && card("The picture", lost("The disk had no room for it."));
  const [address, label] = [pictureAddress(picture), `The board after end ${number}`];
  const box = h("div", { class: "stack" });
  const photo = h("img", { class: "kept", alt: label, src: address });
  photo.onload = () =>
    put(
      box,
      evidence ? annotated(address, evidence, label) : photo,
      evidence && h("p", {}, evidence.message),
      h("a", { class: "button", href: address }, "The whole picture, unmarked"),
    );
  photo.onerror = () => put(box, lost("The picture is no longer kept."));
  return card("The picture", box);
}

export function gapCard(evidence) {
  if (!evidence?.gap && !evidence?.closeup) return null;
  const closeup = keptPicture(evidence.closeup, "The closest pieces, magnified");
  return card(
    evidence.gap ? "The deciding gap" : "Magnified",
    closeup,
    evidence.gap && h("p", {}, evidence.gap.message),
    closeup &&
      h(
        "small",
        {},
        "Seen from straight above, with the button to the left. The line marks the edge that decides.",
      ),
  );
}

export function piecesTable({ pieces, house_mm: houseMm }) {
  const distance = (radii) =>
    houseMm ? `${((radii * houseMm) / 2).toFixed(1)} mm` : `${(100 * radii).toFixed(1)}%`;
  const row = (piece, index) => [
    [disc(piece.colour), ` ${capital(piece.colour)} #${index + 1}`],
    distance(piece.distance),
    piece.counts ? "counts" : piece.in_play ? "" : "out of play",
  ];
  if (!pieces.length) return h("p", {}, "Nothing lay on the board.");
  return [
    figures(["Piece", "From the button", ""], pieces.map(row)),
    !houseMm && h("small", {}, "In percent of the house's radius."),
  ];
}
