// What opens under a row: its evidence, its controls and its note.

import { hasDraft, savedDraft } from "./notes.js";
import { patch } from "./patch.js";
import { home, parse, request } from "./request.js";
import { isOpen } from "./rows.js";
import { isWriting } from "./typing.js";

const noteTemplate = document.getElementById("note-template");
const panelOf = (row) => row.querySelector(".panel");
const loading = new WeakSet();
const evidenceOf = (row) => row.querySelector(".opened");

export const isExpanded = (row) => Boolean(evidenceOf(row));

/** Its panel is open, and still shows an earlier question or none. */
export const isLagging = (row) => isExpanded(row) && evidenceOf(row).dataset.question !== row.dataset.question;

export function toggleEvidence(row) {
  if (isExpanded(row)) return collapse(row);
  panelOf(row).prepend(parse('<div class="opened"><p class="muted">Loading…</p></div>'));
  row.querySelector(".action").ariaExpanded = "true";
  noteOf(row);
  return reloadEvidence(row).then(() => row.contains(document.activeElement) && row.scrollIntoView({ block: "nearest" }));
}

export function collapse(row) {
  if (panelOf(row).contains(document.activeElement) && !isWriting()) row.focus({ preventScroll: true });
  evidenceOf(row)?.remove();
  row.querySelector(".action").ariaExpanded = "false";
  putNoteAway(row);
}

export function putNoteAway(row) {
  if (!hasDraft(row) && !isExpanded(row) && !isWriting(row)) row.querySelector(".note")?.remove();
}

/** Asked after every poll, so a load that failed is tried again. */
export function followEvidence(row, around) {
  if (isExpanded(row) && evidenceOf(row).dataset.evidence !== row.dataset.evidence) reloadEvidence(row, around);
}

async function reloadEvidence(row, around = (change) => change()) {
  if (loading.has(row)) return;
  loading.add(row);
  const { status, text } = await request("GET", `${home}b/${row.dataset.id}/evidence`);
  loading.delete(row);
  const shown = evidenceOf(row);
  if (!shown) return;
  if (status !== 200) {
    if (!shown.querySelector(".evidence")) shown.textContent = "The evidence could not be loaded.";
    return;
  }
  around(() => patch(shown, parse(text).firstElementChild));
}

export function restoreDraft(row) {
  if (savedDraft(`form-${row.dataset.id}`)) noteOf(row);
}

/** Made on the spot, since a key typed while it loaded would be taken for an answer. */
export function noteOf(row) {
  if (noteTemplate && isOpen(row) && !row.querySelector(".note")) {
    const note = noteTemplate.content.cloneNode(true);
    const [field, sendBack] = note.querySelectorAll("textarea, button");
    for (const control of [field, sendBack]) control.setAttribute("form", `form-${row.dataset.id}`);
    sendBack.setAttribute("formaction", `${home}b/${row.dataset.id}/return`);
    field.value = savedDraft(`form-${row.dataset.id}`);
    panelOf(row).append(note);
  }
  return row.querySelector("textarea");
}
