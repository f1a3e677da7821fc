// The dialogs under More: fouls, names, conceding and the rest.

import { change, currentState } from "../shared/api.js";
import { field, named, pieceWord, rivalOf, segments, teamButton, upTo } from "../shared/controls.js";
import { attempt, confirm, dialog, drafts, h, icon } from "../shared/dom.js";
import { form } from "../shared/forms.js";
import { switchGame, voidGame } from "../shared/game-actions.js";
import { knownPlayers, playerFields, playersOf } from "../shared/players.js";
import { newGame } from "./new-game.js";

const FOULS = [
  ["late_sweep", "Late sweep", "A coin was hit after it had come to rest."],
  ["missed_sweep", "Missed sweep", "A coin other than the live one was hit."],
  ["interference", "Interference", "Coins were moved by someone else."],
  ["other_foul", "Other foul", "Such as a second tap, or a coin lifted as it was let go."],
];

const send = (game, method, path, body) => change(method, path, body, game);

const whichTeam = (game, title, question) =>
  dialog(title, (close) => [
    h("p", {}, question),
    h(
      "div",
      { class: "row fill" },
      game.teams.map((team) => teamButton(team, () => close(team))),
    ),
  ]);

async function callFoul(game) {
  const foul = await dialog("Call a foul", (close) => [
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
  const draft = `names.${game.id}`;
  const teams =
    drafts.get(draft) ??
    game.teams.map(({ colour, name, players }) => ({ colour, name, players: [...players] }));
  const keep = () => drafts.set(draft, teams);
  const known = await knownPlayers();
  await dialog("Teams and players", (close) => {
    // What was left alone here keeps whatever another screen has made of it meanwhile.
    const submit = async () => {
      const now = currentState().game?.id === game.id ? currentState().game : game;
      const merged = (key, typed) =>
        typed.map((value, side) =>
          JSON.stringify(value) === JSON.stringify(game.teams[side][key]) ? now.teams[side][key] : value,
        );
      const names = merged(
        "name",
        teams.map((team) => team.name),
      );
      await send(now, "PUT", "/names", { names, players: merged("players", teams.map(playersOf)) });
      close();
    };
    const nameField = (team, side) => {
      const oninput = ({ target }) => {
        team.name = target.value;
        keep();
      };
      const box = h("input", {
        name: `names.${side}`,
        value: team.name,
        maxlength: 40,
        autocomplete: "off",
        oninput,
      });
      return field(`The ${team.colour} team`, box);
    };
    const players = playerFields(teams, known, (side) => `players.${side}`, keep);
    const fields = teams.map((team, side) => [nameField(team, side), players[side]]);
    return form({ submit }, fields, h("button", { class: "primary" }, "Save"));
  });
  drafts.set(draft, null);
}

async function correctShots(game) {
  const shots = await dialog("Shots played", (close) => [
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

async function restartEnd(game) {
  const meaning = "Its shots and calls so far are wiped, and it is played again from the first shot.";
  if (await confirm(`Restart end ${game.next_end}?`, meaning, "Wipe and restart"))
    await send(game, "POST", `/ends/${game.next_end}/replay`);
}

export function more(game) {
  const end = game.next_end;
  const rival = game.first && rivalOf(game, game.first);
  const isFollowed = end && (game.shots > 0 || "live" in currentState());
  dialog("This game", (close) => {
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
      isFollowed && item("undo", "Wipe and restart this end", restartEnd),
      item("edit", "Teams and players", rename),
      end && item("flag", "Concede", concede),
      item("blank", "Void this game", voidGame),
      item("play", "Practice", () => switchGame("/practice", {}, "Put it away")),
      item("plus", "New game", () => newGame()),
    );
  });
}
