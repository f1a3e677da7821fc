// The optional voice that calls each end.

import { stored } from "./dom.js";

export const canSpeak = "speechSynthesis" in window;
export const isVoiceOn = () => canSpeak && stored.get("voice", false);

export function setVoice(on) {
  stored.set("voice", on);
  speak("The voice is on.");
}

export function speak(text) {
  if (!isVoiceOn()) return;
  speechSynthesis.cancel();
  // Some engines read angle brackets as markup, and Apple's obey commands in square ones.
  const words = new SpeechSynthesisUtterance(text.replace(/[<>[\]]/g, " "));
  words.lang = "en";
  speechSynthesis.speak(words);
}

// iOS stays silent until something has been spoken inside a tap.
addEventListener("click", () => speak(""), { once: true, capture: true });
