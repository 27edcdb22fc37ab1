// Answering, undoing and snoozing without leaving the table.

import { byKeyboard, expectRow, forgive, mayAct, mayAnswer } from "./guards.js";
import { allSent, send } from "./live.js";
import { clearNote, hasDraft, saveDraft, showSecretWarning } from "./notes.js";
import { collapse, isExpanded, isLagging, noteOf, toggleEvidence } from "./panel.js";
import { home } from "./request.js";
import { current, focusOn, isOpen, nextOpen, numbers, rowNumbered } from "./rows.js";
import { barNote, bulk, select, selectedRows, takeLosses } from "./selection.js";
import { announce, complain, dismiss, tell } from "./toast.js";
import { isWriting } from "./typing.js";
import { mayLeaveNotes } from "./unsent.js";
import { update } from "./update.js";

const UNDONE_BY = { answer: "undo", return: "undo", snooze: "wake" };
const WHY_NOT_SENT = {
  0: "No reply came, so this may not have been saved, and it is not sent again. Check the row once the connection is back.",
  401: "Nothing was sent: your sign-in has expired. Sign in again, and your note will still be here.",
  403: "Nothing was sent: this page is out of date, or your role has changed. Reload it.",
};

const undoable = [];

const named = (row) => `${row.dataset.id}:${row.dataset.question}`;

function valuesFor(names) {
  const values = new FormData();
  for (const name of names) values.append("rows", name);
  return values;
}

/** For steps that need nothing but the rows. */
export function takeStep(step, rows) {
  if (rows.length) perform(`${home}rows/${step}`, valuesFor(rows.map(named)), rows);
}

export async function undoLast() {
  await allSent();
  const last = undoable.pop();
  if (!last) return tell("There is nothing to undo.");
  perform(`${home}rows/${last.step}`, valuesFor(last.names), []);
}

export function submit(event) {
  const { target: form, submitter } = event;
  if (form.method !== "post" || !form.closest("#board, #bulk")) return;
  event.preventDefault();
  const path = new URL(submitter?.getAttribute("formaction") ?? form.action, location).pathname;
  const rows = form === bulk ? selectedRows() : [form.closest(".row")].filter(Boolean);
  const values = new FormData(form, submitter);
  if (submitter?.matches(".word:not([data-no])") && !haveBeenRead(rows)) return;
  // The server stops these for a browser that has no panel to open.
  values.delete("unread");
  perform(path, values, rows, form);
}

/** An approval waits for the panel where the line cannot show what sets the row apart, and for a panel that lags. */
function haveBeenRead(rows) {
  const unread = rows.filter((row) => row.querySelector("[name=unread]") && !isExpanded(row));
  const lagging = rows.filter(isLagging);
  if (unread.length) complain(`Nothing was sent: what sets ${numbers(unread)} apart is too long for its line. Read it, then answer again.`);
  else if (lagging.length) complain(`Nothing was sent: the evidence of ${numbers(lagging)} is still loading. Read it, then answer again.`);
  unread.forEach(toggleEvidence);
  return !unread.length && !lagging.length;
}

function perform(path, values, rows, form) {
  const step = path.split("/").pop();
  const settles = UNDONE_BY[step] === "undo";
  if (rows.some((row) => row.ariaBusy)) return;
  if (settles ? !mayAnswer(rows) || !mayLeaveNotes(form, rows) : step === "snooze" && !mayAct(rows)) return;
  dismiss();
  const losses = takeLosses();
  const names = new Map(rows.map((row) => [row.dataset.id, named(row)]));
  const [from, focused] = [current(), document.activeElement];
  const movesOn = byKeyboard() && step in UNDONE_BY && rows.length;
  if (movesOn) focusOn(nextOpen(rows.includes(from) ? from : rows.at(-1), { except: rows }) ?? from);
  const movedTo = document.activeElement;
  for (const row of rows) row.ariaBusy = "true";

  send(path, values, (status, reply) => {
    for (const row of rows) row.ariaBusy = null;
    const outcome = reply?.querySelector("#outcome").dataset;
    const done = outcome?.done.split(" ").filter(Boolean) ?? [];
    if (!done.length && movesOn && document.activeElement === movedTo) focused.focus({ preventScroll: true });
    if (!outcome) return complain(WHY_NOT_SENT[status] ?? `The server failed (${status}). Check the row before you try again.`);

    if (step in UNDONE_BY && done.length) {
      undoable.push({ step: UNDONE_BY[step], names: done.map((id) => names.get(id)) });
      if (settles) putNotesAway(form, values.get("note"), done, { isWhole: !outcome.problem });
      for (const row of done.map(rowNumbered).filter(Boolean)) collapse(row);
    }
    // The reply names these rows itself, so they are not reported as lost from the selection.
    const leaving = step in UNDONE_BY ? rows.filter((row) => status === 409 || done.includes(row.dataset.id)) : [];
    if (leaving.length) select(leaving, false);
    if ("secret" in outcome) showSecretWarning(form);
    const reshapes = ["snooze", "wake", "impact"].includes(step) || (step === "undo" && !rowNumbered(done[0]));
    update(reply, { asked: done.length > 0 && reshapes });
    if (settles && status === 409 && rows.length === 1) forgive(rows[0]);
    if (step === "undo") returnNotes(JSON.parse(outcome.notes));
    const returned = ["undo", "wake"].includes(step) ? done.map(rowNumbered).filter(isOpen) : [];
    returned.forEach(expectRow);
    if (returned.length && !isWriting()) focusOn(returned[0]);
    else if (reshapes) current()?.scrollIntoView({ block: "nearest" });
    report(step, outcome, done, losses);
  });
}

function putNotesAway(form, sent, done, { isWhole }) {
  // What was typed while the answer travelled has not been sent, and stays.
  const isAsSent = document.getElementById(form.id)?.elements.note?.value.replaceAll("\r", "") === sent?.replaceAll("\r", "");
  if (isAsSent && isWhole) clearNote(form);
  if (form !== bulk) return;
  for (const row of done.map(rowNumbered)) if (row && !isWriting(row)) clearNote(row.querySelector("form"));
}

/** `notes` are by row number. One that several rows share came from the bar, and goes back there. */
function returnNotes(notes) {
  const [ids, texts] = [Object.keys(notes), Object.values(notes)];
  if (ids.length > 1 && ids.every(rowNumbered) && new Set(texts).size === 1 && !selectedRows().length && !barNote()) {
    select(ids.map(rowNumbered));
    bulk.elements.note.value = texts[0];
    return;
  }
  for (const id of ids) {
    const row = rowNumbered(id);
    if (row && hasDraft(row)) continue;
    saveDraft(`form-${id}`, notes[id]);
    if (isOpen(row)) noteOf(row).value = notes[id];
  }
}

function report(step, { said, problem }, done, losses) {
  if (problem || losses) complain([said, problem, losses].filter(Boolean).join(" "));
  else if (step === "snooze" || (step in UNDONE_BY && done.length > 1)) tell(said, undoLast);
  else announce(said);
}
