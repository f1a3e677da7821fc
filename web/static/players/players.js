// Everybody who has played, and one player's figures.

import { listGames } from "../history/games.js";
import { request } from "../shared/api.js";
import { BoardDrawing, PLAIN_BOARD } from "../shared/board.js";
import { GAME_NAMES, card, field, figures, pieceWord, playerLink, plural } from "../shared/controls.js";
import { $, attempt, confirm, dialog, h, icon, put, svg } from "../shared/dom.js";
import { form } from "../shared/forms.js";
import { knownPlayers } from "../shared/players.js";

const RENAME_MS = 600000; // years of games, on a Pi
const SHEET = { ...PLAIN_BOARD, down_sheet: [0, 1], back: { normal: [0, 1], offset: 1, width: 0 } };

const standings = (heading, players) =>
  figures(
    [heading, "Games", "Won", "Lost"],
    players.map(({ name, games, wins, losses }) => [playerLink(name), ...[games, wins, losses].map(String)]),
  );

async function showAll() {
  const { players } = await request("GET", "/players");
  const none = "Nobody yet. Give names when you start a game, and their figures are kept here.";
  put($("players"), h("section", { class: "card" }, players.length ? standings("Player", players) : none));
}

function hammerTable(counts) {
  const row = (label, side) => {
    const [ends, points] = [counts[`ends_${side}`], counts[`points_${side}`]];
    return [label, String(ends), String(points), ends ? (points / ends).toFixed(1) : "–"];
  };
  return figures(
    ["", "Ends", "Points", "Per end"],
    [row("With the hammer", "with_hammer"), row("Without it", "without_hammer")],
  );
}

function stopsPlot({ game, shots, stops, mean_distance: mean, recent_stops: recent }) {
  if (!stops)
    return h("p", { class: "muted" }, `With a camera, this also shows where their ${pieceWord(game)}s stop.`);
  const box = h("div", { class: "board-box" });
  const drawing = new BoardDrawing(box);
  const radius = recent.length > 60 ? 0.028 : 0.045;
  drawing.drawPrint(game === "coin" ? PLAIN_BOARD : SHEET, PLAIN_BOARD.piece_radius, true);
  drawing.svg.setAttribute("aria-label", `Where ${plural(recent.length, "shot")} stopped`);
  const dot = ([cx, cy]) => svg("circle", { class: "stop", cx, cy, r: radius });
  put(
    drawing.pieces,
    recent.map((at) => dot(drawing.within(at, radius))),
  );
  return [
    recent.length > 0 && [
      h("h3", {}, `Where their last ${plural(recent.length, pieceWord(game))} stopped`),
      box,
    ],
    h(
      "p",
      {},
      `The camera followed ${plural(shots, "shot")}. The ${stops} that stopped in play lay on average ${Math.round(100 * mean)}% of the house's radius from the button.`,
    ),
  ];
}

const playerNamed = (name) => request("GET", `/player?${new URLSearchParams({ name })}`);

async function rename({ name }) {
  const others = (await knownPlayers()).filter((other) => other !== name);
  async function submit({ to }) {
    const other = await playerNamed(to).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    if (other && other.name !== name) {
      const meaning = `${other.name} has played ${plural(other.games, "game")}, and gets all of ${name}'s too. This cannot be undone.`;
      if (!(await confirm(`Merge ${name} into ${other.name}?`, meaning, "Merge them"))) return;
      to = other.name;
    }
    await request("POST", "/player/rename", { name, to }, { once: true, timeoutMs: RENAME_MS });
    location.replace(playerLink(to).href);
  }
  await dialog("Rename or merge", () =>
    form(
      { submit },
      h("p", {}, "The name changes in every game. Give another player's name to make the two one."),
      field("Name", h("input", { name: "to", value: name, maxlength: 40, autocomplete: "off", list: "others" })),
      h(
        "datalist",
        { id: "others" },
        others.map((value) => h("option", { value })),
      ),
      h("button", { class: "primary" }, "Save"),
    ),
  );
}

async function showPlayer(name) {
  const player = await playerNamed(name);
  const unfinished = player.games - player.wins - player.losses - player.draws;
  const counts = [
    ["Games", player.games],
    ["Won", player.wins],
    ["Lost", player.losses],
    player.draws > 0 && ["Drawn", player.draws],
    unfinished > 0 && ["Unfinished", unfinished],
  ];
  const tile = ([label, count]) => h("div", {}, h("dt", {}, label), h("dd", {}, String(count)));
  const steals = ({ steals: count }) =>
    h(
      "p",
      {},
      h("b", {}, plural(count, "steal")),
      h("small", {}, "Ends that their team won without the hammer."),
    );
  const games = h("div", { class: "stack" });
  document.title = `${player.name} · shotrock`;
  put(
    $("players"),
    h(
      "section",
      { class: "card stack" },
      h("h2", { class: "player-name" }, h("bdi", {}, player.name)),
      h("dl", { class: "tiles" }, counts.filter(Boolean).map(tile)),
      h("button", { onclick: attempt(() => rename(player)) }, icon("edit"), "Rename or merge"),
    ),
    h(
      "div",
      { class: "cards" },
      player.by_game.map((each) =>
        card(GAME_NAMES[each.game], hammerTable(each), steals(each), stopsPlot(each)),
      ),
      player.against.length > 0 && card("Head to head", standings("Against", player.against)),
    ),
    games,
    h("a", { class: "button", href: "/players" }, "All players"),
  );
  await listGames(games, { player: name }, "");
}

const name = new URLSearchParams(location.search).get("name");
(name === null ? showAll() : showPlayer(name)).catch((error) => {
  if (error.status === undefined) throw error;
  put($("players"), h("p", { class: "card" }, error.message));
});
