import { card, code, empty, h, row } from "../dom.js";
import { ask } from "../host.js";
import { button, live } from "../live.js";
import { chart } from "../map.js";
import { latest } from "./activity.js";
import { noPhone } from "./phones.js";
/** @import { Screen } from "../map.js" */
/** @import { Device } from "./phones.js" */

/** @typedef {{ id: string, text: string, app: string | null, screen: { title: string | null } | null }} Note */
/** @typedef {{ name: string, parameters?: string[], step: { tool: string }[] }} Routine */

/** Enough of the log to look past this page's own calls. */
const RECENT_CALLS = 50;

export function learned(chosen = "") {
  /** @type {() => Promise<string[]>} */
  const load = async () => {
    /** @type {Device[]} */
    const devices = await ask("devices");
    return devices.filter((device) => device.state === "ready").map((device) => device.name ?? device.serial);
  };
  return live(load, (names) => {
    const device = names.includes(chosen) ? chosen : names[0];
    /** @param {string} name */
    const tab = (name) =>
      h(
        "a.button",
        { href: `#learned/${encodeURIComponent(name)}`, "aria-current": name === device && "true" },
        name,
      );
    return device
      ? [names.length > 1 && h("div.controls", {}, names.map(tab)), knowledge(device)]
      : noPhone();
  });
}

/** @param {string} device */
function knowledge(device) {
  /** @type {{ since: string | undefined, entries: [string, any][] } | undefined} */
  let known;
  // Reading all of it takes a while, so it is done again only after a call that may have taught it something.
  const load = async () => {
    const since = (await latest(RECENT_CALLS)).find((entry) => entry.client !== "console")?.time;
    if (!known || known.since !== since) known = { since, entries: await readAll(device) };
    return known.entries;
  };
  /** @type {(what: string, about: string) => HTMLElement} */
  const forget = (what, about) =>
    button("Forget", () => ask("forget_learned", { device, what }).then(() => (known = undefined)), {
      tone: "quiet",
      about,
      confirm: `Forget ${about} for good?`,
    });
  return live(load, (entries) => {
    /** @param {string} kind */
    const all = (kind) =>
      entries
        .filter(([key]) => key.startsWith(`${kind}/`))
        .map(([key, value]) => ({ id: key.split("/").at(-1), ...value }));
    /** @type {[Screen[], Note[], Routine[]]} */
    const [screens, notes, routines] = [all("screen"), all("annotate"), all("routine")];
    if (screens.length + notes.length + routines.length === 0)
      return empty("Nothing has been learned yet", "The map grows as assistants use the phone.");
    return [
      [...new Set(screens.map((screen) => screen.signature.app))].map((app) =>
        h("section.card", {}, row(h("h2", {}, app), forget(app, `all about ${app}`)), chart(app, screens)),
      ),
      notes.length > 0 &&
        card(
          "Notes",
          notes.map((one) => row(note(one), forget(one.id, "this note"))),
        ),
      routines.length > 0 &&
        card(
          "Routines",
          routines.map((one) => row(routine(one), forget(one.name, one.name))),
        ),
    ];
  });
}

/** @type {(device: string, after?: string) => Promise<[string, any][]>} */
async function readAll(device, after = "") {
  /** @type {[string, any][]} */
  const page = JSON.parse(await ask("learned", { device, after }));
  const last = page.at(-1);
  return last ? [...page, ...(await readAll(device, last[0]))] : [];
}

/** @param {Note} note */
function note({ text, app, screen }) {
  return [
    h("p.written", {}, text),
    h("p.muted", {}, [app ?? "The whole phone", screen?.title].filter(Boolean).join(" · ")),
  ];
}

/** @param {Routine} routine */
function routine({ name, parameters = [], step }) {
  const steps = step.map(({ tool, ...rest }) => h("li", {}, tool, " ", code(JSON.stringify(rest))));
  return [h("p.badges", {}, h("strong", {}, name), parameters.map(code)), h("ol", {}, steps)];
}
