// Requests. Writes go out one at a time and in order, and are sent again until they are answered.

import { gameAddress, scoreWords, totalsWords } from "./controls.js";
import { dialog, drafts, h } from "./dom.js";
import { API, currentState, hearGame, hearState, onState } from "./stream.js";
import { who } from "./who.js";

export { currentState, onLink, onState } from "./stream.js";

const ANSWER_MS = 15000;
const UPLOAD_MS = 120000;
const LATE_MS = 3000; // a player has begun to wonder
const RETRY_MS = 1000;
const GIVE_UP_MS = 60000; // for a write with no condition, which must not land long after its tap
const NO_ANSWER = [0, 502, 503, 504];

const pending = []; // writes, oldest first: { key, method, path, body, done }, and `change` adds more
const pendingListeners = [];
const gameListeners = [];
let askToJoin = async () => false;
let isLate = false;

export class ApiError extends Error {
  constructor(message, status, { field = null, stale = false } = {}) {
    super(message);
    this.status = status; // 0: no answer
    Object.assign(this, { field, stale });
  }
}

/** `ask` resolves to whether the screen has joined; a refused request is then sent again. */
export function whenRefused(ask) {
  askToJoin = ask;
}

/** Calls back with { count, isLate, changesGame } whenever the writes that await an answer change. */
export function onPending(listener) {
  pendingListeners.push(listener);
  tellPending();
}

/**
 * Sends JSON, a form or a file, and resolves to the answer's JSON. Throws ApiError.
 *
 * A JSON write waits its turn, shows as pending, and is retried. Reads, uploads and whatever is sent
 * with `once` (a poll, say) go straight out, one time.
 */
export function request(method, path, body, { once = false, timeoutMs = null } = {}) {
  // Joining answers a write that was refused, so it cannot wait behind that write.
  if (once || method === "GET" || isUpload(body) || path === "/join")
    return send({ method, path, body, timeoutMs });
  return enqueue({ method, path, body });
}

/**
 * Changes a game as this screen showed it. If the game has moved on, the write still succeeds as long as
 * the part that it is about is as it was. It outlasts a reload.
 */
export function change(method, path, body = {}, game = currentState().game) {
  const write = { method, path: `/games/${game.id}${path}`, body: { ...body, who: who(), if_revision: game.revision } };
  const wasShown = currentState()?.game?.id === game.id;
  return enqueue({ ...write, id: game.id, basis: basisOf(write, game), wasShown });
}

/** Takes up the changes that were unanswered when this tab last left a page. Gives their promises. */
export const resumeWrites = () => drafts.get("writes", []).map(enqueue);

/** Calls back with a stored game, and again whenever it is known to have changed. */
export async function followGame(id, listener) {
  let revision = 0;
  const hear = (game) => {
    if (game?.id !== id || game.revision <= revision) return;
    revision = game.revision;
    listener(game);
  };
  gameListeners.push(hear);
  await fetchGame(id);
  // Only the game on the scoreboard is streamed.
  const refresh = () => document.hidden || fetchGame(id).catch(() => {});
  let wasShown = false;
  onState(({ game }) => {
    if (wasShown && game?.id !== id) refresh();
    wasShown = game?.id === id;
    hear(game);
  });
  document.addEventListener("visibilitychange", refresh);
}

/** For when the stream cannot be waited for. */
export const refreshState = async () => hearState(await request("GET", "/state"));

const fetchGame = async (id) => announce(await request("GET", `/games/${id}`));
const isUpload = (body) => body instanceof FormData || body instanceof Blob;
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// crypto.randomUUID needs https.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function announce(game) {
  hearGame(game);
  for (const listener of gameListeners) listener(game);
  return game;
}

/** The part of a game that a write is about, by the write's path. */
const BASES = [
  [/\/ends$|\/concede$/, (game) => game.next_end],
  [/\/ends\/(\d+)$/, (game, number) => ["team", "points"].map((name) => game.ends[number - 1]?.[name])],
  [/\/first$/, (game) => [game.next_end, game.first]],
  [/\/shots$/, (game) => [game.next_end, game.shots]],
  [/\/calls$|\/replay$/, (game) => [game.next_end, game.calls.filter((call) => call.by === "player").length]],
  [/\/calls\/(\d+)$/, (game, id) => game.calls.find((call) => call.id === Number(id))],
  [/\/opening-draw$/, (game) => [game.in_opening_draw, game.draw_winner]],
  [/\/names$/, (game) => game.teams],
  [/\/undo$/, (game) => game.undo_revision],
  [/$/, (game) => [game.voided, game.ends.length]],
];

