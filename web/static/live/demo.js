// @ts-check
// The demo's own video, beside the diagram that is made from it.

const FRAME_MS = 120;
const picture = /** @type {HTMLImageElement} */ (document.getElementById("live-demo-video"));

function next() {
  setTimeout(() => (picture.src = `/api/v1/camera/preview.jpg?at=${Date.now()}`), FRAME_MS);
}

picture.addEventListener("load", () => {
  picture.hidden = false;
  next();
});
picture.addEventListener("error", next);
next();
