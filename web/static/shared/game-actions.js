// What can be done to a game from any page: correcting an end, switching games, voiding.

import { change, currentState, refreshState, request } from "./api.js";
import { endAddress, pictureAddress, scorePad, totalsWords } from "./controls.js";
import { confirm, dialog, h, icon } from "./dom.js";

/** A kept picture. Screens that have not joined do without. */
export function keptPicture(name, alt) {
  if (!name) return null;
  return h("img", {
    class: "kept",
    src: pictureAddress(name),
    alt,
    onerror: ({ target }) => (target.hidden = true),
  });
}

export async function correctEnd(game, number) {
  const end = game.ends[number - 1];
  const isSettled = end.state === "final";
  const address = endAddress(game, number);
  const score = await dialog(`${isSettled ? "Correct" : "Settle"} end ${number}`, (close) => [
    (!isSettled && end.message && h("p", {}, end.message)) || null,
    keptPicture(end.picture, `The board after end ${number}`),
    scorePad(game, (team, points) => close({ team, points }), isSettled ? end : null),
    location.pathname !== address &&
      h("a", { class: "button", href: address }, icon("measure"), "See this end"),
  ]);
  if (!score || (isSettled && score.team === end.team && score.points === end.points)) return;
  await change("PUT", `/ends/${number}`, score, game);
}

/** Whether the game on the scoreboard may be left. `agreedId` is one that the player has already agreed to leave. */
export async function mayLeave(yes, agreedId = null) {
  const { game, live } = currentState();
  if (!game || game.finished || game.id === agreedId) return true;
  const camera = live?.board ? ", and the camera will stop scoring it" : "";
  return confirm(
    "Leave the game in play?",
    `It is not finished (${totalsWords(game)})${camera}. You can resume it from History.`,
    yes,
  );
}

/** Sends a write that replaces the game on the scoreboard, but never one in play unasked. Resolves to whether it did. */
export async function switchGame(path, body, yes, agreedId = null) {
  if (!currentState()) await refreshState();
  for (;;) {
    const { game } = currentState();
    if (!(await mayLeave(yes, agreedId))) return false;
    agreedId = game?.id;
    // When a game is resumed, a revision would be taken for that game's.
    const revision = path.endsWith("/resume") ? {} : { if_revision: game?.revision ?? 0 };
    try {
      await request("POST", path, { ...body, ...revision, if_game: game?.id ?? "" });
      return true;
    } catch (error) {
      if (!error.stale) throw error;
      await refreshState();
    }
  }
}

export async function voidGame(game) {
  const meaning =
    "It leaves History and the players' figures. You can bring it back from History, under Voided games.";
  if (await confirm("Void this game?", meaning, "Void it")) await change("DELETE", "", {}, game);
}
