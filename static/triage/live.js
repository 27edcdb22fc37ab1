// Asking the server what has changed, and sending it steps, in such an order that no old reply hides a newer one.

import { isPressed } from "./pointer.js";
import { home, parse, request } from "./request.js";
import { allRows, board } from "./rows.js";
import { settle, update } from "./update.js";

const EVERY_MS = 600;
const WHILE_HIDDEN_MS = 5000;

let sending = Promise.resolve();
let unsent = 0;
let stepsSent = 0;
let polls = 0;
let isNewView = false;
let timer;

const onScreen = () => ({ "Inbox-On-Screen": allRows().map((row) => row.dataset.id).join(" ") });

/** With `asked`, the reader has changed the view. */
export async function poll({ asked = false } = {}) {
  clearTimeout(timer);
  isNewView ||= asked;
  if (isNewView) board.dataset.version = "";
  const [number, sentBefore] = [++polls, stepsSent];
  const headers = { ...onScreen(), "Inbox-Version": board.dataset.version };
  const { status, text } = await request("GET", `${home}live${location.search}`, { headers, timeout: 5000 });
  if (number !== polls) return;
  timer = setTimeout(poll, document.hidden ? WHILE_HIDDEN_MS : EVERY_MS);
  if (sentBefore !== stepsSent || unsent || isPressed()) return;
  const reply = status === 200 && parse(text).getElementById("update");
  if (!reply) return settle();
  update(reply, { asked: isNewView });
  isNewView = false;
}

/** Steps go one at a time. `then` gets the status and the table's update, which is null if none came. */
export function send(path, values, then) {
  unsent++;
  const step = async () => {
    const { status, text } = await request("POST", path + location.search, { values, headers: onScreen() });
    unsent--;
    stepsSent++;
    then(status, parse(text).getElementById("update"));
  };
  sending = sending.then(step).catch(reportError);
}

export const allSent = () => sending;

export function startPolling() {
  timer = setTimeout(poll, EVERY_MS);
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  addEventListener("online", () => poll());
}
