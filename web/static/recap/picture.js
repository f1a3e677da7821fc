// The recap as one picture. It is drawn here because the player's own fonts can write any name.

import { GAME_NAMES, dateWords } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { raceOf } from "./race.js";

const WIDTH = 1080;
const MARGIN = 48;
const INNER = WIDTH - 2 * MARGIN;
const ENDS_IN_A_ROW = 12;
const MAX_ROWS = 4; // a longer game shows its last ends
const DRAWING = 400;
const HOUSE_VIEW = 1.45; // house radii from the button to a drawing's edge
const [PAPER, CARD, INK, MUTED] = ["#eef2f7", "#ffffff", "#131c2b", "#516076"];

/** A team's colour, and the one that is readable on it, as the style sheet has them. */
function inksOf(colour) {
  const probe = document.body.appendChild(h("i", { "data-colour": colour, hidden: true }));
  const inks = ["--team", "--on-team"].map((name) => getComputedStyle(probe).getPropertyValue(name));
  probe.remove();
  return inks;
}

class Painter {
  constructor(canvas) {
    this.pen = canvas.getContext("2d");
    this.pen.textBaseline = "middle";
  }

  font(size, isBold) {
    this.pen.font = `${isBold ? 700 : 400} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  }

  /** Too long a text is made smaller, and then narrower. */
  text(words, x, y, size, { ink = INK, isBold = false, align = "center", room = INNER } = {}) {
    this.font(size, isBold);
    this.font(size * Math.max(0.6, Math.min(1, room / this.pen.measureText(words).width)), isBold);
    Object.assign(this.pen, { fillStyle: ink, textAlign: align });
    this.pen.fillText(words, x, y, room);
  }

  /** Gives the place of the next line. */
  paragraph(words, x, y, size, maxLines, { room = INNER, isBold = false }) {
    this.font(size, isBold);
    const lines = [];
    for (const word of words.split(" ")) {
      const fits = lines.length && this.pen.measureText(`${lines.at(-1)} ${word}`).width <= room;
      lines.push(fits || lines.length === maxLines ? `${lines.pop()} ${word}` : word);
    }
    lines.forEach((line, index) => this.text(line, x, y + 1.3 * size * index, size, { room, isBold }));
    return y + 1.3 * size * lines.length;
  }

  box(x, y, width, height, fill, radius = 24) {
    this.pen.beginPath();
    if (this.pen.roundRect) this.pen.roundRect(x, y, width, height, radius);
    else this.pen.rect(x, y, width, height);
    this.finish(fill, "#8884", 1.5);
  }

  disc(x, y, radius, fill, edge, edgeWidth) {
    this.pen.beginPath();
    this.pen.arc(x, y, Math.abs(radius), 0, 2 * Math.PI);
    this.finish(fill, edge, edgeWidth);
  }

  finish(fill, edge, edgeWidth) {
    Object.assign(this.pen, { fillStyle: fill, strokeStyle: edge, lineWidth: edgeWidth });
    if (fill) this.pen.fill();
    if (edge) this.pen.stroke();
  }
}

function drawTotals(painter, game, top) {
  const width = (INNER - 24) / 2;
  game.teams.forEach((team, side) => {
    const [left, [fill, ink]] = [MARGIN + side * (width + 24), inksOf(team.colour)];
    const style = { ink, room: width - 40 };
    painter.box(left, top, width, 270, fill);
    painter.text(team.label, left + width / 2, top + 48, 44, { ...style, isBold: true });
    if (team.name) painter.text(team.players.join(", "), left + width / 2, top + 92, 26, style);
    painter.text(String(game.totals[team.colour]), left + width / 2, top + 188, 150, {
      ...style,
      isBold: true,
    });
  });
  return top + 294;
}

function drawLineScore(painter, game, top) {
  const ends = game.ends
    .map((end, index) => ({ ...end, number: index + 1 }))
    .slice(-ENDS_IN_A_ROW * MAX_ROWS);
  const step = (INNER - 100) / Math.min(Math.max(ends.length, 1), ENDS_IN_A_ROW);
  for (let first = 0; first < ends.length; first += ENDS_IN_A_ROW, top += 214) {
    painter.box(MARGIN, top, INNER, 190, CARD);
    game.teams.forEach(({ colour }, side) =>
      painter.disc(MARGIN + 44, top + 86 + 62 * side, 16, inksOf(colour)[0], "#8889", 2),
    );
    ends.slice(first, first + ENDS_IN_A_ROW).forEach((end, column) => {
      const x = MARGIN + 84 + step * (column + 0.5);
      painter.text(String(end.number), x, top + 32, 24, { ink: MUTED });
      game.teams.forEach(({ colour }, side) => {
        const [y, [fill, ink], scored] = [top + 86 + 62 * side, inksOf(colour), end.team === colour];
        if (scored) painter.box(x - 29, y - 27, 58, 54, fill, 12);
        painter.text(String(scored ? end.points : 0), x, y + 2, 36, {
          ink: scored ? ink : MUTED,
          isBold: scored,
        });
      });
    });
  }
  return top;
}

function drawHouse(painter, { board, pieces, path = [], team }, x, y, size) {
  const { pen } = painter;
  const scale = size / 2 / HOUSE_VIEW;
  const [rx, ry] = board.down_sheet ?? board.picture_right;
  const place = ([u, v]) => [x + scale * (u * rx + v * ry), y + scale * (u * ry - v * rx)];
  pen.save();
  painter.box(x - size / 2, y - size / 2, size, size, board.colours.at(-1), 16);
  pen.clip();
  for (const [index, ring] of [...board.rings.entries()].reverse())
    painter.disc(x, y, scale * ring, board.colours[index]);
  pen.beginPath();
  for (const sample of path) pen.lineTo(...place(sample.slice(1)));
  painter.finish(null, "#fff", 9);
  painter.finish(null, team && inksOf(team)[0], 5);
  for (const piece of pieces.filter((each) => each.in_play)) {
    const radius = scale * board.piece_radius;
    if (piece.counts) painter.disc(...place(piece.at), radius + 4, "#fff", INK, 2.5);
    painter.disc(...place(piece.at), radius, inksOf(piece.colour)[0], "#fff", 2.5);
  }
  pen.restore();
}

function drawRace(painter, game, x, top, width, height) {
  const { pen } = painter;
  const { lines, labels } = raceOf(game, width, height);
  pen.save();
  pen.translate(x - width / 2, top);
  for (const label of labels) {
    painter.box(label.x, 0, 0, height, null, 0);
    painter.text(String(label.number), label.x, height + 42, 24, { ink: MUTED });
  }
  for (const line of lines) {
    const [fill, ink] = inksOf(line.colour);
    for (const [strokeStyle, lineWidth] of [["#8888", 12], [fill, 9]]) {
      Object.assign(pen, { strokeStyle, lineWidth, lineCap: "round", lineJoin: "round" });
      pen.stroke(new Path2D(line.path));
    }
    painter.disc(line.x, line.y, 24, fill, "#8888", 1.5);
    painter.text(String(line.total), line.x, line.y + 1, 26, { ink, isBold: true });
  }
  pen.restore();
}

function drawHighlights(painter, game, highlights, top) {
  if (!highlights.length) return top;
  const width = (INNER - 24 * (highlights.length - 1)) / highlights.length;
  const height = DRAWING + (highlights.length > 1 ? 260 : 160);
  highlights.forEach((highlight, index) => {
    const middle = MARGIN + index * (width + 24) + width / 2;
    painter.box(middle - width / 2, top, width, height, CARD);
    painter.text(highlight.title, middle, top + 44, 32, { isBold: true });
    if (highlight.isRace) drawRace(painter, game, middle - 8, top + 104, width - 100, DRAWING - 84);
    else if (highlight.board) drawHouse(painter, highlight, middle, top + 80 + DRAWING / 2, DRAWING);
    painter.paragraph(highlight.message, middle, top + 112 + DRAWING, 28, 4, { room: width - 48 });
  });
  return top + height + 24;
}

/** A PNG, as a data address. */
export function recapPicture(game, highlights) {
  const tall = h("canvas", { width: WIDTH, height: 2400 });
  const painter = new Painter(tall);
  painter.box(-5, -5, WIDTH + 10, tall.height + 10, PAPER, 0);
  painter.text(`${GAME_NAMES[game.game]} · ${dateWords(game.started_at)}`, WIDTH / 2, 60, 28, { ink: MUTED });
  const top = painter.paragraph(game.message, WIDTH / 2, 124, 56, 3, { isBold: true }) - 12;
  const bottom = drawHighlights(painter, game, highlights, drawLineScore(painter, game, drawTotals(painter, game, top)));
  painter.text("shotrock", WIDTH / 2, bottom + 14, 26, { ink: MUTED, isBold: true });

  const picture = h("canvas", { width: WIDTH, height: bottom + 56 });
  picture.getContext("2d").drawImage(tall, 0, 0);
  return picture.toDataURL();
}
