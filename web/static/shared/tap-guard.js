// A tap never lands on something that has only just appeared under the finger.
//
// A control is fresh for a moment after it appears, moves, is uncovered or changes its meaning, and a button
// also after it has been tapped. Its meaning is its `data-key` or its words, together with its `data-for`.
// `data-tap` makes any other element a control, and `data-repeat` lets a button be tapped in quick succession.

import { stored, topDialog } from "./dom.js";

// Longer than the gap in a double tap, and about as long as it takes to see a new control and aim at it.
const FRESH_MS = stored.get("fresh-ms", 400);
const CONTROLS = "button, a[href], summary, select, input, label, [role=button], [data-tap]";

let known = new Map(); // by meaning: { element, box, sinceMs }
let scope = null; // the dialog or page whose controls can be reached
let pressedAtMs = 0;
let timer;

function meaningOf(element) {
  const words = element.matches("button, a, summary, [role=button]") ? element.textContent : element.tagName;
  return [
    element.dataset.key ?? element.getAttribute("aria-label") ?? words,
    element.closest("[data-for]")?.dataset.for,
  ].join();
}

/** Its middle now lies where a finger that aimed at it would have missed it. */
function hasMoved(from, to) {
  const [x, y] = [to.left + to.width / 2, to.top + to.height / 2];
  return x < from.left || x > from.right || y < from.top || y > from.bottom;
}

function survey({ mayMove = false } = {}) {
  const reachable = topDialog() ?? document.body;
  const before = reachable === scope ? known : new Map();
  const nowMs = performance.now();
  [scope, known] = [reachable, new Map()];
  for (const element of [topDialog() ?? [], ...reachable.querySelectorAll(CONTROLS)].flat()) {
    const box = element.getBoundingClientRect();
    if (!box.width) continue;
    let meaning = meaningOf(element);
    while (known.has(meaning)) meaning += "+";
    const old = before.get(meaning);
    const isSame = old && (mayMove || !hasMoved(old.box, box));
    known.set(meaning, { element, box, sinceMs: isSame ? old.sinceMs : nowMs });
  }
  mark();
}

/** The style sheet lets pointers pass through what is marked, so that it does not even look pressed. */
function mark() {
  const leftMs = [...known.values()].map(({ element, sinceMs }) => {
    const ms = sinceMs + FRESH_MS - performance.now();
    element.toggleAttribute("data-fresh", ms > 0);
    return ms;
  });
  const waits = leftMs.filter((ms) => ms > 0);
  clearTimeout(timer);
  if (waits.length) timer = setTimeout(mark, Math.min(...waits) + 1);
}

function guard(event) {
  const element = event.target.closest(CONTROLS);
  const control = [...known.values()].find((each) => each.element === element);
  if (!control) return;
  const isPointer = event.detail > 0;
  // Enter in a text box clicks its form's button, which is no second tap.
  if (!isPointer && element !== document.activeElement && element.type === "submit" && element.form) return;
  const aimedAtMs = isPointer ? pressedAtMs : performance.now();
  // A held control keeps its focus, which a disabled one would lose.
  if ((FRESH_MS && aimedAtMs < control.sinceMs + FRESH_MS) || element.matches('[aria-disabled="true"]')) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (element.matches("button:not([data-repeat]), [role=button], summary")) {
    control.sinceMs = performance.now();
    mark();
  }
}

const CAPTURE = { capture: true };
addEventListener("pointerdown", (event) => (pressedAtMs = event.timeStamp), CAPTURE);
addEventListener("click", guard, CAPTURE);
// What the player moves is no surprise to them.
addEventListener("scroll", () => survey({ mayMove: true }), CAPTURE);
addEventListener("resize", () => survey({ mayMove: true }));
document.addEventListener("load", () => survey(), CAPTURE); // a picture pushes what lies below it
new MutationObserver(() => survey()).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["hidden", "open", "data-for"],
});
survey();
