import { button } from "../controls.js";
import { code, component, empty, facts, h, muted } from "../dom.js";
import { ask } from "../host.js";
import { useLive } from "../live.js";
import { notify } from "../notices.js";
import { screenAtRequest } from "../screen.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { searchLog } from "./activity.js";
import { send } from "./teaching.js";
/** @import { Page } from "../main.js" */
/** @import { Device } from "./phones.js" */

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
 * @property {string} [message] The assistant's own words, if it is handing the phone over.
 */

/** A request that has just moved under the pointer must not get the yes that was meant for another. */
const SETTLING_MS = 600;

const COUNTDOWN_MS = 250;

/** More than one client ends between two looks at the log. */
const MOST_ENDINGS = 200;

const ENDINGS = {
  refused: "it was then refused",
  failed: "it then failed",
  cancelled: "it was then cancelled",
};

/** How the same client's other requests end. */
const NOT_ALLOWED = /the owner (said no|did not answer)/;

/** @type {Set<{ request: Request, after: number, time: number }>} The yeses whose calls have yet to end. */
const allowed = new Set();

/** @param {Page} page */
export const requests = (page) =>
  page.waiting.length > 0
    ? waitingRequests(page)
    : empty("Nothing is waiting", "A call of a tool whose rule is ", code("ask"), " appears here.");

/** @param {Page} page */
export const waitingRequests = ({ waiting, devices }) =>
  waiting.map((request, place) => {
    const phone = devices.data?.find((one) => request.device === (one.name ?? one.serial));
    return requestCard({ key: request.id, request, place, phone });
  });

/** Says so when a call that the owner allowed comes to nothing, as when the screen has changed meanwhile. */
export function useAllowedCalls() {
  useLive(async () => {
    for (const yes of allowed) {
      const { client, tool, action } = yes.request;
      const { entries, latest } = await searchLog({ client, after: yes.after, limit: MOST_ENDINGS });
      const begun = entries
        .map(([, entry]) => entry)
        .filter((entry) => entry.tool === tool && Date.parse(entry.time) <= yes.time);
      const ended = begun.findLast((entry) => !NOT_ALLOWED.test(entry.message ?? ""));
      yes.after = latest;
      if (!ended) continue;
      allowed.delete(yes);
      if (ended.outcome !== "done")
        notify(`You allowed it to ${action}, but ${ENDINGS[ended.outcome]}. ${ended.message ?? ""}`, "bad");
    }
  });
}

const requestCard = component(
  /** @param {{ request: Request, place: number, phone?: Device }} properties */
  ({ request, place, phone }) => {
    const { id, client, tool, device, app, action, reason, only_once, expires, message } = request;
    const [settledAt, settle] = useState(-1);
    useEffect(() => {
      const timer = setTimeout(settle, SETTLING_MS, place);
      return () => clearTimeout(timer);
    }, [place]);
    const attributes = settledAt === place ? {} : { "aria-disabled": true };
    /** @param {string} answer */
    const allow = async (answer) => {
      const yes = { request, after: (await searchLog({ limit: 0 })).latest, time: Date.now() };
      await ask("answer", { id, answer });
      allowed.add(yes);
    };
    const deny = () => ask("answer", { id, answer: "no" });
    const takeOver = async () => {
      await ask("take_over", { device });
      location.hash = "phones";
    };
    const finish = () => send(phone?.serial ?? "").then(() => ask("answer", { id, answer: "once" }));
    const question = () => [
      h("h2", {}, "Allow it to ", action, "?"),
      h("p", {}, "It asks because ", reason, "."),
      facts({ Client: client, Tool: code(tool), Phone: device, App: app }),
      h(
        "div.controls",
        {},
        button("Allow once", () => allow("once"), { tone: "primary", attributes }),
        !only_once && button("Allow for this session", () => allow("session"), { attributes }),
        button("Deny", deny, { tone: "danger" }),
      ),
    ];
    const handover = () => [
      h("h2", {}, "An assistant hands you the phone"),
      muted("These are the assistant's words, and not tapgate's:"),
      h("blockquote.written", {}, message),
      facts({ Client: client, Phone: device }),
      h(
        "div.controls",
        {},
        !phone?.taken_over && button("Take over", takeOver, { tone: "primary" }),
        button("I am done", finish, { tone: phone?.taken_over ? "primary" : "plain", attributes }),
        button("Decline", deny, { tone: "danger" }),
      ),
    ];
    return h(
      "section.card.request",
      { "aria-label": "Request" },
      h("div.stack.grow", {}, countdown({ end: Date.parse(expires) }), message ? handover() : question()),
      device && screenAtRequest({ id }),
    );
  },
);

const countdown = component(
  /** @param {{ end: number }} properties */
  ({ end }) => {
    const secondsLeft = () => Math.max(0, Math.ceil((end - Date.now()) / 1000));
    const [left, setLeft] = useState(secondsLeft);
    useEffect(() => {
      const timer = setInterval(() => setLeft(secondsLeft()), COUNTDOWN_MS);
      return () => clearInterval(timer);
    }, []);
    return h("p", {}, h("span.badge.warn", { role: "timer" }, `${left} s to answer`));
  },
);
