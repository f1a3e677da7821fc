// Offers set-up on the scoreboard, until a board is saved or the offer is declined,
// and asks about a saved board that looks larger or smaller than it did.

import { currentState, onState, request } from "../shared/api.js";
import { $, attempt, stored } from "../shared/dom.js";

let declined = stored.get("setupDeclined", false);

function show(state) {
  $("setup-offer").hidden = declined || !state.live || state.boards?.saved !== 0 || state.game !== null;
  $("setup-size").hidden = !state.boards?.is_size_in_doubt;
  $("setup-size").querySelector("bdi").textContent = state.boards?.on_table;
}

$("setup-same").onclick = attempt(() =>
  request("POST", "/setup/boards/confirm", { name: currentState().boards.on_table }),
);
$("setup-later").onclick = () => {
  stored.set("setupDeclined", (declined = true));
  show(currentState());
};
onState(show);
