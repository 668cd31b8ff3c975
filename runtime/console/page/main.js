// The frame around the pages, and the way between them.

import { toggle } from "./controls.js";
import { badge, component, empty, h, messageOf, muted, problem } from "./dom.js";
import { actOnce, keepFocus } from "./guards.js";
import { ask, borrowToken, enter, lendToken, listen } from "./host.js";
import { Kept, refresh, useLive } from "./live.js";
import { dismiss, notices } from "./notices.js";
import { useLayoutEffect } from "./vendor/hooks.js";
import { render } from "./vendor/preact.js";
import { activity } from "./views/activity.js";
import { clients } from "./views/clients.js";
import { learned } from "./views/learned.js";
import { library } from "./views/library.js";
import { packs } from "./views/packs.js";
import { permissions } from "./views/permissions.js";
import { nameOf, phones, readyAmong } from "./views/phones.js";
import { requests, useAllowedCalls } from "./views/requests.js";
import { draft, isUnsaved, servers } from "./views/servers.js";
/** @import { Child } from "./dom.js" */
/** @import { Loaded } from "./live.js" */
/** @import { Pack } from "./views/packs.js" */
/** @import { Permissions } from "./views/permissions.js" */
/** @import { Device } from "./views/phones.js" */
/** @import { Request } from "./views/requests.js" */

/**
 * @typedef {object} Page What the frame has loaded, for itself and for the page in it.
 * @property {string} chosen What the address names on the page, such as a pack.
 * @property {Request[]} waiting
 * @property {Pack[]} installed
 * @property {Permissions} policy
 * @property {Loaded<Device[]>} devices
 */

