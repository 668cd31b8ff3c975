import { button, checkbox, choice, field, form, search, suggestions, toggle } from "../controls.js";
import { badge, card, code, component, empty, h, muted, row } from "../dom.js";
import { ask } from "../host.js";
import { useLive } from "../live.js";
import { useState } from "../vendor/hooks.js";
import { nameOf, readyAmong } from "./phones.js";
/** @import { Child } from "../dom.js" */
/** @import { Page } from "../main.js" */
/** @import { Device } from "./phones.js" */

/** @typedef {{ tool: string, pack: string, description: string, effect: string, rule: keyof typeof TONES, default: boolean }} Tool */
/** @typedef {{ client?: string | null, device?: string | null, app?: string | null }} Narrowing */
/** @typedef {Narrowing & { tool: string, verdict: keyof typeof TONES }} Rule */
/** @typedef {{ id: number, client: string, tool: string, reason: string }} Grant */
/** @typedef {{ package: string, label: string | null, has_icon: boolean }} App */
/**
 * @typedef {object} Permissions
 * @property {boolean} writes
 * @property {string[]} paused
 * @property {Tool[]} tools
 * @property {Rule[]} narrowed
 * @property {string[]} blocked_apps
 * @property {string[]} allowed_apps
 * @property {Grant[]} grants
 */

const TONES = { allow: "good", ask: "warn", deny: "bad" };

/** @type {(tool: string, verdict: string | null, narrowing?: Narrowing) => Promise<void>} */
const permit = (tool, verdict, narrowing = {}) => ask("permit", { tool, verdict, narrowing });

/** @type {(name: string, force: string) => Promise<string>} */
const findApp = (name, force) => ask("find_app", { name, force: Boolean(force) });

/** A refusal names the command line's flag. */
const forcer = () => checkbox("Even if it is not there yet (--force)", { name: "force" });

export const permissions = component(
  /** @param {Page} page */
  ({ policy, devices }) => {
    const ready = readyAmong(devices.data);
    const listing = { once: true, key: ready.map(nameOf).join() };
    const apps = useLive(/** @returns {Promise<App[]>} */ () => ask("apps"), listing).data ?? [];
    const clients =
      useLive(/** @returns {Promise<string[]>} */ () => ask("known_clients"), { once: true }).data ?? [];
    const labels = new Map(
      apps.filter((app) => app.has_icon).map((app) => [app.package, app.label ?? app.package]),
    );
    const purpose = muted("While it is off, no tool changes anything, whatever its rule.");
    return [
      h(
        "section.card",
        {},
        row(
          "",
          [h("h2", {}, "The write switch"), purpose],
          toggle("Allow writes", policy.writes, (on) => ask("writes", { on })),
        ),
      ),
      appLists(policy, labels),
      narrowedRules(policy.narrowed, ready),
      card(
        "Allowed for a session",
        policy.grants.length > 0
          ? policy.grants.map(grant)
          : muted("Nothing is. “Allow for this session” on a request adds to this."),
      ),
      toolRules({ tools: policy.tools }),
      suggestions("apps", [...labels]),
      suggestions("clients", clients),
      suggestions(
        "tools",
        policy.tools.map(({ tool }) => tool),
      ),
    ];
  },
);

/** @type {(policy: Permissions, labels: Map<string, string>) => Child} */
function appLists({ blocked_apps, allowed_apps }, labels) {
  /** @type {(name: string, standing: string) => Child} */
  const line = (name, standing) => {
    const isLast = standing === "allowed" && allowed_apps.length === 1;
    const confirm = isLast && "With no allowed app, assistants may use every app that is not blocked.";
    return row(
      name,
      h(
        "p.badges",
        {},
        badge(standing, standing === "blocked" ? "bad" : "good"),
        labels.get(name) !== name && labels.get(name),
        code(name),
      ),
      button("Remove", () => ask("unlist_app", { package: name, standing }), { about: name, confirm }),
    );
  };
  /** @param {Record<string, string>} values */
  const add = async ({ name, standing, force }) => {
    const found = await findApp(name, force);
    const isFirst = standing === "allowed" && allowed_apps.length === 0;
    if (isFirst && !confirm(`Allowing ${found} blocks every other app, the launcher too. Go on?`))
      return false;
    await ask("list_app", { package: found, standing });
  };
  const fields = [
    field("Name or package", "name", { required: true, list: "apps" }),
    choice("List", "standing", ["blocked", ["allowed", "allowed, and all others blocked"]]),
    forcer(),
  ];
  return card(
    "Apps",
    muted("Assistants can neither see nor touch a blocked app."),
    allowed_apps.length > 0 && h("p.callout.warn", {}, "Every app that is not allowed here is blocked."),
    [
      ...blocked_apps.map((name) => line(name, "blocked")),
      ...allowed_apps.map((name) => line(name, "allowed")),
    ],
    form("Add the app", fields, add),
  );
}

