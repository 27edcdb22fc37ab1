// Notes: they outlive a reload of this tab, and are checked for secrets as they are typed, as text values are.

import { home, request } from "./request.js";
import { stored } from "./storage.js";

const CHECK_AFTER_MS = 250;
const DRAFT = `note:${document.querySelector("[data-person]").dataset.person}:`;
const timers = new WeakMap();

const fieldOf = (form) => form?.elements.note;
const warningOf = (field) => field.closest(".note, .field").querySelector(".secret");

export const hasDraft = (row) => Boolean(row.querySelector("[name=note]")?.value.trim());

export const savedDraft = (formId) => stored((storage) => storage.getItem(DRAFT + formId)) ?? "";
export const saveDraft = (formId, note) => stored((storage) => storage.setItem(DRAFT + formId, note));
export const forgetDraft = (formId) => stored((storage) => storage.removeItem(DRAFT + formId));

export function clearNote(form) {
  // The form may have been replaced since it was sent.
  const field = fieldOf(document.getElementById(form.id));
  forgetDraft(form.id);
  if (!field) return;
  field.value = "";
  warningOf(field).hidden = true;
}

export async function showSecretWarning(field) {
  const [name, typed] = [field.name === "note" ? "note" : "value", field.value];
  const values = new FormData();
  values.set(name, typed);
  const { status, text } = await request("POST", `${home}note-check`, { values });
  if (status !== 200 || typed !== field.value) return;
  Object.assign(warningOf(field), { textContent: text, hidden: !text });
}

export function checkSoon(field) {
  clearTimeout(timers.get(field));
  timers.set(field, setTimeout(() => field.isConnected && showSecretWarning(field), CHECK_AFTER_MS));
}

/** `sent` has gone from this form's note. What was typed while it travelled has not, and stays. */
export function clearSentNote(form, sent) {
  if (fieldOf(document.getElementById(form.id))?.value.replaceAll("\r", "") === sent?.replaceAll("\r", "")) clearNote(form);
}

document.addEventListener("input", ({ target: field }) => {
  if (field.name !== "note") return;
  saveDraft(field.form.id, field.value);
  checkSoon(field);
});

// Without this the server refuses a secret once, to give the warning itself.
document.addEventListener("formdata", ({ target: form, formData }) => {
  for (const field of form.elements) {
    if (!field.matches(".note textarea, .entry textarea") || warningOf(field).hidden) continue;
    formData.append("warned", field.name === "note" ? "1" : field.name);
  }
});
