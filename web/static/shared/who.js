// @ts-check
// Who an end's history names for what is done on this screen.

import { h, stored } from "./dom.js";

const PHONE_PX = 600; // a tablet's shorter side is longer

function device() {
  if (!matchMedia("(pointer: coarse)").matches) return "a computer";
  return Math.min(screen.width, screen.height) < PHONE_PX ? "a phone" : "a tablet";
}

/** @returns {string} */
export const who = () => stored.get("who", "") || `someone on ${device()}`;

export function whoBox() {
  const box = h("input", { value: stored.get("who", ""), maxlength: 40, placeholder: "Your name" });
  box.addEventListener("input", () => stored.set("who", box.value.trim()));
  return box;
}
