import { button, field, form, withValue } from "../controls.js";
import { badge, bullets, card, code, component, h, muted, problem, row } from "../dom.js";
import { ask } from "../host.js";
import { Kept, shown, useLive } from "../live.js";
import { notify } from "../notices.js";
import { useState } from "../vendor/hooks.js";

/** @typedef {{ text: string, saved: string } | null} Draft What the editor holds, and what the file did. */
/**
 * @typedef {object} Report
 * @property {string} name
 * @property {keyof typeof TONES} state
 * @property {{ name: string }[]} tools
 * @property {string | null} problem
 * @property {string[]} left_out
 * @property {string} stderr
 */

const TONES = { starting: "warn", started: "good", failed: "bad", skipped: "plain" };

/** @type {(operation: string, details?: object) => Promise<any>} */
const askServers = (operation, details) => ask("servers", { operation: { do: operation, ...details } });

/** It outlasts the page, so that a look at another one loses no edit. */
export const draft = new Kept(/** @type {Draft} */ (null));

/** @param {Draft} one */
export const isUnsaved = (one) => one !== null && one.text !== one.saved;

addEventListener("beforeunload", (event) => isUnsaved(draft.value) && event.preventDefault());

export const servers = component(() => {
  /** @param {Report} server */
  const line = (server) =>
    row(
      server.name,
      report(server),
      button("Restart", () => askServers("restart", { name: server.name }), { about: server.name }),
    );
  const running = shown(
    useLive(/** @returns {Promise<Report[]>} */ () => askServers("list")),
    (all) => (all.length > 0 ? h("div", {}, all.map(line)) : muted("There are none yet.")),
  );
  // The editor follows the file, unless the owner has edited or saved meanwhile.
  const { error } = useLive(async () => {
    const [before, text] = [draft.value, await askServers("read")];
    if (draft.value === before && !isUnsaved(before) && text !== before?.text)
      draft.set({ text, saved: text });
  });
  const edited = draft.use();
  return [
    card("In use", running),
    error && problem(error),
    edited && [card("Add a server", adder()), editor(edited)],
  ];
});

/** @param {string} text */
async function save(text) {
  const before = draft.value;
  await askServers("save", { text, was: before?.saved });
  // What was typed while it was being saved stays.
  draft.set({ text: draft.value && draft.value !== before ? draft.value.text : text, saved: text });
  notify("Saved mcp.json.");
}

function adder() {
  const fields = [
    field("Name", "name", { required: true }),
    field("Program or URL", "target", { required: true, placeholder: "npx, or https://example.com/mcp" }),
    field("Arguments, one a line", "args", { rows: 2 }, "textarea"),
    field("Variables or headers, as NAME=value", "pairs", { rows: 2 }, "textarea"),
  ];
  const adding = form("Add to the file", fields, async (values) => {
    if (isUnsaved(draft.value) && !confirm("This also saves your edits of mcp.json below.")) return false;
    await save(await askServers("add", { text: draft.value?.text, name: values.name, entry: entry(values) }));
  });
  return h("div.paired", {}, adding);
}

const editor = component(
  /** @param {NonNullable<Draft>} edited */
  ({ text, saved }) => {
    const [tried, setTried] = useState(
      /** @type {{ name: string, text: string, key: number } | null} */ (null),
    );
    const names = useLive(/** @returns {Promise<string[]>} */ () => askServers("check", { text }), {
      key: text,
    });
    /** @param {string} name */
    const tester = (name) =>
      h(
        "span",
        { key: name },
        button(`Test ${name}`, () => setTried({ name, text, key: (tried?.key ?? 0) + 1 })),
      );
    const onInput = withValue((value) => draft.set({ text: value, saved }));
    const discard = () => draft.set({ text: saved, saved });
    return card(
      "mcp.json",
      h("textarea", { rows: 12, spellcheck: false, "aria-label": "mcp.json", value: text, onInput }),
      h(
        "div.controls",
        { "aria-live": "polite" },
        shown(names, (all) => [
          button("Save and apply", () => save(text), { tone: "primary" }),
          all.map(tester),
        ]),
        text !== saved && [
          button("Discard the edits", discard, { confirm: "Discard your edits of mcp.json?" }),
          badge("not saved", "warn"),
        ],
      ),
      h("div", { "aria-live": "polite" }, tried?.text === text && trial(tried)),
    );
  },
);

/** Each test has a key of its own, so the answer to an earlier one has nowhere to show. */
const trial = component(
  /** @param {{ name: string, text: string }} tried */
  ({ name, text }) =>
    shown(
      useLive(() => askServers("test", { text, name }), { once: true }),
      report,
    ) || muted(`Starting a copy of ${name}…`),
);

/** @param {Record<string, string>} values */
function entry({ target, args, pairs }) {
  const named = lines(pairs).map((line) => {
    const [name, ...value] = line.split("=");
    if (value.length === 0) throw new Error(`Write "${line}" as NAME=value.`);
    return [name.trim(), value.join("=").trim()];
  });
  const [route, settings] = /^https?:\/\//i.test(target) ? ["url", "headers"] : ["command", "env"];
  return {
    [route]: target,
    args: args ? lines(args) : undefined,
    [settings]: pairs ? Object.fromEntries(named) : undefined,
  };
}

/** @param {string} text */
function lines(text) {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** @param {Report} server */
function report({ name, state, tools, problem: cause, left_out, stderr }) {
  return h(
    "div.stack",
    {},
    h(
      "p.badges",
      {},
      h("strong", {}, name),
      badge(state, TONES[state]),
      tools.map((tool) => code(tool.name)),
    ),
    cause && problem(cause),
    left_out.length > 0 && bullets(left_out),
    stderr && h("pre", {}, stderr),
  );
}
