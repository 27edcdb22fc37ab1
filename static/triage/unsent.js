// A note that is on the screen is sent, or its writer is told first that it will not be.

import { hasDraft } from "./notes.js";
import { numbers } from "./rows.js";
import { barNote, bulk } from "./selection.js";
import { complain } from "./toast.js";

let warnedOf = "";

/** Stops an answer once if it would leave a note behind. `form` is the bar, or the one row's own. */
export function mayLeaveNotes(form, rows) {
  const drafted = form === bulk ? rows.filter(hasDraft) : [];
  const notes = form === bulk ? drafted.map((row) => row.querySelector("[name=note]").value).join("\n") : barNote();
  const warning = `${numbers(rows)} ${notes}`;
  if (!notes || warning === warnedOf) return true;
  warnedOf = warning;
  const why = form === bulk
    ? `The note on ${numbers(drafted)} does not go with an answer to the selection.`
    : `The note in the bar does not go with the buttons of ${numbers(rows)}.`;
  complain(`Nothing was sent. ${why} Answer again to go on without it.`);
  return false;
}
