// Building the page. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{ length: number, [index: number]: Child }} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** They would let a name reorder the words around it. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

const NOTICE_MS = 5000;

export const notices = h("div.notices", { "aria-live": "polite" });

/**
 * @param {string} selector A tag and its classes, such as `p.muted`.
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, attributes, children);
}

/**
 * As {@link h}, for a drawing.
 * @param {string} selector
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

/**
 * Replaces what an element holds. The keyboard's focus goes on to the control with the same `data-key`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...nodes(children));
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * @param {string} text
 * @param {"good" | "bad"} tone A bad one stays until it is closed.
 */
export function notify(text, tone = "good") {
  const close = h("button.quiet", { "aria-label": "Close" }, "×");
  const notice = h(`div.notice.${tone}`, {}, h("span", {}, text), close);
  close.addEventListener("click", () => notice.remove());
  if (tone === "good") setTimeout(() => notice.remove(), NOTICE_MS);
  notices.replaceChildren(notice);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const problem = (error) => h("p.callout.bad", { role: "alert" }, messageOf(error));

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);

/** @type {(title: string, ...hint: Child[]) => HTMLElement} */
export const empty = (title, ...hint) => h("div.empty", {}, h("strong", {}, title), h("p", {}, hint));

/** @type {(text: string) => HTMLElement} */
export const code = (text) => h("code", {}, text);

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) => h("section.card", {}, h("h2", {}, title), children);

/** @type {(main: Child, ...controls: Child[]) => HTMLElement} */
export const row = (main, ...controls) =>
  h("div.row", {}, h("div.grow", {}, main), h("div.controls", {}, controls));

/** @type {(pairs: Record<string, Child>) => HTMLElement} */
export const facts = (pairs) =>
  h(
    "dl",
    {},
    Object.entries(pairs).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );

/** @type {(lines: string[]) => HTMLElement} */
export const bullets = (lines) =>
  h(
    "ul",
    {},
    lines.map((line) => h("li", {}, line)),
  );

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} */
export function table(headings, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((cells) =>
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ),
  );
  return h("div.scrolls", {}, h("table", {}, head, body));
}

/** @param {string} timestamp */
export function time(timestamp) {
  const date = new Date(timestamp);
  const text =
    date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
  return h("time", { datetime: timestamp }, text);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {string[]} classes
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, classes, attributes, children) {
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @type {(child: Child) => (Node | string)[]} */
function nodes(child) {
  if (child instanceof Node) return [child];
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child === false || child == null ? [] : [String(child).replace(DIRECTION_CONTROLS, "\ufffd")];
}
