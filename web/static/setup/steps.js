// The steps of set-up. Each is given the wizard, and returns what its panel shows and what Next does.

import { currentState, request } from "../shared/api.js";
import { GAME_NAMES, capital, colourSelect, disc, field, pieceWord, segments } from "../shared/controls.js";
import { attempt, confirm, h, icon, put, stored, svg, toast } from "../shared/dom.js";
import { MARK_NAMES } from "./stage.js";

const MM_PER_INCH = 25.4;
const POLL = { once: true }; // these questions store nothing, so they need no queue or retry
const SIZES = ["house_mm", "piece_mm", "piece_height_mm"];
// What to say before each tap. A corner area takes any number after these.
const TOOLS = {
  house: ["House", "Tap the very centre of the house.", "Tap the outside of the outer ring."],
  back: [MARK_NAMES.back, "Tap the back line near one end.", "Tap it near the other end."],
  hog: [MARK_NAMES.hog, "Tap the hog line near one end.", "Tap it near the other end."],
  side: [MARK_NAMES.side, "Tap a side line near one end.", "Tap it near the other end."],
  edge: [MARK_NAMES.edge, "Tap one edge of the board near one end.", "Tap it near the other end."],
  round_edge: ["Round edge", "Tap the board's edge.", "Tap it a third of the way round.", "And once more, as far again."],
  corner: [MARK_NAMES.corner, "Tap one end of the line that closes a corner off.", "Tap along it, at each bend, to its other end."],
  remove: ["Remove one", "Tap the line or corner area that should go."],
};
const TOOLS_OF = { coin: ["house", "edge", "round_edge", "corner", "remove"], table: ["house", "back", "hog", "side", "remove"] };

const note = (tone, text) => h("li", { class: tone }, icon(tone === "good" ? "check" : "alert"), h("span", {}, text));
const waiting = (text) => h("li", { class: "waiting" }, icon("more"), h("span", {}, text));
const notes = (...first) => h("ul", { class: "notes", "aria-live": "polite" }, first);
const onDraft = (wizard, action, body, how) => request("POST", `/setup/drafts/${wizard.draft.id}/${action}`, body, how);
const findPieces = (wizard, described) => onDraft(wizard, "pieces", described, POLL);

/** Leaves a list alone while it says the same, so that a screen reader does not repeat it. */
function retell(list, ...items) {
  const said = items.flat().filter(Boolean);
  if (said.map((item) => item.textContent).join("") !== list.textContent) put(list, said);
}

function adviceNotes(advice, allWell) {
  const faults = advice.map((one) => note(one.serious ? "bad" : "hint", one.message));
  return advice.some((one) => one.serious) ? faults : [note("good", allWell), ...faults];
}

function aim(wizard) {
  const list = notes(waiting("Looking…"));
  const games = ["coin", "table"].map((game) => [game, GAME_NAMES[game]]);
  const refocus = attempt(async () => {
    await request("POST", "/setup/focus", {});
    toast("Focusing. Keep hands out of the picture for a moment.");
  });
  wizard.stage.showLive();
  wizard.keepAsking(
    () => request("POST", "/setup/aim", { game: wizard.game }, POLL),
    (view) => {
      wizard.stage.draw(view);
      retell(list, adviceNotes(view.advice, "The camera sees the house well."));
    },
    (error) => retell(list, waiting(error.message)),
  );
  return {
    heading: "Aim the camera",
    lead: "Fix it above the house, looking down, with the whole playing area in view.",
    content: [
      segments("Game", games, wizard.game, (game) => wizard.chooseGame(game)),
      list,
      // A phone keeps its own focus.
      currentState()?.live?.camera !== "Phone camera" && h("button", { type: "button", onclick: refocus }, icon("camera"), "Focus again"),
    ],
    next: async () => (wizard.draft = await request("POST", "/setup/drafts", { game: wizard.game })),
  };
}

