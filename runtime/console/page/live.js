// Parts of the page that follow the host, and controls that change it.

import { h, messageOf, notify, problem, show } from "./dom.js";
/** @import { Attributes, Child } from "./dom.js" */

/** @type {WeakMap<Element, () => Promise<void>>} */
const updates = new WeakMap();

/** Has every part that is on the page look again. */
export function refresh(within = document.body) {
  for (const part of within.querySelectorAll(".live")) void updates.get(part)?.();
}

/**
 * A part that is drawn again whenever what it loads has changed, and is otherwise left alone.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} draw
 */
export function live(load, draw) {
  const part = h("div.live");
  let [shown, isLoading, isBehind] = ["", false, false];
  const update = async () => {
    isBehind = isLoading;
    if (isLoading) return;
    isLoading = true;
    const [state, drawn] = await load().then(
      (data) => /** @type {const} */ ([JSON.stringify([data]), () => draw(data)]),
      (error) => /** @type {const} */ ([messageOf(error), () => problem(error)]),
    );
    isLoading = false;
    if (state !== shown) show(part, drawn());
    shown = state;
    if (isBehind) await update();
  };
  updates.set(part, update);
  void update();
  return part;
}

/**
 * @param {string} label
 * @param {() => unknown} work
 * @param {{ tone?: string, about?: string, key?: string, confirm?: string }} options `about` tells it from others
 *   with its label, and `key` keeps the focus on one whose label changes.
 */
export function button(label, work, { tone = "plain", about = "", key = label, confirm } = {}) {
  const name = about && `${label} ${about}`;
  const control = h(
    `button.${tone}`,
    { type: "button", "aria-label": name || null, "data-key": key + about },
    label,
  );
  control.addEventListener("click", () => {
    if (!confirm || window.confirm(confirm)) void act(control, work);
  });
  return control;
}

/**
 * @param {string} label
 * @param {boolean} on
 * @param {(on: boolean) => unknown} set
 */
export function toggle(label, on, set, about = "") {
  const name = `${label} ${about}`.trim();
  const state = { role: "switch", "aria-checked": String(on), "aria-label": name, "data-key": name };
  const control = h("button.switch", state, h("span.track"), label);
  control.addEventListener("click", () => act(control, () => set(!on)));
  return control;
}

/**
 * @param {string} verb
 * @param {Child[]} fields
 * @param {(values: Record<string, string>) => unknown} submit The form is emptied once it has succeeded.
 */
export function form(verb, fields, submit) {
  const send = h("button.primary", {}, verb);
  const element = /** @type {HTMLFormElement} */ (h("form", { autocomplete: "off" }, fields, send));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = Object.fromEntries(
      [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]),
    );
    void act(send, async () => {
      await submit(values);
      element.reset();
    });
  });
  return element;
}

/** @type {(label: string, name: string, attributes?: Attributes, tag?: string) => HTMLElement} */
export const field = (label, name, attributes = {}, tag = "input") =>
  h("label", {}, label, h(tag, { name, spellcheck: "false", ...attributes }));

/** @type {(label: string, name: string, choices: string[]) => HTMLElement} */
export const choice = (label, name, choices) =>
  h(
    "label",
    {},
    label,
    h(
      "select",
      { name },
      choices.map((one) => h("option", {}, one)),
    ),
  );

/**
 * @param {string} text
 * @param {string} about
 */
export function copyable(text, about) {
  const copy = () => navigator.clipboard.writeText(text).then(() => notify("Copied."));
  return h("div.copyable", {}, h("pre", {}, text), button("Copy", copy, { about }));
}

/**
 * A busy control keeps the focus, which a disabled one would lose.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 */
async function act(control, work) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    notify(messageOf(error), "bad");
  }
  control.ariaDisabled = null;
  refresh();
}
