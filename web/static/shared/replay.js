// Plays shots back on the drawn board.

import { BoardDrawing, PLAIN_BOARD, initial, pieceShape } from "./board.js";
import { disc, labelOf } from "./controls.js";
import { h, icon, put, svg } from "./dom.js";

const GLIDE_S = 0.6; // for a piece whose path was not seen
const PAUSE_S = 0.9; // after each shot
const MAX_SHOT_S = 5; // a coin may spin for much longer, and is then shown faster
const MATCH_RADII = 3; // how far from a path's end its piece may lie, in piece radii

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Removes and returns the piece of that colour that lies nearest, within reach. */
function take(pieces, colour, at, reach) {
  const [nearest] = pieces
    .filter((piece) => (!colour || piece.colour === colour) && apart(piece.at, at) <= reach)
    .sort((a, b) => apart(a.at, at) - apart(b.at, at));
  return nearest && pieces.splice(pieces.indexOf(nearest), 1)[0];
}

/** Every piece of one shot: { colour, path of [seconds, x, y], from, to }. A piece that comes or goes lacks one. */
function actorsOf(shot, lyingBefore, radius) {
  const [before, after, reach] = [[...lyingBefore], [...shot.pieces], MATCH_RADII * radius];
  const paths = [{ colour: shot.team, path: shot.path, isPlayed: true }, ...shot.knocked].filter(
    ({ path }) => path.length,
  );
  const still = [...after].flatMap((to) => {
    const from = take(before, to.colour, to.at, radius / 4);
    if (from) after.splice(after.indexOf(to), 1);
    return from ? [{ colour: to.colour, path: [[0, ...to.at]], from, to }] : [];
  });
  const followed = paths.flatMap(({ colour, path, isPlayed }) => {
    const from = !isPlayed && take(before, colour, path[0].slice(1), reach);
    const to = take(after, colour, (isPlayed && shot.stop) || path.at(-1).slice(1), reach);
    if (!(isPlayed || from || to)) return [];
    const whole = [from && [path[0][0] - 0.03, ...from.at], ...path, to && [path.at(-1)[0] + 0.03, ...to.at]];
    return [
      { colour: colour ?? (from || to).colour, path: whole.filter(Boolean), from, to, isFollowed: true },
    ];
  });
  const startS = shot.path.at(-1)?.[0] / 2 || 0;
  const unfollowed = after.map((to) => {
    const from = take(before, to.colour, to.at, Infinity);
    return {
      colour: to.colour,
      path: [
        [startS, ...(from ?? to).at],
        [startS + GLIDE_S, ...to.at],
      ],
      from,
      to,
    };
  });
  const gone = before.map((from) => ({ colour: from.colour, path: [[0, ...from.at]], from }));
  return [...still, ...gone, ...unfollowed, ...followed];
}

/** The part of a path that lies before this time, as points. */
function pathUntil(path, timeS) {
  const next = path.findIndex(([atS]) => atS > timeS);
  const passed = path.slice(0, next < 0 ? undefined : Math.max(next, 1)).map((sample) => sample.slice(1));
  if (next <= 0) return passed;
  const [a, b] = [path[next - 1], path[next]];
  const share = (timeS - a[0]) / (b[0] - a[0]);
  return [...passed, [1, 2].map((axis) => a[axis] + share * (b[axis] - a[axis]))];
}

function scenesOf(shots, radius) {
  let lying = [];
  return shots.map((given) => {
    const shot = given.seen ? given : { ...given, pieces: lying };
    const actors = actorsOf(shot, lying, radius);
    lying = shot.pieces;
    return { shot, actors, seconds: Math.max(GLIDE_S, ...actors.map(({ path }) => path.at(-1)[0])) };
  });
}

function shotWords(game, shot) {
  const counting = shot.pieces.filter((piece) => piece.counts);
  const lying = counting.length
    ? `${counting.length} lying for ${labelOf(game, counting[0].colour)}.`
    : "Nothing counts.";
  const who = h("b", {}, h("bdi", {}, shot.player ?? labelOf(game, shot.team)));
  return [
    disc(shot.team),
    ` Shot ${shot.shot}, `,
    who,
    ". ",
    shot.seen ? lying : "The camera did not see it.",
  ];
}

/** Its `place` runs from 0, the empty board, to the number of shots; 2.5 is half way through the third. */
export class Replay {
  /** `played` is { board, shots }, as the API gives an end. */
  constructor(game, played, { hasControls = true } = {}) {
    this.game = game;
    this.board = played.board ?? PLAIN_BOARD;
    this.scenes = scenesOf(played.shots, this.board.piece_radius);
    this.caption = h("p");
    const box = h("div", { class: "board-box" });
    this.drawing = new BoardDrawing(box);
    this.element = h("div", { class: "replay" }, box, this.caption, hasControls && this.controls());
    const layOut = () => {
      this.drawing.drawPrint(this.board, this.board.piece_radius, box.clientWidth >= box.clientHeight);
      this.show(this.place ?? this.scenes.length);
    };
    layOut();
    new ResizeObserver(layOut).observe(box);
  }

