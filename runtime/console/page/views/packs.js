import { button, checkbox, toggle } from "../controls.js";
import { badge, bullets, card, code, component, facts, h, muted, row } from "../dom.js";
import { ask, command } from "../host.js";
import { shown, useLive } from "../live.js";
import { notify } from "../notices.js";
import { useState } from "../vendor/hooks.js";
/** @import { Page } from "../main.js" */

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
 * @property {string | null} previous The version that a rollback would bring back.
 */

const TONES = { bundled: "plain", approved: "good", waiting: "warn" };

/** @param {Page} page */
export function packs({ chosen, installed }) {
  if (chosen) return [h("a", { href: "#packs" }, "← All packs"), review({ key: chosen, name: chosen })];
  const { bundled = [], others = [] } = Object.groupBy(installed, (pack) =>
    pack.state === "bundled" ? "bundled" : "others",
  );
  return [
    card("Installed", others.map(line), muted("Add one with ", code(command("pack install SOURCE")), ".")),
    card("Bundled", bundled.map(line)),
  ];
}

/** @param {Pack} pack */
function line(pack) {
  const { name, state, upgrade } = pack;
  const link = { href: `#packs/${encodeURIComponent(name)}`, "aria-label": `Review ${name}` };
  return row(
    name,
    [
      h("p.badges", {}, h("strong", {}, name), h("span.muted", {}, pack.version), standing(pack)),
      muted(pack.description),
    ],
    enabler(pack),
    h(state === "waiting" || upgrade ? "a.button.primary" : "a.button", link, "Review"),
  );
}

/** @param {Pack} pack */
const enabler = ({ name, state, enabled }) =>
  (state !== "waiting" || !enabled) &&
  toggle("Enabled", enabled, (on) => ask("enable_pack", { name, enabled: on }), name);

/** @param {Pack} pack */
const standing = ({ state, upgrade, enabled }) => [
  upgrade
    ? badge(`upgrade to ${upgrade} is waiting`, "warn")
    : state !== "bundled" && badge(state, TONES[state]),
  !enabled && badge("disabled", "bad"),
];

const review = component(
  /** @param {{ name: string }} properties */
  ({ name }) =>
    shown(
      useLive(/** @returns {Promise<Review>} */ () => ask("review_pack", { name })),
      (pack) => {
        const items = pack.items.map((item) =>
          row(item.heading, [
            h("h3", {}, item.heading),
            h("p.written", {}, item.description),
            item.arguments.length > 0 && h("pre", {}, item.arguments.join("\n")),
            bullets(item.may.map((power) => `May ${power}`)),
          ]),
        );
        return [
          card(
            h("span.badges", {}, `${name} ${pack.version}`, standing(pack.summary)),
            h("p.written", {}, pack.description),
            facts({ Source: pack.source, Publisher: pack.publisher, Digest: code(pack.digest) }),
            !pack.summary.enabled &&
              h("p.callout.warn", {}, "This pack is disabled, so none of it runs, approved or not."),
            pack.warnings.map((warning) => h("p.callout.warn", {}, warning)),
          ),
          pack.changes && card("What differs from the version before", bullets(pack.changes)),
          card("What it offers, and what it may do", items),
          // Consent that was ticked for one version is none for the next.
          decisions({ key: pack.digest, ...pack }),
        ];
      },
    ),
);

const decisions = component(
  /** @param {Review} pack */
  ({ summary, version, digest, has_observer, previous }) => {
    const { name, state, upgrade, observes } = summary;
    const isWaiting = state === "waiting" || upgrade !== null;
    const [consents, setConsents] = useState(false);
    const approve = async () => {
      await ask("approve_pack", { name, digest, observes: consents && has_observer });
      setConsents(false);
      notify(`Approved ${name} ${version}.`);
    };
    const rollBack = () => ask("roll_back_pack", { name });
    const remove = () => ask("remove_pack", { name }).then(() => (location.hash = "packs"));
    return h(
      "div.controls",
      {},
      isWaiting && button("Approve", approve, { tone: "primary", about: `${name} ${version}` }),
      isWaiting &&
        has_observer &&
        checkbox("Also tell it of every action", {
          checked: consents,
          onChange: () => setConsents(!consents),
        }),
      enabler(summary),
      !isWaiting &&
        observes !== null &&
        toggle("Tell it of every action", observes, (on) => ask("let_pack_observe", { name, observes: on })),
      upgrade &&
        button("Drop the upgrade", rollBack, {
          confirm: `Drop ${name} ${upgrade}, and keep ${summary.version}?`,
        }),
      !upgrade &&
        previous &&
        button("Roll back", rollBack, { confirm: `Go back from ${name} ${version} to ${previous}?` }),
      state === "approved" &&
        button("Revoke", () => ask("revoke_pack", { name }), {
          confirm: `Stop all of ${name} until you approve it again?`,
        }),
      state !== "bundled" &&
        button("Remove", remove, {
          tone: "danger",
          confirm: `Remove ${name}, with its rules and all that it has stored?`,
        }),
    );
  },
);
