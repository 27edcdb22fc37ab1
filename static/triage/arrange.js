// Putting rows in order without moving the one under the pointer or the focus.

import { hasUnsent, isExpanded } from "./panel.js";
import { board, current, isInView, rows, topOf } from "./rows.js";
import { isWriting } from "./typing.js";

// A settled row shows its answer in place until the reader has been still for this long.
const LINGER_MS = 8000;

let lastActive = 0;
for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  addEventListener(type, () => (lastActive = performance.now()), { passive: true });
}

export const departedAt = new WeakMap();

const isIdle = () => performance.now() - lastActive > LINGER_MS;

/** The rows that must stay where they are, the pointer's first. */
export function anchors() {
  // A finger leaves a hover behind it, and a settled row may let go of an idle focus.
  const pointed = matchMedia("(hover: hover)").matches && rows.querySelector(":scope > :hover");
  const focused = current();
  const holdsFocus = focused?.parentNode === rows && (isWriting() || !(focused.matches(".settled") && isIdle()));
  return [pointed, holdsFocus && focused].filter((row) => row && isInView(row));
}

/** Runs `change`, then scrolls so that the reader's place has not moved. */
export function steadily(change) {
  const [held] = anchors();
  const anchor = held ?? (topOf(rows) < 0 ? [...rows.children].find(isInView) : null);
  const before = anchor && topOf(anchor);
  board.style.paddingTop = "";
  change();
  if (!anchor?.isConnected) return;
  const wanted = scrollY + topOf(anchor) - before;
  if (Math.abs(wanted - scrollY) < 0.5) return;
  // A short page has no room to scroll in either direction, so it is given some.
  if (wanted < 0 && held) board.style.paddingTop = `${-wanted}px`;
  document.body.style.minHeight = `${Math.ceil(wanted) + innerHeight}px`;
  scrollTo(0, wanted);
}

/** `order` is the server's. Returns whether a row that is no longer in it was let go. */
export function arrange(order, held, { asked }) {
  const shown = [...rows.children];
  const places = held.map((row) => shown.indexOf(row));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const wanted = [...order];
  const leaving = [];
  shown.forEach((row, place) => {
    if (order.includes(row)) return;
    if (asked ? !isInUse(row) : mayLeave(row, place <= last)) leaving.push(row);
    else wanted.splice(wanted.indexOf(shown.slice(0, place).findLast((above) => wanted.includes(above))) + 1, 0, row);
  });
  for (const row of leaving) row.remove();

  // Nothing comes between two anchors, and what stood above them stays there.
  const span = held.length ? shown.slice(first, last + 1).filter((row) => row.isConnected) : [];
  const others = wanted.filter((row) => !span.includes(row));
  const stoodAbove = new Set(span.length ? shown.slice(0, first) : []);
  const above = others.filter((row) => stoodAbove.has(row) || wanted.indexOf(row) < wanted.indexOf(span[0]));
  const below = others.filter((row) => !above.includes(row));
  const focused = document.activeElement;
  let next = span[0];
  for (const row of above.reverse()) {
    if (next.previousElementSibling !== row) next.before(row);
    next = row;
  }
  let previous = span.at(-1);
  for (const row of below) {
    if (!previous && rows.firstElementChild !== row) rows.prepend(row);
    if (previous && previous.nextElementSibling !== row) previous.after(row);
    previous = row;
  }
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  return leaving.length > 0;
}

// A snoozed row's note is saved, and comes back with it.
const isInUse = (row) => isWriting(row) || (hasUnsent(row) && !row.matches(".snoozed")) || row.matches(".row:has(.tick:checked)");

function mayLeave(row, isAtOrAboveAnchor) {
  if (isInUse(row) || hasUnsent(row) || isExpanded(row)) return false;
  if (!isInView(row)) return true;
  if (isAtOrAboveAnchor) return false;
  return !row.matches(".settled") || (isIdle() && performance.now() - departedAt.get(row) > LINGER_MS);
}