/** @type {[title: string, draw: (page: Page & { key: number }) => Child, purpose: string, icon: string][]} */
const PAGES = [
  [
    "Phones",
    phones,
    "What each phone shows, and what assistants are doing.",
    "M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 18h2",
  ],
  [
    "Requests",
    requests,
    "Calls that wait for your answer. Silence is a no.",
    "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
  ],
  ["Activity", activity, "Every call, and every change that you have made.", "M3 12h4l3-8 4 16 3-8h4"],
  [
    "Permissions",
    permissions,
    "What may be done. A change binds every client at once.",
    "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4",
  ],
  [
    "Packs",
    packs,
    "Sandboxed tools. A pack does nothing until you approve it.",
    "M12 3l8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10",
  ],
  ["Clients", clients, "How assistants connect.", "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3"],
  [
    "Servers",
    servers,
    "Other MCP servers, whose tools pass the same checks.",
    "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.1M8 16.5h.1",
  ],
  [
    "Learned",
    learned,
    "The screens, notes and routines that are known for a phone.",
    "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  ],
  [
    "Library",
    library,
    "Screenshots, recordings, logs and files.",
    "M4 4h16v16H4zM4 16l5-5 4 4 2-2 5 5M15.5 8.5h.1",
  ],
];

const SILENT =
  "The host is not answering, so nothing here can be relied on. This page goes on when the host does.";

/** Counts the changes of address, each of which begins its page anew. */
const visits = new Kept(0);
const isAnswering = new Kept(true);

const frame = component(() => {
  const [visit, [name, chosen = ""]] = [visits.use(), place()];
  const [title, draw, purpose] = PAGES.find(([one]) => one.toLowerCase() === name) ?? PAGES[0];
  // A hidden tab still counts the requests in its title.
  const { data, error } = useLive(overview, { whileHidden: true });
  const devices = useLive(/** @returns {Promise<Device[]>} */ () => ask("devices"));
  const trouble = isAnswering.use() ? error : SILENT;
  const known = trouble ? undefined : data;
  /** @type {Record<string, number | string | false | undefined>} What waits for the owner, by page. */
  const badges = {
    Requests: known?.waiting.length,
    Packs: known?.installed.filter((pack) => pack.state === "waiting" || pack.upgrade).length,
    Servers: isUnsaved(draft.use()) && "not saved",
  };
  useAllowedCalls();
  useLayoutEffect(() => {
    document.title = `${badges.Requests ? `(${badges.Requests}) ` : ""}${title} · tapgate`;
  });
  const links = PAGES.map(([one, , , icon]) =>
    h(
      "a",
      { href: `#${one.toLowerCase()}`, "aria-current": one === title ? "page" : null },
      h("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: icon })),
      h("span.grow", {}, one),
      Boolean(badges[one]) && badge(String(badges[one]), "warn"),
    ),
  );
  const warning = trouble ?? data?.unsaved;
  return [
    h("button.skip", { onClick: focusPage }, "Skip to the page"),
    h("aside", {}, brand(), h("nav", { "aria-label": "Pages" }, links), known && writes(known, devices.data)),
    h(
      "div.sheet.stack",
      {},
      warning && problem(warning),
      h(
        "main",
        { tabindex: -1, hidden: Boolean(trouble) },
        h("header", {}, h("h1", {}, title), muted(purpose)),
        data && draw({ key: visit, chosen, devices, ...data }),
      ),
    ),
    notices({}),
  ];
});

addEventListener("hashchange", () => {
  if (place()[0] === "enter") return location.reload();
  dismiss();
  visits.set(visits.value + 1);
  focusPage();
  scrollTo(0, 0);
});

await start().catch((error) =>
  render(h("div.closed", {}, brand(), empty("The console is closed", messageOf(error))), document.body),
);

async function start() {
  /** @param {unknown} error */
  const borrow = async (error) => {
    if (!(await borrowToken())) throw error;
  };
  const [first, secret = ""] = place();
  if (first === "enter") {
    // The link stays in the address until the token is kept, so a reload always finds one of the two.
    await enter(secret).catch(borrow);
    history.replaceState(null, "", `#${location.hash.split("/").slice(2).join("/")}`);
  }
  await ask("requests").catch(borrow);
  history.scrollRestoration = "manual";
  lendToken();
  actOnce();
  keepFocus();
  render(frame({}), document.body);
  listen((answers) => {
    isAnswering.set(answers);
    if (answers) void refresh();
  });
  document.addEventListener("visibilitychange", refresh);
}

/** The parts of the address, before any `?`. One that is not well escaped stands as it is written. */
function place() {
  const parts = location.hash.slice(1).split("?")[0].split("/");
  return parts.map((part) => {
    try {
      return decodeURIComponent(part);
    } catch {
      return part;
    }
  });
}

function focusPage() {
  document.querySelector("main")?.focus({ preventScroll: true });
}

function brand() {
  return h("div.brand", {}, h("img", { src: "/icon.svg", alt: "", width: 28, height: 28 }), "tapgate");
}

async function overview() {
  /** @type {[Request[], Pack[], Permissions, string | null]} */
  const [waiting, installed, policy, unsaved] = await Promise.all([
    ask("requests"),
    ask("packs"),
    ask("permissions"),
    ask("unsaved"),
  ]);
  return { waiting, installed, policy, unsaved };
}

/** @type {(known: Pick<Page, "policy" | "waiting">, devices?: Device[]) => Child} */
function writes({ policy, waiting }, devices) {
  /** @param {Device} device */
  const isWithOwner = (device) =>
    device.taken_over || waiting.some((one) => one.message && one.device === nameOf(device));
  const ready = readyAmong(devices);
  const held = ready.filter((device) => device.paused || isWithOwner(device));
  const meaning = () => {
    if (ready.length > 0 && ready.every(isWithOwner)) return "Assistants wait while you are in control.";
    if (!policy.writes) return "Assistants may only look.";
    if (policy.paused.includes("*") || (held.length > 0 && held.length === ready.length))
      return "Every phone is paused, so assistants change nothing.";
    const but = held.length > 0 ? `, but not on ${held.map(nameOf).join(" or ")}` : "";
    return `Assistants may tap, type and change things${but}.`;
  };
  return h(
    "div.writes",
    {},
    toggle("Writes", policy.writes, (on) => ask("writes", { on })),
    muted(meaning()),
  );
}
