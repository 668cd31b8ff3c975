import { button } from "../controls.js";
import { badge, card, code, component, empty, h, muted, row } from "../dom.js";
import { KEYS, touches, typing } from "../hand.js";
import { ask, command, flags } from "../host.js";
import { shown } from "../live.js";
import { frameOf, looks, screen, useScreens } from "../screen.js";
import { latestCalls } from "./activity.js";
import { waitingRequests } from "./requests.js";
import { lessonCard, send, teach, teaching } from "./teaching.js";
/** @import { Input } from "../hand.js" */
/** @import { Page } from "../main.js" */

/**
 * @typedef {object} Device
 * @property {string} serial
 * @property {string | null} id
 * @property {string | null} name
 * @property {string} state
 * @property {string | null} remedy
 * @property {string | null} model
 * @property {string | null} android
 * @property {{ name: string, reason: string } | null} driver
 * @property {boolean} paused
 * @property {boolean} taken_over
 * @property {string | null} reserved_by
 */

const TYPING = "Type on the phone";

const PHONE_KEYS = { Back: KEYS.back, Home: KEYS.home, Recents: KEYS.recents, Wake: KEYS.wakeup };

/** @param {Device} device */
export const nameOf = ({ name, serial }) => name ?? serial;

/** @type {(devices?: Device[]) => Device[]} */
export const readyAmong = (devices = []) => devices.filter((device) => device.state === "ready");

export const noPhone = () =>
  empty(
    "No phone is attached",
    "Plug one in with USB debugging on",
    flags().length === 0 && [", or try ", code(command("console --virtual"))],
    ".",
  );

export const phones = component(
  /** @param {Page} page */
  (page) => {
    useScreens(readyAmong(page.devices.data).map((device) => device.serial));
    const areAllPaused = page.policy.paused.includes("*");
    const cards = shown(page.devices, (all) =>
      all.length > 0 ? all.map((device) => phone({ key: device.serial, device, areAllPaused })) : noPhone(),
    );
    return h(
      "div.beside",
      {},
      h("div.phones", {}, cards),
      h("div.stack", {}, waitingRequests(page), lessonCard({}), card("Latest calls", latestCalls({}))),
    );
  },
);

const phone = component(
  /** @param {{ device: Device, areAllPaused: boolean }} properties */
  ({ device, areAllPaused }) => {
    const { serial, name, remedy, model, android, driver, paused, taken_over, reserved_by } = device;
    const [frame, about, isListed] = [frameOf(serial).use(), nameOf(device), device.state === "ready"];
    const state = isListed && frame.is_silent ? "not answering" : device.state;
    /** @param {Input} input */
    const give = (input) => void send(serial, input);
    const [label, operation] = paused ? ["Resume", "resume"] : ["Pause", "pause"];
    const brake = areAllPaused
      ? button("Resume all", () => ask("resume"), { tone: "primary" })
      : button(label, () => ask(operation, { device: serial }), {
          tone: paused ? "primary" : "danger",
          about,
        });
    const handBack = () => send(serial).then(() => ask("hand_back", { device: serial }));
    const details = [name && model, serial, android && `Android ${android}`].filter(Boolean).join(" · ");
    const hand = taken_over && frame.view ? touches(frame.view, give) : undefined;
    return h(
      taken_over ? "section.card.phone.taken" : "section.card.phone",
      { "aria-label": about },
      row("", [h("h2", {}, name ?? model ?? serial), muted(details)], isListed && brake),
      h(
        "p.badges",
        {},
        badge(state, state === "ready" ? "good" : "bad"),
        driver && badge(`${driver.name} driver`),
        paused && badge("paused", "warn"),
        taken_over && badge("taken over", "warn"),
        reserved_by !== null && badge(`reserved by ${reserved_by}`),
      ),
      driver?.name === "shell" && muted(driver.reason),
      remedy && h("p.callout.warn", {}, remedy),
      isListed && [
        h(
          "div.controls",
          {},
          taken_over
            ? button("Hand back", handBack, { tone: "primary", about })
            : button("Take over", () => ask("take_over", { device: serial }), { about }),
          teachButton({ serial, about }),
          button("Refresh", () => looks.set(looks.value + 1), { tone: "quiet", about }),
        ),
        taken_over && typist(give),
        screen({ frame, alt: `The screen of ${about}`, hand }),
        taken_over && keys(give),
      ],
    );
  },
);

const teachButton = component(
  /** @param {{ serial: string, about: string }} device */
  ({ serial, about }) => !teaching.use() && button("Teach", () => teach(serial), { about }),
);

/**
 * It is above the screen, since typing scrolls to it.
 * @param {(input: Input) => void} give
 */
function typist(give) {
  const attributes = { autocomplete: "off", autocapitalize: "off", ...typing(give) };
  return h("input", {
    "aria-label": TYPING,
    placeholder: `${TYPING}; it is not logged`,
    spellcheck: false,
    ...attributes,
  });
}

/** @param {(input: Input) => void} give */
function keys(give) {
  return h(
    "div.controls.keys",
    {},
    Object.entries(PHONE_KEYS).map(([label, key]) => button(label, () => give({ key }))),
  );
}
