// The controls that change the host.

import { component, h, messageOf, problem } from "./dom.js";
import { refresh } from "./live.js";
import { dismiss, notify } from "./notices.js";
import { useState } from "./vendor/hooks.js";
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Options
 * @property {string} [tone]
 * @property {string} [about] It tells the control from others with its label.
 * @property {string | false} [confirm] What the owner is asked first.
 * @property {Record<string, unknown>} [attributes]
 */

/** A control stays busy until the page shows what it did, unless a phone is slow to say. */
const REDRAWING_MS = 1000;

/** How many actions the owner has finished on this page. */
export let actions = 0;

const pressable = component(
  /** @param {Options & { work: () => unknown, children: Child }} properties */
  ({ work, tone = "plain", confirm, attributes, children }) => {
    const [state, act] = useAction((message) => notify(message, "bad"));
    const all = { type: "button", ...state, ...attributes };
    const onClick = () => !all["aria-disabled"] && (!confirm || window.confirm(confirm)) && act(work);
    return h(`button.${tone}`, { ...all, onClick }, children);
  },
);

/** @type {(label: string, work: () => unknown, options?: Options) => Child} */
export function button(label, work, { about, attributes, ...options } = {}) {
  const named = { "aria-label": about && `${label} ${about}`, ...attributes };
  return pressable({ work, ...options, attributes: named, children: label });
}

/** @type {(label: string, on: boolean, set: (on: boolean) => unknown, about?: string) => Child} */
export function toggle(label, on, set, about = "") {
  const attributes = { role: "switch", "aria-checked": on, "aria-label": `${label} ${about}`.trim() };
  return pressable({ work: () => set(!on), tone: "switch", attributes, children: [h("span.track"), label] });
}

/** @typedef {(values: Record<string, string>) => unknown} Submit The form is emptied unless it gives false. */

const submittable = component(
  /** @param {{ verb: string, fields: Child[], submit: Submit }} properties */
  ({ verb, fields, submit }) => {
    const [error, setError] = useState("");
    const [state, act] = useAction(setError);
    /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
    const onSubmit = (event) => {
      event.preventDefault();
      const element = event.currentTarget;
      const values = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);
      if (state["aria-busy"]) return;
      setError("");
      void act(async () => (await submit(Object.fromEntries(values))) !== false && element.reset());
    };
    const attributes = { autocomplete: "off", onSubmit, onInput: () => setError("") };
    return h("form", attributes, fields, h("button.primary", state, verb), error && problem(error));
  },
);

/** @type {(verb: string, fields: Child[], submit: Submit) => Child} */
export const form = (verb, fields, submit) => submittable({ verb, fields, submit });

/** @type {(label: string, name: string, attributes?: Record<string, unknown>, tag?: string) => Child} */
export const field = (label, name, attributes = {}, tag = "input") =>
  h("label", {}, label, h(tag, { name, spellcheck: false, ...attributes }));

/** @typedef {string | [value: string, label: string]} Option */

/** @type {(label: string, name: string, choices: Option[], attributes?: Record<string, unknown>) => Child} */
export const choice = (label, name, choices, attributes = {}) =>
  h("label", {}, label, h("select", { name, "aria-label": label, ...attributes }, choices.map(option)));

/** @type {(id: string, choices: Option[]) => Child} For the fields that have this id as their `list`. */
export const suggestions = (id, choices) => h("datalist", { id }, choices.map(option));

/** @type {(label: string, attributes: Record<string, unknown>) => Child} */
export const checkbox = (label, attributes) =>
  h("label.check", {}, h("input", { type: "checkbox", ...attributes }), label);

/** @type {(label: string, value: string, set: (value: string) => void) => Child} */
export const search = (label, value, set) =>
  field(label, "words", { type: "search", value, onInput: withValue(set) });

/** @type {(take: (value: string) => void) => (event: { currentTarget: HTMLInputElement }) => void} */
export const withValue = (take) => (event) => take(event.currentTarget.value);

/**
 * @param {string} text
 * @param {string} about
 */
export function copyable(text, about) {
  const copy = () => navigator.clipboard.writeText(text).then(() => notify("Copied."));
  return h("div.copyable", {}, h("pre", {}, text), button("Copy", copy, { about }));
}

/** @param {Option} one */
function option(one) {
  const [value, label] = typeof one === "string" ? [one, one] : one;
  return h("option", { key: value, value }, label);
}

/**
 * Gives a control's attributes, and the way to do its work. A busy control keeps the focus, which a disabled one
 * would lose.
 * @param {(message: string) => void} fail
 */
function useAction(fail) {
  const [isBusy, setBusy] = useState(false);
  /** @param {() => unknown} work */
  const act = async (work) => {
    setBusy(true);
    dismiss();
    try {
      await work();
    } catch (error) {
      fail(messageOf(error));
    }
    actions += 1;
    await Promise.race([refresh(), new Promise((resolve) => setTimeout(resolve, REDRAWING_MS))]);
    setBusy(false);
  };
  return /** @type {const} */ ([{ "aria-disabled": isBusy || null, "aria-busy": isBusy || null }, act]);
}
