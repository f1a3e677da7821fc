// @ts-check
// In the oldest syntax, and not a module, since it is for the browsers that cannot run the rest.

if (!("at" in Array.prototype && "showModal" in document.createElement("dialog"))) {
  location.replace("/basic?old");
}
