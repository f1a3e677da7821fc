// The photo with what was measured drawn on it, and the deciding pieces magnified.

import { capital, disc } from "./controls.js";
import { h, svg } from "./dom.js";

const BORDER = 0.09; // of the cropped picture's side
const FINGER_PX = 22; // on the screen

const path = (points) => points.map((point) => point.join(",")).join(" ");
const span = (values) => [Math.min(...values), Math.max(...values)];
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const radiusOf = (piece) => Math.max(...piece.outline.map((point) => apart(point, piece.px)));
const ring = (tag, points, kind) =>
  ["halo", kind].map((name) => svg(tag, { class: name, points: path(points) }));

/** [left, top, width, height]: the house and the pieces in play, or the whole photo. */
function frame(view, isWhole) {
  if (isWhole || !view.house) return [-0.5, -0.5, ...view.size_px];
  const points = [
    ...view.house.rings.at(-1),
    ...view.pieces.filter((piece) => !piece.out).flatMap((piece) => piece.outline),
  ];
  const spans = [0, 1].map((axis) => span(points.map((point) => point[axis])));
  const longest = Math.max(...spans.map(([low, high]) => high - low));
  const [[left, width], [top, height]] = spans.map(([low, high], axis) => {
    const side = Math.min(view.size_px[axis], Math.max(high - low, 0.8 * longest) + 2 * BORDER * longest);
    return [Math.max(0, Math.min((low + high - side) / 2, view.size_px[axis] - side)) - 0.5, side];
  });
  return [left, top, width, height];
}

/** A piece's number goes beside it, where it covers the fewest others, and outward if it can. */
function numbers(view, unit, box) {
  const size = 3.1 * unit;
  const beyond = (spot, axis) =>
    Math.max(0, box[axis] + size - spot[axis], spot[axis] + size - box[axis] - box[axis + 2]);
  const taken = view.pieces.map((piece) => [piece.px, radiusOf(piece)]);
  return view.pieces.map((piece, place) => {
    const outward = Math.atan2(piece.px[1] - view.house.button[1], piece.px[0] - view.house.button[0]);
    const reach = radiusOf(piece) + 0.75 * size;
    const spots = [0, 1, -1, 2, -2, 3, -3, 4]
      .map((turn) => outward + (turn * Math.PI) / 4)
      .map((angle) => [piece.px[0] + reach * Math.cos(angle), piece.px[1] + reach * Math.sin(angle)]);
    const overlap = (spot) =>
      taken.reduce(
        (sum, [at, radius], other) =>
          sum + (other === place ? 0 : Math.max(0, radius + size - apart(at, spot))),
        beyond(spot, 0) + beyond(spot, 1),
      );
    const spot = spots.reduce((best, next) => (overlap(next) < overlap(best) ? next : best));
    taken.push([spot, size]);
    return svg(
      "g",
      {
        class: `number ${piece.out ? "out" : ""}`,
        "data-colour": piece.colour,
        "data-piece": piece.index,
        transform: `translate(${spot})`,
      },
      svg("circle", { r: size }),
      svg("text", { "font-size": 1.3 * size, y: 0.46 * size }, String(place + 1)),
    );
  });
}

function marks(view, unit, box) {
  const [u, v] = view.house.button;
  const [width, height] = view.size_px;
  return [
    // The print passes under the pieces.
    svg(
      "mask",
      { id: "bare", maskUnits: "userSpaceOnUse", x: 0, y: 0, width, height },
      svg("rect", { width, height, fill: "#fff" }),
      view.pieces.map((piece) => svg("polygon", { points: path(piece.outline) })),
    ),
    svg(
      "g",
      { mask: "url(#bare)" },
      [...view.house.rings, ...view.house.lines].map((points) => ring("polyline", points, "print")),
    ),
    view.house.obstructions.map((points) => ring("polygon", points, "doubt")),
    ring(
      "polyline",
      [
        [u - 1.5 * unit, v],
        [u + 1.5 * unit, v],
        [u, v],
        [u, v - 1.5 * unit],
        [u, v + 1.5 * unit],
      ],
      "piece",
    ),
    view.pieces.map((piece) =>
      ring(
        "polygon",
        piece.outline,
        piece.out ? "gone" : piece.counts ? "counts" : piece.flags.includes("doubtful") ? "doubt" : "piece",
      ),
    ),
    numbers(view, unit, box),
  ];
}

function tapMarks([centre, edge], unit) {
  const dot = (at) => at && svg("circle", { class: "tap", cx: at[0], cy: at[1], r: 1.2 * unit });
  const around = (kind) =>
    edge && svg("circle", { class: kind, cx: centre[0], cy: centre[1], r: apart(centre, edge) });
  return [around("halo"), around("doubt"), dot(centre), dot(edge)];
}

/** `onTap(px, piece)` gets the place, and the piece there if there is one. `taps` are marks of the house. */
export function photo(view, source, { isWhole, taps, onTap }) {
  const box = frame(view, isWhole || taps);
  const unit = Math.max(box[2], box[3]) / 100;
  const [width, height] = view.size_px;
  const picture = svg(
    "svg",
    { viewBox: box.join(" "), role: "img", "aria-label": "The photo, with the rings and numbered pieces" },
    svg("image", { href: source, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" }),
    taps ? tapMarks(taps, unit) : view.house && marks(view, unit, box),
  );
  picture.addEventListener("click", (event) => {
    const screenFromPhoto = picture.getScreenCTM();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(screenFromPhoto.inverse());
    if (x < 0 || y < 0 || x > width || y > height) return;
    const labelled = event.target.closest("[data-piece]")?.dataset.piece;
    const within = view.pieces.filter(
      (piece) => apart(piece.px, [x, y]) < Math.max(radiusOf(piece), FINGER_PX / 2 / screenFromPhoto.a),
    );
    const [nearest] = within.sort((a, b) => apart(a.px, [x, y]) - apart(b.px, [x, y]));
    onTap([x, y], nearest ?? view.pieces.find((piece) => String(piece.index) === labelled));
  });
  return picture;
}

export const pieceName = (view, piece) => `${capital(piece.colour)} ${view.pieces.indexOf(piece) + 1}`;

export function magnified(view) {
  const { windows, against } = view.margin;
  const figures = windows.map(({ piece: index, outline, mark }) => {
    const piece = view.pieces.find((one) => one.index === index);
    return h(
      "figure",
      {},
      svg(
        "svg",
        { viewBox: "0 0 1 1", role: "img", "aria-label": `${pieceName(view, piece)}, magnified` },
        svg("image", { href: `/api/v1/measurements/${view.id}/magnified/${index}.jpg`, width: 1, height: 1 }),
        svg("polygon", { class: "rim", points: path(outline) }),
        ring("polyline", mark, "limit"),
      ),
      h(
        "figcaption",
        {},
        disc(piece.colour),
        " ",
        h("strong", {}, pieceName(view, piece)),
        h("small", {}, piece.distance),
      ),
    );
  });
  const key =
    against === "piece"
      ? "Seen from above, with the button below. The yellow line touches the nearer edge."
      : "The white circle is where it stands, and the yellow line is the limit.";
  return [h("div", { class: "windows" }, figures), h("small", {}, key)];
}
