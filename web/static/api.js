// The table's state as the server streams it, and requests to change it.

const API = "/api/v1";
const SILENCE_MS = 12000; // two heartbeats and a little
const GRACE_MS = 2500; // a stream that ends in the ordinary way is back sooner
const RETRY_MS = 1000;

const stateListeners = [];
const linkListeners = [];
let state = null;
let source = null;
let online = true;
let askToJoin = async () => false;
let reopenTimer, offlineTimer;

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status; // 0: no answer
  }
}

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

/** `ask` resolves to whether the screen has joined; a refused request is then sent again. */
export function whenRefused(ask) {
  askToJoin = ask;
}

/** Sends JSON, a form or a file, and resolves to the answer's JSON. Throws ApiError. */
export async function request(method, path, body) {
  const isRaw = body instanceof FormData || body instanceof Blob;
  const headers = { "X-Client-Time": String(Date.now()) };
  if (body && !isRaw) headers["Content-Type"] = "application/json";
  let response;
  try {
    // A tap that hangs must not land minutes later; only pictures and files may take long.
    const signal = AbortSignal.timeout?.(isRaw || path.startsWith("/measure") ? 120000 : 15000);
    response = await fetch(API + path, {
      method,
      headers,
      signal,
      body: isRaw ? body : JSON.stringify(body),
    });
  } catch {
    throw new ApiError("The table did not answer. Check the Wi-Fi, then try again.", 0);
  }
  if (response.status === 401 && (await askToJoin())) return request(method, path, body);
  const answer = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new ApiError(answer.error ?? `The table refused that (${response.status}).`, response.status);
  return answer;
}

/** Changes a game, unless it has moved on since `game` was on this screen. */
export async function change(method, path, body = {}, game = state.game) {
  const after = await request(method, `/games/${game.id}${path}`, { ...body, if_revision: game.revision });
  if (state.game?.id === after.id && state.game.revision < after.revision) publish({ ...state, game: after });
  return after;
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
  const next = JSON.parse(event.data);
  if (state?.run === next.run) {
    if (state.serial === next.serial) return;
    // The answer to our own write can overtake the stream.
    if (state.game && state.game.id === next.game?.id && state.game.revision > next.game.revision)
      next.game = state.game;
  }
  publish(next);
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
