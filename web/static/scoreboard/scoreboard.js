// The scoreboard, and the television view of it.

import { drawRecap } from "../recap/recap.js";
import { change, currentState, onPending, onState } from "../shared/api.js";
import {
  GAME_NAMES,
  capital,
  isNamed,
  keepingFocus,
  named,
  pieceWord,
  plural,
  pointKeys,
  stageWords,
  totalsWords,
  upTo,
} from "../shared/controls.js";
import { $, attempt, h, icon, put } from "../shared/dom.js";
import { correctEnd } from "../shared/game-actions.js";
import { lineScore } from "../shared/line-score.js";
import { speak } from "../shared/voice.js";
import { more } from "./dialogs.js";
import { newGame } from "./new-game.js";
import { notices } from "./notices.js";

const isDisplay = document.body.classList.contains("display");
let shown; // undefined until the first state; then the game, or null
let isSaving = false;

const record = attempt((team, points) => change("POST", "/ends", { end: shown.next_end, team, points }));
const countShot = attempt(() => change("PUT", `/ends/${shown.next_end}/shots`, { shots: shown.shots + 1 }));

function badges(game, { colour, label }) {
  const badge = (name, text, kind = "") => h("span", { class: `badge ${kind}` }, icon(name), text);
  if (!game.next_end) return game.winner === colour && badge("trophy", "Winner", "strong");
  const who = game.player && game.player !== label && h("bdi", {}, game.player);
  const words = who ? [who, game.shots ? "to play" : "to start"] : game.shots ? "To play" : "Starts";
  const turn = game.turn === colour && badge("play", words, who || game.shots ? "strong" : "");
  return [turn, game.hammer === colour && badge("hammer", "Hammer")];
}

function piecesLeft(game, { colour }) {
  const left = game.pieces_left[colour];
  const pips = upTo(game.pieces).map((number) => h("i", { class: number > left && "played" }));
  return h(
    "div",
    { class: "pips", role: "img", "aria-label": `${plural(left, pieceWord(game.game))} left` },
    pips,
  );
}

function teamCard(game, team, before) {
  const total = game.totals[team.colour];
  const hasScored = before?.id === game.id && before.totals[team.colour] < total;
  // The number is drawn as SVG text, which grows to whatever room the screen has.
  const number = $("total").content.firstElementChild.cloneNode(true);
  number.querySelector("text").textContent = total;
  number.setAttribute("aria-label", plural(total, "point"));
  number.classList.toggle("risen", hasScored);
  if (total > 99) number.setAttribute("viewBox", "-90 0 180 84");
  return h(
    "section",
    { class: "team", "data-colour": team.colour, "aria-label": `${team.label}, ${team.colour}` },
    h(
      "div",
      { class: "team-face" },
      h("h2", { class: team.label.length > 12 && "long" }, named(team)),
      game.teams.some(isNamed) &&
        h(
          "p",
          { class: "colour-word" },
          capital(team.colour),
          team.name !== "" && team.players.map((name) => [" · ", h("bdi", {}, name)]),
        ),
      h("div", { class: "total" }, number),
      game.next_end && game.shots > 0 && piecesLeft(game, team),
      h("div", { class: "badges" }, badges(game, team)),
    ),
    game.next_end && !isDisplay && pointKeys(team, game.pieces, record),
  );
}

function heading(game) {
  if (!game) return "Scoreboard";
  return [
    h("span", { class: "kind" }, GAME_NAMES[game.game]),
    " ",
    h("span", { id: "stage" }, stageWords(game)),
  ];
}

/** Until a change is answered, the screen cannot say which end or step a tap would be for. */
function holdKeys() {
  for (const key of document.querySelectorAll("#teams .keys button, #blank, #undo, #thrown"))
    key.setAttribute("aria-disabled", isSaving);
}

/** Without a camera, players count their own throws to see whose is next. */
function drawThrown({ game, live }) {
  const needsCounting = game?.next_end && !live?.board && game.teams.some(isNamed);
  $("thrown").hidden = !needsCounting;
  $("thrown").disabled = !game?.turn;
}

function draw(game, before) {
  $("welcome").hidden = Boolean(game);
  for (const id of ["teams", "line", "actions"]) $(id).hidden = !game;
  put($("heading"), heading(game));
  put($("game-notices"), game && notices(game));
  drawRecap($("recap"), game);
  if (!game) return;
  $("teams").dataset.for = $("blank").dataset.for = [game.id, game.next_end];
  $("undo").dataset.for = game.undo_revision;
  put(
    $("teams"),
    game.teams.map((team) => teamCard(game, team, before)),
  );
  put($("line"), lineScore(game, !isDisplay && attempt((number) => correctEnd(game, number))));
  const latest = $("line").querySelector(".now");
  $("line").scrollLeft = latest
    ? latest.offsetLeft + 2 * latest.offsetWidth - $("line").clientWidth
    : $("line").scrollWidth;
  $("blank").hidden = !game.next_end;
  $("again").hidden = Boolean(game.next_end);
  $("undo").disabled = !game.undo;
  $("undo").querySelector(".what").textContent = game.undo ?? "";
  holdKeys();
}

function announce(game, before) {
  if (!game || before?.id !== game.id) return;
  const story = (one) =>
    JSON.stringify([one.result, one.ends.map((end) => [end.team, end.points, end.state])]);
  if (story(game) === story(before)) return;
  const isNew = game.ends.length > before.ends.length;
  const words = isNew ? game.spoken : game.finished ? game.message : `The score is now ${totalsWords(game)}.`;
  $("said").textContent = words;
  speak(words);
}

onState(drawThrown);
onState(({ game }) => {
  const before = shown;
  if (before !== undefined && before?.id === game?.id && before?.revision === game?.revision) return;
  shown = game;
  keepingFocus(() => draw(game, before));
  announce(game, before);
});

onPending(({ changesGame }) => {
  isSaving = changesGame;
  holdKeys();
});
// Kept pictures load only once this screen has joined.
addEventListener("joined", () => shown && put($("game-notices"), notices(shown)));

for (const tile of document.querySelectorAll("[data-game]")) tile.onclick = () => newGame(tile.dataset.game);
$("blank").onclick = () => record(null, 0);
$("undo").onclick = attempt(() => change("POST", "/undo"));
$("thrown").onclick = countShot;
$("again").onclick = () => newGame();
$("more").onclick = () => more(currentState().game);