  controls() {
    const seek = (place) => {
      this.pause();
      this.show(place);
    };
    const button = (name, label, onclick) =>
      h("button", { "aria-label": label, "data-key": name, "data-repeat": true, onclick }, icon(name));
    this.scrubber = h("input", {
      type: "range",
      min: 0,
      max: this.scenes.length,
      step: 0.02,
      "aria-label": "Place in the end",
      oninput: () => seek(Number(this.scrubber.value)),
    });
    this.toggle = button("play", "Play", () => {
      if (this.frame) this.pause();
      else this.play(this.place < this.scenes.length ? this.place : 0);
    });
    return h(
      "div",
      { class: "replay-controls" },
      this.toggle,
      button("previous", "Previous shot", () => seek(Math.max(0, Math.ceil(this.place) - 1))),
      this.scrubber,
      button("next", "Next shot", () => seek(Math.min(this.scenes.length, Math.floor(this.place) + 1))),
    );
  }

  play(from, until = this.scenes.length) {
    this.pause();
    this.show(from);
    let lastMs;
    let restS = 0.3;
    const step = (nowMs) => {
      const passedS = (nowMs - (lastMs ?? nowMs)) / 1000;
      lastMs = nowMs;
      if (this.place >= until || !this.element.isConnected) return this.pause();
      if (restS > 0) restS -= passedS;
      else {
        const index = Math.floor(this.place);
        const place = this.place + passedS / Math.min(this.scenes[index].seconds, MAX_SHOT_S);
        if (place >= index + 1) restS = PAUSE_S;
        this.show(Math.min(place, index + 1));
      }
      this.frame = requestAnimationFrame(step);
    };
    this.frame = requestAnimationFrame(step);
    this.markToggle("pause", "Pause");
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.markToggle("play", "Play");
  }

  markToggle(name, label) {
    this.toggle?.setAttribute("aria-label", label);
    this.toggle?.querySelector("use").setAttribute("href", `#icon-${name}`);
  }

  show(place) {
    this.place = place;
    const index = Math.ceil(place) - 1;
    const scene = this.scenes[index];
    const isAtRest = place === index + 1;
    if (scene !== this.scene || isAtRest !== this.isAtRest) this.setScene(scene, isAtRest);
    if (this.scrubber) this.scrubber.value = place;
    const radius = this.board.piece_radius;
    for (const { actor, piece, trail } of this.cast) {
      const passed = pathUntil(actor.path, (place - index) * scene.seconds);
      piece?.setAttribute(
        "transform",
        `translate(${this.drawing.within(passed.at(-1), radius)}) scale(${radius / 10})`,
      );
      const points = passed.map((point) => this.drawing.within(point, radius)).join(" ");
      for (const line of trail?.children ?? []) line.setAttribute("points", points);
    }
  }

  setScene(scene, isAtRest) {
    Object.assign(this, { scene, isAtRest });
    const teams = this.game.teams.map((team) => team.colour);
    this.cast = (scene?.actors ?? []).map((actor) => {
      const colour = { "data-colour": actor.colour };
      const isThere = isAtRest ? actor.to : actor.from || actor.isFollowed;
      const counts = isAtRest && actor.to?.counts;
      const piece = isThere ? pieceShape({ ...colour, class: counts ? "piece counts" : "piece" }) : null;
      if (piece)
        piece.lastChild.textContent = counts
          ? scene.shot.pieces.indexOf(actor.to) + 1
          : initial(actor.colour, teams);
      const trail = actor.isFollowed
        ? svg("g", { class: "trail", ...colour }, svg("polyline"), svg("polyline"))
        : null;
      return { actor, piece, trail };
    });
    put(
      this.drawing.pieces,
      this.cast.map(({ trail }) => trail),
      this.cast.map(({ piece }) => piece),
    );
    const words = scene ? shotWords(this.game, scene.shot) : ["Before the first shot."];
    put(this.caption, isAtRest ? words : words.slice(0, -1));
    this.scrubber?.setAttribute("aria-valuetext", this.caption.textContent);
  }
}

/** One position, with no shots. */
export function positionDrawing(game, board, pieces) {
  const shot = { shot: 1, team: game.teams[0].colour, seen: true, pieces, path: [], knocked: [] };
  return new Replay(game, { board, shots: [shot] }, { hasControls: false }).drawing.box;
}
