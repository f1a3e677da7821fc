// Offers set-up on the scoreboard, until a board is saved or the offer is declined.

import { currentState, onState } from "./api.js";
import { $, stored } from "./dom.js";

let declined = stored.get("setupDeclined", false);

function show(state) {
  $("setup-offer").hidden = declined || state.boards?.saved !== 0 || state.game !== null;
}

$("setup-later").onclick = () => {
  stored.set("setupDeclined", (declined = true));
  show(currentState());
};
onState(show);
