// Coming back to the table, by Back or a reload, finds the reader's place in it.

import { noteArrival, noteChange } from "./guards.js";
import { expand, isExpanded } from "./panel.js";
import { allRows, current, isInView, isOpen, rows, topOf } from "./rows.js";
import { barNote, restoreSelection, selectedRows } from "./selection.js";
import { stored } from "./storage.js";

const key = () => `place:${location.search}`;

function savePlace() {
  const inView = [...rows.children].filter(isInView);
  const focused = current();
  // The first of these that is still in the table goes back to where it was.
  const landmarks = inView.includes(focused) ? [focused, ...inView] : inView;
  const place = {
    scrollY,
    tops: scrollY ? landmarks.map((row) => [row.id, topOf(row)]) : [],
    focused: focused?.id,
    expanded: allRows().filter(isExpanded).map((row) => row.id),
    questions: Object.fromEntries(allRows().map((row) => [row.id, row.dataset.question])),
    selected: selectedRows().map((row) => row.id),
    note: barNote(),
  };
  stored((storage) => storage.setItem(key(), JSON.stringify(place)));
}

export async function restorePlace() {
  const [{ type }] = performance.getEntriesByType("navigation");
  const place = type !== "navigate" && stored((storage) => JSON.parse(storage.getItem(key())));
  if (!place) return;
  const focused = document.getElementById(place.focused);
  if (focused) noteArrival(focused);
  const changed = allRows().filter((row) => isOpen(row) && (place.questions[row.id] ?? row.dataset.question) !== row.dataset.question);
  for (const row of changed) noteChange(row, { wasAttended: true });
  restoreSelection(place.selected, place.note, { changed });
  focused?.focus({ preventScroll: true });
  const scroll = () => {
    const [id, top] = place.tops.find(([id]) => document.getElementById(id)) ?? [];
    scrollTo(0, id ? scrollY + topOf(document.getElementById(id)) - top : place.scrollY);
  };
  scroll();
  const expanded = allRows().filter((row) => place.expanded.includes(row.id));
  await Promise.all(expanded.map(expand));
  if (expanded.length) scroll();
}

// The browser would restore a number of pixels, above which rows have come and gone.
history.scrollRestoration = "manual";
addEventListener("pagehide", savePlace);
