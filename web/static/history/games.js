// A list of games that grows a page at a time.

import { request } from "../shared/api.js";
import { GAME_NAMES, dateWords, disc, gameAddress, named, plural } from "../shared/controls.js";
import { attempt, h, icon, put } from "../shared/dom.js";

const RESULTS = { won: "Final", conceded: "Conceded", drawn: "Drawn" };

function item(game) {
  const side = (team) =>
    h(
      "span",
      { class: `side ${game.winner === team.colour ? "won" : ""}` },
      disc(team.colour),
      named(team),
      game.winner === team.colour && [icon("trophy"), h("span", { class: "unseen" }, "won")],
      h("b", {}, String(game.totals[team.colour])),
    );
  const about = [GAME_NAMES[game.game], plural(game.ends_played, "end"), dateWords(game.started_at)];
  return h(
    "li",
    {},
    h(
      "a",
      { class: "button past", href: gameAddress(game) },
      game.teams.map(side),
      h(
        "span",
        { class: "about" },
        h("span", { class: `tag ${game.finished ? "" : "open"}` }, RESULTS[game.result] ?? "Unfinished"),
        game.copy_of && h("span", { class: "tag open" }, "Imported copy"),
        about.filter(Boolean).join(" · "),
      ),
    ),
  );
}

/** Fills `host` with the games that the query selects, or else with the words `none`. */
export async function listGames(host, query, none) {
  const list = h("ul", { class: "past-games" });
  const older = h("button", { onclick: attempt(load) }, "Older games");
  let before = {};

  async function load() {
    const { games, more } = await request("GET", `/games?${new URLSearchParams({ ...query, ...before })}`);
    list.append(...games.map(item));
    before = { before: games.at(-1)?.id };
    older.hidden = !more;
  }

  await load();
  put(host, list.children.length ? [list, older] : h("p", { class: "card muted" }, none));
}
