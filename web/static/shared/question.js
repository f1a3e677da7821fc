// What is asked when a score is in doubt: the likely scores, and the one thing that separates them.

import { disc, scoreWords, teamButton } from "./controls.js";
import { h } from "./dom.js";

function chance(probability) {
  const percent = Math.round(100 * probability);
  return percent < 1 ? "under 1%" : percent > 99 ? "over 99%" : `${percent}%`;
}

/** `game` gives the teams' names. */
export const likelyScores = (scores, game) =>
  scores.length > 0 &&
  h(
    "ul",
    { class: "likely", "aria-label": "Likely scores" },
    scores.map((score) =>
      h(
        "li",
        {},
        score.team && disc(score.team),
        h("span", {}, scoreWords(game ?? { teams: [] }, score)),
        " ",
        h("b", {}, chance(score.probability)),
      ),
    ),
  );

/** `answer` gets what the tapped button says. */
export function questionCard({ words, answers }, { src, scores, game, answer }) {
  const button = ({ label, colour, says }) =>
    colour ? teamButton({ colour, label }, () => answer(says)) : h("button", { onclick: () => answer(says) }, label);
  return h(
    "section",
    { class: "question", "aria-label": "One question" },
    // A screen without the PIN gets no picture.
    h("img", { src, alt: "The place in question, magnified", onerror: ({ target }) => (target.hidden = true) }),
    h("div", {}, h("h3", {}, words), likelyScores(scores, game)),
    h("div", { class: "row fill" }, answers.map(button)),
  );
}
