// Fingers that tap at a place on the screen, whatever lies there by then. They run in the page, where a busy
// machine cannot stretch a double tap into two deliberate ones.
window.fingers = (() => {
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  function middleOf(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
  }

  function tapAt([x, y]) {
    const target = document.elementFromPoint(x, y);
    target.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
  }

  async function doubleTap(element, gapMs = 200) {
    const [place, startMs] = [middleOf(element), performance.now()];
    tapAt(place);
    await wait(gapMs);
    if (performance.now() - startMs < 380) tapAt(place);
  }

  /** What a player who taps this control means, going by what the screen shows. */
  function intentOf(control) {
    const correcting = document.querySelector("dialog[open] h2")?.textContent.match(/\d+/)[0];
    const [team, points] = control.closest(".keys") ? control.dataset.key.split("-") : [null, 0];
    if (control.id === "undo") return `undo ${control.querySelector(".what").textContent}`;
    if (control.matches(".points")) return null;
    if (correcting) return `correct ${correcting} ${team} ${points}`;
    return `score ${document.querySelector("#stage").textContent.match(/\d+/)[0]} ${team} ${points}`;
  }

  /** Resolves to what was meant by each tap, and how many of them the screen said were refused. */
  async function playAtRandom(seed, taps) {
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const pick = (choices) => choices[Math.floor(random() * choices.length)];
    const [intents, toasts] = [[], new Set()];
    new MutationObserver((changes) => {
      for (const node of changes.flatMap((change) => [...change.addedNodes]))
        if (node.matches?.(".toast")) toasts.add(node);
    }).observe(document.body, { childList: true, subtree: true });
    while (intents.length < taps) {
      await wait(50 + 300 * random());
      const kind = document.querySelector("dialog[open]")
        ? "dialog .pad button:not([aria-current])"
        : pick(["#teams button", "#teams button", "#blank", "#undo:enabled", "button.points"]);
      const control = pick([...document.querySelectorAll(kind)]);
      const isReady = control && !control.matches("[aria-disabled=true]");
      if (!isReady || !control.contains(document.elementFromPoint(...middleOf(control)))) continue;
      const intent = intentOf(control);
      if (intent) intents.push(intent);
      if (random() < 0.6) await doubleTap(control, 60 + 200 * random());
      else tapAt(middleOf(control));
    }
    // A tap in a dialog starts its write only once the dialog has answered, so the sign is not there at once.
    do await wait(50);
    while (document.querySelector("#saving"));
    return { intents, refusals: toasts.size };
  }

  return { doubleTap, playAtRandom };
})();