function board(wizard) {
  const body = h("div", { class: "stack" });
  const send = async (action, content) => {
    wizard.stage.listen(null);
    put(body, notes(waiting("Fitting…")));
    try {
      wizard.draft = await onDraft(wizard, action, content);
    } catch (error) {
      toast(error.message);
    }
    rest();
  };

  function rest() {
    const { draft } = wizard;
    const tool = (what) =>
      h("button", { type: "button", "data-mark": what, disabled: !draft.board && what !== "house", onclick: () => tap(what, []) }, TOOLS[what][0]);
    wizard.stage.listen(null);
    wizard.stage.draw(draft);
    wizard.allowNext(Boolean(draft.board));
    put(
      body,
      notes(draft.board ? adviceNotes(draft.advice, "The house is found.") : note("bad", "No house was found: choose House, and tap it.")),
      field(
        "Anything wrong? Tap it right",
        h(
          "div",
          { class: "tools" },
          TOOLS_OF[wizard.game].map(tool),
          h("button", { type: "button", disabled: !draft.can_undo, onclick: () => send("undo", {}) }, icon("undo"), "Undo"),
        ),
      ),
    );
  }

  function tap(what, taps) {
    const prompts = TOOLS[what].slice(1);
    const finish = () => send("correct", { what, taps });
    if (taps.length === prompts.length && what !== "corner") return finish();
    wizard.allowNext(false);
    wizard.stage.listen((point) => tap(what, [...taps, point]), taps);
    put(
      body,
      h("p", { class: "prompt", role: "status" }, prompts[Math.min(taps.length, prompts.length - 1)]),
      h("small", {}, "Hold and slide to magnify. With a keyboard, use the arrows and Enter on the picture."),
      h(
        "div",
        { class: "row fill" },
        h("button", { type: "button", onclick: rest }, "Cancel"),
        what === "corner" && h("button", { type: "button", class: "primary", disabled: taps.length < 2, onclick: finish }, "Done"),
      ),
    );
  }

  wizard.stage.hold(`/api/v1/setup/drafts/${wizard.draft.id}/picture.jpg`);
  return { heading: "Check the board", lead: "The outlines should lie on the print.", content: body, shown: rest };
}

function teams(wizard) {
  const { answers } = wizard;
  const word = pieceWord(wizard.game);
  const list = notes(waiting("Looking…"));
  const colours = h("div", { class: "colours" });
  const choose = (side) => (colour) => {
    wizard.teamsChosen = true;
    answers.teams = side ? [answers.teams[0], colour] : [colour, answers.teams[1]];
    if (answers.teams[0] === answers.teams[1]) answers.teams[1 - side] = colours.children[side].dataset.colour;
    showColours();
  };
  const showColours = () =>
    put(colours, answers.teams.map((colour, side) => h("div", { "data-colour": colour }, colourSelect(`Team ${side + 1}`, colour, choose(side)))));
  const count = h("input", { type: "number", name: "pieces", inputmode: "numeric", min: 1, max: 16, required: true, value: answers.pieces });
  count.oninput = () => (answers.pieces = count.valueAsNumber);

  showColours();
  wizard.stage.showLive();
  wizard.keepAsking(
    () => findPieces(wizard, { teams: wizard.teamsChosen ? answers.teams : null }),
    (seen) => {
      wizard.stage.draw(wizard.draft, seen.pieces);
      const [one, other] = seen.teams;
      if (other && !wizard.teamsChosen && !seen.teams.every((colour) => answers.teams.includes(colour))) {
        answers.teams = [one, other];
        showColours();
      }
      if (other) retell(list, note("good", `It sees ${answers.teams.join(" and ")}.`));
      else retell(list, waiting(one ? `It sees ${one}. Now add a ${word} of the other team.` : `No ${word} is in view yet.`));
    },
    (error) => retell(list, waiting(error.message)),
  );
  return {
    heading: "Show it the teams",
    lead: `Put one ${word} of each team in the house, and take your hand away.`,
    content: [list, field("Colours", colours), field(`${capital(word)}s a side`, count)],
  };
}

function sketch(name) {
  const shapes = {
    house_mm: ["M6 24a18 18 0 1 0 36 0 18 18 0 1 0-36 0M15 24a9 9 0 1 0 18 0 9 9 0 1 0-18 0", "M6 24h36M6 20v8M42 20v8"],
    piece_mm: ["M13 15h22a6 6 0 0 1 0 12H13a6 6 0 0 1 0-12", "M7 35h34M7 31v8M41 31v8"],
    piece_height_mm: ["M9 19h20a7 7 0 0 1 0 14H9a7 7 0 0 1 0-14", "M42 19v14M38 19h8M38 33h8"],
  }[name];
  return svg("svg", { class: "sketch", viewBox: "0 0 48 48", "aria-hidden": "true" }, shapes.map((d) => svg("path", { d })));
}

/** What was typed, with the chosen unit unless it names its own. Inches may come as "1 1/8". */
function withUnit(text, unit) {
  const fraction = text.match(/^\s*(?:(\d+)[\s-]+)?(\d+)\/([1-9]\d*)\s*(\D*)$/);
  const length = fraction ? `${Number(fraction[1] ?? 0) + fraction[2] / fraction[3]}${fraction[4]}` : text.trim();
  return /\d$/.test(length) && unit === "in" ? `${length} in` : length;
}

