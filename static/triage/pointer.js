// Replacing a button between the press and the release would swallow the click.

let isDown = false;

export const isPressed = () => isDown;

addEventListener("pointerdown", () => (isDown = true));
for (const type of ["pointerup", "pointercancel", "pointerleave", "contextmenu", "keydown", "blur"]) {
  addEventListener(type, () => (isDown = false));
}
addEventListener("pointermove", ({ buttons }) => (isDown = buttons > 0));
