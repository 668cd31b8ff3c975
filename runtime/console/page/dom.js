// Describing the page, for Preact to draw. A string only ever becomes a text node or an attribute's value.

import { createElement } from "./vendor/preact.js";

/** @typedef {import("./vendor/preact.js").ComponentChildren} Child */

/** They would let a name reorder the words around it. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * @param {string} selector A tag and its classes, such as `p.muted`.
 * @param {Record<string, unknown>} attributes Each item of a list that can change needs a `key`.
 * @param {Child[]} children
 * @returns {Child}
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return createElement(tag, { class: classes.join(" ") || null, ...attributes }, ...children.map(harmless));
}

/**
 * A part of the page with state of its own, as a function to call.
 * @template {object} Properties
 * @param {(properties: Properties) => Child} draw
 * @returns {(properties: Properties & { key?: unknown }) => Child}
 */
export const component = (draw) => (properties) => createElement(draw, /** @type {any} */ (properties));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const problem = (error) => h("p.callout.bad", { role: "alert" }, messageOf(error));

/** @type {(text: string, tone?: string) => Child} */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);

/** @type {(title: string, ...hint: Child[]) => Child} */
export const empty = (title, ...hint) => h("div.empty", {}, h("strong", {}, title), h("p", {}, hint));

/** @type {(text: string) => Child} */
export const code = (text) => h("code", {}, text);

/** @type {(...text: Child[]) => Child} */
export const muted = (...text) => h("p.muted", {}, text);

/** @type {(title: Child, ...children: Child[]) => Child} */
export const card = (title, ...children) => h("section.card", {}, h("h2", {}, title), children);

/** @type {(key: string | number, main: Child, ...controls: Child[]) => Child} */
export const row = (key, main, ...controls) =>
  h("div.row", { key }, h("div.grow", {}, main), h("div.controls", {}, controls));

/** @type {(pairs: Record<string, Child>) => Child} */
export const facts = (pairs) =>
  h(
    "dl",
    {},
    Object.entries(pairs).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );

/** @type {(lines: string[]) => Child} */
export const bullets = (lines) =>
  h(
    "ul",
    {},
    lines.map((line) => h("li", {}, line)),
  );

/** @param {string} timestamp */
export function time(timestamp) {
  const date = new Date(timestamp);
  const text =
    date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
  return h("time", { datetime: timestamp }, text);
}

/**
 * A call's arguments as a person would write them, such as: label “Battery”, count 2.
 * @param {unknown} value
 * @returns {Child}
 */
export function inWords(value) {
  if (typeof value === "string") return value === "(hidden)" ? value : `“${value}”`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || typeof value !== "object") return String(value ?? "none");
  return Object.entries(value).map(([name, part], place) => [
    place > 0 && ", ",
    !Array.isArray(value) && h("span.muted", {}, name.replaceAll("_", " "), " "),
    part instanceof Object ? ["(", inWords(part), ")"] : inWords(part),
  ]);
}

/** @type {(child: Child) => Child} */
function harmless(child) {
  if (Array.isArray(child)) return child.map(harmless);
  return typeof child === "string" ? child.replace(DIRECTION_CONTROLS, "\ufffd") : child;
}
