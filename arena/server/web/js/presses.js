// A double click is one press. Once its first half has sent something or changed the screen, its second is dropped,
// whatever has come to lie under the pointer.
const [DOUBLE_TAP, NEAR] = [350, 24];

let spent = false;
let last = null;
let byTouch = matchMedia("(hover: none)").matches;
let pressed = null;

export function spendPress() {
  spent = true;
}

export const isByTouch = () => byTouch;

/** Whether this element has the focus only because it was clicked. */
export const wasClicked = (element) => Boolean(pressed) && element.contains(pressed);

// Not every browser counts taps in `detail`.
const isSecondTap = ({ timeStamp, clientX, clientY }) =>
  byTouch &&
  last &&
  timeStamp - last.timeStamp < DOUBLE_TAP &&
  Math.hypot(clientX - last.clientX, clientY - last.clientY) < NEAR;

function onPointerDown({ pointerType, target }) {
  [byTouch, pressed] = [pointerType !== "mouse", target];
}

function onKeyDown({ key }) {
  byTouch = false;
  if (key === "Tab") pressed = null;
}

function onClick(event) {
  if (!event.detail) return; // It comes from a key, or from a script.
  if (spent && (event.detail > 1 || isSecondTap(event))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else [spent, last] = [false, event];
}

addEventListener("pointerdown", onPointerDown, true);
addEventListener("keydown", onKeyDown, true);
addEventListener("click", onClick, true);
addEventListener("hashchange", spendPress);
