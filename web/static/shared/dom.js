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

export const topDialog = () => [...document.querySelectorAll("dialog[open]")].pop();

export function toast(message) {
  // An open dialog covers the page, and so would cover the message.
  const box = h("p", { class: "toast", role: "alert" }, message);
  const clear = () => document.querySelector(".toast")?.remove();
  clear();
  (topDialog() ?? document.body).append(box);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clear, TOAST_MS);
}

/** Wraps a handler so that a failed request is shown to the player. While it runs, the same call is not repeated. */
export function attempt(action) {
  const running = new Set();
  return async (...given) => {
    const isRepeat = (call) => call.every((value, at) => value === given[at] || value instanceof Event);
    if ([...running].some(isRepeat)) return;
    running.add(given);
    try {
      await action(...given);
    } catch (error) {
      if (error.status === undefined) throw error;
      toast(error.message);
    } finally {
      running.delete(given);
    }
  };
}

/** Opens a dialog. `build(close)` gives its content; resolves to what `close` was given. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": title, "data-tap": true });
    const close = (answer) => {
      resolve(answer);
      element.close();
    };
    const dismiss = h(
      "button",
      { class: "quiet", type: "button", "aria-label": "Close", onclick: () => close() },
      icon("close"),
    );
    const head = h("div", { class: "dialog-head" }, h("h2", {}, title), dismiss);
    put(element, h("div", { class: "dialog-body" }, head, build(close)));
    // A slip of the finger beside a form must not cost what was typed.
    element.addEventListener(
      "click",
      (event) => event.target === element && !element.querySelector("form") && close(),
    );
    element.addEventListener("close", () => {
      resolve();
      for (const form of element.querySelectorAll("form")) form.dispatchEvent(new Event("closed"));
      (topDialog() ?? document.body).append(...element.querySelectorAll(".toast, #saving"));
      element.remove();
    });
    document.body.append(element);
    element.showModal();
  });
}

export const confirm = (title, text, yes) =>
  dialog(title, (close) => [
    h("p", {}, text),
    h(
      "div",
      { class: "row fill" },
      h("button", { onclick: () => close(false) }, "Cancel"),
      h("button", { class: "primary", onclick: () => close(true) }, yes),
    ),
  ]);

// Private browsing may refuse either kind of storage, which only costs the memory.
const memory = (storage) => ({
  get(key, otherwise = null) {
    try {
      return JSON.parse(window[storage].getItem(`shotrock.${key}`)) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  set(key, value) {
    try {
      window[storage].setItem(`shotrock.${key}`, JSON.stringify(value));
    } catch {}
  },
});

/** What this screen remembers. */
export const stored = memory("localStorage");
/** What this tab remembers over a reload. */
export const drafts = memory("sessionStorage");
