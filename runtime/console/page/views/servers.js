import { badge, bullets, card, code, h, notify, problem, row, show } from "../dom.js";
import { ask } from "../host.js";
import { button, field, form, live } from "../live.js";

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

export function servers() {
  /** @type {() => Promise<Report[]>} */
  const load = () => askServers("list");
  /** @param {Report} server */
  const line = (server) =>
    row(
      report(server),
      button("Restart", () => askServers("restart", { name: server.name }), { about: server.name }),
    );
  const running = live(load, (all) =>
    all.length > 0 ? h("div", {}, all.map(line)) : h("p.muted", {}, "There are none yet."),
  );
  const editing = h("div.stack");
  askServers("read").then(
    (text) => show(editing, editor(text)),
    (error) => show(editing, problem(error)),
  );
  return [card("In use", running), editing];
}

/** @param {string} saved What the file holds. */
function editor(saved) {
  const area = /** @type {HTMLTextAreaElement} */ (
    h("textarea", { rows: 12, spellcheck: "false", "aria-label": "mcp.json" })
  );
  const [verdict, trial] = [
    h("div.controls", { "aria-live": "polite" }),
    h("div", { "aria-live": "polite" }),
  ];
  /** @param {string} name */
  const test = async (name) => {
    show(trial, h("p.muted", {}, `Starting a copy of ${name}…`));
    show(trial, await askServers("test", { text: area.value, name }).then(report, problem));
  };
  const check = async () => {
    const text = area.value;
    /** @param {string[]} names */
    const valid = (names) => [
      button("Save and apply", save, { tone: "primary" }),
      names.map((name) => button(`Test ${name}`, () => test(name))),
      text !== saved && badge("not saved", "warn"),
    ];
    const found = await askServers("check", { text }).then(valid, problem);
    if (text === area.value) show(verdict, found);
  };
  const save = async () => {
    saved = await askServers("save", { text: area.value, was: saved });
    notify("Saved mcp.json.");
    await check();
  };
  area.value = saved;
  area.addEventListener("input", check);
  void check();
  const fields = [
    field("Name", "name", { required: true }),
    field("Program or URL", "target", { required: true, placeholder: "npx, or https://example.com/mcp" }),
    field("Arguments, one a line", "args", { rows: 2 }, "textarea"),
    field("Variables or headers, as NAME=value", "pairs", { rows: 2 }, "textarea"),
  ];
  const adder = form("Add to the file", fields, async (values) => {
    area.value = await askServers("add", { text: area.value, name: values.name, entry: entry(values) });
    await check();
  });
  adder.classList.add("paired");
  return [card("Add a server", adder), card("mcp.json", area, verdict, trial)];
}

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
