// In the table, an approval waits until all that it decides on has been shown, and its values are given.

import { editOf } from "./editor.js";
import { fieldsFor } from "./fields.js";
import { haveBeenOpenAWhile, noteOpening } from "./guards.js";
import { expand, isExpanded, isLagging } from "./panel.js";
import { arePicturesShown, hasItsValues } from "./reply.js";
import { allRows, numbers } from "./rows.js";
import { announce, complain, dismiss } from "./toast.js";

// The selection's bar and a toast cover this much of the window's foot.
const COVERED_PIXELS = 200;
// By row, the question whose panel has been on the screen.
const seen = new WeakMap();

const wordOn = (row, word) => [...row.querySelectorAll(".answer .word")].find(({ value }) => value.toLowerCase() === word.toLowerCase());
const needsValues = (row, word) => Boolean(wordOn(row, word)?.matches("[data-needs-values]"));
const isUnread = (row) => !isExpanded(row) && Boolean(row.querySelector("[name=unread]"));

function refuse(why) {
  complain(`Nothing was sent: ${why}`);
  return false;
}

export function isAllShown(rows) {
  const lagging = rows.filter(isLagging);
  if (lagging.length) return refuse(`the evidence of ${numbers(lagging)} is still loading. Read it, then answer again.`);
  return rows.every(arePicturesShown) && haveBeenOpenAWhile(rows);
}

/** For a word on the row's own line or in its panel. */
export function mayApprove(row, word) {
  if (!isExpanded(row) && (isUnread(row) || needsValues(row, word) || editOf(row))) {
    openFor(row, word);
    return false;
  }
  return hasItsValues(row, word) && isAllShown([row]);
}

async function openFor(row, word) {
  dismiss();
  const loaded = expand(row);
  if (hasItsValues(row, word)) fieldsFor(row, word)[0]?.querySelector(".entry > *").focus();
  const isInField = fieldsFor(row, word).length > 0;
  if (!isInField) row.focus({ preventScroll: true });
  noteOpening(row);
  const focused = document.activeElement;
  await loaded;
  if (!isExpanded(row) || document.activeElement !== focused) return;
  if (!isInField || !focused.value) noteOpening(row);
  const parts = [...row.querySelectorAll(".editor[open] .difference, .carried :is(.picture, .body-text)")];
  const first = parts.find((part) => part.checkVisibility());
  if (!isInField) (first?.matches(".difference") ? row.querySelector(".words") : first)?.focus({ preventScroll: true });
  bringIntoView(row, isInField ? focused.closest(".field") : first);
  if (first || isInField) announce(`#${row.dataset.id} is open. Nothing has been sent yet.`);
  else refuse(`what sets #${row.dataset.id} apart is too long for its line. Read it, then answer again.`);
}

/** As much of the row as fits, and its words if they fit too, but `part` in any case. */
function bringIntoView(row, part) {
  for (const element of [row, row.querySelector(".words .options"), part]) element?.scrollIntoView({ block: "nearest" });
}

/** For a word of the bar, which carries neither values nor edits. */
export function mayApproveTogether(rows, word) {
  const [asking, edited, unread] = [rows.filter((row) => needsValues(row, word)), rows.filter(editOf), rows.filter(isUnread)];
  if (asking.length) return refuse(`that word needs a value on ${numbers(asking)}. Answer each in its own panel.`);
  if (edited.length) return refuse(`your edit of ${numbers(edited)} cannot go with an answer to the selection. Answer in its panel, or discard it.`);
  for (const row of unread) {
    noteOpening(row);
    expand(row).then(() => noteOpening(row));
  }
  if (unread.length) return refuse(`the line of ${numbers(unread)} cannot show all that you would approve. Read it, then answer again.`);
  return isAllShown(rows) && haveBeenOnScreen(rows);
}

const decidedOn = (row) => [".carried", ".editor[open]", ".evidence"].map((part) => row.querySelector(part)).find((part) => part?.checkVisibility());

function noteSeen() {
  for (const row of allRows().filter((each) => isExpanded(each) && !isLagging(each))) {
    const { top, bottom } = (decidedOn(row) ?? row).getBoundingClientRect();
    if (bottom > 0 && top < Math.max(innerHeight - COVERED_PIXELS, innerHeight / 2)) seen.set(row, row.dataset.question);
  }
}

/** The bar opens panels wherever they are, so one may be open and far out of sight. */
function haveBeenOnScreen(rows) {
  noteSeen();
  const unseen = rows.filter((row) => row.querySelector("[name=unread]") && seen.get(row) !== row.dataset.question);
  if (!unseen.length) return true;
  const [first] = unseen;
  first.scrollIntoView({ block: "start" });
  decidedOn(first)?.scrollIntoView({ block: "nearest" });
  seen.set(first, first.dataset.question);
  noteOpening(first);
  return refuse(`you have not seen ${numbers(unseen)} yet. Read #${first.dataset.id} here, then answer again.`);
}

addEventListener("scroll", noteSeen, { passive: true });
