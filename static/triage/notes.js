// Notes: they outlive a reload of this tab, and are checked for secrets as they are typed.

import { home, request } from "./request.js";
import { stored } from "./storage.js";

const CHECK_AFTER_MS = 250;
const DRAFT = `note:${document.querySelector("[data-person]").dataset.person}:`;
let timer;

const fieldOf = (form) => form?.elements.note;
const warningOf = (field) => field.parentNode.querySelector(".secret");

export const hasDraft = (row) => Boolean(row.querySelector("textarea")?.value.trim());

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

export async function showSecretWarning(form) {
  const field = fieldOf(document.getElementById(form.id));
  const values = new FormData();
  values.set("note", field.value);
  const { status, text } = await request("POST", `${home}note-check`, { values });
  if (status !== 200 || values.get("note") !== field.value) return;
  Object.assign(warningOf(field), { textContent: text, hidden: !text });
}

document.addEventListener("input", ({ target: field }) => {
  if (field.name !== "note") return;
  const { form } = field;
  saveDraft(form.id, field.value);
  clearTimeout(timer);
  timer = setTimeout(() => form.isConnected && showSecretWarning(form), CHECK_AFTER_MS);
});

// Without this the server refuses a note with a secret once, to give the warning itself.
document.addEventListener("formdata", ({ target: form, formData }) => {
  if (fieldOf(form) && !warningOf(fieldOf(form)).hidden) formData.set("warned", "1");
});
