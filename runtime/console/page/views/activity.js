import { actions, button, choice, search, withValue } from "../controls.js";
import { badge, card, component, empty, h, inWords, muted, row, time } from "../dom.js";
import { ask } from "../host.js";
import { shown, steady, useLive } from "../live.js";
import { notify } from "../notices.js";
import { useRef, useState } from "../vendor/hooks.js";
/** @import { Child } from "../dom.js" */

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
/** @typedef {{ words?: string, client?: string, outcome?: string, after?: number, limit: number }} Query */
/** @typedef {{ entries: [id: number, Entry][], latest: number }} Found The latest first. */
/** @typedef {{ device: string, app: string | null, setting: [string, string | null, string | null] | null }} OnPhone */
/** @typedef {[{ id: number, time: string, client: string, label: string }, OnPhone | null]} Change */

const TONES = { done: "good", refused: "warn", failed: "bad", cancelled: "plain" };

const HEADINGS = ["Time", "Client", "Call", "Outcome", "Took"];

/** How many calls, and how many changes, are shown at first and added by each "Show more". */
const CALLS_A_PAGE = 100;
const CHANGES_A_PAGE = 5;
const LATEST_CALLS = 8;

const noCalls = () => empty("No calls yet", "They appear here as they are made.");

/** @type {(query: Query) => Promise<Found>} */
export const searchLog = (query) => ask("activity", { query });

export const activity = component(() => {
  const [filter, setFilter] = useState({ words: "", client: "", outcome: "" });
  const [[calls, changes], setLimits] = useState([CALLS_A_PAGE, CHANGES_A_PAGE]);
  const { words, client, outcome } = filter;
  const query = { words, client: client || undefined, outcome: outcome || undefined, limit: calls + 1 };
  const [key, loadLog] = [JSON.stringify([query, changes]), useLog(query)];
  const load = async () => {
    const asked = `${actions} ${key}`;
    /** @type {[Change[], Found["entries"]]} */
    const [stack, entries] = await Promise.all([ask("undo_stack", { limit: changes + 1 }), loadLog()]);
    return { asked, stack, entries, isFiltered: Boolean(words || client || outcome) };
  };
  const clients =
    useLive(/** @returns {Promise<string[]>} */ () => ask("known_clients"), { once: true }).data ?? [];
  /** @param {keyof typeof filter} name */
  const setter = (name) => (/** @type {string} */ value) => setFilter({ ...filter, [name]: value });
  /** @type {(label: string, name: keyof typeof filter, all: string[]) => Child} */
  const narrower = (label, name, all) =>
    choice(label, name, [["", "any"], ...all], { value: filter[name], onChange: withValue(setter(name)) });
  const filters = h(
    "div.fields",
    { role: "search" },
    search("Search the log", words, setter("words")),
    narrower("Client", "client", [...new Set(["owner", ...clients])]),
    narrower("Outcome", "outcome", Object.keys(TONES)),
  );
  /** @type {(about: string, limits: [number, number]) => Child} */
  const more = (about, limits) => button("Show more", () => setLimits(limits), { tone: "quiet", about });
  const lists = shown(useLive(load, { key }), ({ asked, stack, entries, isFiltered }) => {
    const none = isFiltered ? empty("No call matches", "Try fewer words, or another filter.") : noCalls();
    const children = [
      stack.length > 0 &&
        !isFiltered &&
        card(
          "Can be undone",
          stack.slice(0, changes).map(change),
          stack.length > changes && more("changes", [calls, changes * 2]),
        ),
      entries.length === 0
        ? none
        : card(
            "Calls",
            table(entries.slice(0, calls)),
            entries.length > calls && more("calls", [calls + CALLS_A_PAGE, changes]),
          ),
    ];
    return steady({ latest: `${entries[0]?.[0]} ${stack[0]?.[0].id}`, asked, children });
  });
  return [filters, lists];
});

export const latestCalls = component(() => {
  /** @param {[number, Entry]} found */
  const line = ([id, entry]) =>
    row(id, [call(entry), muted(entry.client, " · ", time(entry.time))], ending(entry));
  const loadLog = useLog({ limit: LATEST_CALLS });
  return shown(
    useLive(async () => ({ asked: actions, entries: await loadLog() })),
    ({ asked, entries }) =>
      steady({
        latest: entries[0]?.[0],
        asked,
        children: entries.length > 0 ? h("div", {}, entries.map(line)) : noCalls(),
      }),
  );
});

/**
 * Gives a function that loads the entries. It searches only the new ones again, since the whole log is long.
 * @param {Query} query
 */
function useLog(query) {
  const known = useRef(/** @type {Found & { key: string }} */ ({ key: "", entries: [], latest: 0 }));
  return async () => {
    const key = JSON.stringify(query);
    const old = known.current.key === key ? known.current : { entries: [], latest: 0 };
    const { entries, latest } = await searchLog({ ...query, after: old.latest });
    known.current = { key, latest, entries: [...entries, ...old.entries].slice(0, query.limit) };
    return known.current.entries;
  };
}

/** @param {Change} change */
function change([{ id, time: made, client, label }, onPhone]) {
  const what = onPhone?.setting ? settingInWords(onPhone.setting, onPhone.app) : label;
  const undo = () => ask("undo", { id }).then(() => notify(`Undid: ${what}`));
  const confirm = "Keep this change, and give up the chance to undo it?";
  return row(
    id,
    [h("strong", {}, what), muted(client, onPhone && ` · ${onPhone.device}`, " · ", time(made))],
    button("Forget", () => ask("forget_undo", { id }), { tone: "quiet", about: what, confirm }),
    button("Undo", undo, { about: what }),
  );
}

/** @type {(setting: NonNullable<OnPhone["setting"]>, app: string | null) => string} */
function settingInWords([key, before, after], app) {
  const name = key.replace(/^.*\//, "").replaceAll("_", " ");
  return `Changed ${name}${app ? ` of ${app}` : ""} from ${before || "not set"} to ${after || "not set"}`;
}

/** @param {Found["entries"]} entries */
function table(entries) {
  /** @param {Entry} entry */
  const cells = (entry) => [
    time(entry.time),
    [entry.client, entry.device && muted(entry.device)],
    call(entry),
    [ending(entry), entry.irreversible && h("p.muted.unbroken", {}, "no undo")],
    h("span.muted.unbroken", {}, `${entry.duration_ms} ms`),
  ];
  const headings = HEADINGS.map((heading) => h("th", { scope: "col" }, heading));
  const rows = entries.map(([key, entry]) =>
    h(
      "tr",
      { key },
      cells(entry).map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

/** @param {Entry} entry */
function call({ tool, arguments: given, message }) {
  return [h("p", {}, h("strong", {}, tool), " ", inWords(given)), message && h("p.reason", {}, message)];
}

/** @param {Entry} entry */
function ending({ outcome }) {
  return badge(outcome, TONES[outcome]);
}
