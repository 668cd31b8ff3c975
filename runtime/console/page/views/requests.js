import { code, empty, facts, h } from "../dom.js";
import { ask } from "../host.js";
import { button, live } from "../live.js";
import { screenAtRequest } from "../screen.js";
/** @import { Child } from "../dom.js" */

/**
 * @typedef {object} Request
 * @property {string} id
 * @property {string} client
 * @property {string} tool
 * @property {string | null} device
 * @property {string | null} app
 * @property {string} action
 * @property {string} reason
 * @property {boolean} only_once
 * @property {string} expires
 */

/** A request that has just moved under the pointer must not get the yes that was meant for another. */
const SETTLING_MS = 600;

const COUNTDOWN_MS = 250;

export const requests = () =>
  waitingRequests(
    empty("Nothing is waiting", "A call of a tool whose rule is ", code("ask"), " appears here."),
  );

/** @param {Child} whenNone */
export function waitingRequests(whenNone) {
  /** @type {() => Promise<Request[]>} */
  const load = () => ask("requests");
  return live(load, (waiting) => (waiting.length > 0 ? waiting.map(request) : whenNone));
}

/** @param {Request} request */
function request({ id, client, tool, device, app, action, reason, only_once, expires }) {
  /** @type {(label: string, answer: string, tone?: string) => HTMLElement} */
  const reply = (label, answer, tone) =>
    button(label, () => ask("answer", { id, answer }), { tone, key: id + answer });
  const yeses = [reply("Allow once", "once", "primary")];
  if (!only_once) yeses.push(reply("Allow for this session", "session"));
  for (const yes of yeses) {
    yes.ariaDisabled = "true";
    setTimeout(() => (yes.ariaDisabled = null), SETTLING_MS);
  }
  return h(
    "section.card.request",
    { "aria-label": "Request" },
    h(
      "div.stack.grow",
      {},
      countdown(Date.parse(expires)),
      h("h2", {}, "Allow it to ", action, "?"),
      h("p", {}, "It asks because ", reason, "."),
      facts({ Client: client, Tool: code(tool), Phone: device, App: app }),
      h("div.controls", {}, yeses, reply("Deny", "no", "danger")),
    ),
    device && screenAtRequest(id),
  );
}

/** @param {number} end */
function countdown(end) {
  const timer = h("span.badge.warn", { role: "timer" });
  const tick = () => {
    timer.textContent = `${Math.max(0, Math.ceil((end - Date.now()) / 1000))} s to answer`;
    setTimeout(() => timer.isConnected && tick(), COUNTDOWN_MS);
  };
  tick();
  return h("p", {}, timer);
}
