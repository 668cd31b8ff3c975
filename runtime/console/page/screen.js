// A phone's screen, with its refs and the last tap drawn on it.

import { component, h, time } from "./dom.js";
import { follow, media } from "./host.js";
import { Kept, useLive } from "./live.js";
import { useEffect, useLayoutEffect, useMemo } from "./vendor/hooks.js";
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} View In device pixels.
 * @property {number} width
 * @property {number} height
 * @property {{ name: string, bounds: number[] }[]} marks
 * @property {boolean} marks_are_old
 * @property {{ x: number, y: number, time: string } | null} tap
 */
/** @typedef {{ view?: View, jpeg?: string, problem?: string, is_silent?: boolean }} Frame The JPEG is in base64. */

/** @type {Map<string, Kept<Frame>>} */
const frames = new Map();

/** Counts the owner's wishes for a new look, for a screen that has changed without saying so. */
export const looks = new Kept(0);

/** @param {string} device */
export function frameOf(device) {
  const frame = frames.get(device) ?? new Kept(/** @type {Frame} */ ({}));
  frames.set(device, frame);
  return frame;
}

/**
 * Keeps these phones' frames up to date, for as long as the page can be seen.
 * @param {string[]} devices
 */
export function useScreens(devices) {
  useEffect(() => {
    let following = new AbortController();
    /** @param {string | null} line */
    const take = (line) => {
      const frame = line && JSON.parse(line);
      if (frame) frameOf(frame.device).set(frame);
    };
    const restart = () => {
      following.abort();
      following = new AbortController();
      if (!document.hidden && devices.length > 0) void follow("screens", devices, take, following.signal);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      following.abort();
    };
  }, [JSON.stringify(devices), looks.use()]);
  // An old picture must not pass for the present one when the page is opened again.
  useEffect(() => () => frames.clear(), []);
}

/**
 * An address for as long as the component shows this blob.
 * @param {Blob | undefined} blob
 */
export function useAddress(blob) {
  const address = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useLayoutEffect(() => () => void (address && URL.revokeObjectURL(address)), [address]);
  return address;
}

export const screen = component(
  /**
   * @param {{ frame: Frame, alt: string, caption?: Child, hand?: Record<string, unknown> }} properties With a
   *   `hand`, which is the listeners of the owner's own touches, nothing is drawn over the picture.
   */
  ({ frame: { view, jpeg, problem }, alt, caption, hand }) => {
    const src = useAddress(useMemo(() => (jpeg ? decoded(jpeg) : undefined), [jpeg]));
    if (!view) return h("figure.screen", {}, h("div.glass", {}, h("p", {}, problem)));
    const { width, height, tap } = view;
    return h(
      width > height ? "figure.screen.wide" : "figure.screen",
      { style: { "--ratio": String(width / height) } },
      h(
        "div.glass",
        {},
        h("img", { src, alt, width, height, draggable: false, ...hand }),
        !hand && overlay(view),
      ),
      h("figcaption", {}, tap && !hand && (caption ?? ["Last tap at ", time(tap.time)])),
    );
  },
);

export const screenAtRequest = component(
  /** @param {{ id: string }} request */
  ({ id }) => {
    const load = async () => JSON.parse(await (await media({ of: "request", id })).text());
    const { data, error } = useLive(load, { once: true });
    const frame = data ?? { problem: error };
    return screen({ frame, alt: "The screen when this was asked", caption: "It would touch the ring" });
  },
);

/** @param {string} base64 */
function decoded(base64) {
  const text = atob(base64);
  return new Blob([new Uint8Array(text.length).map((_, place) => text.charCodeAt(place))]);
}

/** @param {View} view */
function overlay({ width, height, marks, marks_are_old, tap }) {
  const unit = Math.min(width, height) / 28;
  const boxes = marks.map(({ name, bounds: [left, top, right, bottom] }) => {
    const tag = unit * (0.6 * name.length + 0.6);
    // The tag of a small control, such as a switch, would hide its state.
    const end = right - left < 3 * tag && left > tag ? left : right;
    return h(
      "g",
      { key: name },
      h("rect.box", { x: left, y: top, width: right - left, height: bottom - top, rx: unit / 4 }),
      h("rect.tag", { x: end - tag, y: top, width: tag, height: unit * 1.35, rx: unit / 4 }),
      h("text", { x: end - tag / 2, y: top + unit, "font-size": unit }, name),
    );
  });
  return h(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    h(marks_are_old ? "g.old" : "g", {}, boxes),
    tap && [1.7, 0.5].map((radius) => h("circle.tap", { cx: tap.x, cy: tap.y, r: unit * radius })),
  );
}
