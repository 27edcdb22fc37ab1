// Typing is never taken for shortcuts, even when it misses its field.

import { complain } from "./toast.js";

const PAUSE_MS = 1500;
let typingUntil = 0;

export const isField = (element) => Boolean(element?.matches("textarea, select, input:not(.tick)"));

/** The focus is in a field, which no reply from the server may take it from. */
export const isWriting = (within = document) => isField(document.activeElement) && within.contains(document.activeElement);

/** The reader asked for a field and got none, so whatever they type next is text. */
export function expectTyping(why) {
  typingUntil = Infinity;
  if (why) complain(`${why} Shortcuts are off until you press Esc or click.`);
}

export function endTyping() {
  typingUntil = 0;
}

/** A letter that is no shortcut begins a text, which lasts until the keys pause. */
export function isStrayText({ key }, { isShortcut }) {
  const now = performance.now();
  if (now >= typingUntil) {
    if (isShortcut || !/^\p{L}$/u.test(key)) return false;
    complain("That looks like typing, so shortcuts are off until you pause. Press n to write a note.");
  }
  if (key.length > 1 && key !== "Enter") return false;
  typingUntil = Math.max(typingUntil, now + PAUSE_MS);
  return true;
}

addEventListener("pointerdown", endTyping);
addEventListener("focusin", ({ target }) => isField(target) && endTyping());
