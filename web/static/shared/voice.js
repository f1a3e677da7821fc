// The optional voice that calls each end.

import { $, h, icon, stored } from "./dom.js";

const REFUSAL_MS = 1500;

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
  return words;
}

/** iOS drops speech, with no event, until something has been spoken inside a tap on this very page. */
function askForTapIfSilent() {
  const notice = h("button", { id: "voice-tap" }, icon("voice"), "Tap to switch the voice on");
  const show = () => $("notices").append(notice);
  const timer = setTimeout(show, REFUSAL_MS);
  const hide = () => {
    clearTimeout(timer);
    notice.remove();
  };
  Object.assign(speak(" "), { onstart: hide, onend: hide, onerror: ({ error }) => error === "not-allowed" || hide() });
  const unlock = (event) => {
    speak(notice.contains(event.target) ? "The voice is on." : " ");
    hide();
  };
  addEventListener("click", unlock, { once: true });
}

if (isVoiceOn() && $("notices")) askForTapIfSilent();
