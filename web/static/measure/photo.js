// The photo with what was measured drawn on it, and the deciding pieces magnified.

import { capital, disc } from "../shared/controls.js";
import { h, svg } from "../shared/dom.js";

const BORDER = 0.09; // of the cropped picture's side
const FINGER_PX = 22; // on the screen

const KEYS = {
  pair: {
    edge: "Seen from above, with the button below. The yellow line touches the nearer edge.",
    centre:
      "Seen from above, with the button below. They differ in size, and the centres decide: the yellow line runs through the nearer one.",
  },
  single: {
    edge: "The white circle is where it stands, and the yellow line is the limit.",
    centre: "The white cross is its centre, and the yellow line is the limit.",
  },
};

const path = (points) => points.map((point) => point.join(",")).join(" ");
const span = (values) => [Math.min(...values), Math.max(...values)];
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const radiusOf = (piece) => Math.max(...piece.outline.map((point) => apart(point, piece.px)));
const ring = (tag, points, kind) =>
  ["halo", kind].map((name) => svg(tag, { class: name, points: path(points) }));

/** [left, top, width, height]: the house, the pieces in play and the patches, or the whole photo. */
function frame(view, isWhole) {
  if (isWhole || !view.house) return [-0.5, -0.5, ...view.size_px];
  const points = [
    ...view.house.rings.at(-1),
    ...view.pieces.filter((piece) => !piece.out).flatMap((piece) => piece.outline),
    ...view.patches.flatMap((patch) => patch.outline),
  ];
  const spans = view.size_px.map((size, axis) =>
    span(points.map((point) => Math.max(0, Math.min(point[axis], size)))),
  );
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

function kindOf(view, piece) {
  if (piece.is_asked_about || piece.doubts.includes("line_unclear")) return "doubt";
  return piece.out ? "gone" : piece.counts ? "counts" : "piece";
}

const cross = ([u, v], arm, kind) =>
  ring(
    "polyline",
    [
      [u - arm, v],
      [u + arm, v],
      [u, v],
      [u, v - arm],
      [u, v + arm],
    ],
    kind,
  );

/** An outline that takes taps anywhere inside it. */
const area = (outline, kind, data) =>
  svg(
    "g",
    data,
    svg("polygon", { class: `area ${kind}`, points: path(outline) }),
    ring("polygon", outline, kind),
  );

function marks(view, unit, box) {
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
      view.house.unclear_lines.map((points) => ring("polyline", points, "doubt")),
    ),
    view.spots.map((spot) => area(spot.outline, "ignored", { "data-spot": spot.index })),
    view.patches.map((patch, index) =>
      area(patch.outline, patch.stops_score ? "doubt" : "harmless", { "data-patch": index }),
    ),
    cross(view.house.button, 1.5 * unit, "piece"),
    view.pieces.map((piece) => ring("polygon", piece.outline, kindOf(view, piece))),
    numbers(view, unit, box),
  ];
}

export const houseName = (index) => String.fromCharCode(65 + index);

function questionMarks({ taps = [], houses = [], offer }, unit) {
  const around = (kind) => svg("circle", { class: kind, cx: taps[0][0], cy: taps[0][1], r: apart(...taps) });
  return [
    Boolean(offer) && [around("halo"), around("limit")],
    taps.map(([cx, cy]) => svg("circle", { class: "tap", cx, cy, r: 1.2 * unit })),
    houses.map((at, index) =>
      svg(
        "g",
        { class: "house", transform: `translate(${at})` },
        svg("circle", { class: "tap", r: 4.5 * unit }),
        svg("text", { "font-size": 6 * unit, y: 2.1 * unit }, houseName(index)),
      ),
    ),
  ];
}

/** What lies at a tap: { piece, patch, spot }, each if there is one. */
function tapped(view, target, px, fingerPx) {
  const {
    piece: labelled,
    patch,
    spot,
  } = target.closest("[data-piece], [data-patch], [data-spot]")?.dataset ?? {};
  const [nearest] = view.pieces
    .filter((piece) => apart(piece.px, px) < Math.max(radiusOf(piece), fingerPx / 2))
    .sort((a, b) => apart(a.px, px) - apart(b.px, px));
  return {
    piece: nearest ?? view.pieces.find((piece) => String(piece.index) === labelled),
    patch: view.patches[patch],
    spot: view.spots.find(({ index }) => String(index) === spot),
  };
}

/** `mode` is the question that a tap answers, if any. `onTap(px, { piece, patch, spot })`. */
export function photo(view, { isWhole, mode, onTap }) {
  const box = frame(view, isWhole || mode?.isBare);
  const unit = Math.max(box[2], box[3]) / 100;
  const [width, height] = view.size_px;
  const href = `/api/v1/measurements/photos/${view.photo_id}.jpg`;
  const picture = svg(
    "svg",
    {
      viewBox: box.join(" "),
      role: "img",
      "aria-label": "The photo, with the rings and numbered pieces",
      "data-tap": true,
      "data-for": [view.photo_id, mode?.hint, box.map((side) => Math.round(side / unit / 2))],
    },
    svg("image", { href, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" }),
    view.house && !mode?.isBare && !mode?.hidesTeams && marks(view, unit, box),
    mode && questionMarks(mode, unit),
  );
  picture.addEventListener("click", (event) => {
    const screenFromPhoto = picture.getScreenCTM();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(screenFromPhoto.inverse());
    if (x < 0 || y < 0 || x > width || y > height) return;
    onTap([x, y], tapped(view, event.target, [x, y], FINGER_PX / screenFromPhoto.a));
  });
  return picture;
}

export const pieceName = (view, piece) => `${capital(piece.colour)} ${view.pieces.indexOf(piece) + 1}`;

export function magnified(view) {
  const { windows, against } = view.margin;
  const figures = windows.map(({ piece: index, outline, centre, mark }) => {
    const piece = view.pieces.find((one) => one.index === index);
    return h(
      "figure",
      {},
      svg(
        "svg",
        { viewBox: "0 0 1 1", role: "img", "aria-label": `${pieceName(view, piece)}, magnified` },
        svg("image", { href: `/api/v1/measurements/${view.id}/magnified/${index}.jpg`, width: 1, height: 1 }),
        ring("polyline", mark, "limit"),
        centre ? cross(centre, 0.09, "piece") : svg("polygon", { class: "rim", points: path(outline) }),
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
  const key = KEYS[against === "piece" ? "pair" : "single"][windows[0].centre ? "centre" : "edge"];
  return [h("div", { class: "windows" }, figures), h("small", {}, key)];
}
