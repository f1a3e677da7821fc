// The last shot again: a button or, on the television, an inset that plays each shot as it comes.

import { currentState, onState, request } from "./api.js";
import { attempt, dialog, h, icon, put } from "./dom.js";
import { Replay } from "./replay.js";

async function replayOfLastShot(game, options) {
  const played = await request("GET", "/state/last-shot");
  const replay = new Replay(game, played, options);
  replay.play(Math.max(0, played.shots.length - 1));
  return replay.element;
}

function button() {
  const onclick = attempt(async () => {
    const { game } = currentState();
    const replay = await replayOfLastShot(game);
    await dialog(`End ${game.last_shot.end}`, () => replay);
  });
  const element = h("button", { onclick, disabled: true }, icon("undo"), h("span", {}, "Last shot"));
  // It keeps its place, so that its neighbours do not move with the first shot.
  onState(({ game }) => (element.disabled = !game?.last_shot));
  return element;
}

function inset() {
  const element = h("section", { class: "last-shot-inset", "aria-label": "The last shot", hidden: true });
  let wanted;
  onState(async ({ game }) => {
    const shot = game?.last_shot && JSON.stringify([game.id, game.last_shot]);
    if (shot === wanted) return;
    wanted = shot;
    const replay = shot && (await replayOfLastShot(game, { hasControls: false }).catch(() => null));
    if (shot !== wanted) return;
    put(element, replay);
    element.hidden = !replay;
  });
  return element;
}

/** An element that keeps itself up to date. */
export const lastShot = () => (document.body.classList.contains("display") ? inset() : button());
