// The dialogs about a game: correcting an end, fouls, conceding and the rest of More.

import { change, currentState, request } from "./api.js";
import { field, named, pieceWord, rivalOf, scorePad, segments, teamButton, upTo } from "./controls.js";
import { attempt, confirm, h, icon, sheet } from "./dom.js";
import { newGame } from "./new-game.js";

const FOULS = [
  ["late_sweep", "Late sweep", "A coin was hit after it had come to rest."],
  ["missed_sweep", "Missed sweep", "A coin other than the live one was hit."],
  ["interference", "Interference", "Coins were moved by someone else."],
];

/** The game to write to. Shots that a camera adds while a dialog is open are no reason to refuse it. */
function latest(game) {
  const now = currentState().game;
  return now?.id === game.id && JSON.stringify(now.ends) === JSON.stringify(game.ends) ? now : game;
}

const send = (game, method, path, body) => change(method, path, body, latest(game));

const whichTeam = (game, title, question) =>
  sheet(title, (close) => [
    h("p", {}, question),
    h(
      "div",
      { class: "row fill" },
      game.teams.map((team) => teamButton(team, () => close(team))),
    ),
  ]);

/** The picture that was kept with an end. Screens that have not joined do without. */
export function keptPicture(end, number) {
  if (!end.picture) return null;
  const image = h("img", {
    class: "kept",
    src: `/api/v1/pictures/${encodeURIComponent(end.picture)}`,
    alt: `The board after end ${number}`,
  });
  image.onerror = () => (image.hidden = true);
  return image;
}

/** Resolves to the changed game, if it was changed. */
export async function correctEnd(game, number) {
  const end = game.ends[number - 1];
  const isSettled = end.state === "final";
  const score = await sheet(`${isSettled ? "Correct" : "Settle"} end ${number}`, (close) => [
    !isSettled && end.message && h("p", {}, end.message),
    keptPicture(end, number),
    scorePad(game, (team, points) => close({ team, points }), isSettled ? end : null),
  ]);
  if (!score || (isSettled && score.team === end.team && score.points === end.points)) return null;
  return send(game, "PUT", `/ends/${number}`, score);
}

async function callFoul(game) {
  const foul = await sheet("Call a foul", (close) => [
    h("p", {}, "Players call their own fouls. The other team then chooses what happens to the coins."),
    FOULS.map(([kind, name, meaning]) =>
      h(
        "div",
        { class: "field", role: "group", "aria-label": name },
        h("span", {}, name, h("small", {}, meaning)),
        h(
          "div",
          { class: "row fill" },
          game.teams.map((team) => teamButton(team, () => close({ kind, team: team.colour }))),
        ),
      ),
    ),
  ]);
  if (foul) await send(game, "POST", `/ends/${game.next_end}/calls`, foul);
}

async function removeStone(game) {
  const team = await whichTeam(
    game,
    "Remove a stone",
    "Whose stone is out of play for this end? Take it off the sheet.",
  );
  if (team) await send(game, "POST", `/ends/${game.next_end}/calls`, { kind: "removed", team: team.colour });
}

async function concede(game) {
  const team = await whichTeam(game, "Concede", "Which team gives up? The other one wins.");
  if (team) await send(game, "POST", "/concede", { team: team.colour });
}

async function rename(game) {
  const names = await sheet("Team names", (close) => {
    const boxes = game.teams.map((team) =>
      h("input", { value: team.name, maxlength: 40, autocomplete: "off" }),
    );
    const onsubmit = (event) => {
      event.preventDefault();
      close(boxes.map((box) => box.value));
    };
    const fields = boxes.map((box, side) => field(`The ${game.teams[side].colour} team`, box));
    return h("form", { class: "stack", onsubmit }, fields, h("button", { class: "primary" }, "Save"));
  });
  if (names) await send(game, "PUT", "/names", { names });
}

async function correctShots(game) {
  const shots = await sheet("Shots played", (close) => [
    h("p", {}, `How many ${pieceWord(game.game)}s have been played in end ${game.next_end}?`),
    h(
      "div",
      { class: "numbers" },
      segments(
        "Shots",
        [0, ...upTo(2 * game.pieces)].map((count) => [count, String(count)]),
        game.shots,
        close,
      ),
    ),
  ]);
  if (shots !== undefined) await send(game, "PUT", `/ends/${game.next_end}/shots`, { shots });
}

async function putAway(game) {
  if (
    game.finished ||
    (await confirm("Put this game away?", "You can resume it from History.", "Put it away"))
  ) {
    await request("POST", "/practice", { if_revision: latest(game).revision });
  }
}

export function more(game) {
  const end = game.next_end;
  const rival = game.first && rivalOf(game, game.first);
  const isFollowed = end && (game.shots > 0 || "live" in currentState());
  sheet("This game", (close) => {
    const item = (name, label, action) =>
      h("button", { onclick: attempt(() => (close(), action(game))) }, icon(name), h("span", {}, label));
    return h(
      "div",
      { class: "menu" },
      end &&
        (game.game === "coin"
          ? item("alert", "Call a foul", callFoul)
          : item("alert", "Remove a stone", removeStone)),
      end &&
        rival &&
        item("swap", ["Let ", named(rival), " start"], () =>
          send(game, "PUT", `/ends/${end}/first`, { team: rival.colour }),
        ),
      isFollowed && item("edit", "Shots played", correctShots),
      isFollowed && item("undo", "Replay this end", () => send(game, "POST", `/ends/${end}/replay`)),
      item("edit", "Team names", rename),
      end && item("flag", "Concede", concede),
      item("play", "Practice", putAway),
      item("plus", "New game", () => newGame()),
    );
  });
}
