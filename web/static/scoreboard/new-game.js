// Starting a game. Everything is filled in from the last one, so the second tap starts it.

import { currentState, request } from "../shared/api.js";
import {
  GAME_NAMES,
  capital,
  colourSelect,
  field,
  pieceWord,
  segments,
  starts,
  tick,
} from "../shared/controls.js";
import { attempt, dialog, drafts, h, icon, put } from "../shared/dom.js";
import { form } from "../shared/forms.js";
import { mayLeave, switchGame } from "../shared/game-actions.js";
import { knownPlayers, playerFields, playersOf } from "../shared/players.js";

const DEFAULTS = {
  coin: { ends: 5, pieces: 4, colours: ["red", "blue"], endChoices: [5, 10] },
  table: { ends: 8, pieces: 8, colours: ["red", "yellow"], endChoices: [4, 8] },
};
const MAX_RECENT_NAMES = 8;
const DRAFT = "new-game";
const YES = "Start a new game";

/** What has been played before: { latest, byKind, names, players }. Without an answer, there is nothing. */
async function pastGames() {
  const { game } = currentState();
  const players = knownPlayers();
  const { games } = await request("GET", "/games").catch(() => ({ games: [] }));
  const lastOf = async (kind) => {
    const summary = games.find((past) => past.game === kind);
    if (game?.game === kind) return [kind, game];
    return [kind, summary && (await request("GET", `/games/${summary.id}`).catch(() => null))];
  };
  return {
    latest: game ?? games[0],
    byKind: Object.fromEntries(await Promise.all(Object.keys(DEFAULTS).map(lastOf))),
    names: [...new Set(games.flatMap((past) => past.teams.map((team) => team.name)))].filter(Boolean),
    players: await players,
  };
}

/** The game on the scoreboard outranks what the table was described with, which outranks older games. */
function planFor(kind, past) {
  const { game, table } = currentState();
  const [defaults, last] = [DEFAULTS[kind], past.byKind[kind]];
  const described = (value, otherwise) =>
    table.game === kind && game?.game !== kind && String(value) !== String(otherwise) ? value : null;
  const colours =
    described(table.teams, defaults.colours) ?? last?.teams.map((team) => team.colour) ?? defaults.colours;
  return {
    game: kind,
    ends: last?.scheduled_ends ?? defaults.ends,
    pieces: described(table.pieces, defaults.pieces) ?? last?.pieces ?? defaults.pieces,
    teams: colours.map((colour, side) => ({
      colour,
      name: past.latest?.teams[side].name ?? "",
      players: [...(past.latest?.teams[side].players ?? [])],
      isCarried: true,
    })),
    options: { ...last?.options },
  };
}

/** Says whether the last game's players went with the old name, as they do unless they were chosen again. */
function rename(team, name) {
  team.name = name;
  return team.isCarried && team.players.splice(0).length > 0;
}

export const newGame = attempt(async (kind) => {
  const { game, table } = currentState();
  const asked = pastGames();
  if (!(await mayLeave(YES))) return;
  const past = await asked;
  const first = [kind, past.latest?.game, table.game, "table"].find((name) => name in DEFAULTS);
  const draft = drafts.get(DRAFT);
  const plan = draft && (!kind || draft.game === kind) ? draft : planFor(first, past);
  const agreedId = game && !game.finished ? game.id : null;
  await dialog("New game", (close) => new NewGameForm(plan, past, agreedId, close).element);
  drafts.set(DRAFT, null);
});

