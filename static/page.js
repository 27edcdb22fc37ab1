// What every page has: copy buttons, guards on forms, the filters, and the state of the connection.

document.documentElement.classList.add("scripted");

async function copy(source) {
  if (navigator.clipboard) return navigator.clipboard.writeText(source.textContent.trim());
  // Plain http on a LAN has no clipboard API.
  getSelection().selectAllChildren(source);
  if (!document.execCommand("copy")) throw new Error("The browser refused to copy.");
}

export function addCopyButtons() {
  for (const block of document.querySelectorAll(".copyable:not(:has(> button))")) {
    const source = block.querySelector("pre, code");
    const button = document.createElement("button");
    Object.assign(button, { type: "button", className: "button small", textContent: "Copy", ariaLive: "polite" });
    button.addEventListener("click", async () => {
      try {
        await copy(source);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(source);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), 2000);
    });
    block.append(button);
  }
}

addCopyButtons();
document.addEventListener("htmx:afterSettle", addCopyButtons);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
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
