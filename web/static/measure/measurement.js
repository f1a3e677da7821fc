// The photo in hand: its newest reading, and the players' requests that still await an answer.
//
// Both are kept in the history entry, so a reload comes back to them and a fresh visit does not.

import { ApiError, request } from "../shared/api.js";
import { toast } from "../shared/dom.js";

const MAX_BYTES = 100e6; // the server's limit, checked here to save the upload
export const CAMERA = "camera";

// `view` is the server's reading, and `waiting` holds [path, body] for each request, oldest first.
const newPhoto = (more) => ({ source: null, view: null, fault: null, waiting: [], isBusy: false, ...more });
let photo = newPhoto();
let listener;

export const currentPhoto = () => photo;

export function onPhoto(given) {
  listener = given;
}

function tell(changed) {
  if (changed !== photo) return; // a later photo has taken its place
  const { view } = photo;
  const waiting = photo.waiting.filter(([, body]) => !(body instanceof FormData)); // a form cannot be kept
  history.replaceState(view && { id: view.id, waiting }, "", location.pathname);
  listener();
}

function begin(own, read) {
  photo = own;
  own.isBusy = true;
  own.settled = (async () => {
    try {
      own.view = await read();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      Object.assign(own, { fault: error, waiting: [] });
    }
    return work(own);
  })();
  listener();
}

/** Each request goes to the reading that the one before it gave. Resolves to whether all were accepted. */
async function work(own) {
  let isAccepted = true;
  while (own === photo && own.waiting.length) {
    tell(own);
    const [path, body] = own.waiting[0];
    try {
      own.view = await request("POST", `/measurements/${own.view.id}/${path}`, body);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (own === photo) toast(error.message);
      isAccepted = false;
    }
    own.waiting.shift();
  }
  own.isBusy = false;
  tell(own);
  return isAccepted && own === photo;
}

/** `source` is a file, or CAMERA. `settings` is a promise of the form's other fields. */
export function measure(source, settings) {
  history.replaceState(null, "", location.pathname);
  begin(newPhoto({ source }), async () => {
    return request("POST", "/measurements", formOf(source, await settings));
  });
}

export function formOf(source, fields = {}) {
  if (source.size > MAX_BYTES)
    throw new ApiError("The file is over the limit of 100 MB; save it at a smaller size.", 413);
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set(source === CAMERA ? "source" : "photo", source);
  return form;
}

/** Takes up the photo that this page had before a reload. */
export function resume() {
  const { id, waiting } = history.state ?? {};
  if (id) begin(newPhoto({ waiting }), () => request("GET", `/measurements/${id}`));
}

/** Takes up a reading that was made elsewhere. */
export const adopt = (view) => begin(newPhoto(), async () => view);

export function putAway() {
  photo = newPhoto();
  tell(photo);
}

export function send(path, body = {}) {
  photo.waiting.push([path, body]);
  if (photo.isBusy) return photo.view && tell(photo);
  photo.isBusy = true;
  photo.settled = work(photo);
}

/** The reading once every request is answered; or nothing, if one was refused or the photo was replaced. */
export async function settledView() {
  const own = photo;
  return !own.isBusy || (await own.settled) ? own.view : null;
}
