import { badge, card, code, h, row } from "../dom.js";
import { ask } from "../host.js";
import { button, choice, field, form, live, toggle } from "../live.js";

/** @typedef {{ tool: string, pack: string, effect: string, rule: keyof typeof TONES, default: boolean }} Tool */
/** @typedef {{ client?: string | null, device?: string | null, app?: string | null }} Narrowing */
/** @typedef {Narrowing & { tool: string, verdict: keyof typeof TONES }} Rule */
/** @typedef {{ id: number, client: string, tool: string, reason: string }} Grant */
/** @typedef {{ writes: boolean, tools: Tool[], narrowed: Rule[], blocked_apps: string[], allowed_apps: string[], grants: Grant[] }} Permissions */

const TONES = { allow: "good", ask: "warn", deny: "bad" };

/** @type {() => Promise<Permissions>} */
const load = () => ask("permissions");

/** @type {(tool: string, verdict: string | null, narrowing?: Narrowing) => Promise<void>} */
const permit = (tool, verdict, narrowing = {}) => ask("permit", { tool, verdict, narrowing });

/** As the command line's flag, which a refusal names. */
const FORCE = "--force";

/** @type {(name: string, unmatched: string) => Promise<string>} */
const findApp = (name, unmatched) => ask("find_app", { name, force: unmatched === FORCE });

export function permissions() {
  const grid = live(load, ({ writes, tools, grants }) => [
    h(
      "section.card",
      {},
      row(
        [
          h("h2", {}, "The write switch"),
          h("p.muted", {}, "While it is off, no tool changes anything, whatever its rule."),
        ],
        toggle("Allow writes", writes, (on) => ask("writes", { on })),
      ),
    ),
    grants.length > 0 && card("Allowed for a session", grants.map(grant)),
    [...Map.groupBy(tools, (tool) => tool.pack)].map(([pack, own]) =>
      card(pack, h("div.tools", {}, own.map(cell))),
    ),
  ]);
  const narrower = form(
    "Add the rule",
    [
      field("Tool", "tool", { required: true }),
      choice("Rule", "verdict", ["deny", "ask", "allow"]),
      field("Client", "client"),
      field("Phone", "device"),
      field("App", "app"),
      choice("If it matches nothing", "unmatched", ["refuse", FORCE]),
    ],
    async ({ tool, verdict, client, device, app: name, unmatched }) => {
      if (client && unmatched !== FORCE) await ask("check_client", { name: client });
      const within = name ? await findApp(name, unmatched) : null;
      await permit(tool, verdict, { client: client || null, device: device || null, app: within });
    },
  );
  const lister = form(
    "Add the app",
    [
      field("Name or package", "name", { required: true, placeholder: "com.example.bank" }),
      choice("List", "standing", ["blocked", "allowed"]),
      choice("If it matches nothing", "unmatched", ["refuse", FORCE]),
    ],
    async ({ name, standing, unmatched }) =>
      ask("list_app", { package: await findApp(name, unmatched), standing }),
  );
  const apps = live(load, (all) => [
    all.blocked_apps.map((name) => app(name, "blocked")),
    all.allowed_apps.map((name) => app(name, "allowed")),
  ]);
  return [
    grid,
    card(
      "Rules for one client, phone or app",
      h("p.muted", {}, "Of the rules that match a call, the strictest wins."),
      live(load, (all) => all.narrowed.map(rule)),
      narrower,
    ),
    card(
      "Apps",
      h(
        "p.muted",
        {},
        "Assistants can neither see nor touch a blocked app. Once any app is allowed, every other is blocked.",
      ),
      apps,
      lister,
    ),
  ];
}

/** @param {Tool} tool */
function cell({ tool, effect, rule: current, default: isDefault }) {
  const verdicts = Object.entries(TONES).map(([verdict, tone]) => {
    const control = button(verdict, () => permit(tool, verdict), { tone, about: tool });
    control.ariaPressed = String(verdict === current);
    return control;
  });
  return row(
    [h("strong", {}, tool), " ", h("span.muted", {}, effect)],
    !isDefault && button("Reset", () => permit(tool, null), { tone: "quiet", about: tool }),
    h("div.segments", { role: "group", "aria-label": tool }, verdicts),
  );
}

/** @param {Grant} grant */
function grant({ id, client, tool, reason }) {
  return row(
    h("p.badges", {}, h("strong", {}, tool), `for ${client}, though ${reason}`),
    button("Revoke", () => ask("revoke_grant", { id }), { about: `${tool} for ${client}` }),
  );
}

/** @param {Rule} rule */
function rule({ tool, verdict, client, device, app: within }) {
  const where = [client && `for ${client}`, device && `on ${device}`, within && `in ${within}`]
    .filter(Boolean)
    .join(" ");
  return row(
    h("p.badges", {}, badge(verdict, TONES[verdict]), h("strong", {}, tool), where),
    button("Remove", () => permit(tool, null, { client, device, app: within }), {
      about: `${tool} ${where}`,
    }),
  );
}

/** @type {(name: string, standing: string) => HTMLElement} */
function app(name, standing) {
  return row(
    h("p.badges", {}, badge(standing, standing === "blocked" ? "bad" : "good"), code(name)),
    button("Remove", () => ask("unlist_app", { package: name, standing }), { about: name }),
  );
}
