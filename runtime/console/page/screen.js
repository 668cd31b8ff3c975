// A phone's screen, with its refs and the last tap drawn on it.

import { h, messageOf, show, svg, time } from "./dom.js";
import { media } from "./host.js";
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} View In device pixels.
 * @property {number} width
 * @property {number} height
 * @property {{ name: string, bounds: number[] }[]} marks
 * @property {boolean} marks_are_old
 * @property {{ x: number, y: number, time: string } | null} tap
 */

const NEWLINE = 10;

/** The least pause between pictures. A slow phone gets as long as its picture took, and so stays free for calls. */
const PAUSE_MS = 400;

/** @param {string} tapped */
const lastTap = (tapped) => ["Last tap at ", time(tapped)];

/**
 * A screen that follows the phone for as long as it is on a page that can be seen.
 * @param {string} device
 */
export function liveScreen(device) {
  const figure = h("figure.screen", {}, h("div.glass"));
  const look = async () => {
    if (!figure.isConnected) return;
    const began = performance.now();
    if (!document.hidden) await paint(figure, { of: "phone", device }, `The screen of ${device}`, lastTap);
    setTimeout(look, Math.max(PAUSE_MS, performance.now() - began));
  };
  setTimeout(look);
  return figure;
}

/** @param {string} id */
export function screenAtRequest(id) {
  const figure = h("figure.screen", {}, h("div.glass"));
  void paint(
    figure,
    { of: "request", id },
    "The screen when this was asked",
    () => "It would touch the ring",
  );
  return figure;
}

/**
 * @param {Blob} jpeg
 * @param {string} alt
 */
export async function picture(jpeg, alt) {
  const image = /** @type {HTMLImageElement} */ (h("img", { src: URL.createObjectURL(jpeg), alt }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

/**
 * @param {HTMLElement} figure
 * @param {object} wanted
 * @param {string} alt
 * @param {(tapped: string) => Child} caption What the ring on the picture marks.
 */
async function paint(figure, wanted, alt, caption) {
  try {
    const both = await media(wanted);
    const end = new Uint8Array(await both.arrayBuffer()).indexOf(NEWLINE);
    /** @type {View} */
    const view = JSON.parse(await both.slice(0, end).text());
    const image = await picture(both.slice(end + 1), alt);
    show(
      figure,
      h("div.glass", {}, image, overlay(view)),
      view.tap && h("figcaption", {}, caption(view.tap.time)),
    );
  } catch (error) {
    show(figure, h("div.glass", {}, h("p", {}, messageOf(error))));
  }
}

/** @param {View} view */
function overlay({ width, height, marks, marks_are_old, tap }) {
  const unit = Math.min(width, height) / 28;
  const boxes = marks.map(({ name, bounds: [left, top, right, bottom] }) => {
    const tag = unit * (0.6 * name.length + 0.6);
    // The tag of a small control, such as a switch, would hide its state.
    const end = right - left < 3 * tag && left > tag ? left : right;
    return [
      svg("rect.box", { x: left, y: top, width: right - left, height: bottom - top, rx: unit / 4 }),
      svg("rect.tag", { x: end - tag, y: top, width: tag, height: unit * 1.35, rx: unit / 4 }),
      svg("text", { x: end - tag / 2, y: top + unit, "font-size": unit }, name),
    ];
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    svg(marks_are_old ? "g.old" : "g", {}, boxes),
    tap && [1.7, 0.5].map((radius) => svg("circle.tap", { cx: tap.x, cy: tap.y, r: unit * radius })),
  );
}
