// What the game needs from the players, shown above the score.

import { change } from "./api.js";
import { named, rivalOf, scores, starts, teamButton, teamOf } from "./controls.js";
import { attempt, h, icon } from "./dom.js";
import { correctEnd, keptPicture } from "./game-sheets.js";

const FOULS = ["late_sweep", "missed_sweep", "interference"];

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
  const reading = end.team ? scores(teamOf(game, end.team), end.points) : "Blank end";
  const look = () => correctEnd(game, number);
  const picture = keptPicture(end, number);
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

export function notices(game) {
  const aside = game.set_aside.length;
  const waitingCalls = game.next_end ? game.calls.map((made) => call(game, made)).filter(Boolean) : [];
  return [
    game.finished && notice("result", icon("trophy"), game.message),
    provisional(game),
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
