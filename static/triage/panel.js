// What opens under a row: its evidence and controls, what it carries, its fields and its note.

import { editOf, markEdit } from "./editor.js";
import { followFields, hasSavedValues, hasValues } from "./fields.js";
import { hasDraft, savedDraft } from "./notes.js";
import { patch } from "./patch.js";
import { followCarried } from "./reply.js";
import { home, parse, request } from "./request.js";
import { isOpen } from "./rows.js";
import { isWriting } from "./typing.js";

// The panel's parts, in their order. Those that hold typing are never replaced, and may stay when it closes.
const PARTS = [".opened", ".carried", ".editor-slot", ".fields", ".chosen", ".words", ".conversation", ".note"];
const FOLLOWED = [".opened", ".words", ".conversation"];

const noteTemplate = document.getElementById("note-template");
const panelOf = (row) => row.querySelector(".panel");
const loads = new WeakMap();
const evidenceOf = (row) => row.querySelector(".opened");

export const isExpanded = (row) => Boolean(evidenceOf(row));

/** Its panel is open, and still shows an earlier question or none. */
export const isLagging = (row) => isExpanded(row) && evidenceOf(row).dataset.question !== row.dataset.question;

/** Something has been typed on this row, and not sent. */
export const hasUnsent = (row) => hasDraft(row) || hasValues(row) || Boolean(editOf(row));

export const showExpansion = (row) => row.querySelector("a.action")?.setAttribute("aria-expanded", isExpanded(row));

function place(row, part) {
  const later = PARTS.slice(PARTS.findIndex((selector) => part.matches(selector)) + 1);
  const next = [...panelOf(row).children].find((child) => later.some((selector) => child.matches(selector)));
  return panelOf(row).insertBefore(part, next ?? null);
}

function partOf(row, selector) {
  return row.querySelector(selector) ?? place(row, Object.assign(document.createElement("div"), { className: selector.slice(1) }));
}

export function toggleEvidence(row) {
  if (isExpanded(row)) return collapse(row);
  return expand(row).then(() => row.contains(document.activeElement) && row.scrollIntoView({ block: "nearest" }));
}

/** Resolves when the evidence has come, or has failed to. */
export async function expand(row) {
  if (!isExpanded(row)) {
    partOf(row, ".opened").append(parse('<p class="muted">Loading…</p>'));
    showExpansion(row);
    showFields(row);
    noteOf(row);
    reloadEvidence(row);
  }
  await loads.get(row);
}

export function collapse(row) {
  const keepsFocus = isWriting(row) && !document.activeElement.closest(".editor");
  if (panelOf(row).contains(document.activeElement) && !keepsFocus) row.focus({ preventScroll: true });
  for (const part of [...FOLLOWED, ".carried", ".editor-slot", ".chosen"]) row.querySelector(part)?.remove();
  if (!hasValues(row) && !isWriting(row)) row.querySelector(".fields")?.remove();
  showExpansion(row);
  putNoteAway(row);
}

export function putNoteAway(row) {
  if (!hasDraft(row) && !isExpanded(row) && !isWriting(row)) row.querySelector(".note")?.remove();
}

/** Asked after every poll, so a load that failed is tried again. */
export function followEvidence(row, around) {
  if (isExpanded(row) && evidenceOf(row).dataset.evidence !== row.dataset.evidence) reloadEvidence(row, around);
}

function reloadEvidence(row, around = (change) => change()) {
  if (!loads.has(row)) loads.set(row, load(row, around));
}

async function load(row, around) {
  const { status, text } = await request("GET", `${home}b/${row.dataset.id}/evidence`);
  loads.delete(row);
  const shown = evidenceOf(row);
  if (!shown) return;
  if (status !== 200) {
    if (!shown.querySelector(".evidence")) shown.textContent = "The evidence could not be loaded.";
    return;
  }
  const fresh = parse(text);
  around(() => {
    const hadFocus = row.querySelector(".answer").contains(document.activeElement);
    for (const part of [".carried", ".editor-slot"]) partOf(row, part);
    followCarried(row, fresh);
    for (const part of FOLLOWED) patch(partOf(row, part), fresh.querySelector(part));
    // The words have moved from the line into the panel.
    if (hadFocus && row.querySelector(".words .options")) row.focus({ preventScroll: true });
  });
}

/** Made on the spot, as the note is. */
export function showFields(row) {
  const template = row.querySelector(".answer template");
  if (!isOpen(row) || !(template || row.querySelector(".fields"))) return;
  partOf(row, ".fields");
  followFields(row, template?.content ?? parse(""));
}

export function restoreDraft(row) {
  if (savedDraft(`form-${row.dataset.id}`)) noteOf(row);
  if (hasSavedValues(row)) showFields(row);
  if (editOf(row)) expand(row);
  markEdit(row);
}

/** Made on the spot, since a key typed while it loaded would be taken for an answer. */
export function noteOf(row) {
  if (noteTemplate && isOpen(row) && !row.querySelector(".note")) {
    const note = noteTemplate.content.firstElementChild.cloneNode(true);
    for (const control of note.querySelectorAll("textarea, select, [data-step]")) control.setAttribute("form", `form-${row.dataset.id}`);
    for (const button of note.querySelectorAll("[data-step]")) button.setAttribute("formaction", `${home}b/${row.dataset.id}/${button.dataset.step}`);
    note.querySelector("textarea").value = savedDraft(`form-${row.dataset.id}`);
    place(row, note);
  }
  return row.querySelector("[name=note]");
}
