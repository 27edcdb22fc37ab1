// The table's script. The page works without it; with it, nothing reloads.

import { onKey } from "./keys.js";
import { poll, startPolling } from "./live.js";
import { restoreDraft, toggleEvidence } from "./panel.js";
import { restorePlace } from "./place.js";
import { allRows, focusOn, rows } from "./rows.js";
import { showSelection } from "./selection.js";
import { toggleSiblings } from "./siblings.js";
import { submit } from "./steps.js";

const SEARCH_AFTER_MS = 200;
const search = document.getElementById("search");
let typing;

function searchNow() {
  clearTimeout(typing);
  const address = new URL(location);
  address.searchParams.delete("page");
  if (search.value.trim()) address.searchParams.set("q", search.value.trim());
  else address.searchParams.delete("q");
  history.replaceState(null, "", address);
  return poll({ asked: true });
}

search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(searchNow, SEARCH_AFTER_MS);
});

search.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  await searchNow();
  if (document.activeElement === search) focusOn(rows.firstElementChild);
});

rows.addEventListener("click", (event) => {
  const row = event.target.closest(".row");
  const isOnQuestion = event.target.closest(".question, .weight, .when") && !event.target.closest("button, .overflow, a[target]");
  if (!row || !isOnQuestion || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (event.target.closest(".siblings")) return toggleSiblings(event.target.closest(".siblings"));
  if (!getSelection().isCollapsed && row.contains(getSelection().anchorNode)) return;
  row.focus({ preventScroll: true });
  toggleEvidence(row);
});

// A row that is moved would otherwise flash as new again.
rows.addEventListener("animationend", ({ target }) => delete target.dataset.new);
document.addEventListener("keydown", onKey);
document.addEventListener("submit", submit);
allRows().forEach(restoreDraft);
showSelection();
restorePlace();
startPolling();
