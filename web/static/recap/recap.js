// The recap of a finished game: its best shot, its closest measure, and a picture of it all to send round.

import { endAddress, scoreWords } from "../shared/controls.js";
import { dialog, h, icon, put } from "../shared/dom.js";
import { Replay, positionDrawing } from "../shared/replay.js";
import { recapPicture } from "./picture.js";
import { raceDrawing } from "./race.js";

/** Each is { title, end, message }, with { board, pieces, shots } where a camera or a photo gave them. */
function highlightsOf(game) {
  const { swing, closest } = game.recap;
  const best = game.ends.reduce((most, end) => (end.points >= (most?.points ?? 1) ? end : most), null);
  const bestNumber = game.ends.indexOf(best) + 1;
  const highlights = [
    swing && { ...swing, title: "Shot of the game" },
    closest && { ...closest, title: "Closest measure" },
    best && {
      title: "How it went",
      isRace: true,
      end: bestNumber,
      message: `End ${bestNumber} was the biggest: ${scoreWords(game, best)}.`,
    },
  ];
  return highlights.filter(Boolean).slice(0, 2);
}

function drawingOf(game, highlight) {
  const { board, pieces, shots } = highlight;
  if (highlight.isRace) return h("div", { class: "board-box" }, raceDrawing(game));
  if (!shots) return pieces && positionDrawing(game, board, pieces);
  const replay = new Replay(game, highlight, { hasControls: false });
  replay.caption.hidden = true;
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) replay.play(shots.length - 1);
  return replay.element;
}

/** Shown first, since a phone's own way to send a picture is to hold a finger on it. */
function offerPicture(game, highlights) {
  const href = recapPicture(game, highlights);
  const download = `shotrock-${game.started_at.slice(0, 10)}-${game.id}.png`;
  dialog("The game in one picture", () => [
    h("img", { class: "kept", src: href, alt: game.message }),
    h("small", {}, "On a phone or tablet, hold a finger on the picture to send it."),
    h("a", { class: "button primary", href, download }, icon("download"), "Save"),
  ]);
}

/** Fills `host` from the game alone, so that it can never show an earlier result. */
export function drawRecap(host, game) {
  host.hidden = !game?.recap;
  if (host.hidden) return put(host);
  const highlights = highlightsOf(game);
  const figure = (highlight) =>
    h(
      "a",
      { class: "highlight", href: endAddress(game, highlight.end) },
      h("h2", {}, highlight.title),
      drawingOf(game, highlight),
      h("p", {}, highlight.message),
    );
  const onclick = () => offerPicture(game, highlights);
  put(
    host,
    h("div", { class: "highlights" }, highlights.map(figure)),
    h("button", { class: "control", onclick }, icon("download"), "Save as a picture"),
  );
}
