// One stored game: its line score, its recap, and resuming or voiding it.

import { drawRecap } from "../recap/recap.js";
import { change, currentState, followGame } from "../shared/api.js";
import { GAME_NAMES, dateWords, disc, keepingFocus, named, playerLink, plural } from "../shared/controls.js";
import { $, attempt, h, icon, put } from "../shared/dom.js";
import { correctEnd, switchGame, voidGame } from "../shared/game-actions.js";
import { lineScore } from "../shared/line-score.js";

const id = location.pathname.split("/")[2];

async function resume(game) {
  const isShown = currentState()?.game?.id === game.id;
  if (isShown || (await switchGame(`/games/${game.id}/resume`, {}, "Switch games"))) location.assign("/");
}

const side = (game, team) =>
  h(
    "div",
    { class: `side ${game.winner === team.colour ? "won" : ""}` },
    disc(team.colour),
    h(
      "span",
      {},
      named(team),
      team.players.length > 0 &&
        h(
          "small",
          {},
          team.players.map((name, at) => [at > 0 && ", ", playerLink(name)]),
        ),
    ),
    h("b", {}, String(game.totals[team.colour])),
  );

function buttons(game) {
  const button = (label, action, kind) => h("button", { class: kind, onclick: attempt(action) }, label);
  if (game.voided) return button("Bring it back", () => change("POST", "/restore", {}, game), "primary");
  return [
    button(game.finished ? "Show on the scoreboard" : "Resume", () => resume(game), "primary"),
    button([icon("blank"), "Void this game"], () => voidGame(game)),
  ];
}

function draw(game) {
  const standing = game.finished ? game.message : `Unfinished, after ${plural(game.ends.length, "end")}.`;
  $("heading").textContent = GAME_NAMES[game.game];
  put(
    $("summary"),
    h("h2", {}, game.voided ? "This game was voided." : standing),
    game.teams.map((team) => side(game, team)),
    h("p", { class: "muted" }, dateWords(game.started_at)),
    game.copy_of &&
      h(
        "p",
        {},
        "This is an imported copy, which differs from ",
        h("a", { href: `/games/${game.copy_of}` }, "the game that was here"),
        ".",
      ),
  );
  put(
    $("line"),
    lineScore(
      game,
      attempt((number) => correctEnd(game, number)),
    ),
  );
  $("hint").hidden = !game.ends.length;
  put($("game-actions"), buttons(game));
  drawRecap($("recap"), game);
}

attempt(followGame)(id, (game) => keepingFocus(() => draw(game)));