const fromMm = (mm, unit) => String(+(unit === "in" ? (mm / MM_PER_INCH).toFixed(3) : mm.toFixed(2)));

/** The millimetres in a bare number of this unit; null for text that names its own unit, or is no number. */
function toMm(text, unit) {
  const number = withUnit(text, "mm");
  const isPlain = /^(\d+([.,]\d*)?|[.,]\d+)$/.test(number) && !/^[1-9]\d{0,2},\d{3}$/.test(number);
  return isPlain ? Number(number.replace(",", ".")) * (unit === "in" ? MM_PER_INCH : 1) : null;
}

function sizes(wizard) {
  const { answers } = wizard;
  const word = pieceWord(wizard.game);
  const labels = ["House, across the outer ring", `A ${word}, at its widest`, `A ${word}'s height${word === "stone" ? ", without the handle" : ""}`];
  let unit = stored.get("unit", "mm");
  const inputs = SIZES.map((name) => {
    const known = answers[name];
    const value = typeof known === "number" ? fromMm(known, unit) : known?.replace(/ in$/, unit === "in" ? "" : "$&");
    return h("input", { type: "text", name, inputmode: "decimal", autocomplete: "off", placeholder: unit, value });
  });
  const chooseUnit = (chosen) => {
    if (chosen === unit) return;
    for (const input of inputs) {
      const mm = toMm(input.value, unit);
      if (mm !== null) input.value = fromMm(mm, chosen);
      input.placeholder = chosen;
    }
    stored.set("unit", (unit = chosen));
  };
  wizard.stage.showLive();
  wizard.stage.draw(wizard.draft);
  return {
    heading: "Three measurements",
    lead: "Optional. With a ruler's help, gaps come in millimetres and calls are finer.",
    content: [
      segments("Unit", [["mm", "Millimetres"], ["in", "Inches"]], unit, chooseUnit),
      SIZES.map((name, at) => h("div", { class: "size" }, sketch(name), field(labels[at], inputs[at]))),
    ],
    async next() {
      SIZES.forEach((name, at) => (answers[name] = withUnit(inputs[at].value, unit)));
      wizard.seen = await findPieces(wizard, answers);
    },
  };
}

function finish(wizard) {
  const { answers } = wizard;
  const word = pieceWord(wizard.game);
  const list = notes();
  const name = h("input", { type: "text", name: "name", maxlength: 60, required: true, autocomplete: "off", value: wizard.name ?? GAME_NAMES[wizard.game] });
  name.oninput = () => (wizard.name = name.value);
  const show = (seen) => {
    wizard.stage.draw(wizard.draft, seen.pieces);
    const accuracy = seen.accuracy ? note("good", seen.accuracy) : waiting(`Put two ${word}s in the house to see how small a gap the camera can measure.`);
    retell(list, seen.doubt ? note("bad", seen.doubt) : accuracy);
  };
  show(wizard.seen);
  wizard.stage.showLive();
  // The figure wavers from frame to frame, so the first one stands.
  const isTold = () => wizard.seen.accuracy && !wizard.seen.doubt;
  wizard.keepAsking(async () => (isTold() ? wizard.seen : (wizard.seen = await findPieces(wizard, answers))), show, () => {});
  return {
    heading: "Ready to play",
    lead: "The box will know this board whenever it is on the table.",
    content: [
      list,
      h("p", { class: "summary" }, disc(answers.teams[0]), disc(answers.teams[1]), `${capital(answers.teams.join(" and "))}, ${answers.pieces} a side`),
      h("p", { class: "muted" }, wizard.seen.sizes),
      field("The board's name", name),
    ],
    nextLabel: "Save",
    async next() {
      const taken = wizard.saved.find((board) => board.name.toLowerCase() === name.value.trim().toLowerCase());
      if (taken && taken !== wizard.redoing) {
        if (!(await confirm("Replace the board?", `A board called “${taken.name}” is already saved.`, "Replace"))) return false;
      }
      await onDraft(wizard, "save", { ...answers, name: name.value, replaces: wizard.redoing?.name });
    },
  };
}

export const STEPS = [["Aim", aim], ["Board", board], ["Teams", teams], ["Sizes", sizes], ["Save", finish]];

/** The answers to start from: a saved board's, else the table's own if it is of this game. */
export function firstAnswers(game, board) {
  const { table } = currentState() ?? {};
  const known = board ?? (table?.game === game && !currentState().boards?.on_table ? table : {});
  return {
    teams: known.teams ?? ["red", "blue"],
    pieces: known.pieces ?? (game === "coin" ? 4 : 8),
    ...Object.fromEntries(SIZES.map((name) => [name, known[name] ?? null])),
  };
}
