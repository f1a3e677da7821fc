// Forms that keep what was typed until it is saved, and that show a refusal at its field.

import { ApiError } from "./api.js";
import { drafts, h } from "./dom.js";

/** What `submit` throws to refuse a value itself. `name` is that of the control at fault. */
export const refusal = (name, message) => new ApiError(message, 400, { field: name });

/**
 * `submit(values, button)` gets the named controls' values. If it throws an ApiError, the form stays as it is
 * and shows the message under the control that the error's `field` names, or else at its foot.
 *
 * With `draft`, a name for the form, typing outlasts a reload until the form is saved or its dialog is closed.
 */
export function form({ draft, submit }, ...children) {
  const element = h("form", { class: "stack", novalidate: true }, children);
  const forget = () => draft && drafts.set(`form.${draft}`, null);
  let isSubmitting = false;

  element.addEventListener("input", ({ target }) => {
    if (target.hasAttribute("aria-invalid")) clearFault(element);
    if (!draft || !target.name) return;
    drafts.set(`form.${draft}`, {
      ...drafts.get(`form.${draft}`),
      [target.name]: valuesOf(element)[target.name],
    });
  });
  element.addEventListener("closed", forget);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    clearFault(element);
    try {
      await submit(valuesOf(element), event.submitter);
      forget();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      showFault(element, error);
    } finally {
      isSubmitting = false;
    }
  });
  for (const [name, value] of Object.entries(draft ? drafts.get(`form.${draft}`, {}) : {})) {
    const control = element.elements[name];
    if (control) control[control.type === "checkbox" ? "checked" : "value"] = value;
  }
  return element;
}

function valuesOf(element) {
  const controls = [...element.querySelectorAll("input[name], select[name]")];
  return Object.fromEntries(
    controls.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]),
  );
}

function clearFault(element) {
  element.querySelector("#form-fault")?.remove();
  for (const control of element.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

function showFault(element, { field, message }) {
  const fault = h("p", { id: "form-fault", class: "fault", role: "alert" }, message);
  const control = field && element.elements[field];
  if (control) {
    control.setAttribute("aria-invalid", true);
    control.setAttribute("aria-describedby", fault.id);
    control.closest("details")?.setAttribute("open", "");
    const within = control.closest(".field");
    if (within) within.append(fault);
    else control.after(fault);
    control.focus();
  } else element.lastElementChild.before(fault);
  fault.scrollIntoView({ block: "center" });
}
