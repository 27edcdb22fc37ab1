// An answer must be meant for the row, and the question, that it lands on.

import { complain } from "./toast.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 12;
const REACTION_MS = 500;
const READING_MS = 1000;

const movedAt = new WeakMap();
const keysWaitUntil = new WeakMap();
const openedUntil = new WeakMap();
const unreadUntil = new WeakMap();
const proposalsRead = new WeakMap();
let lastClick = { timeStamp: -Infinity };
let aimedAt = 0;
let wasKey = false;

/** Whether the reader's last act was a key, and not a click or a tap. */
export const byKeyboard = () => wasKey;

function holdKeys(row, duration) {
  keysWaitUntil.set(row, Math.max(keysWaitUntil.get(row) ?? 0, performance.now() + duration));
}

/** The row has just come to where it is, through no act of the reader's. A key still finds the row that it was on. */
export function noteMove(row) {
  movedAt.set(row, performance.now());
  if (!row.contains(document.activeElement)) holdKeys(row, REACTION_MS);
}

/** The row is new on the screen, or open again. */
export function noteArrival(row) {
  movedAt.set(row, performance.now());
  holdKeys(row, READING_MS);
}

/** A word has opened the row's panel instead of answering. */
export function noteOpening(row) {
  if (row.querySelector(".words .options")) movedAt.set(row, performance.now());
  openedUntil.set(row, performance.now() + READING_MS);
}

/** `row` has replaced `earlier` in the same place. */
export function inheritMoves(row, earlier) {
  for (const times of [movedAt, keysWaitUntil]) if (times.has(earlier)) times.set(row, times.get(earlier));
}

/** Someone who was already at the row is stopped once, however much later they answer. */
export function noteChange(row, { wasAttended }) {
  row.dataset.changed = "";
  holdKeys(row, READING_MS);
  unreadUntil.set(row, wasAttended ? Infinity : performance.now() + READING_MS);
}

/** `was` is the row's proposal before an update. One that takes another's place is a change, even after a gap. */
export function followProposal(row, was, { wasAttended }) {
  if (was) proposalsRead.set(row, was);
  const [read, now] = [proposalsRead.get(row), row.dataset.proposal];
  if (!read || !now || read === now || row.matches(".approved")) return;
  noteChange(row, { wasAttended });
  row.dataset.changed = "proposal";
}

/** The reader has been told of the change. */
export const forgive = (row) => unreadUntil.delete(row);

/** The reader brought the row here, and knows what it asks. */
export const expectRow = (row) => keysWaitUntil.delete(row);

/** The reader has typed in the row's panel, so their next key is no stray repeat of the one that opened it. */
export function noteTyping(row) {
  openedUntil.delete(row);
  movedAt.delete(row);
}

function refuse(why) {
  complain(why);
  return false;
}

export function mayAct(rows) {
  const fresh = wasKey && rows.find((row) => performance.now() < keysWaitUntil.get(row));
  return !fresh || refuse(`#${fresh.dataset.id} had only just appeared, moved or changed, so nothing was sent. Read it first.`);
}

/** A key that is pressed again and again approves nothing until it pauses. */
export function haveBeenOpenAWhile(rows) {
  const fresh = wasKey ? rows.filter((row) => performance.now() < openedUntil.get(row)) : [];
  for (const row of fresh) openedUntil.set(row, Math.max(openedUntil.get(row), performance.now() + REACTION_MS));
  return !fresh.length || refuse(`#${fresh[0].dataset.id} had only just opened, so nothing was sent. Read it first.`);
}

export function mayAnswer(rows) {
  const unread = rows.filter((row) => performance.now() < unreadUntil.get(row));
  if (!unread.length) return mayAct(rows);
  unread.forEach(forgive);
  for (const row of unread) holdKeys(row, READING_MS);
  const told = unread.map((row) => `#${row.dataset.id} has changed since you read it`).join(", and ");
  return refuse(`${told}, so your answer was not sent. Read it, then answer again.`);
}

function guardClick(event) {
  // A click made with the keyboard has no count and no place.
  if (!event.detail) return;
  const button = event.target.closest("button");
  const distance = Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY);
  const isSecond = event.detail > 1 || (event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS && distance < DOUBLE_CLICK_PIXELS);
  const isSameControl = lastClick.target === event.target;
  lastClick = event;
  if (button?.form?.method !== "post") return;
  if (isSecond && (event.detail > 1 || !isSameControl)) return event.preventDefault();
  const moved = movedAt.get(button.closest(".row, .recent li, .bulk, .blocker"));
  if (performance.now() - moved < REACTION_MS && aimedAt < moved) {
    event.preventDefault();
    complain("That button had only just moved there, so nothing was sent.");
  }
}

addEventListener("keydown", () => (wasKey = true), { capture: true });
addEventListener("pointerdown", () => (wasKey = false), { capture: true });
addEventListener("pointermove", ({ pointerType }) => pointerType === "mouse" && (aimedAt = performance.now()));
addEventListener("click", guardClick, { capture: true });
