// Joining the table with its PIN, and showing others how.

import { request } from "./api.js";
import { field } from "./controls.js";
import { attempt, confirm, h, put, dialog } from "./dom.js";

let asking = null;

/** Resolves to whether this screen joined. */
export function askForPin() {
  asking ??= dialog("Join this table", (close) => {
    const pin = h("input", {
      class: "pin",
      inputmode: "numeric",
      autocomplete: "off",
      maxlength: 9,
      required: true,
      autofocus: true,
    });
    const fault = h("p", { class: "fault", role: "alert" });
    const onsubmit = async (event) => {
      event.preventDefault();
      try {
        await request("POST", "/join", { pin: pin.value });
        dispatchEvent(new Event("joined"));
        close(true);
      } catch (error) {
        fault.textContent = error.message;
        pin.select();
      }
    };
    return h(
      "form",
      { class: "stack", onsubmit },
      h(
        "p",
        {},
        "Anyone may watch the game in play. For anything else, enter the PIN or scan the join code. Both are under Menu, Invite on a screen that has joined, and where shotrock was started.",
      ),
      field("PIN", pin),
      fault,
      h("button", { class: "primary" }, "Join"),
    );
  }).finally(() => (asking = null));
  return asking;
}

export const invite = attempt(async () => {
  let access = await request("GET", "/access");
  if (!access.joined) {
    if (!(await askForPin())) return;
    access = await request("GET", "/access");
  }
  const card = h("div", { class: "invite" });
  const show = ({ pin, address }) =>
    put(
      card,
      h("img", { src: `/api/v1/access/code.svg?${Date.now()}`, alt: "The join code" }),
      h("p", {}, "Scan the code, or open ", h("strong", {}, address), " and enter"),
      h("p", { class: "pin", id: "pin" }, `${pin.slice(0, 3)} ${pin.slice(3)}`),
    );
  const renew = attempt(async () => {
    const warning =
      "The old PIN and code, and any printed card, stop working. Other screens must join again.";
    if (await confirm("Make a new PIN?", warning, "Make a new PIN"))
      show(await request("POST", "/access/renew", {}));
  });
  show(access);
  dialog("Invite a player", () => [card, h("button", { onclick: renew }, "New PIN")]);
});
