// A row's own page: it follows the row, and keeps the note and the answer with the question that was read.

import { mayAnswer, noteChange, noteMove } from "./guards.js";
import { forgetDraft, saveDraft, savedDraft } from "./notes.js";
import { patch, remember } from "./patch.js";
import { isPressed } from "./pointer.js";
import { home, parse, request } from "./request.js";
import { isOpen, topOf } from "./rows.js";

const EVERY_MS = 1000;
const WHILE_HIDDEN_MS = 5000;

const row = document.getElementById("blocker");
const form = document.getElementById(`form-${row.dataset.id}`);
const openedAt = row.dataset.question;

const placesOfButtons = () => String([...row.querySelectorAll("button")].map(topOf));

function follow(fresh) {
  const [wasOpen, asked, places] = [isOpen(row), row.dataset.question, placesOfButtons()];
  for (const part of fresh.querySelectorAll("[data-live], #timeline")) patch(document.getElementById(part.id), part);
  row.className = fresh.className;
  Object.assign(row.dataset, fresh.dataset);
  if (isOpen(row) && (!wasOpen || asked !== row.dataset.question)) noteChange(row, { wasAttended: true });
  if (places !== placesOfButtons()) noteMove(row);
}

async function poll() {
  const query = new URLSearchParams({ seen: row.dataset.version, read: openedAt });
  const { status, text } = await request("GET", `${home}b/${row.dataset.id}/standing?${query}`, { timeout: 5000 });
  setTimeout(poll, document.hidden ? WHILE_HIDDEN_MS : EVERY_MS);
  const fresh = status === 200 && !isPressed() && parse(text).getElementById("blocker");
  if (fresh) follow(fresh);
}

if (form && isOpen(row)) {
  form.elements.note.value ||= savedDraft(form.id);
  saveDraft(form.id, form.elements.note.value);
} else forgetDraft(`form-${row.dataset.id}`);

form?.addEventListener("submit", (event) => event.submitter?.closest(".reply") && !mayAnswer([row]) && event.preventDefault());
row.querySelectorAll("[data-live], #timeline").forEach(remember);
setTimeout(poll, EVERY_MS);
