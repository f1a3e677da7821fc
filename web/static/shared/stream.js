// The session's state, as the server streams it.

export const API = "/api/v1";
const SILENCE_MS = 12000; // two heartbeats and a little
const GRACE_MS = 2500; // a stream that ends in the ordinary way is back sooner
const RETRY_MS = 1000;

const stateListeners = [];
const linkListeners = [];
let state = null;
let source = null;
let online = true;
let reopenTimer, offlineTimer;

export const currentState = () => state;

/** Calls back with each new state, and at once if there is one. */
export function onState(listener) {
  stateListeners.push(listener);
  if (state) listener(state);
}

/** Calls back with false when the server is lost, and true when it is back. */
export function onLink(listener) {
  linkListeners.push(listener);
}

/** Takes a game that came in an answer, which can overtake the stream. */
export function hearGame(game) {
  if (state?.game?.id === game.id && state.game.revision < game.revision)
    publish({ ...state, game: game.voided ? null : game });
}

/** Takes a whole state, unless a newer one has come. */
export function hearState(next) {
  if (state?.run === next.run) {
    if (state.serial >= next.serial) return;
    if (state.game && state.game.id === next.game?.id && state.game.revision > next.game.revision)
      next.game = state.game;
  }
  publish(next);
}

function publish(next) {
  state = next;
  for (const listener of stateListeners) {
    try {
      listener(state);
    } catch (error) {
      reportError(error); // one panel's fault must not freeze the others
    }
  }
}

function setOnline(now) {
  if (online === now) return;
  online = now;
  for (const listener of linkListeners) listener(now);
}

function receive(event) {
  clearTimeout(offlineTimer);
  offlineTimer = null;
  setOnline(true);
  reopenIn(SILENCE_MS);
  hearState(JSON.parse(event.data));
}

function reopenIn(ms) {
  clearTimeout(reopenTimer);
  reopenTimer = setTimeout(open, ms);
}

function doubt() {
  offlineTimer ??= setTimeout(() => setOnline(false), GRACE_MS);
}

// EventSource gives up for good after some errors and never notices silence, so we reopen it ourselves.
function open() {
  close();
  if (document.hidden) return; // a browser allows six connections to a host, across all its tabs
  doubt();
  reopenIn(SILENCE_MS / 2);
  source = new EventSource(`${API}/events`);
  source.onmessage = receive;
  source.onerror = () => {
    close();
    doubt();
    reopenIn(RETRY_MS);
  };
}

function close() {
  source?.close();
  clearTimeout(reopenTimer);
}

document.addEventListener("visibilitychange", open);
addEventListener("online", open);
addEventListener("pagehide", close);
addEventListener("pageshow", (event) => event.persisted && open());
open();
