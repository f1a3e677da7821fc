// @ts-check
// The race: each team's total after every end, as two lines.

import { svg } from "../shared/dom.js";

/** @typedef {{ teams: { colour: string }[], ends: { team: string | null, points: number }[] }} Game */
/** @typedef {{ colour: string, total: number, path: string, x: number, y: number }} Line */

const MAX_LABELS = 12;

/**
 * Within a box of this size, with the places of the ends' numbers under it.
 * @param {Game} game
 * @param {number} width
 * @param {number} height
 */
export function raceOf({ teams, ends }, width, height) {
  const totals = teams.map(({ colour }) => {
    let total = 0;
    return [0, ...ends.map((end) => (total += end.team === colour ? end.points : 0))];
  });
  const [step, rise] = [width / ends.length, height / Math.max(...totals.flat(), 1)];
  /** @type {Line[]} */
  const lines = totals.map((each, side) => {
    // The lines lie side by side where the teams are level.
    const points = each.map((total, end) => [step * end, height - rise * total + (side - 0.5) * 0.025 * height]);
    const [x, y] = points[ends.length];
    return { colour: teams[side].colour, total: each[ends.length], path: `M${points.join("L")}`, x, y };
  });
  const numbers = ends.map((_, index) => ({ number: index + 1, x: step * (index + 1) }));
  return { lines, labels: numbers.filter(({ number }) => number % Math.ceil(ends.length / MAX_LABELS) === 0) };
}

/** @param {Game} game */
export function raceDrawing(game) {
  const { lines, labels } = raceOf(game, 400, 260);
  return svg(
    "svg",
    { class: "race", viewBox: "-10 -24 438 324", role: "img", "aria-label": "The totals after each end" },
    labels.map(({ number, x }) => [
      svg("path", { class: "grid", d: `M${x} 0V264` }),
      svg("text", { x, y: 294 }, String(number)),
    ]),
    lines.map(({ colour, total, path, x, y }) =>
      svg(
        "g",
        { "data-colour": colour },
        svg("path", { class: "edge", d: path }),
        svg("path", { d: path }),
        svg("circle", { cx: x, cy: y, r: 17 }),
        svg("text", { x, y: y + 6 }, String(total)),
      ),
    ),
  );
}
