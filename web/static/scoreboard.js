// The scoreboard, and the television view of it.

import { change, currentState, onState } from "./api.js";
import { GAME_NAMES, capital, keepingFocus, named, pieceWord, plural, pointKeys, upTo } from "./controls.js";
import { $, attempt, h, icon, put } from "./dom.js";
import { correctEnd, more } from "./game-sheets.js";
import { lineScore } from "./line-score.js";
import { newGame } from "./new-game.js";
import { notices } from "./notices.js";
import { speak } from "./voice.js";

// When an end has just been recorded, here or elsewhere, a tap was meant for that end and not the next.
const SETTLE_MS = 500;
const isDisplay = document.body.classList.contains("display");
let shown; // undefined until the first state; then the game, or null
let settling = null;

const record = attempt((team, points) => change("POST", "/ends", { end: shown.next_end, team, points }));

function badges(game, { colour }) {
  const badge = (name, text, kind = "") => h("span", { class: `badge ${kind}` }, icon(name), text);
  if (!game.next_end) return game.winner === colour && badge("trophy", "Winner", "strong");
  return [
    game.shots > 0
      ? game.turn === colour && badge("play", "To play", "strong")
      : game.first === colour && badge("play", "Starts"),
    game.hammer === colour && badge("hammer", "Hammer"),
  ];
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
      game.teams.some(({ name }) => name) && h("p", { class: "colour-word" }, capital(team.colour)),
      h("div", { class: "total" }, number),
      game.next_end && game.shots > 0 && piecesLeft(game, team),
      h("div", { class: "badges" }, badges(game, team)),
    ),
    game.next_end && !isDisplay && pointKeys(team, game.pieces, record),
  );
}

function heading(game) {
  if (!game) return "Scoreboard";
  const { next_end: end, scheduled_ends: ends } = game;
  const stage = game.in_opening_draw
    ? "Opening draw"
    : end > ends
      ? `Extra end ${end - ends}`
      : end
        ? `End ${end} of ${ends}`
        : game.finished
          ? "Final score"
          : "Not yet settled";
  return [h("span", { class: "kind" }, GAME_NAMES[game.game]), " ", h("span", { id: "stage" }, stage)];
}

function holdKeys() {
  for (const key of document.querySelectorAll("#teams .keys button, #blank"))
    key.setAttribute("aria-disabled", settling !== null);
}

function draw(game, before) {
  $("welcome").hidden = Boolean(game);
  for (const id of ["teams", "line", "actions"]) $(id).hidden = !game;
  put($("heading"), heading(game));
  put($("game-notices"), game && notices(game));
  if (!game) return;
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
  const totals = game.teams.map((team) => `${team.label} ${game.totals[team.colour]}`).join(", ");
  const words = isNew ? game.spoken : game.finished ? game.message : `The score is now ${totals}.`;
  $("said").textContent = words;
  speak(words);
}

onState(({ game }) => {
  const before = shown;
  if (before !== undefined && before?.id === game?.id && before?.revision === game?.revision) return;
  shown = game;
  if (game && before?.id === game.id && game.ends.length > before.ends.length) {
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      holdKeys();
    }, SETTLE_MS);
  }
  keepingFocus(() => draw(game, before));
  announce(game, before);
});

// Held keys keep their focus, which disabled ones would lose, so their taps are stopped here.
addEventListener(
  "click",
  (event) => event.target.closest('[aria-disabled="true"]') && event.stopPropagation(),
  true,
);
// Kept pictures load only once this screen has joined.
addEventListener("joined", () => shown && put($("game-notices"), notices(shown)));

for (const tile of document.querySelectorAll("[data-game]")) tile.onclick = () => newGame(tile.dataset.game);
$("blank").onclick = () => record(null, 0);
$("undo").onclick = attempt(() => change("POST", "/undo"));
$("again").onclick = () => newGame();
$("more").onclick = () => more(currentState().game);
