// The frame around the pages, and the way between them.

import { badge, empty, h, messageOf, notices, problem, show, svg } from "./dom.js";
import { ask, enter, listen } from "./host.js";
import { live, refresh, toggle } from "./live.js";
import { activity } from "./views/activity.js";
import { clients } from "./views/clients.js";
import { learned } from "./views/learned.js";
import { library } from "./views/library.js";
import { packs } from "./views/packs.js";
import { permissions } from "./views/permissions.js";
import { phones } from "./views/phones.js";
import { requests } from "./views/requests.js";
import { servers } from "./views/servers.js";
/** @import { Child } from "./dom.js" */
/** @import { Pack } from "./views/packs.js" */

/** @type {[title: string, draw: (...path: string[]) => Child, purpose: string, icon: string][]} */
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

const main = h("main", { tabindex: -1 });
const navigation = h("nav", { "aria-label": "Pages" });
const trouble = h("div.trouble");

/** @type {Record<string, number>} How many things wait for the owner, by page. */
let waiting = {};

await start().catch((error) =>
  show(document.body, h("div.closed", {}, brand(), empty("The console is closed", messageOf(error)))),
);

async function start() {
  const [first, secret = "", ...path] = place();
  if (first === "enter") {
    // The link stays in the address until the token is kept, so a reload always finds one of the two.
    await enter(secret);
    history.replaceState(null, "", `#${path.join("/")}`);
  }
  await ask("requests");
  const skip = h("button.skip", {}, "Skip to the page");
  skip.addEventListener("click", () => main.focus());
  const side = h("aside", {}, brand(), navigation, live(summary, drawSummary));
  show(document.body, skip, side, h("div.sheet", {}, trouble, main), notices);
  drawPage();
  // A hidden tab still counts the requests in its title.
  listen(() => refresh(document.hidden ? side : document.body));
  document.addEventListener("visibilitychange", () => refresh());
}

addEventListener("hashchange", () => {
  if (place()[0] === "enter") return location.reload();
  if (!main.isConnected) return;
  drawPage();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});

function place() {
  return location.hash.slice(1).split("/");
}

function currentPage() {
  return PAGES.find(([title]) => title.toLowerCase() === place()[0]) ?? PAGES[0];
}

function brand() {
  return h("div.brand", {}, h("img", { src: "/icon.svg", alt: "", width: 28, height: 28 }), "tapgate");
}

function drawPage() {
  const [title, draw, purpose] = currentPage();
  show(
    main,
    h("header", {}, h("h1", {}, title), h("p.muted", {}, purpose)),
    draw(...place().slice(1).map(decodeURIComponent)),
  );
  drawNavigation();
}

function drawNavigation() {
  const [current] = currentPage();
  document.title = `${waiting.Requests ? `(${waiting.Requests}) ` : ""}${current} · tapgate`;
  const links = PAGES.map(([title, , , icon]) =>
    h(
      "a",
      { href: `#${title.toLowerCase()}`, "aria-current": title === current && "page", "data-key": title },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })),
      h("span.grow", {}, title),
      waiting[title] > 0 && badge(String(waiting[title]), "warn"),
    ),
  );
  show(navigation, links);
}

async function summary() {
  try {
    /** @type {[unknown[], Pack[], { writes: boolean }, string | null]} */
    const [asking, installed, { writes }, unsaved] = await Promise.all([
      ask("requests"),
      ask("packs"),
      ask("permissions"),
      ask("unsaved"),
    ]);
    // An alert that is drawn again is read out again.
    if (trouble.textContent !== unsaved) show(trouble, unsaved && problem(new Error(unsaved)));
    const unapproved = installed.filter((pack) => pack.state === "waiting" || pack.upgrade);
    return { writes, counts: { Requests: asking.length, Packs: unapproved.length } };
  } catch (error) {
    if (trouble.textContent !== messageOf(error)) show(trouble, problem(error));
    return null;
  }
}

/** @param {Awaited<ReturnType<typeof summary>>} state */
function drawSummary(state) {
  main.hidden = !state;
  waiting = state?.counts ?? {};
  drawNavigation();
  if (!state) return null;
  const meaning = state.writes ? "Assistants may tap, type and change things." : "Assistants may only look.";
  return h(
    "div.writes",
    {},
    toggle("Writes", state.writes, (on) => ask("writes", { on })),
    h("p.muted", {}, meaning),
  );
}
