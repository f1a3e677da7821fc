// Questions that are answered by tapping the photo.
//
// Each has a `hint`, the `taps` so far, and `tap(px, piece)`, which gives the next question or a correction.

import { capital, pieceWord } from "../shared/controls.js";
import { apart, pieceName } from "./photo.js";

const HOUSE_HINTS = [
  "Tap the centre of the house.",
  "Now tap the outside edge of the outer ring.",
  "Is the house where it was? If not, tap its centre.",
];

const markedHouse = ([centre, ring]) => ({ edit: "house", centre_px: centre, ring_px: ring });

export const markingHouse = (taps = []) => ({
  hint: HOUSE_HINTS[taps.length],
  taps,
  isBare: true,
  offer: taps.length === 2 && ["Use these marks", markedHouse(taps)],
  tap: (px) => (taps.length === 1 ? markedHouse([...taps, px]) : markingHouse([px])),
});

export const housesOf = (view) => [view.house.button, ...view.house.others];

export const choosingHouse = (view) => ({
  hint: "Tap the house that you mean.",
  houses: housesOf(view),
  isBare: true,
  tap(px) {
    const [nearest] = housesOf(view).sort((a, b) => apart(a, px) - apart(b, px));
    return { edit: "house", centre_px: nearest };
  },
});

export const moving = (view, piece) => ({
  hint: `Tap where ${pieceName(view, piece)} really is.`,
  tap: (px) => ({ edit: "move", px: piece.px, to_px: px }),
});

export const teaching = (view, teams, pieces = []) => ({
  hint: `${pieces.length ? "Now tap" : "Tap"} one of ${capital(teams[pieces.length])}'s ${pieceWord(view.game)}s.`,
  taps: pieces.map(({ px }) => px),
  hidesTeams: true, // what they were taken for would only mislead
  tap(px, piece) {
    const tapped = [...pieces, { colour: teams[pieces.length], px: piece?.px ?? px }];
    return tapped.length === 2 ? { edit: "teach", pieces: tapped } : teaching(view, teams, tapped);
  },
});

/** The question that a reading itself asks, if any. */
export function askedBy(view) {
  if (view?.reason === "no_house") return markingHouse(view.last_taps);
  return view?.reason === "two_houses" ? choosingHouse(view) : null;
}
