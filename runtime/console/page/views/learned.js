import { button } from "../controls.js";
import { card, code, component, empty, h, muted, row } from "../dom.js";
import { ask } from "../host.js";
import { shown, useLive } from "../live.js";
import { chart, titleOf } from "../map.js";
import { useRef } from "../vendor/hooks.js";
import { nameOf, noPhone, readyAmong } from "./phones.js";
import { readLearned, stepInWords } from "./teaching.js";
/** @import { Child } from "../dom.js" */
/** @import { Step } from "../lesson.js" */
/** @import { Page } from "../main.js" */
/** @import { Screen } from "../map.js" */

/** @typedef {{ id: string, text: string, app: string | null, screen: { title: string | null } | null }} Note */
/** @typedef {{ name: string, parameters?: string[], step: Step[] }} Routine */

/** @param {Page} page */
export const learned = ({ chosen, devices }) =>
  shown(devices, (all) => {
    const names = readyAmong(all).map(nameOf);
    const device = names.includes(chosen) ? chosen : names[0];
    /** @param {string} name */
    const tab = (name) =>
      h(
        "a.button",
        { key: name, href: `#learned/${encodeURIComponent(name)}`, "aria-current": name === device || null },
        name,
      );
    if (!device) return noPhone();
    return [names.length > 1 && h("div.controls", {}, names.map(tab)), knowledge({ key: device, device })];
  });

const knowledge = component(
  /** @param {{ device: string }} properties */
  ({ device }) => {
    const known = useRef(/** @type {{ edition: number, entries: [string, any][] } | null} */ (null));
    // Reading all of it takes a while, so it is done again only after a change.
    const load = async () => {
      const edition = await ask("state_edition");
      if (!known.current || known.current.edition !== edition)
        known.current = { edition, entries: await readLearned(device) };
      return known.current.entries;
    };
    /** @type {(what: string, about: string, more?: string) => Child} */
    const forget = (what, about, more = "") =>
      button("Forget", () => ask("forget_learned", { device, what }), {
        tone: "quiet",
        about,
        confirm: `Forget ${about} for good${more}?`,
      });
    return shown(useLive(load), (entries) => {
      /** @param {string} kind */
      const all = (kind) =>
        entries
          .filter(([key]) => key.startsWith(`${kind}/`))
          .map(([key, value]) => ({ id: key.split("/").at(-1), ...value }));
      /** @type {[Screen[], Note[], Routine[]]} */
      const [screens, notes, routines] = [all("screen"), all("annotate"), all("routine")];
      if (screens.length + notes.length + routines.length === 0)
        return empty(
          "Nothing has been learned yet",
          "The map grows as assistants use the phone. You can teach a routine on the Phones page.",
        );
      /** @param {[string, Screen[]]} group */
      const map = ([app, own]) =>
        h(
          "section.card",
          { key: app },
          row("", h("h2", {}, app), forget(app, `all about ${app}`, ", with its notes and routines")),
          chart(app, screens),
          h(
            "details",
            {},
            h("summary", {}, "Forget one screen"),
            own.map((one) => row(one.id, titleOf(one), forget(one.id, `the screen ${titleOf(one)}`))),
          ),
        );
      return [
        routines.length > 0 &&
          card(
            "Routines",
            routines.map((one) => row(one.name, routine(one), forget(one.name, one.name))),
          ),
        notes.length > 0 &&
          card(
            "Notes",
            notes.map((one) => row(one.id, note(one), forget(one.id, "this note"))),
          ),
        [...Map.groupBy(screens, (screen) => screen.signature.app)].map(map),
      ];
    });
  },
);

/** @param {Note} note */
function note({ text, app, screen }) {
  return [
    h("p.written", {}, text),
    muted([app ?? "The whole phone", screen?.title].filter(Boolean).join(" · ")),
  ];
}

/** @param {Routine} routine */
function routine({ name, parameters = [], step }) {
  const steps = step.map((one) => h("li", {}, stepInWords(one)));
  return [h("p.badges", {}, h("strong", {}, name), parameters.map(code)), h("ol", {}, steps)];
}