function basisOf({ path }, game) {
  const [pattern, part] = BASES.find(([each]) => each.test(path));
  return JSON.stringify([part(game, path.match(pattern)[1])]);
}

function enqueue(given) {
  const sameness = ({ method, path, body }) => JSON.stringify([method, path, body]);
  const last = pending.at(-1);
  if (last && sameness(last) === sameness(given)) return last.done;
  const write = { key: newKey(), ...given };
  const deliver = () => deliverInTurn(write);
  write.done = last ? last.done.then(deliver, deliver) : Promise.resolve().then(deliver);
  pending.push(write);
  tellPending();
  return write.done;
}

async function deliverInTurn(write) {
  const timer = setTimeout(() => {
    isLate = true;
    tellPending();
  }, LATE_MS);
  try {
    return await (write.id ? deliverChange(write) : untilAnswered(write, Date.now() + GIVE_UP_MS));
  } finally {
    clearTimeout(timer);
    isLate = false;
    pending.shift();
    tellPending();
  }
}

async function deliverChange(write) {
  for (;;) {
    try {
      const game = announce(await untilAnswered(write));
      if (write.wasShown && game.is_put_away) tellPutAway(game);
      return game;
    } catch (error) {
      if (!error.stale) throw error;
      const game = announce(await untilAnswered({ method: "GET", path: `/games/${write.id}` }));
      if (basisOf(write, game) !== write.basis) throw overtaken(write, game) ?? error;
      write.body = { ...write.body, if_revision: game.revision };
    }
  }
}

function tellPutAway(game) {
  if (document.querySelector("#put-away")) return;
  dialog("That went to the earlier game", () => [
    h("p", { id: "put-away" }, `It is no longer on the table, and now stands at ${totalsWords(game)}.`),
    h("a", { class: "button", href: gameAddress(game) }, "See that game"),
  ]);
}

function overtaken({ path, body }, game) {
  const end = path.endsWith("/ends") && game.ends[body.end - 1];
  return end ? new ApiError(`End ${body.end} is already recorded: ${scoreWords(game, end)}.`, 409) : null;
}

async function untilAnswered(write, untilMs = Infinity) {
  for (;;) {
    try {
      return await send(write);
    } catch (error) {
      if (!NO_ANSWER.includes(error.status) || Date.now() > untilMs) throw error;
    }
    await wait(RETRY_MS);
  }
}

async function send(given) {
  const { method, path, body, key, timeoutMs } = given;
  const headers = { "X-Client-Time": String(Date.now()) };
  if (key) headers["Idempotency-Key"] = key;
  if (body && !isUpload(body)) headers["Content-Type"] = "application/json";
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), timeoutMs ?? (isUpload(body) ? UPLOAD_MS : ANSWER_MS));
  let response, answer;
  try {
    const content = isUpload(body) ? body : JSON.stringify(body);
    response = await fetch(API + path, { method, headers, body: content, signal: patience.signal });
    answer = response.headers.get("Content-Type")?.includes("json") ? await response.json() : {};
  } catch {
    throw new ApiError("The table did not answer. Check the Wi-Fi, then try again.", 0);
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401 && (await askToJoin())) return send(given);
  if (response.ok) return answer;
  throw new ApiError(answer.error ?? `The table refused that (${response.status}).`, response.status, answer);
}

let hasWritten = false; // until then, the stored writes are still to be resumed

function tellPending() {
  const changes = pending.filter((write) => write.id);
  hasWritten ||= changes.length > 0;
  if (hasWritten)
    drafts.set(
      "writes",
      changes.map(({ done, ...write }) => write),
    );
  for (const listener of pendingListeners)
    listener({ count: pending.length, isLate, changesGame: changes.length > 0 });
}
