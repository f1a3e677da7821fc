// Offers set-up on the scoreboard, until a board is saved or the offer is declined.

import { currentState, onState } from "../shared/api.js";
import { $, stored } from "../shared/dom.js";

let declined = stored.get("setupDeclined", false);

function show(state) {
  $("setup-offer").hidden = declined || !state.live || state.boards?.saved !== 0 || state.game !== null;
}

$("setup-later").onclick = () => {
  stored.set("setupDeclined", (declined = true));
  show(currentState());
};
onState(show);
