// From what the owner does on a screen to a routine. What they type stays in this page's memory: the routine has
// a parameter in its place.

import { KEYS } from "./hand.js";
/** @import { Input } from "./hand.js" */
/** @import { App } from "./views/permissions.js" */

/**
 * @typedef {object} Control
 * @property {string | null} app
 * @property {"other" | "field" | "keyboard" | "pad"} kind
 * @property {string | null} label
 * @property {string | null} id
 * @property {string | null} near
 * @property {boolean | null} checked
 */
/** @typedef {{ tool: string, [argument: string]: unknown }} Step */

/** Shorter text turns up in any label. */
const SHORTEST_TELLING_TEXT = 3;

const UNNAMED = "It has no label or id by which to find it again, so it is not in the routine.";

export class Lesson {
  /** @type {{ key: number, step: Step }[]} */
  steps = [];
  #made = 0;
  /** @type {Map<string, string>} What was typed, by its parameter. */
  #typed = new Map();
  /** @type {string | null} The parameter of the last step, while the owner may be adding to its text. */
  #open = null;
  /** @type {[before: string[], after: string[]]} The characters of that text. */
  #aroundCaret = [[], []];

  /** @param {App[]} apps */
  constructor(apps) {
    this.apps = apps;
  }

  /**
   * Takes an input that only goes on with the typing, and so needs no look at the screen. Gives whether it was one.
   * @param {Input} input
   */
  continues({ text, key }) {
    const name = this.#open;
    if (name === null || this.steps.at(-1)?.step.tool !== "type_text") return false;
    const [before, after] = this.#aroundCaret;
    if (text) for (const character of text) before.push(character);
    else if (key === KEYS.backspace) before.pop();
    else if (key === KEYS.forward_del) after.shift();
    else if (key === KEYS.left) after.unshift(...before.splice(-1));
    else if (key === KEYS.right) before.push(...after.splice(0, 1));
    else return false;
    this.#typed.set(name, [...before, ...after].join(""));
    return true;
  }

  /**
   * Gives why the input is left out, if it is.
   * @param {Input} input
   * @param {Control} control What it landed on.
   */
  note({ tap, swipe, path, key, text }, control) {
    if (text || control.kind === "keyboard") return this.#type(control, text ?? "");
    const in_app = control.app ?? undefined;
    // Even an input that is left out may have moved the focus.
    this.#open = null;
    if (path) return "A stroke with turns may be an unlock pattern, so it is not in the routine.";
    if (swipe) this.#add({ tool: "swipe", in_app, ...strokeOf(swipe) });
    else if (tap) return this.#tap(control, tap.hold_ms);
    else if (key !== KEYS.wakeup) {
      const name = Object.entries(KEYS).find(([, code]) => code === key)?.[0];
      this.#add({ tool: "press_key", in_app: key === KEYS.home ? undefined : in_app, key: name });
    }
  }

  /**
   * Adds a check that the control shows, with its switch as it is now. Gives why it cannot, if so.
   * @param {Partial<Control>} control
   */
  check({ app, label, id, near, checked }) {
    if (!label && !id) return UNNAMED;
    const name = this.#name({ label, id: label ? null : id, near });
    this.#add({ tool: "wait_for", in_app: app ?? undefined, ...name, checked: checked ?? undefined });
  }

