// "That was wrong": shows what an end's report holds, and saves it.

import { request } from "../shared/api.js";
import { plural, scoreWords } from "../shared/controls.js";
import { attempt, dialog, h, icon, put } from "../shared/dom.js";
import { correctEnd } from "../shared/game-actions.js";

/** `latestGame()` gives the game as it now stands. */
export async function offerReport(latestGame, number) {
  const path = `/games/${latestGame().id}/ends/${number}/report`;
  const body = h("div", { class: "stack" });

  async function draw() {
    const report = await request("GET", path);
    const game = latestGame();
    const frames = report.files.filter(({ name }) => name.endsWith(".jpg"));
    const kilobytes = Math.ceil(report.files.reduce((sum, file) => sum + file.bytes, 0) / 1000);
    const unchanged = report.corrections.length ? "to the position" : "none";
    const frame = ({ name }, index) =>
      h("img", { src: `/api/v1${path}/${name}`, alt: `Picture ${index + 1}`, loading: "lazy" });
    const correct = attempt(async () => {
      await correctEnd(latestGame(), number);
      await draw();
    });
    put(
      body,
      h(
        "p",
        {},
        "A report lets this call be tried again, so that shotrock can be improved. It is saved on this device and sent nowhere. It holds:",
      ),
      h(
        "ul",
        { class: "story" },
        h("li", {}, "The call: ", h("b", {}, scoreWords(game, report.call))),
        h(
          "li",
          {},
          "Your correction: ",
          h("b", {}, report.correction ? scoreWords(game, report.correction) : unchanged),
          report.corrections.map((words) => h("small", {}, words)),
        ),
        h("li", {}, "The set-up: rules, colours, sizes and lens. No names."),
        h("li", {}, `${plural(frames.length, "picture")}, cropped to the board (${kilobytes} kB):`),
      ),
      h(
        "div",
        { class: "frames", role: "group", "aria-label": "The report's pictures", tabindex: 0 },
        frames.map(frame),
      ),
      h(
        "div",
        { class: "row fill" },
        h("button", { onclick: correct }, icon("edit"), "Correct the score"),
        h(
          "a",
          { class: "button primary", href: `/api/v1${path}.zip`, download: true },
          icon("download"),
          "Save the report",
        ),
      ),
      h("small", {}, "If the browser calls it insecure, choose ", h("b", {}, "Keep"), "."),
    );
  }

  await draw();
  await dialog(`Report end ${number}`, () => body);
}
