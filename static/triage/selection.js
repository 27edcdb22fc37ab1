// Selected rows, and the bar that acts on all of them.

import { noteMove } from "./guards.js";
import { clearNote } from "./notes.js";
import { allRows, isOpen, numbers, rows } from "./rows.js";
import { complain, tell } from "./toast.js";

export const bulk = document.getElementById("bulk");
const words = document.getElementById("bulk-words");

// The rows that the bar's note was written for.
let noteIsFor = [];
// Why rows have left the selection since the reader last touched it.
let losses = [];

const tickOf = (row) => row.querySelector(".tick");
const membersOf = (group) => allRows().filter((row) => row.dataset.group === group && tickOf(row));

export const selectedRows = () => allRows().filter((row) => tickOf(row)?.checked);
export const barNote = () => (bulk?.elements.note.value.trim() ? bulk.elements.note.value : "");

export function toggle(row, { wholeGroup = row.matches(".group") } = {}) {
  const chosen = wholeGroup && row.dataset.group ? membersOf(row.dataset.group) : [row];
  select(chosen, !chosen.filter(tickOf).every((member) => tickOf(member).checked));
}

export function select(chosen, checked = true) {
  for (const tick of chosen.map(tickOf).filter(Boolean)) tick.checked = checked;
  losses = [];
  showSelection();
}

export function clearSelection() {
  if (bulk) clearNote(bulk);
  select(selectedRows(), false);
}

/** Runs an update from the server, and names the rows that it takes out of the selection. */
export function watchingSelection(change) {
  const [before, offered] = [selectedRows(), words?.dataset.offered];
  change();
  const lost = before.filter((row) => !tickOf(row)?.checked);
  const [changed, settled] = [lost.filter(isOpen), lost.filter((row) => !isOpen(row))];
  if (changed.length) losses.push(`${numbers(changed)} left the selection: the question changed.`);
  if (settled.length) losses.push(`${numbers(settled)} left the selection: already answered or closed.`);
  if (lost.length) complain(losses.join(" "));
  if (lost.length || offered !== words?.dataset.offered) noteMove(bulk);
}

/** After Back or a reload. A row that has gone or changed meanwhile is left out, and named. */
export function restoreSelection(ids, note, { changed }) {
  if (!bulk || !ids.length) return;
  const kept = allRows().filter((row) => ids.includes(row.id) && isOpen(row) && !changed.includes(row));
  select(kept);
  bulk.elements.note.value = note;
  const lost = ids.filter((id) => !kept.some((row) => row.id === id)).map((id) => id.replace("row-", "#"));
  if (!lost.length) return;
  losses.push(`${lost.join(", ")} left the selection: changed or settled while you were away.`);
  complain(losses.join(" "));
}

/** What `watchingSelection` has said, if the reader has done nothing since. */
export const takeLosses = () => losses.splice(0).join(" ");

export function showSelection() {
  if (!bulk) return;
  for (const heading of rows.querySelectorAll(".group")) {
    const ticks = membersOf(heading.dataset.group).map((row) => tickOf(row).checked);
    const checked = ticks.length > 0 && ticks.every(Boolean);
    Object.assign(tickOf(heading), { checked, indeterminate: !checked && ticks.some(Boolean) });
  }
  const selected = selectedRows();
  bulk.classList.toggle("barred", selected.some((row) => row.matches(".barred")));
  document.getElementById("bulk-count").textContent = `${selected.length} selected`;
  if (selected.length) keepNoteTo(selected);
  showWords(selected);
}

function keepNoteTo(selected) {
  if (barNote() && noteIsFor.length && !selected.some((row) => noteIsFor.some(({ id }) => id === row.id))) {
    clearNote(bulk);
    tell(`The note that you wrote for ${numbers(noteIsFor)} was not sent, and has been cleared.`);
  }
  noteIsFor = selected;
}

function showWords(selected) {
  const barred = selected.filter((row) => row.matches(".barred"));
  const alike = selected.length && !barred.length && selected.every((row) => row.dataset.options === selected[0].dataset.options);
  const shared = alike ? [...selected[0].querySelectorAll(".answer .word")] : [];
  const offered = `${selected.length > 0} ${numbers(barred)} ${shared.map(({ value }) => value)}`;
  if (words.dataset.offered === offered) return;
  words.dataset.offered = offered;
  if (alike) words.replaceChildren(...shared.map(asBulkWord));
  else if (barred.length) words.textContent = `You may not answer ${numbers(barred)}.`;
  else if (selected.length) words.textContent = "Their options differ, so they can only be sent back together.";
  else words.textContent = "This note is not sent. Esc or Clear discards it.";
}

function asBulkWord(word) {
  const button = word.cloneNode(true);
  button.removeAttribute("aria-describedby");
  return button;
}

rows.addEventListener("change", ({ target }) => {
  if (target.closest(".group")) toggle(target.closest(".group"));
  else if (target.matches(".tick")) select([target.closest(".row")], target.checked);
});
rows.addEventListener("pointerdown", () => selectedRows().length || takeLosses());
bulk?.addEventListener("reset", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  clearSelection();
});
