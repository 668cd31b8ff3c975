// From the owner's pointer and keyboard to a phone's input.

/** @typedef {[x: number, y: number]} Place In device pixels. */
/** @typedef {[Place, ms: number][]} Path */
/**
 * @typedef {object} Input It has exactly one of these.
 * @property {{ at: Place, hold_ms: number }} [tap]
 * @property {{ from: Place, to: Place, duration_ms: number, hold_ms: number }} [swipe]
 * @property {Path} [path]
 * @property {number} [key]
 * @property {string} [text]
 */

/** Android's codes, by the names that `press_key` takes. */
export const KEYS = {
  back: 4,
  home: 3,
  recents: 187,
  wakeup: 224,
  enter: 66,
  backspace: 67,
  forward_del: 112,
  up: 19,
  down: 20,
  left: 21,
  right: 22,
};

/** @type {Record<string, number | undefined>} Tab is not among them, so that the keyboard can leave the field. */
const TYPED_KEYS = {
  Enter: KEYS.enter,
  Backspace: KEYS.backspace,
  Delete: KEYS.forward_del,
  ArrowUp: KEYS.up,
  ArrowDown: KEYS.down,
  ArrowLeft: KEYS.left,
  ArrowRight: KEYS.right,
};

/** Android's own time for a long press. */
const LONG_PRESS_MS = 500;
const LONGEST_STROKE_MS = 10_000;

/** As parts of the screen's shorter side: how far a tap may slip, and a straight stroke may bend. */
const SLIP = 0.025;
const BEND = 0.12;

/** @type {{ began: number, path: Path } | null} */
let stroke = null;
/** @type {Input | null} A tap waits for its click, which does not come if it ends a double click on a button. */
let tapped = null;

/**
 * The listeners for a picture of the screen. A stroke is sent whole, when the pointer lifts.
 * @param {{ width: number, height: number }} size
 * @param {(input: Input) => void} send
 */
export function touches({ width, height }, send) {
  /** @typedef {PointerEvent & { currentTarget: HTMLElement }} Touch */
  /** @param {Touch} event */
  const extend = ({ currentTarget, clientX, clientY, timeStamp }) => {
    const box = currentTarget.getBoundingClientRect();
    /** @type {(share: number, length: number) => number} */
    const within = (share, length) => Math.min(length - 1, Math.max(0, Math.round(share * length)));
    stroke?.path.push([
      [within((clientX - box.left) / box.width, width), within((clientY - box.top) / box.height, height)],
      Math.min(LONGEST_STROKE_MS, Math.round(timeStamp - stroke.began)),
    ]);
  };
  return {
    /** @param {Touch} event */
    onPointerDown(event) {
      if (event.button !== 0 || !event.isPrimary) return;
      event.preventDefault();
      event.currentTarget.setPointerCapture(event.pointerId);
      stroke = { began: event.timeStamp, path: [] };
      extend(event);
      // On a touch screen, that would bring up the keyboard at every tap.
      const typist = event.currentTarget.closest("section")?.querySelector("input");
      if (event.pointerType === "mouse") typist?.focus({ preventScroll: true });
    },
    onPointerMove: extend,
    /** @param {Touch} event */
    onPointerUp(event) {
      extend(event);
      const input = stroke && inputOf(stroke.path, Math.min(width, height));
      [stroke, tapped] = [null, input?.tap?.hold_ms === 0 ? input : null];
      if (input && !tapped) send(input);
    },
    onClick: () => tapped && send(tapped),
    onPointerCancel: () => (stroke = null),
  };
}

/**
 * The listeners for a field that passes on what is typed or pasted into it, and keeps none of it.
 * @param {(input: Input) => void} send
 */
export function typing(send) {
  /** @param {{ currentTarget: HTMLInputElement, isComposing?: boolean }} event */
  const pass = ({ currentTarget: field, isComposing }) => {
    if (isComposing || !field.value) return;
    send({ text: field.value });
    field.value = "";
  };
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const key = TYPED_KEYS[event.key];
    if (key === undefined || event.isComposing || (event.repeat && key === KEYS.enter)) return;
    event.preventDefault();
    send({ key });
  };
  return { onInput: pass, onCompositionEnd: pass, onKeyDown };
}

/**
 * Gives a function that hands inputs to `deliver` one at a time. Text that has piled up goes as one. After a failure
 * the rest is dropped, since it was meant for a screen that did not come.
 * @param {(input: Input) => Promise<unknown>} deliver
 * @param {(error: unknown) => void} fail
 */
export function inTurn(deliver, fail) {
  /** @type {Input[]} */
  const waiting = [];
  let delivered = Promise.resolve();
  const next = async () => {
    try {
      const input = waiting.shift();
      if (input) await deliver(input);
    } catch (error) {
      waiting.length = 0;
      fail(error);
    }
  };
  /** @param {Input} [input] With none, it only waits for those before. */
  return (input) => {
    const last = waiting.at(-1);
    if (last?.text && input?.text) last.text += input.text;
    else if (input) waiting.push({ ...input });
    return (delivered = delivered.then(next));
  };
}

/** @type {(path: Path, side: number) => Input} */
function inputOf(path, side) {
  const [[from], [to, ms]] = [path[0], path[path.length - 1]];
  /** @type {(one: Place, other: Place) => number} */
  const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
  const moved = path.find(([at]) => apart(at, from) > SLIP * side);
  const rested = moved?.[1] ?? ms;
  const hold_ms = rested < LONG_PRESS_MS ? 0 : rested;
  if (!moved) return { tap: { at: from, hold_ms } };
  const hasTurns = path.some(([at]) => apart(from, at) + apart(at, to) - apart(from, to) > BEND * side);
  return hasTurns ? { path } : { swipe: { from, to, duration_ms: Math.max(1, ms - hold_ms), hold_ms } };
}
