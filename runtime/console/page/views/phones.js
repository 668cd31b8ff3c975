import { badge, card, code, empty, h, row } from "../dom.js";
import { ask } from "../host.js";
import { button, live } from "../live.js";
import { liveScreen } from "../screen.js";
import { latestCalls } from "./activity.js";
import { waitingRequests } from "./requests.js";

/**
 * @typedef {object} Device
 * @property {string} serial
 * @property {string | null} name
 * @property {string} state
 * @property {string | null} remedy
 * @property {string | null} model
 * @property {string | null} android
 * @property {{ name: string, reason: string } | null} driver
 * @property {boolean} paused
 * @property {string | null} reserved_by
 */

export const noPhone = () =>
  empty(
    "No phone is attached",
    "Plug one in with USB debugging on, or try ",
    code("tapgate console --virtual"),
    ".",
  );

export function phones() {
  /** @type {Map<string, HTMLElement>} A screen stays while the card around it is drawn again. */
  const screens = new Map();
  /** @type {() => Promise<[Device[], boolean]>} */
  const load = () =>
    Promise.all([ask("devices"), ask("permissions").then(({ paused }) => paused.includes("*"))]);
  const list = live(load, ([devices, areAllPaused]) => {
    const cards = devices.map((device) => {
      const kept = screens.get(device.serial);
      if (device.state === "ready" && !kept?.isConnected)
        screens.set(device.serial, liveScreen(device.serial));
      return phone(device, areAllPaused, device.state === "ready" ? screens.get(device.serial) : undefined);
    });
    return devices.length > 0 ? cards : noPhone();
  });
  return h(
    "div.beside",
    {},
    list,
    h("div.stack", {}, waitingRequests(null), card("Latest calls", latestCalls())),
  );
}

/**
 * @param {Device} device
 * @param {boolean} areAllPaused
 * @param {HTMLElement | undefined} screen
 */
function phone(
  { serial, name, state, remedy, model, android, driver, paused, reserved_by },
  areAllPaused,
  screen,
) {
  const about = name ?? serial;
  const [label, operation, tone] = paused ? ["Resume", "resume", "primary"] : ["Pause", "pause", "danger"];
  const control = areAllPaused
    ? button("Resume all", () => ask("resume"), { tone })
    : button(label, () => ask(operation, { device: serial }), { tone, about, key: "pause" });
  const details = [name && model, serial, android && `Android ${android}`].filter(Boolean).join(" · ");
  return h(
    "section.card.phone",
    {},
    row([h("h2", {}, name ?? model ?? serial), h("p.muted", {}, details)], screen && control),
    h(
      "p.badges",
      {},
      badge(state, screen ? "good" : "bad"),
      driver && badge(`${driver.name} driver`),
      paused && badge("paused", "warn"),
      reserved_by !== null && badge(`reserved by ${reserved_by}`),
    ),
    driver?.name === "shell" && h("p.muted", {}, driver.reason),
    remedy && h("p.callout.warn", {}, remedy),
    screen,
  );
}
