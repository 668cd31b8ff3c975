// What holds for every control, whichever page it is on.

const CONTROLS = "button, a, summary, .check";

/** The longest double click that systems take by default. */
const DOUBLE_CLICK_MS = 500;

/** A double click, or a key that is held, acts once: by its second half, another control may be drawn there. */
export function actOnce() {
  let beganOnControl = false;
  /** @param {MouseEvent} event */
  const guard = (event) => {
    const isOnControl = event.target instanceof Element && event.target.closest(CONTROLS) !== null;
    if (event.detail <= 1) beganOnControl = isOnControl;
    else if (beganOnControl || isOnControl) swallow(event);
  };
  addEventListener("mousedown", guard, { capture: true });
  addEventListener("click", guard, { capture: true });
  addEventListener("click", (event) => {
    if (event.detail === 1 && event.target instanceof Element && event.target.closest("button"))
      shield(event);
  });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") swallow(event);
  });
}

/**
 * When the control that has the focus goes, the focus goes to what is left around it. The next control would take
 * a second Enter.
 */
export function keepFocus() {
  /** @type {EventTarget[]} The element that had it last, and those around that. */
  let path = [];
  addEventListener("focusin", (event) => (path = event.composedPath()));
  new MutationObserver(() => {
    const left = path.find((element) => element instanceof HTMLElement && element.isConnected);
    if (left === path[0] || document.activeElement !== document.body || !(left instanceof HTMLElement))
      return;
    const heir = left.closest("section, main") ?? document.querySelector("main");
    if (!(heir instanceof HTMLElement)) return;
    heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Covers the place of a click for a moment, since not every device counts its clicks.
 * @param {MouseEvent} click
 */
function shield({ clientX, clientY }) {
  const cover = document.createElement("div");
  cover.className = "shield";
  cover.style.translate = `${clientX}px ${clientY}px`;
  cover.addEventListener("mousedown", swallow);
  document.documentElement.append(cover);
  setTimeout(() => cover.remove(), DOUBLE_CLICK_MS);
}
