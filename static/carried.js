// Reading what a row carries: a body's source, the full screen, folded addresses, and the reader's place in a long text.

import { addCopyButtons, copy, exactText } from "./copy.js";
import { openFullScreen } from "./full-screen.js";

const SCROLLING = ".body-text, .output, .changes, .wide-table";
// By a body's key, since a live update may replace its element.
const places = new Map();
const prepared = new WeakSet();

const showsSource = (body) => body.classList.contains("as-source");

function showSource(body, isShown) {
  body.classList.toggle("as-source", isShown);
  body.querySelector(".show-source")?.setAttribute("aria-pressed", isShown);
}

function keepPlace(body) {
  if (body.closest(".full-screen")) return;
  places.set(body.dataset.key, { isSource: showsSource(body), top: body.querySelector(".body-text").scrollTop });
}

/** A phone draws no scroll bar, so a text that is cut between two paragraphs would look whole. */
function markOverflow(box) {
  box.toggleAttribute("data-overflows", box.scrollHeight > box.clientHeight + 1);
  box.toggleAttribute("data-more", box.scrollHeight - box.scrollTop > box.clientHeight + 8);
  box.toggleAttribute("data-wider", box.scrollWidth > box.clientWidth + 1);
}

const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) target.isConnected ? markOverflow(target) : sizes.unobserve(target);
});

function prepare() {
  addCopyButtons();
  for (const box of document.querySelectorAll(SCROLLING)) {
    if (prepared.has(box)) continue;
    prepared.add(box);
    const place = !box.closest(".full-screen") && places.get(box.parentElement.dataset.key);
    if (place) {
      showSource(box.parentElement, place.isSource);
      box.scrollTop = place.top;
    }
    // The error is at the end. An output that replaces another has been given that one's place by patch.js.
    if (box.matches(".output")) box.scrollTop ||= box.scrollHeight;
    sizes.observe(box);
  }
}

function enlarge(opener) {
  const part = opener.closest(".body, .attempt");
  openFullScreen(part.cloneNode(true), { title: part.matches(".body") ? "The whole text" : "Output", opener });
}

function enlargePicture(link, event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const picture = link.querySelector("img").cloneNode();
  const frame = Object.assign(document.createElement("div"), { className: "picture-frame", tabIndex: 0 });
  frame.append(picture);
  const zoom = Object.assign(document.createElement("button"), { type: "button", className: "button small", textContent: "Actual size" });
  zoom.addEventListener("click", () => (zoom.textContent = frame.classList.toggle("actual") ? "Fit" : "Actual size"));
  picture.addEventListener("click", () => zoom.click());
  openFullScreen(frame, { title: picture.alt, opener: link, buttons: [zoom] });
}

const CLICKS = {
  ".enlarge": enlarge,
  "a.picture": enlargePicture,
  ".show-source"(button) {
    const body = button.closest(".body");
    showSource(body, !showsSource(body));
    markOverflow(body.querySelector(".body-text"));
    keepPlace(body);
  },
  ".copy-body"(button) {
    const source = button.closest(".body").querySelector(".source");
    copy(exactText(source), source, button);
  },
  ".unfold"(button) {
    const link = button.previousElementSibling;
    link.classList.remove("folded");
    link.focus({ preventScroll: true });
    button.remove();
  },
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(CLICKS)) {
    const control = event.target.closest(selector);
    if (control) act(control, event);
  }
});

document.addEventListener(
  "scroll",
  ({ target }) => {
    if (!target.matches?.(SCROLLING)) return;
    markOverflow(target);
    if (target.matches(".body-text")) keepPlace(target.closest(".body"));
  },
  { capture: true },
);

// After the other modules have run: patch.js must remember each part as the server sent it.
document.addEventListener("DOMContentLoaded", () => {
  prepare();
  new MutationObserver(prepare).observe(document.body, { childList: true, subtree: true });
});
