// One end: what it scored, the evidence for that, its shots, and all that was said about it.

import { followGame, request } from "../shared/api.js";
import {
  card,
  dateWords,
  disc,
  endAddress,
  gameAddress,
  keepingFocus,
  labelOf,
  scoreWords,
} from "../shared/controls.js";
import { $, attempt, h, icon, put } from "../shared/dom.js";
import { correctEnd } from "../shared/game-actions.js";
import { lineScore } from "../shared/line-score.js";
import { Replay, positionDrawing } from "../shared/replay.js";
import { gapCard, pictureCard, piecesTable } from "./evidence.js";
import { offerReport } from "./report.js";

const [, , id, , numberText] = location.pathname.split("/");
const number = Number(numberText);
const ANSWERS = {
  dismissed: "Dismissed",
  done: "Done",
  leave: "The coins were left",
  put_back: "To be put back",
};
const NO_SCORE = ["no_house", "error"];
let game;
let drawn; // the end as it is on the page

const attach = attempt(async (file) => {
  $("attach").setAttribute("aria-busy", true);
  try {
    await load(await request("PUT", `/games/${id}/ends/${number}/picture`, file));
  } finally {
    $("attach")?.removeAttribute("aria-busy");
  }
});

function summary(end) {
  const button = (name, label, action, attributes) =>
    h("button", { ...attributes, onclick: attempt(action) }, icon(name), label);
  const isSettled = end.state === "final";
  return [
    h("h2", {}, end.team && [disc(end.team), " "], h("bdi", {}, scoreWords(game, end)), !isSettled && "?"),
    !isSettled && h("p", {}, `Not settled yet. ${end.message}`),
    end.first && h("p", { class: "muted" }, h("bdi", {}, labelOf(game, end.first)), " started."),
    h(
      "div",
      { class: "row fill" },
      button("edit", isSettled ? "Correct" : "Settle", () => correctEnd(game, number)),
      end.has_report && button("flag", "That was wrong", () => offerReport(() => game, number)),
      end.by_hand &&
        !end.evidence &&
        button("photo", end.picture ? "Replace the photo" : "Attach a photo", () => $("file").click(), {
          id: "attach",
        }),
    ),
    end.evidence &&
      !end.has_report &&
      h("small", {}, "This end has no report: its pictures were deleted to save space."),
  ];
}

function changesCard({ changes }) {
  const item = (change) =>
    h(
      "li",
      {},
      NO_SCORE.includes(change.status)
        ? "No score"
        : [h("bdi", {}, scoreWords(game, change)), change.status !== "scored" && "?"],
      h("small", {}, `${change.message} ${dateWords(change.at)}`),
    );
  return card("Its history", h("ol", { class: "story" }, changes.map(item)));
}

function callsCard({ calls }) {
  const item = ({ message, shot, by, who, answer }) => {
    const about = [
      shot && `Shot ${shot}`,
      by === "camera" ? "Called by the camera" : `Called by ${who || "a player"}`,
      ANSWERS[answer],
    ];
    return h("li", {}, message, h("small", {}, about.filter(Boolean).join(" · ")));
  };
  return calls.length > 0 && card("The referee's calls", h("ul", { class: "story" }, calls.map(item)));
}

function draw(end) {
  const { evidence } = end;
  const inPlay = evidence?.pieces.filter((piece) => piece.in_play);
  put($("summary"), summary(end));
  put(
    $("cards"),
    pictureCard(end, number),
    gapCard(evidence),
    end.shots.some((shot) => shot.seen) &&
      card(
        "Replay",
        new Replay(game, end).element,
        !end.stands_as_played && h("small", {}, "As the camera saw it. The recorded score is another."),
      ),
    evidence &&
      card("The measured position", positionDrawing(game, evidence.board, inPlay), piecesTable(evidence)),
    callsCard(end),
    changesCard(end),
  );
}

function drawNavigation() {
  const link = (to, label) =>
    game.ends[to - 1] && h("a", { class: "button", href: endAddress(game, to) }, label);
  put(
    $("line"),
    lineScore(
      game,
      attempt((to) => correctEnd(game, to)),
      number,
    ),
  );
  put(
    $("neighbours"),
    link(number - 1, [icon("previous"), `End ${number - 1}`]),
    h("a", { class: "button", href: gameAddress(game) }, "The game"),
    link(number + 1, [`End ${number + 1}`, icon("next")]),
  );
}

async function load(latest) {
  game = latest;
  keepingFocus(drawNavigation);
  if (!game.ends[number - 1]) {
    drawn = null;
    put($("summary"), h("h2", {}, `End ${number} is no longer recorded.`));
    return put($("cards"));
  }
  const end = await request("GET", `/games/${id}/ends/${number}`);
  // Play goes on while an end is looked at, and must not interrupt its replay.
  const content = JSON.stringify([end, game.teams]);
  if (latest !== game || content === drawn) return;
  drawn = content;
  draw(end);
}

$("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) attach(file);
};
attempt(followGame)(id, attempt(load));
