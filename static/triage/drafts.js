// Edits and values that have not been sent. They outlive a reload of this tab.

import { stored } from "./storage.js";

const { person } = document.querySelector("[data-person]").dataset;
// A long edit may not fit in the storage, and must still outlive its panel.
const inMemory = new Map();

const keyOf = (kind, id) => `${kind}:${person}:${id}`;

export function saved(kind, id) {
  const key = keyOf(kind, id);
  return inMemory.has(key) ? inMemory.get(key) : stored((storage) => JSON.parse(storage.getItem(key)));
}

/** `null` forgets it. Returns whether it will outlive a reload. */
export function save(kind, id, draft) {
  const key = keyOf(kind, id);
  inMemory.set(key, draft);
  stored((storage) => storage.removeItem(key));
  return !draft || Boolean(stored((storage) => (storage.setItem(key, JSON.stringify(draft)), true)));
}