  /** @param {number} key */
  remove(key) {
    [this.steps, this.#open] = [this.steps.filter((one) => one.key !== key), null];
  }

  /**
   * In the format of `tapgate learned export`.
   * @param {string} name
   * @param {boolean} restart Whether an app that it opens starts afresh.
   */
  routine(name, restart) {
    const step = this.steps.map((one) =>
      restart && one.step.tool === "launch_app" ? { ...one.step, restart } : one.step,
    );
    const written = JSON.stringify(step).replaceAll("{{", "");
    return { name, parameters: [...this.#typed.keys()].filter((one) => written.includes(`{${one}}`)), step };
  }

  /** @type {(control: Control, hold: number) => string | void} */
  #tap(control, hold) {
    const in_app = control.app ?? undefined;
    if (control.kind === "pad") {
      if (!this.steps.at(-1)?.step.keys)
        this.#add({ tool: "tap", in_app, keys: `{${this.#parameter("keys")}}` });
      return;
    }
    if (!control.label && !control.id) return UNNAMED;
    const app = hold === 0 && this.#opened(control);
    // A routine scrolls to its target by itself, as far as that phone needs.
    while (isScrolling(this.steps.at(-1)?.step)) this.steps.pop();
    if (app) return this.#add({ tool: "launch_app", app });
    const checked = control.checked === null || hold > 0 ? undefined : !control.checked;
    this.#add({ tool: "tap", in_app, ...this.#name(control), checked, hold_ms: hold || undefined });
  }

  /** @type {(field: Control, text: string) => void} */
  #type(field, text) {
    if (this.#open !== null) return;
    const target = { in_app: field.app ?? undefined, ...this.#name(field) };
    // Typing puts the focus on its field by itself.
    if (JSON.stringify(this.steps.at(-1)?.step) === JSON.stringify({ tool: "tap", ...target }))
      this.steps.pop();
    // The target's label no longer holds what was typed before, as the field's own may.
    const name = this.#parameter(target.id ?? target.label ?? "");
    this.#add({ tool: "type_text", ...target, text: `{${name}}` });
    [this.#open, this.#aroundCaret] = [name, [[], []]];
    this.continues({ text });
  }

  /**
   * The app whose icon this is. An icon is elsewhere on another day, and a launcher has none of its own.
   * @param {Control} control
   */
  #opened({ app: front, label }) {
    const launchable = this.apps.filter((app) => app.has_icon);
    /** @param {App} app */
    const isNamed = (app) =>
      app.label
        ? app.label === label
        : app.package.split(".").at(-1) === label?.toLowerCase().replaceAll(" ", "");
    const named = new Set(launchable.filter(isNamed).map((app) => app.package));
    return named.size === 1 && !launchable.some((app) => app.package === front) && [...named][0];
  }

  /** @param {Partial<Control>} control */
  #name({ label, id, near }) {
    const [shown, beside] = [label, near].map((text) => (text ? this.#withParameters(text) : undefined));
    return { label: shown, id: id?.replaceAll("{", "{{"), near: beside };
  }

  /**
   * A label may show what was typed before, in any case.
   * @param {string} label
   */
  #withParameters(label) {
    const typed = [...this.#typed]
      .map(([name, text]) => [name, text.trim().toLowerCase()])
      .filter(([, text]) => text.length >= SHORTEST_TELLING_TEXT || text === label.toLowerCase())
      .toSorted(([, one], [, other]) => other.length - one.length);
    const pattern = new RegExp([...typed.map(([, text]) => RegExp.escape(text)), "\\{"].join("|"), "giu");
    return label.replace(pattern, (found) => {
      const name = typed.find(([, text]) => text === found.toLowerCase())?.[0];
      return name ? `{${name}}` : "{{";
    });
  }

  /** @param {string} hint */
  #parameter(hint) {
    const stem =
      hint
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.slice(0, 3)
        .join("_") ?? "text";
    let name = stem;
    for (let number = 2; this.#typed.has(name); number += 1) name = `${stem}${number}`;
    this.#typed.set(name, "");
    return name;
  }

  /** @param {Step} step */
  #add(step) {
    this.steps.push({ key: (this.#made += 1), step: JSON.parse(JSON.stringify(step)) });
    this.#open = null;
  }
}

/** @param {Step | undefined} step */
const isScrolling = (step) =>
  step?.tool === "swipe" && (step.direction === "up" || step.direction === "down");

/** @param {NonNullable<Input["swipe"]>} swipe */
function strokeOf({ from: [x1, y1], to: [x2, y2], hold_ms }) {
  if (hold_ms > 0) return { x1, y1, x2, y2, hold_ms, device_pixels: true };
  if (Math.abs(x2 - x1) > Math.abs(y2 - y1)) return { direction: x2 > x1 ? "right" : "left" };
  return { direction: y2 > y1 ? "down" : "up" };
}
