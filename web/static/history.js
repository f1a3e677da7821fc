// Past games, with export and import.

import { currentState, request } from "./api.js";
import { GAME_NAMES, disc, named, plural } from "./controls.js";
import { $, attempt, confirm, h, icon, put, sheet, toast } from "./dom.js";
import { correctEnd } from "./game-sheets.js";
import { lineScore } from "./line-score.js";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RESULTS = { won: "Final", conceded: "Conceded", drawn: "Drawn" };
let listed = [];

async function resume(game) {
  const current = currentState()?.game;
  if (current?.id !== game.id) {
    const isUnderWay = current && !current.finished;
    if (
      isUnderWay &&
      !(await confirm(
        "Leave the game in play?",
        "It is not finished. You can resume it from here.",
        "Switch games",
      ))
    )
      return;
    await request("POST", `/games/${game.id}/resume`, {});
  }
  location.assign("/");
}

const open = attempt(async (id) => {
  const body = h("div", { class: "stack" });
  const show = (game) => {
    const correct = attempt(async (number) => {
      const after = await correctEnd(game, number);
      if (!after) return;
      show(after);
      listed = listed.map((past) => (past.id === id ? after : past));
      draw();
    });
    put(
      body,
      h("p", {}, game.finished ? game.message : `Unfinished, after ${plural(game.ends.length, "end")}.`),
      h(
        "div",
        { class: "line", role: "region", "aria-label": "Line score", tabindex: 0 },
        lineScore(game, correct),
      ),
      game.ends.length > 0 && h("p", { class: "muted" }, "Tap an end to correct it."),
      h(
        "button",
        { class: "primary", onclick: attempt(() => resume(game)) },
        game.finished ? "Show on the scoreboard" : "Resume",
      ),
    );
  };
  const game = await request("GET", `/games/${id}`);
  show(game);
  sheet(GAME_NAMES[game.game], () => body);
});

function row(game) {
  const side = (team) =>
    h(
      "span",
      { class: `side ${game.winner === team.colour ? "won" : ""}` },
      disc(team.colour),
      named(team),
      game.winner === team.colour && [icon("trophy"), h("span", { class: "unseen" }, "won")],
      h("b", {}, String(game.totals[team.colour])),
    );
  const date = new Date(game.started_at);
  const about = [GAME_NAMES[game.game], plural(game.ends_played, "end"), !isNaN(date) && DATE.format(date)]
    .filter(Boolean)
    .join(" · ");
  return h(
    "li",
    {},
    h(
      "button",
      { class: "past", onclick: () => open(game.id) },
      game.teams.map(side),
      h(
        "span",
        { class: "about" },
        h("span", { class: `tag ${game.finished ? "" : "open"}` }, RESULTS[game.result] ?? "Unfinished"),
        about,
      ),
    ),
  );
}

function draw() {
  put($("games"), listed.map(row));
  $("none").hidden = listed.length > 0;
}

async function load(before = null) {
  const { games, more } = await request("GET", before ? `/games?before=${before}` : "/games");
  listed = before ? [...listed, ...games] : games;
  $("older").hidden = !more;
  draw();
}

$("older").onclick = attempt(() => load(listed.at(-1).id));
$("import").onclick = () => $("file").click();
$("file").onchange = attempt(async () => {
  const [file] = $("file").files;
  if (!file) return;
  try {
    const { imported, already_here: known } = await request("POST", "/import", file);
    toast(`Imported ${plural(imported, "game")}${known ? `; ${known} already here` : ""}.`);
  } finally {
    $("file").value = "";
  }
  await load();
});
attempt(load)();
