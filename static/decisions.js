// A reversal's note outlives a reload of this tab, and so a sign-in that has expired.

import { stored } from "./triage/storage.js";

for (const card of document.querySelectorAll("[data-draft]")) {
  const key = `reversal:${card.dataset.draft}`;
  const draft = stored((storage) => storage.getItem(key));
  const field = card.querySelector("[name=note]");
  if (field) {
    field.addEventListener("input", () => stored((storage) => storage.setItem(key, field.value)));
    if (draft && !field.value) {
      field.value = draft;
      field.closest("details").open = true;
    }
  } else if (draft) {
    stored((storage) => storage.removeItem(key));
    // Someone else may have reversed it meanwhile. The note is then handed back, once.
    const unsent = card.querySelector(".unsent");
    if (unsent) {
      unsent.querySelector(".prose").textContent = draft;
      unsent.hidden = false;
    }
  }
}
