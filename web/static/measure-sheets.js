// The Measure page's dialogs. Each resolves to what was chosen, or to nothing.

import {
  COLOURS,
  GAME_NAMES,
  capital,
  colourSelect,
  field,
  pieceWord,
  segments,
  teamButton,
} from "./controls.js";
import { h, icon, put, sheet, stored } from "./dom.js";
import { pieceName } from "./measure-photo.js";

const SIZES = [
  ["house_mm", "Width of the outer ring"],
  ["piece_mm", "Width of a piece"],
  ["piece_height_mm", "Height of a piece, without the handle"],
];
const NEIGHBOURS = 2; // rivals on each side that a piece can be ranked against

const coloursOf = (view) =>
  view.teams.length === 2 ? view.teams : [...new Set([...view.teams, ...COLOURS])];

export const addSheet = (view, px) =>
  sheet(`Add a ${pieceWord(view.game)} here`, (close) =>
    h(
      "div",
      { class: "row fill" },
      coloursOf(view).map((colour) =>
        teamButton({ colour, label: capital(colour) }, () => close({ edit: "add", colour, px })),
      ),
    ),
  );

export const pieceSheet = (view, piece) =>
  sheet(pieceName(view, piece), (close) => {
    const item = (name, label, edit) =>
      h("button", { onclick: () => close({ piece: piece.index, ...edit }) }, icon(name), label);
    const place = view.pieces.indexOf(piece);
    const rivals = piece.out
      ? []
      : view.pieces.filter((other) => other.colour !== piece.colour && !other.out);
    const ahead = rivals.filter((other) => view.pieces.indexOf(other) < place).slice(-NEIGHBOURS);
    const behind = rivals.find((other) => view.pieces.indexOf(other) > place);
    const isDoubted = piece.flags.some((flag) => flag === "doubtful" || flag === "colour_unclear");
    return h(
      "div",
      { class: "menu" },
      isDoubted && item("check", "It is right", { edit: "recolour", colour: piece.colour }),
      item("move", "Move it", { edit: "move" }),
      item("close", "Remove it", { edit: "remove" }),
      coloursOf(view)
        .filter((colour) => colour !== piece.colour)
        .map((colour) => item("swap", `Make it ${colour}`, { edit: "recolour", colour })),
      item("flag", piece.out ? "It is in play" : "It is out of play", {
        edit: "in_play",
        holds: Boolean(piece.out),
      }),
      view.must_touch_house &&
        !piece.out &&
        item("measure", piece.in_house ? "It misses the house" : "It touches the house", {
          edit: "in_house",
          holds: !piece.in_house,
        }),
      ahead.map((other) =>
        item("check", `Closer than ${pieceName(view, other)}`, { edit: "closer", than: other.index }),
      ),
      behind &&
        item("check", `${pieceName(view, behind)} is closer`, {
          edit: "closer",
          piece: behind.index,
          than: piece.index,
        }),
    );
  });

/** What a photo is measured as: the game in play, or else what this screen last chose. */
export function boardSettings({ game, table }) {
  const isPlaying = Boolean(game?.next_end);
  const kind = isPlaying ? game.game : stored.get("measure.game", game?.game ?? table.game);
  const { teams, ...sizes } = stored.get(`measure.${kind}`, {});
  return { game: kind, ...sizes, ...(!isPlaying && teams && { teams }) };
}

export const settingsSheet = (state) =>
  sheet("Your board", (close) => {
    const isPlaying = Boolean(state.game?.next_end);
    const root = h("form", { class: "stack" });
    const draw = (kind) => {
      const chosen = stored.get(`measure.${kind}`, {});
      const known = state.table.game === kind ? state.table : {};
      const usual = state.game?.game === kind ? state.game.teams.map((team) => team.colour) : known.teams;
      const teams = [
        ...(chosen.teams?.split(",") ?? usual ?? (kind === "coin" ? ["red", "blue"] : ["", ""])),
      ];
      const colour = (side) => {
        const pick = (picked) => {
          teams[side] = picked;
          chosen.teams = teams.every(Boolean) ? teams.join(",") : undefined;
        };
        return colourSelect(
          `Colour of team ${side + 1}`,
          teams[side],
          pick,
          !usual && kind !== "coin" && "As seen",
        );
      };
      const size = ([key, label]) =>
        field(
          label,
          h("input", {
            value: chosen[key],
            placeholder: known[key] ? `${known[key]} mm` : "Optional",
            autocomplete: "off",
            oninput: (event) => (chosen[key] = event.target.value),
          }),
        );
      root.onsubmit = (event) => {
        event.preventDefault();
        stored.set("measure.game", kind);
        stored.set(`measure.${kind}`, chosen);
        close(true);
      };
      put(
        root,
        !isPlaying &&
          segments(
            "Game",
            ["coin", "table"].map((name) => [name, GAME_NAMES[name]]),
            kind,
            draw,
          ),
        !isPlaying && field("Colours", h("div", { class: "row fill" }, colour(0), colour(1))),
        h(
          "p",
          { class: "muted" },
          "Three ruler measurements give millimetres and a finer measure. Type 240, 24 cm or 9.5 in.",
        ),
        SIZES.map(size),
        h("button", { class: "primary" }, "Save"),
      );
    };
    draw(boardSettings(state).game);
    return root;
  });
