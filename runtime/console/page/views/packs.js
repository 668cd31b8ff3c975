import { badge, bullets, card, code, facts, h, notify, row } from "../dom.js";
import { ask } from "../host.js";
import { button, live, toggle } from "../live.js";

/**
 * @typedef {object} Pack
 * @property {string} name
 * @property {string} version
 * @property {string} description
 * @property {"bundled" | "approved" | "waiting"} state
 * @property {boolean} enabled
 * @property {string | null} upgrade
 * @property {boolean | null} observes
 */
/**
 * @typedef {object} Review Of the version that waits, or else of the one that serves.
 * @property {Pack} summary
 * @property {string} version
 * @property {string} digest
 * @property {string} description
 * @property {string} source
 * @property {string} publisher
 * @property {boolean} has_observer
 * @property {{ heading: string, description: string, arguments: string[], may: string[] }[]} items
 * @property {string[]} warnings
 * @property {string[] | null} changes
 */

const TONES = { bundled: "plain", approved: "good", waiting: "warn" };

export function packs(name = "") {
  if (name)
    return [h("a", { href: "#packs" }, "← All packs"), live(() => ask("review_pack", { name }), review)];
  /** @type {() => Promise<Pack[]>} */
  const load = () => ask("packs");
  return live(load, (all) => {
    const others = all.filter((pack) => pack.state !== "bundled");
    const hint = h("p.muted", {}, "Add one with ", code("tapgate pack install SOURCE"), ".");
    return [
      card("Installed", others.map(line), hint),
      card("Bundled", all.filter((pack) => pack.state === "bundled").map(line)),
    ];
  });
}

/** @param {Pack} pack */
function line(pack) {
  const { name, state, upgrade, enabled } = pack;
  const link = {
    href: `#packs/${encodeURIComponent(name)}`,
    "aria-label": `Review ${name}`,
    "data-key": name,
  };
  return row(
    [
      h("p.badges", {}, h("strong", {}, name), h("span.muted", {}, pack.version), standing(pack)),
      h("p.muted", {}, pack.description),
    ],
    state !== "waiting" &&
      toggle("Enabled", enabled, (on) => ask("enable_pack", { name, enabled: on }), name),
    h(state === "waiting" || upgrade ? "a.button.primary" : "a.button", link, "Review"),
  );
}

/** @param {Pack} pack */
function standing({ state, upgrade }) {
  if (upgrade) return badge(`upgrade to ${upgrade} is waiting`, "warn");
  return state !== "bundled" && badge(state, TONES[state]);
}

/** @param {Review} pack */
function review(pack) {
  const items = pack.items.map((item) =>
    row([
      h("h3", {}, item.heading),
      h("p.written", {}, item.description),
      item.arguments.length > 0 && h("pre", {}, item.arguments.join("\n")),
      bullets(item.may.map((power) => `May ${power}`)),
    ]),
  );
  return [
    card(
      h("span.badges", {}, `${pack.summary.name} ${pack.version}`, standing(pack.summary)),
      h("p.written", {}, pack.description),
      facts({ Source: pack.source, Publisher: pack.publisher, Digest: code(pack.digest) }),
      pack.warnings.map((warning) => h("p.callout.warn", {}, warning)),
    ),
    pack.changes && card("What differs from the version before", bullets(pack.changes)),
    card("What it offers, and what it may do", items),
    decisions(pack),
  ];
}

/** @param {Review} pack */
function decisions({ summary: { name, state, upgrade, observes }, version, digest, has_observer, changes }) {
  const isWaiting = state === "waiting" || upgrade !== null;
  const consent = /** @type {HTMLInputElement} */ (h("input", { type: "checkbox" }));
  const approve = async () => {
    await ask("approve_pack", { name, digest, observes: consent.checked });
    notify(`Approved ${name} ${version}.`);
  };
  const remove = () => ask("remove_pack", { name }).then(() => (location.hash = "packs"));
  const confirm = `Remove ${name}, with its rules and all that it has stored?`;
  return h(
    "div.controls",
    {},
    isWaiting && button("Approve", approve, { tone: "primary", about: `${name} ${version}`, key: digest }),
    isWaiting && has_observer && h("label.check", {}, consent, "Also tell it of every action"),
    !isWaiting &&
      observes !== null &&
      toggle("Tell it of every action", observes, (on) => ask("let_pack_observe", { name, observes: on })),
    state === "approved" &&
      changes &&
      button(upgrade ? "Drop the upgrade" : "Roll back", () => ask("roll_back_pack", { name })),
    state === "approved" && button("Revoke", () => ask("revoke_pack", { name })),
    state !== "bundled" && button("Remove", remove, { tone: "danger", confirm }),
  );
}
