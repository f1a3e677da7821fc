// Set-up: the saved boards, and the wizard that adds one.

import { currentState, onState, request } from "../shared/api.js";
import { GAME_NAMES, disc } from "../shared/controls.js";
import { $, attempt, confirm, h, icon, put } from "../shared/dom.js";
import { Stage } from "./stage.js";
import { STEPS, firstAnswers } from "./steps.js";

const LOOK_MS = 600; // between one answer and the next question, so that live play gets its share of the Pi
const stage = new Stage($("stage"));
let saved = [];

/** Under the control that the refusal names, or else above the buttons. */
function showFault(fault, { field, message }) {
  const panel = $("panel");
  const control = field && panel.elements[field];
  panel.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  fault.textContent = message;
  if (!control) return panel.querySelector("footer").before(fault);
  control.setAttribute("aria-invalid", true);
  (control.closest(".size") ?? control.closest(".field")).after(fault);
  control.focus();
}

class Wizard {
  stage = stage;
  saved = saved;
  #turn = 0; // each step ends the asking of the one before

  /** `redoing` is the saved board that is being set up again, if any. */
  constructor(redoing = null) {
    this.redoing = redoing;
    this.name = redoing?.name;
    this.chooseGame(redoing?.game ?? currentState()?.game?.game ?? currentState()?.table.game);
    this.#show(0);
  }

  chooseGame(game) {
    this.game = game === "table" ? game : "coin";
    this.answers = firstAnswers(this.game, this.redoing?.game === this.game ? this.redoing : null);
  }

  async keepAsking(ask, show, showError) {
    for (const turn = this.#turn; turn === this.#turn; await new Promise((wake) => setTimeout(wake, LOOK_MS))) {
      if (document.hidden) continue;
      try {
        const answer = await ask();
        if (turn === this.#turn) show(answer);
      } catch (error) {
        if (error.status === undefined) throw error;
        showError(error);
        if (error.status === 401) return;
      }
    }
  }

  allowNext(allowed) {
    $("next").disabled = !allowed;
  }

  #leave() {
    this.#turn++;
    stage.listen(null);
    stage.hold(null);
  }

  #show(at) {
    this.#leave();
    const step = STEPS[at][1](this);
    const fault = h("p", { class: "fault", role: "alert" });
    const back = () => (at ? this.#show(at - 1) : saved.length ? (this.#leave(), showShelf()) : location.assign("/"));
    const mark = ([label], index) =>
      h("li", { class: index < at && "done", "aria-current": index === at && "step" }, h("b", {}, index < at ? icon("check") : String(index + 1)), h("span", {}, label));
    put($("steps"), STEPS.map(mark));
    put(
      $("panel"),
      h("header", {}, h("h2", { tabindex: -1 }, step.heading), h("p", { class: "muted" }, step.lead)),
      step.content,
      fault,
      h(
        "footer",
        {},
        h("button", { type: "button", onclick: back }, icon("back"), "Back"),
        h("button", { id: "next", class: "primary" }, step.nextLabel ?? "Next"),
      ),
    );
    $("panel").onsubmit = async (event) => {
      event.preventDefault();
      if (!$("panel").reportValidity()) return;
      const turn = this.#turn;
      this.allowNext(false);
      try {
        if ((await step.next?.()) === false || turn !== this.#turn) return;
        if (at + 1 < STEPS.length) this.#show(at + 1);
        else location.assign("/");
      } catch (error) {
        if (error.status === undefined) throw error;
        showFault(fault, error);
      } finally {
        if (turn === this.#turn) this.allowNext(true);
      }
    };
    $("shelf").hidden = true;
    $("wizard").hidden = false;
    step.shown?.();
    $("panel").querySelector("h2").focus({ preventScroll: true });
  }
}

function boardCard(board) {
  const remove = attempt(async () => {
    if (!(await confirm("Remove the board?", `“${board.name}” is forgotten. Its games stay.`, "Remove"))) return;
    saved = (await request("POST", "/setup/boards/remove", { name: board.name })).boards;
    showShelf();
  });
  const picture = `/api/v1/setup/boards/picture.jpg?name=${encodeURIComponent(board.name)}`;
  const facts = [GAME_NAMES[board.game], board.house_mm && `house ${Math.round(board.house_mm)} mm`].filter(Boolean).join(" · ");
  return h(
    "li",
    { class: "card" },
    h("img", { src: board.has_picture ? picture : `/static/${board.game === "table" ? "table" : "coin"}.svg`, alt: "" }),
    h("span", { class: "on-table", "data-name": board.name, hidden: true }, icon("check"), "On the table"),
    h("h3", {}, h("bdi", {}, board.name)),
    h("p", { class: "muted summary" }, board.teams?.map(disc), facts),
    h("p", { class: "fault" }, board.fault),
    h(
      "div",
      { class: "row fill" },
      h("button", { onclick: () => new Wizard(board) }, "Set up again"),
      h("button", { onclick: remove }, "Remove"),
    ),
  );
}

function showShelf() {
  put(
    $("shelf"),
    h("header", {}, h("h2", {}, "Your boards"), h("p", { class: "muted" }, "The box tells them apart by their rings.")),
    h("ul", {}, saved.map(boardCard), h("li", {}, h("button", { class: "add", onclick: () => new Wizard() }, icon("plus"), "Add a board"))),
  );
  $("wizard").hidden = true;
  $("shelf").hidden = false;
  follow(currentState());
}

function follow(state) {
  for (const tag of document.querySelectorAll(".on-table")) tag.hidden = tag.dataset.name !== state?.boards?.on_table;
  const { sign, sign_words: words, message } = state?.live ?? {};
  const needsConsent = sign === "asking" || sign === "off";
  const allow = h("button", { onclick: attempt(() => request("POST", "/camera/consent", { allowed: true })) }, "Use this camera");
  if (needsConsent) stage.say(`May shotrock use the ${state.live.camera}?`, allow);
  else stage.say(sign === "starting" || sign === "no_camera" ? message || words : null);
}

async function start() {
  try {
    saved = (await request("GET", "/setup/boards")).boards;
  } catch (error) {
    const again = h("button", { class: "primary", onclick: start }, "Try again");
    put($("shelf"), h("div", { class: "card narrow stack" }, h("p", {}, error.message), again));
    $("shelf").hidden = false;
    return;
  }
  if (saved.length) showShelf();
  else new Wizard();
}

onState(follow);
new Promise(onState).then(start);