/** @type {(rules: Rule[], phones: Device[]) => Child} */
function narrowedRules(rules, phones) {
  /** @param {Rule} rule */
  const line = ({ tool, verdict, client, device, app }) => {
    const phone = phones.find((one) => one.id === device)?.name ?? device;
    const where = [client && `for ${client}`, phone && `on ${phone}`, app && `in ${app}`]
      .filter(Boolean)
      .join(" ");
    return row(
      `${tool} ${where}`,
      h("p.badges", {}, badge(verdict, TONES[verdict]), h("strong", {}, tool), where),
      button("Remove", () => permit(tool, null, { client, device, app }), { about: `${tool} ${where}` }),
    );
  };
  /** @param {Record<string, string>} values */
  const add = async ({ tool, verdict, client, device, app, force }) => {
    if (!client && !device && !app)
      throw new Error(
        "Give a client, a phone or an app. A rule for everyone is set in the list of tools below.",
      );
    if (client && !force) await ask("check_client", { name: client });
    await permit(tool, verdict, {
      client: client || null,
      device: device || null,
      app: app ? await findApp(app, force) : null,
    });
  };
  const fields = [
    field("Tool", "tool", { required: true, list: "tools" }),
    choice("Rule", "verdict", ["deny", "ask", "allow"]),
    field("Client", "client", { list: "clients" }),
    choice("Phone", "device", [["", "any"], ...phones.map(nameOf)]),
    field("App", "app", { list: "apps" }),
    forcer(),
  ];
  return card(
    "Rules for one client, phone or app",
    muted("Of the rules that match a call, the strictest wins."),
    rules.map(line),
    form("Add the rule", fields, add),
  );
}

/** @param {Grant} grant */
function grant({ id, client, tool, reason }) {
  return row(
    id,
    h("p.badges", {}, h("strong", {}, tool), `for ${client}, though ${reason}`),
    button("Revoke", () => ask("revoke_grant", { id }), { about: `${tool} for ${client}` }),
  );
}

const toolRules = component(
  /** @param {{ tools: Tool[] }} properties */
  ({ tools }) => {
    const [words, setWords] = useState("");
    /** @param {Tool} one */
    const matches = ({ tool, pack, description, effect, rule }) =>
      words
        .toLowerCase()
        .split(" ")
        .every((word) => `${tool} ${pack} ${description} ${effect} ${rule}`.toLowerCase().includes(word));
    const packs = [...Map.groupBy(tools.filter(matches), (tool) => tool.pack)].map(([pack, own]) =>
      h("section.card", { key: pack }, h("h2", {}, pack), h("div.tools", {}, own.map(cell))),
    );
    return [
      h(
        "div.fields",
        { role: "search" },
        search("Find a tool, to set its rule for everyone", words, setWords),
      ),
      packs.length > 0 ? packs : empty("No tool matches", "Try fewer words."),
    ];
  },
);

/** @param {Tool} tool */
function cell({ tool, description, effect, rule, default: isDefault }) {
  const verdicts = Object.entries(TONES).map(([verdict, tone]) =>
    button(verdict, () => permit(tool, verdict), {
      tone,
      about: tool,
      attributes: { "aria-pressed": verdict === rule },
    }),
  );
  return row(
    tool,
    [
      h("p.badges", {}, h("strong", {}, tool), badge(effect)),
      h("p.muted.brief", { title: description }, description),
    ],
    !isDefault && button("Reset", () => permit(tool, null), { tone: "quiet", about: tool }),
    h("div.segments", { role: "group", "aria-label": tool }, verdicts),
  );
}
