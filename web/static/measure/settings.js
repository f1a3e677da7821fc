// What a photo is measured as, and the dialog in which players say so.

import { request } from "../shared/api.js";
import { GAME_NAMES, colourSelect, field, pieceWord, plural, segments } from "../shared/controls.js";
import { attempt, dialog, h, put, stored } from "../shared/dom.js";
import { form, refusal } from "../shared/forms.js";

const SIZES = [
  ["house_mm", "Width of the outer ring"],
  ["piece_mm", "Width of a piece"],
  ["piece_height_mm", "Height of a piece, without the handle"],
];
const SIDES = ["first_team", "teams"]; // a fault of the pair shows under the second

export const isPlaying = ({ game }) => Boolean(game?.next_end);
export const chosenGame = () => stored.get("measure.game", null);
export const chooseGame = (kind) => stored.set("measure.game", kind);
export const chooseTeams = (kind, teams) => choose(kind, { teams: teams.join(",") });

const chosenFor = (kind) => stored.get(`measure.${kind}`, {});

/** A screen's own settings are for one game, so they choose it. */
function choose(kind, values) {
  if (Object.values(values).some(Boolean)) chooseGame(kind);
  stored.set(`measure.${kind}`, { ...chosenFor(kind), ...values });
}

function settingsOf(state, kind, { teams, pieces, ...sizes }) {
  const given = { game: kind, ...sizes, ...(!isPlaying(state) && { teams, pieces }) };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value));
}

/** For the game in play, or else for `kind`. With neither, the table or the photo tells the game. */
export function boardSettings(state, kind = chosenGame()) {
  if (isPlaying(state)) kind = state.game.game;
  return kind ? settingsOf(state, kind, chosenFor(kind)) : {};
}

const knownOf = ({ game, table }, kind) => [game, table].find((one) => one?.game === kind) ?? {};
const usualTeams = (known, kind) =>
  known.teams?.map((team) => team.colour ?? team) ?? (kind === "coin" ? ["red", "blue"] : null);

function setFields(state, kind) {
  const [chosen, known] = [chosenFor(kind), knownOf(state, kind)];
  const usual = usualTeams(known, kind);
  const selects = (chosen.teams?.split(",") ?? usual ?? ["", ""]).map((colour, side) => {
    const select = colourSelect(`Colour of team ${side + 1}`, colour, () => {}, !usual && "As seen");
    select.name = SIDES[side];
    return select;
  });
  const pieces = h("input", {
    name: "pieces",
    value: chosen.pieces,
    placeholder: known.pieces ?? (kind === "coin" ? 4 : 8),
    inputmode: "numeric",
    autocomplete: "off",
  });
  return [field("Colours", h("div", { class: "row fill" }, selects)), field("Pieces a side", pieces)];
}

function sizeFields(state, kind, kept) {
  const known = state.table.game === kind ? state.table : {};
  return SIZES.map(([name, label]) => {
    const placeholder = known[name] ? `${known[name]} mm` : "Optional";
    const value = chosenFor(kind)[name] || (known[name] ? null : kept[name]);
    return field(label, h("input", { name, value, placeholder, autocomplete: "off" }));
  });
}

function settingsForm(state, kind, sizes, saved) {
  async function submit({ first_team: first, teams: second, ...values }) {
    if (Boolean(first) !== Boolean(second)) throw refusal("teams", "Choose both colours, or neither.");
    const isUsual = !first || `${first},${second}` === usualTeams(knownOf(state, kind), kind)?.join();
    if (!isPlaying(state)) values.teams = isUsual ? null : `${first},${second}`;
    const settings = settingsOf(state, kind, values);
    const { kept } = await request("POST", "/measurements/settings", { settings });
    for (const name of kept) values[name] = null; // so that another screen's later word holds here too
    choose(kind, values);
    saved();
  }
  const advice = "Three ruler measurements give millimetres and a finer measure. Type 240, 24 cm or 9.5 in.";
  return form(
    { draft: `measure.${kind}`, submit },
    !isPlaying(state) && setFields(state, kind),
    h("p", { class: "muted" }, advice),
    sizeFields(state, kind, sizes),
    h("button", { class: "primary" }, "Save"),
  );
}

export const forget = (kind, what) => request("DELETE", `/taught/${kind}/${what}`, {});

/** What the board's profile remembers, with a way to forget each. */
function remembered(kind, onForgotten) {
  const section = h("section", { id: "remembered", class: "stack" });
  const line = (words, label, what) => {
    const onclick = attempt(async () => {
      await forget(kind, what);
      onForgotten();
      await draw();
    });
    return h("div", { class: "notice" }, h("p", {}, words), h("button", { onclick }, label));
  };
  const draw = attempt(async () => {
    const { teams, spots, profile } = await request("GET", `/taught/${kind}`);
    put(
      section,
      teams.length > 0 &&
        line(`You taught the ${teams.join(" and ")} ${pieceWord(kind)}s.`, "Forget the colours", "teams"),
      spots > 0 && line(`The board has ${plural(spots, "ignored spot")}.`, "Forget the spots", "spots"),
      teams.length + spots > 0 && h("small", {}, `Kept in ${profile}`),
    );
  });
  draw();
  return section;
}

/** Resolves to whether settings were saved. `photoGame` is that of the photo in hand. */
export async function settingsDialog(state, photoGame, onForgotten) {
  const game = boardSettings(state, photoGame).game ?? state.table.game;
  const sizesOf = async (kind) => [kind, (await request("GET", `/taught/${kind}`)).sizes];
  const sizes = Object.fromEntries(await Promise.all([...new Set(["coin", "table", game])].map(sizesOf)));
  return dialog("Your board", (close) => {
    const body = h("div", { class: "stack" });
    function draw(kind, isPicked = true) {
      const saved = () => {
        if (isPicked) chooseGame(kind);
        close(true);
      };
      put(body, settingsForm(state, kind, sizes[kind], saved), remembered(kind, onForgotten));
    }
    const games = ["coin", "table"].map((name) => [name, GAME_NAMES[name]]);
    const unchoose = () => {
      chooseGame(null);
      close(true);
    };
    draw(game, false);
    return [
      !isPlaying(state) && segments("Game", games, game, draw),
      body,
      !isPlaying(state) && chosenGame() && h("button", { onclick: unchoose }, "Tell the game from each photo"),
    ];
  });
}
