// What outlives a reload of this tab.

/** A browser may be set to refuse storage. The result is then null. */
export function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
