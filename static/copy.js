// Copy buttons: for each .copyable block, and after each element with data-copy, whose value is its text unless given.

const SAID_MS = 2000;
const sources = new WeakMap();
const served = new WeakSet();

/** The text as the agent sent it: without what the page added, and with hidden characters as themselves. */
export function exactText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("button, .added")) return "";
  if (node.matches(".unseen")) return node.textContent.replace(/<U\+(\w+)>/g, (_, code) => String.fromCodePoint(parseInt(code, 16)));
  return [...node.childNodes].map(exactText).join("");
}

/** Plain http on a LAN has no clipboard API. Copying a selection instead would change white space. */
function copyByEvent(text) {
  let isCopied = false;
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    isCopied = true;
  };
  document.addEventListener("copy", supply);
  document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!isCopied) throw new Error("The browser refused to copy.");
}

/** If the browser refuses, `source` is left selected for the reader to copy. */
export async function copy(text, source, button) {
  let said = "Copied";
  try {
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else {
      getSelection().selectAllChildren(button); // Safari copies only while something is selected.
      copyByEvent(text);
      getSelection().removeAllRanges();
    }
  } catch {
    getSelection().selectAllChildren(source);
    said = getSelection().toString() ? "Selected" : "Not copied";
  }
  const show = (words) => (button.matches(".copy") ? (button.dataset.said = words) : (button.textContent = words || "Copy"));
  show(said);
  setTimeout(show, SAID_MS, "");
}

function buttonFor(source, properties) {
  const button = Object.assign(document.createElement("button"), { type: "button", ariaLive: "polite", ...properties });
  sources.set(button, source);
  return button;
}

export function addCopyButtons() {
  for (const block of document.querySelectorAll(".copyable:not(:has(> button))")) {
    block.append(buttonFor(block.querySelector("pre, code"), { className: "button small", textContent: "Copy" }));
  }
  for (const source of document.querySelectorAll("[data-copy]")) {
    if (served.has(source)) continue;
    served.add(source);
    // A clone brings a button that does nothing.
    if (source.nextElementSibling?.matches(".copy")) source.nextElementSibling.remove();
    const name = source.dataset.copyName ?? exactText(source).trim().slice(0, 40);
    source.after(buttonFor(source, { className: "copy", ariaLabel: `Copy ${name}`, title: "Copy" }));
  }
}

document.addEventListener("click", ({ target }) => {
  const source = sources.get(target);
  if (!source) return;
  copy(target.matches(".copy") ? source.dataset.copy || exactText(source) : source.textContent.trim(), source, target);
});
