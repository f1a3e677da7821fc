// A score strip on a transparent page, for laying over a video stream.

import { named, stageWords } from "../shared/controls.js";
import { $, h, icon, put } from "../shared/dom.js";
import { onLink, onState } from "../shared/stream.js";

const side = (game, team) =>
  h(
    "div",
    { class: "side", "data-colour": team.colour },
    named(team),
    game.next_end &&
      game.hammer === team.colour && [icon("hammer"), h("span", { class: "unseen" }, "hammer")],
    game.winner === team.colour && [icon("trophy"), h("span", {}, "Winner")],
    h("b", {}, String(game.totals[team.colour])),
  );

onState(({ game }) =>
  put(
    $("strip"),
    game && [game.teams.map((team) => side(game, team)), h("div", { class: "stage" }, stageWords(game))],
  ),
);
// Viewers are better off with no score than with an old one.
onLink((online) => ($("strip").hidden = !online));
