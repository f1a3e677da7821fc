// @ts-check
// The demo's own video, beside the diagram that is made from it.

const FRAME_MS = 120;
const picture = Object.assign(new Image(), { id: "live-demo-video", alt: "The video", hidden: true });
document.getElementById("live-views")?.prepend(picture);

function next() {
  setTimeout(() => (picture.src = `/api/v1/camera/preview.jpg?at=${Date.now()}`), FRAME_MS);
}

picture.addEventListener("load", () => {
  picture.hidden = false;
  next();
});
picture.addEventListener("error", next);
next();
