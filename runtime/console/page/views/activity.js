import { badge, card, code, empty, h, notify, row, table, time } from "../dom.js";
import { ask } from "../host.js";
import { button, live } from "../live.js";

/**
 * @typedef {object} Entry
 * @property {string} time
 * @property {string} client
 * @property {string} tool
 * @property {string | null} device
 * @property {unknown} arguments
 * @property {keyof typeof TONES} outcome
 * @property {string | null} message
 * @property {number} duration_ms
 * @property {boolean} irreversible
 */
/** @typedef {{ id: number, time: string, client: string, label: string }} Change */

const TONES = { done: "good", refused: "warn", failed: "bad", cancelled: "plain" };

/** How many calls, and how many changes, are shown at first and added by each "Show more". */
const CALLS_A_PAGE = 100;
const CHANGES_A_PAGE = 5;
const LATEST_CALLS = 8;

const noCalls = () => empty("No calls yet", "They appear here as they are made.");

export function activity() {
  let [calls, changes] = [CALLS_A_PAGE, CHANGES_A_PAGE];
  /** @type {() => Promise<Change[]>} */
  const loadChanges = async () => (await ask("undo_stack")).slice(0, changes + 1);
  const undoable = live(
    loadChanges,
    (stack) =>
      stack.length > 0 &&
      card(
        "Can be undone",
        stack.slice(0, changes).map(change),
        stack.length > changes &&
          button("Show more", () => (changes *= 2), { tone: "quiet", about: "changes" }),
      ),
  );
  const log = live(
    () => latest(calls + 1),
    (entries) =>
      entries.length === 0
        ? noCalls()
        : card(
            "Calls",
            table(
              ["Time", "Client", "Tool", "Arguments", "Outcome", "Took"],
              entries.slice(0, calls).map(cells),
            ),
            entries.length > calls &&
              button("Show more", () => (calls += CALLS_A_PAGE), { tone: "quiet", about: "calls" }),
          ),
  );
  return [undoable, log];
}

export function latestCalls() {
  /** @param {Entry} entry */
  const line = (entry) =>
    row(
      [
        h("strong", {}, entry.tool),
        " ",
        written(entry),
        h("p.muted", {}, entry.client, " · ", time(entry.time)),
      ],
      outcome(entry),
    );
  return live(
    () => latest(LATEST_CALLS),
    (entries) => (entries.length > 0 ? h("div", {}, entries.map(line)) : noCalls()),
  );
}

/** @type {(limit: number) => Promise<Entry[]>} The newest first. */
export const latest = async (limit) => (await ask("activity", { limit })).toReversed();

/** @param {Change} change */
function change({ id, time: made, client, label }) {
  const undo = () => ask("undo", { id }).then(() => notify(`Undid ${label}`));
  const confirm = "Keep this change, and give up the chance to undo it?";
  return row(
    [h("strong", {}, label), h("p.muted", {}, client, " · ", time(made))],
    button("Forget", () => ask("forget_undo", { id }), { tone: "quiet", about: label, confirm }),
    button("Undo", undo, { about: label }),
  );
}

/** @param {Entry} entry */
function cells(entry) {
  return [
    time(entry.time),
    entry.client,
    [h("strong", {}, entry.tool), entry.device && h("p.muted", {}, entry.device)],
    [written(entry), entry.message && h("p.muted", {}, entry.message)],
    [outcome(entry), entry.irreversible && h("p.muted.unbroken", {}, "no undo")],
    h("span.muted.unbroken", {}, `${entry.duration_ms} ms`),
  ];
}

/** @param {Entry} entry */
function written(entry) {
  const text = JSON.stringify(entry.arguments);
  return text !== "{}" && code(text);
}

/** @param {Entry} entry */
function outcome(entry) {
  return badge(entry.outcome, TONES[entry.outcome]);
}