class NewGameForm {
  constructor(plan, past, agreedId, close) {
    Object.assign(this, { plan, past, nextSide: 0 });
    this.startButtons = h("div", { class: "row fill starts" });
    this.players = h("details", { open: plan.teams.some((team) => playersOf(team).length) });
    this.options = h("details");
    const submit = async (_, button) => {
      const { game, ends, pieces, options } = this.plan;
      const teams = this.plan.teams.map((team) => ({
        colour: team.colour,
        name: team.name,
        players: playersOf(team),
      }));
      const body = { game, ends, pieces, teams, options, first: button.value || null };
      if (await switchGame("/games", body, YES, agreedId)) close();
    };
    this.element = form({ submit });
    // Enter would pick a starter that nobody chose.
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
    });
    this.draw();
  }

  /** After any change. */
  keep() {
    drafts.set(DRAFT, this.plan);
    this.drawStarts();
  }

  /** A handler that changes the plan and redraws, with the focus left on the control in the same place. */
  edit(changePlan) {
    return (value) => {
      const controls = () => [...this.element.querySelectorAll("button, input, select")];
      const at = controls().indexOf(document.activeElement);
      changePlan(value);
      this.draw();
      this.keep();
      controls()[at]?.focus({ preventScroll: true });
    };
  }

  drawStarts() {
    const start = (team) => {
      const label = team.name.trim() || playersOf(team).join(" & ") || capital(team.colour);
      const attributes = {
        class: "team-button",
        "data-colour": team.colour,
        "data-key": team.colour,
        value: team.colour,
      };
      return h("button", attributes, h("span", {}, h("bdi", {}, label), starts({ ...team, label })));
    };
    put(
      this.startButtons,
      this.plan.options.opening_draw
        ? h("button", { class: "primary" }, "Start with the draw")
        : this.plan.teams.map(start),
    );
  }

  recentNames() {
    const { teams } = this.plan;
    const use = (name) =>
      this.edit(() => {
        rename(teams[this.nextSide], name);
        this.nextSide = 1 - this.nextSide;
      });
    const unused = this.past.names.filter((name) => !teams.some((team) => team.name === name));
    const chips = unused
      .slice(0, MAX_RECENT_NAMES)
      .map((name) => h("button", { type: "button", onclick: use(name) }, name));
    return (
      chips.length > 0 && h("div", { class: "chips", role: "group", "aria-label": "Recent names" }, chips)
    );
  }

  teamRow(team, side) {
    const recolour = this.edit((colour) => {
      const rival = this.plan.teams[1 - side];
      if (rival.colour === colour) rival.colour = team.colour;
      team.colour = colour;
    });
    const name = h("input", {
      name: `teams.${side}.name`,
      "aria-label": `Name of team ${side + 1}`,
      placeholder: "Name (optional)",
      value: team.name,
      maxlength: 40,
      autocomplete: "off",
      onfocus: () => (this.nextSide = side),
      oninput: () => {
        if (rename(team, name.value)) this.drawPlayers();
        this.nextSide = 1 - side;
        this.keep();
      },
    });
    const colour = colourSelect(`Colour of team ${side + 1}`, team.colour, recolour);
    return h(
      "div",
      { class: "field" },
      h("div", { class: "team-row", "data-colour": team.colour }, colour, name),
    );
  }

  count(label, key, choices) {
    const { plan } = this;
    const box = h("input", {
      name: key,
      inputmode: "numeric",
      autocomplete: "off",
      placeholder: "Other",
      "aria-label": `${label}: another number`,
      value: !choices.includes(plan[key]) && plan[key],
    });
    const choose = this.edit((number) => (plan[key] = number));
    const row = segments(
      label,
      choices.map((number) => [number, String(number)]),
      plan[key],
      choose,
    );
    box.oninput = () => {
      // What is no whole number goes as 0, which is refused here with the range that will do.
      const typed = box.value.normalize("NFKC").trim();
      plan[key] = !typed ? DEFAULTS[plan.game][key] : /^\d{1,9}$/.test(typed) ? Number(typed) : 0;
      for (const button of row.children)
        button.setAttribute("aria-pressed", Number(button.textContent) === plan[key]);
      this.keep();
    };
    return field(label, h("div", { class: "count" }, row, box));
  }

  drawPlayers() {
    const fields = playerFields(
      this.plan.teams,
      this.past.players,
      (side) => `teams.${side}.players`,
      (team) => {
        team.isCarried = false;
        this.keep();
      },
    );
    put(this.players, h("summary", {}, "Players (optional)"), h("div", { class: "stack" }, fields));
  }

  drawOptions() {
    const { game, options } = this.plan;
    const set = (key) =>
      this.edit((on) => {
        options[key] = on;
        if (!options.free_guard_zone) options.world_curling_guard_zone = false;
      });
    const option = (key, label, note) => tick(label, options[key], set(key), note);
    const on = Object.values(options).filter(Boolean).length;
    put(
      this.options,
      h("summary", {}, on ? `Options (${on} on)` : "Options"),
      game === "table" && [
        option("opening_draw", "Opening draw", "One stone each; the nearer team chooses who starts."),
        option("free_guard_zone", "Free guard zone", "Guards may not be knocked out before the fifth stone."),
        options.free_guard_zone &&
          option(
            "world_curling_guard_zone",
            "World Curling guard zone",
            "Only the other team's guards outside the house are safe, for five stones.",
          ),
        option(
          "world_curling_back_line",
          "World Curling back line",
          "A stone stays until it is wholly across.",
        ),
      ],
      option("draw_allowed", "Allow a draw", "A level game stops, with no extra ends."),
    );
  }

  draw() {
    const { game, teams } = this.plan;
    const swap = this.edit(() => ([teams[0].colour, teams[1].colour] = [teams[1].colour, teams[0].colour]));
    const chooseKind = this.edit((kind) => {
      this.plan = planFor(kind, this.past);
      this.plan.teams = teams.map((team, side) => ({ ...team, colour: this.plan.teams[side].colour }));
    });
    this.drawPlayers();
    this.drawOptions();
    this.drawStarts();
    put(
      this.element,
      segments(
        "Game",
        Object.keys(DEFAULTS).map((kind) => [kind, GAME_NAMES[kind]]),
        game,
        chooseKind,
      ),
      h(
        "div",
        { class: "pair" },
        teams.map((team, side) => this.teamRow(team, side)),
        h("button", { type: "button", "aria-label": "Swap colours", onclick: swap }, icon("swap")),
      ),
      this.recentNames(),
      h(
        "div",
        { class: "row fill" },
        this.count("Ends", "ends", DEFAULTS[game].endChoices),
        this.count(`${capital(pieceWord(game))}s a side`, "pieces", [4, 8]),
      ),
      h("div", {}, this.players, this.options),
      game === "coin" &&
        h("p", { class: "muted" }, "The team that has played Coin Curling the longest starts."),
      this.startButtons,
    );
  }
}
