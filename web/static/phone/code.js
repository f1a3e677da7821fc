// The page with the code: says when the phone has become the camera, and then shows the scoreboard.

import { onState } from "../shared/api.js";
import { $ } from "../shared/dom.js";

let hasWaited = false;

onState(({ live }) => {
  const isSending = live?.camera === $("phone-code").dataset.camera && live.sign !== "no_camera";
  if (isSending && hasWaited) location.replace("/");
  hasWaited ||= !isSending;
  $("phone-status").textContent = isSending
    ? "A phone is the camera now. Stop it before you use another."
    : "Waiting for the phone…";
  $("phone-done").hidden = !isSending;
  $("phone-here").hidden = isSending;
});
