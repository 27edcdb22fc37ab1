// A copy of a body, an output or a picture on the whole screen. Live updates go on behind it.

let dialog = null;
let isEscapeHeld = false;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** `content` must hold something that takes the focus, so that the arrow keys scroll it. */
export function openFullScreen(content, { title, opener, buttons = [] }) {
  const close = element("button", { type: "button", className: "button small" }, "Close");
  const header = element("header", {}, element("b", {}, title), ...buttons, close);
  const shown = element("dialog", { className: "full-screen", ariaLabel: title }, header, content);
  const row = opener.closest("[tabindex='-1']");
  close.addEventListener("click", () => shown.close());
  shown.addEventListener("close", () => {
    shown.remove();
    // An update may have replaced the button.
    (opener.isConnected ? opener : row)?.focus({ preventScroll: true });
  });
  dialog = document.body.appendChild(shown);
  shown.showModal();
  shown.querySelector("[tabindex='0']").focus();
}

// No key reaches the table's shortcuts from here, nor does the Escape that closed it, however long it is held.
addEventListener(
  "keydown",
  (event) => {
    const isOpen = Boolean(dialog?.open);
    isEscapeHeld = event.key === "Escape" && (isOpen || (isEscapeHeld && event.repeat));
    if (isOpen || isEscapeHeld) event.stopPropagation();
  },
  { capture: true },
);
