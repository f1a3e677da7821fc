// What players can say about a place in the photo. Each dialog resolves to a correction, or to nothing.

import { COLOURS, capital, colourSelect, field, pieceWord, teamButton } from "../shared/controls.js";
import { confirm, dialog, h, icon } from "../shared/dom.js";
import { form, refusal } from "../shared/forms.js";
import { pieceName } from "./photo.js";

const NEIGHBOURS = 2; // rivals ahead that a piece can be ranked against
const IGNORE = "Always ignore this spot";

const coloursOf = (view) =>
  view.teams.length === 2 ? view.teams : [...new Set([...view.teams, ...COLOURS])];

const colourButtons = (view, px, close) =>
  h(
    "div",
    { class: "row fill" },
    coloursOf(view).map((colour) =>
      teamButton({ colour, label: capital(colour) }, () => close({ edit: "mark", colour, px })),
    ),
  );

/** Ignoring outlasts this photo, so it is asked twice. */
async function confirmed(view, asking) {
  const correction = await asking;
  if (correction?.edit !== "ignore") return correction;
  const warning = `This is for a sticker, logo or stain that stays on the board. It is ignored from now on, so do not use it for a ${pieceWord(view.game)} or a mug.`;
  return (await confirm(`${IGNORE}?`, warning, "Ignore it")) && correction;
}

export const addDialog = (view, px) =>
  dialog(`Add a ${pieceWord(view.game)} here`, (close) => colourButtons(view, px, close));

function orderItems(view, piece, item) {
  const place = view.pieces.indexOf(piece);
  const rivals = view.pieces.filter((other) => other.colour !== piece.colour && !other.out);
  const ahead = rivals.filter((other) => view.pieces.indexOf(other) < place).slice(-NEIGHBOURS);
  const behind = rivals.find((other) => view.pieces.indexOf(other) > place);
  return [
    view.must_touch_house &&
      item("measure", piece.in_house ? "It misses the house" : "It touches the house", {
        edit: "in_house",
        holds: !piece.in_house,
      }),
    ahead.map((other) =>
      item("check", `Closer than ${pieceName(view, other)}`, { edit: "closer", than_px: other.px }),
    ),
    behind &&
      item("check", `${pieceName(view, behind)} is closer`, {
        edit: "closer",
        px: behind.px,
        than_px: piece.px,
      }),
  ];
}

export function pieceDialog(view, piece) {
  const build = (close) => {
    const item = (name, label, correction) =>
      h("button", { onclick: () => close({ px: piece.px, ...correction }) }, icon(name), label);
    return h(
      "div",
      { class: "menu" },
      (piece.is_asked_about || piece.doubts.some((doubt) => doubt !== "line_unclear")) &&
        item("check", `It is ${piece.colour}`, { edit: "mark", colour: piece.colour }),
      item("move", "Move it", { edit: "move" }),
      item("close", "Remove it", { edit: "remove" }),
      coloursOf(view)
        .filter((colour) => colour !== piece.colour)
        .map((colour) => item("swap", `Make it ${colour}`, { edit: "mark", colour })),
      item("flag", piece.out ? "It is in play" : "It is out of play", { edit: "in_play", holds: piece.out }),
      !piece.out && orderItems(view, piece, item),
      item("blank", IGNORE, { edit: "ignore" }),
    );
  };
  return confirmed(view, dialog(pieceName(view, piece), build));
}

/** `px` is where the patch was tapped. */
export function patchDialog(view, patch, px) {
  const word = pieceWord(view.game);
  const build = (close) => {
    const item = (name, label, edit) =>
      h("button", { onclick: () => close({ edit, px: patch.px, is_patch: true }) }, icon(name), label);
    return [
      h(
        "p",
        {},
        patch.stops_score ? `A ${word} here would change the score.` : "It cannot change the score.",
      ),
      field(`A ${word} is here`, colourButtons(view, px, close)),
      h(
        "div",
        { class: "menu" },
        item("check", `No ${word} is here`, "remove"),
        item("blank", IGNORE, "ignore"),
      ),
    ];
  };
  return confirmed(view, dialog(capital(patch.name), build));
}

/** Resolves to whether the spot is to be forgotten, or to a piece that lies on it. */
export const spotDialog = (view, px) =>
  dialog("Ignored spot", (close) => [
    field(`A ${pieceWord(view.game)} is here`, colourButtons(view, px, close)),
    h("button", { onclick: () => close(true) }, icon("undo"), "Stop ignoring it"),
  ]);

/** Resolves to the two teams' colours. */
export const teamsDialog = (view) =>
  dialog("What are the teams called?", (close) => {
    const [first = "red"] = view.teams;
    const selects = [first, first === "blue" ? "red" : "blue"].map((colour, side) =>
      Object.assign(
        colourSelect(`Colour of team ${side + 1}`, colour, () => {}),
        { name: `team${side}` },
      ),
    );
    function submit({ team0, team1 }) {
      if (team0 === team1) throw refusal("team1", "The two teams need different colours.");
      close([team0, team1]);
    }
    return form(
      { submit },
      field("Colours", h("div", { class: "row fill" }, selects)),
      h("button", { class: "primary" }, "Next"),
    );
  });
