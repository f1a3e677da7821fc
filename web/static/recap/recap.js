// The recap of a finished game: its best shot, its closest measure, and a picture of it all to send round.

import { request } from "../shared/api.js";
import { endAddress, scoreWords } from "../shared/controls.js";
import { dialog, h, icon } from "../shared/dom.js";
import { Replay, positionDrawing } from "../shared/replay.js";
import { recapPicture } from "./picture.js";

/** Each is { title, end, message }, with { board, pieces, shot } where a camera or a photo gave them. */
function highlightsOf(game, { swing, closest }) {
  const best = game.ends.reduce((most, end) => (end.points >= (most?.points ?? 1) ? end : most), null);
  const bestNumber = game.ends.indexOf(best) + 1;
  const highlights = [
    swing && { ...swing, title: "Shot of the game" },
    closest && {
      ...closest,
      title: "Closest measure",
      message: `End ${closest.end}: ${closest.gap.message}`,
    },
    best && {
      title: "Biggest end",
      end: bestNumber,
      message: `End ${bestNumber}: ${scoreWords(game, best)}.`,
    },
  ];
  return highlights.filter(Boolean).slice(0, 2);
}

async function drawingOf(game, highlight) {
  if (!highlight.pieces) return null;
  if (!highlight.shot)
    return positionDrawing(
      game,
      highlight.board,
      highlight.pieces.filter((piece) => piece.in_play),
    );
  const played = await request("GET", `/games/${game.id}/ends/${highlight.end}/shots`);
  const replay = new Replay(game, played, { hasControls: false });
  replay.caption.hidden = true;
  replay.show(highlight.shot);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches)
    replay.play(highlight.shot - 1, highlight.shot);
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

/** Resolves to the recap's content. */
export async function recap(game) {
  const highlights = highlightsOf(game, await request("GET", `/games/${game.id}/recap`));
  const drawings = await Promise.all(highlights.map((highlight) => drawingOf(game, highlight)));
  const figure = ({ title, end, message }, index) =>
    h(
      "a",
      { class: "highlight", href: endAddress(game, end) },
      h("h2", {}, title),
      drawings[index],
      h("p", {}, message),
    );
  const onclick = () => offerPicture(game, highlights);
  return [
    h("div", { class: "highlights" }, highlights.map(figure)),
    h("button", { class: "control", onclick }, icon("download"), "Save as a picture"),
  ];
}
