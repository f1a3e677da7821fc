// What the game needs from the players, shown above the score.

import { change } from "../shared/api.js";
import { named, rivalOf, scoreWords, starts, teamButton, teamOf } from "../shared/controls.js";
import { attempt, h, icon } from "../shared/dom.js";
import { correctEnd, keptPicture } from "../shared/game-actions.js";

const FOULS = ["late_sweep", "missed_sweep", "interference", "other_foul"];

const notice = (tone, symbol, words, ...buttons) =>
  h(
    "div",
    { class: `notice ${tone}` },
    symbol,
    h("p", {}, words),
    buttons.length > 0 && h("div", { class: "row control" }, buttons),
  );
const button = (label, action, kind = null) =>
  h("button", { class: kind, onclick: attempt(action) }, h("span", {}, label));

function starter(game) {
  if (game.first || !game.next_end) return null;
  const isDrawing = game.in_opening_draw && !game.draw_winner;
  const choose = (team) =>
    attempt(() =>
      isDrawing
        ? change("POST", "/opening-draw", { team })
        : change("PUT", `/ends/${game.next_end}/first`, { team }),
    );
  const words = isDrawing ? `${game.message} Whose legal stone is nearer the button?` : game.message;
  return notice(
    "",
    icon("play"),
    words,
    game.teams.map((team) => teamButton(team, choose(team.colour), isDrawing ? " won" : starts(team))),
  );
}

/** The earliest only, so that a run of them cannot push the score off the screen. */
function provisional(game) {
  const waiting = game.ends.filter((end) => end.state === "provisional");
  if (!waiting.length) return null;
  const [end] = waiting;
  const number = game.ends.indexOf(end) + 1;
  const reading = scoreWords(game, end);
  const look = () => correctEnd(game, number);
  const picture = keptPicture(end.picture, `The board after end ${number}`);
  picture?.setAttribute("data-tap", "");
  picture?.addEventListener("click", attempt(look));
  return notice(
    "ask",
    picture ?? icon("alert"),
    [
      h("strong", {}, `End ${number} needs a look. `),
      end.message,
      waiting.length > 1 && ` (${waiting.length - 1} more after this.)`,
    ],
    button(
      ["Confirm: ", reading],
      () => change("PUT", `/ends/${number}`, { team: end.team, points: end.points }),
      "primary",
    ),
    (end.alternatives ?? []).map((other) =>
      button(["Or: ", scoreWords(game, other)], () => change("PUT", `/ends/${number}`, { team: other.team, points: other.points })),
    ),
    button("Look and change", look),
  );
}

function call(game, { id, kind, team, message, answer, by }) {
  const reply = (word) => () => change("PUT", `/calls/${id}`, { answer: word });
  if (answer === "put_back" && team) {
    return notice(
      "",
      icon("undo"),
      [`${message} `, named(teamOf(game, team)), " to put things back as they were."],
      button("Done", reply("done")),
    );
  }
  if (answer) return null;
  if (!FOULS.includes(kind)) {
    return notice(
      "ask",
      icon("alert"),
      message,
      by === "camera" ? button("Dismiss", reply("dismissed")) : button("Done", reply("done")),
    );
  }
  const words = [`${message} `, named(rivalOf(game, team)), " to choose."];
  return notice(
    "ask",
    icon("alert"),
    words,
    button("Leave the coins", reply("leave")),
    button("Put them back", reply("put_back")),
  );
}

/** The next call's buttons may read the same and lie in the same place, and yet are new. */
function about(id, element) {
  element?.setAttribute("data-for", id);
  return element ?? [];
}

export function notices(game) {
  const aside = game.set_aside.length;
  const waitingCalls = game.next_end ? game.calls.flatMap((made) => about(made.id, call(game, made))) : [];
  return [
    game.finished && notice("result", icon("trophy"), game.message),
    about(
      game.ends.findIndex((end) => end.state === "provisional"),
      provisional(game),
    ),
    starter(game),
    waitingCalls.slice(-2),
    game.out_of_reach &&
      notice(
        "",
        icon("flag"),
        game.message,
        button("Concede", () => change("POST", "/concede", { team: game.out_of_reach })),
      ),
    aside > 0 &&
      notice(
        "",
        icon("history"),
        `After that correction the game was not level, so ${aside > 1 ? "the last extra ends do" : "the last extra end does"} not count.`,
      ),
  ];
}
