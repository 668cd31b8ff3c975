// State that the page follows: the host's, and its own.

import { component, h, messageOf, problem } from "./dom.js";
import { useEffect, useLayoutEffect, useReducer, useRef, useState } from "./vendor/hooks.js";
/** @import { Child } from "./dom.js" */

/**
 * @template T
 * @typedef {{ data?: T, error?: string }} Loaded It has neither until the first answer.
 */

/** How often a list that is held looks whether it is still being read. */
const HOLDING_MS = 500;

/** @type {Set<{ update: () => Promise<void>, whileHidden: boolean }>} */
const followers = new Set();

/** Has every part of the page look again. */
export const refresh = () =>
  Promise.all([...followers].filter((one) => one.whileHidden || !document.hidden).map((one) => one.update()));

/**
 * What `load` gives, again whenever the host may have changed or `key` has. An answer never overtakes a later one.
 * @template T
 * @param {() => Promise<T>} load
 * @param {{ key?: unknown, whileHidden?: boolean, once?: boolean }} options With `once`, it does not follow the host.
 * @returns {Loaded<T>}
 */
export function useLive(load, { key, whileHidden = false, once = false } = {}) {
  const [loaded, setLoaded] = useState(/** @type {Loaded<T>} */ ({}));
  const latest = useRef(load);
  latest.current = load;
  const [follower] = useState(() => {
    let [running, isQueued] = [Promise.resolve(), false];
    const run = async () => {
      isQueued = false;
      const next = await latest.current().then(
        (data) => ({ data }),
        (error) => ({ error: messageOf(error) }),
      );
      setLoaded((shown) => (isSame(shown, next) ? shown : next));
    };
    const update = () => {
      if (!isQueued) [running, isQueued] = [running.then(run), true];
      return running;
    };
    return { update, whileHidden };
  });
  useLayoutEffect(() => {
    void follower.update();
    if (!once) followers.add(follower);
    return () => void followers.delete(follower);
  }, [key]);
  return loaded;
}

/**
 * @template T
 * @param {Loaded<T>} loaded
 * @param {(data: T) => Child} draw
 */
export const shown = ({ data, error }, draw) => (error ? problem(error) : data !== undefined && draw(data));

/**
 * State that outlasts the part of the page that shows it.
 * @template T
 */
export class Kept {
  /** @type {Set<(nothing: void) => void>} */
  #users = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (Object.is(value, this.value)) return;
    this.value = value;
    this.#users.forEach((redraw) => redraw());
  }

  /** The value, for a component that is to be drawn again when it changes. */
  use() {
    const [, redraw] = useReducer((count) => count + 1, 0);
    useLayoutEffect(() => {
      this.#users.add(redraw);
      return () => void this.#users.delete(redraw);
    }, [this]);
    return this.value;
  }
}

/**
 * Rows that come at the top would push down the one that is being read. So while the pointer is on a row, text is
 * selected or the top is scrolled away, the children stay as they were, until `asked` changes.
 */
export const steady = component(
  /** @param {{ latest: unknown, asked: unknown, children: Child }} now */
  (now) => {
    const [area, held] = [useRef(/** @type {HTMLElement | null} */ (null)), useRef(now)];
    const [, redraw] = useReducer((count) => count + 1, 0);
    const isBehind =
      now.latest !== held.current.latest && now.asked === held.current.asked && isRead(area.current);
    if (!isBehind) held.current = now;
    useEffect(() => {
      const timer = isBehind ? setInterval(redraw, HOLDING_MS) : undefined;
      return () => clearInterval(timer);
    }, [isBehind]);
    const catchUp = () => {
      held.current = now;
      area.current?.scrollIntoView({ block: "nearest" });
      redraw(null);
    };
    return h(
      "div.stack",
      { ref: area },
      held.current.children,
      isBehind && h("button.primary.floating", { onClick: catchUp }, "Show the new calls"),
    );
  },
);

/** @param {HTMLElement | null} area */
function isRead(area) {
  const selection = getSelection();
  return (
    area !== null &&
    (area.querySelector(":is(.row, tbody):hover") !== null ||
      area.getBoundingClientRect().top < 0 ||
      (selection?.isCollapsed === false && area.contains(selection.anchorNode)))
  );
}

/** @type {(one: Loaded<unknown>, other: Loaded<unknown>) => boolean} */
const isSame = (one, other) =>
  one.error === other.error && (one.data === other.data || JSON.stringify(one) === JSON.stringify(other));
