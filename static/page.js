// What every page has: copy buttons, guards on forms, the filters, and the state of the connection.

import "./carried.js";

export { addCopyButtons } from "./copy.js";

document.documentElement.classList.add("scripted");

document.addEventListener("submit", (event) => {
  const question = [event.submitter, event.target.querySelector("option:checked"), event.target].find((each) => each?.dataset.confirm)?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A filter's menu applies when it is picked from. Arrow keys only browse it: Enter applies.
const filters = document.getElementById("filters");
let browsing = false;
filters?.addEventListener("pointerdown", () => (browsing = false));
filters?.addEventListener("keydown", (event) => {
  browsing = event.key !== "Enter";
  if (!browsing && event.target.matches("select")) setTimeout(() => filters.requestSubmit());
});
filters?.addEventListener("change", (event) => {
  if (event.target.matches("select") && !browsing && !event.target.closest(":popover-open")) filters.requestSubmit();
});
// Back may bring a page as it was left, with the menus that led away from it.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || !filters) return;
  filters.reset();
  filters.elements.q.value = new URLSearchParams(location.search).get("q") ?? "";
});
filters?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

// The second click of a double click must not send a form again.
const sentAt = new WeakMap();
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  const sender = event.submitter ?? event.target;
  if (event.timeStamp - (sentAt.get(sender) ?? -Infinity) < 2000) event.preventDefault();
  else sentAt.set(sender, event.timeStamp);
});

/** `status` is that of the latest reply, or 0 when none came. */
export function showConnection(status) {
  const state = status === 401 ? "signed-out" : status === 0 || status >= 500 ? "offline" : null;
  for (const notice of document.querySelectorAll(".connection > p")) notice.hidden = notice.id !== state;
}

document.addEventListener("htmx:sendError", () => showConnection(0));
document.addEventListener("htmx:timeout", () => showConnection(0));
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status) showConnection(xhr.status);
});
