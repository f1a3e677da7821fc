// Small helpers for building the page. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const TOAST_MS = 5000;
let toastTimer;

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  put(element, ...children);
  return element;
}

/** h("button", { class: "primary", onclick }, "Save") */
export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** Replaces an element's children, leaving out false and null. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
}

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#icon-${name}` }));

export function toast(message) {
  // An open dialog covers the page, and so would cover the message.
  const dialog = [...document.querySelectorAll("dialog[open]")].pop();
  const box = h("p", { class: "toast", role: "alert" }, message);
  const clear = () => document.querySelector(".toast")?.remove();
  clear();
  (dialog ?? document.body).append(box);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clear, TOAST_MS);
}

/** Wraps a handler so that a failed request is shown to the player, and a second tap waits for the first. */
export function attempt(action) {
  let busy = false;
  return async (...given) => {
    if (busy) return;
    busy = true;
    try {
      await action(...given);
    } catch (error) {
      if (error.status === undefined) throw error;
      toast(error.message);
    } finally {
      busy = false;
    }
  };
}

/** Opens a dialog. `build(close)` gives its content; resolves to what `close` was given. */
export function sheet(title, build) {
  return new Promise((resolve) => {
    const dialog = h("dialog", { "aria-label": title });
    const close = (answer) => {
      resolve(answer);
      dialog.close();
    };
    const dismiss = h(
      "button",
      { class: "quiet", type: "button", "aria-label": "Close", onclick: () => close() },
      icon("close"),
    );
    put(
      dialog,
      h(
        "div",
        { class: "sheet" },
        h("div", { class: "sheet-head" }, h("h2", {}, title), dismiss),
        build(close),
      ),
    );
    dialog.addEventListener("mousedown", (event) => event.target === dialog && close());
    dialog.addEventListener("close", () => {
      resolve();
      dialog.remove();
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}

export const confirm = (title, text, yes) =>
  sheet(title, (close) => [
    h("p", {}, text),
    h(
      "div",
      { class: "row fill" },
      h("button", { onclick: () => close(false) }, "Cancel"),
      h("button", { class: "primary", onclick: () => close(true) }, yes),
    ),
  ]);

/** What this screen remembers. Private browsing may refuse, which only costs the memory. */
export const stored = {
  get(key, otherwise = null) {
    try {
      return JSON.parse(localStorage.getItem(`shotrock.${key}`)) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  set(key, value) {
    try {
      localStorage.setItem(`shotrock.${key}`, JSON.stringify(value));
    } catch {}
  },
};
