// Chromium, worked as a person would by one JSON line on stdin for each step: ["click", "button", "Pause"].
// Each is answered with a line that holds its result or its error.

import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** Only a step that has failed waits this long, however busy the machine. */
const PATIENCE_MS = 60_000;

const SIZES = { desk: { width: 1280, height: 860 }, phone: { width: 390, height: 844 } };

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const context = await browser.newContext({
  viewport: SIZES.desk,
  permissions: ["clipboard-read", "clipboard-write"],
});
context.setDefaultTimeout(PATIENCE_MS);

/** @type {string[]} What the page must never cause. */
const faults = [];
/** @type {string[]} What the page has asked since the last `asked` step. */
const questions = [];
let agrees = true;

context.on("weberror", (error) => faults.push(error.error().stack ?? ""));
context.on(
  "console",
  (message) => /Content Security|Trusted|Second click/.test(message.text()) && faults.push(message.text()),
);
context.on("dialog", (dialog) => {
  if (!["confirm", "beforeunload"].includes(dialog.type())) faults.push(`a dialog: ${dialog.message()}`);
  questions.push(dialog.message() || dialog.type());
  return agrees ? dialog.accept() : dialog.dismiss();
});
await context.addInitScript(`
  document.addEventListener("click", ({ detail, target }) => detail > 1 && console.error("Second click on " + target.outerHTML), true);
  window.told = new Set();
  new MutationObserver(() => told.add(document.querySelector(".notice")?.textContent))
    .observe(document, { childList: true, characterData: true, subtree: true });
`);
if (process.env.CONSOLE_FROM_DISK) {
  await context.route(/\.(js|css)$/, (route) => {
    const file = new URL(
      `../../runtime/console/page${new URL(route.request().url()).pathname}`,
      import.meta.url,
    );
    return route.fulfill({ path: fileURLToPath(file) });
  });
}

let page = await context.newPage();

/** @type {(role: any, name: string) => import("playwright-core").Locator} */
const control = (role, name) => page.getByRole(role, { name, exact: true }).first();

/** @param {string} name */
const field = (name) =>
  page.getByLabel(name, { exact: true }).and(page.locator("input, select, textarea")).first();

/** @param {string} text */
const showing = (text) => page.getByText(text).filter({ visible: true }).first();

/**
 * Every click is a double one, at its worst: the second half comes when the page has been drawn anew.
 * @param {import("playwright-core").Locator} target
 * @param {string} [astray] What is under the pointer by then, if not whatever is drawn in the target's place.
 */
async function clickTwice(target, astray) {
  await target.click();
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
  await page.evaluate("document.querySelectorAll('.shield').forEach((shield) => shield.remove())");
  if (astray) await page.locator(astray).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/**
 * Moves the pointer along places on the screen that is taken over, which are `x,y` in device pixels.
 * @param {string[]} places
 */
async function touch(...places) {
  const picture = page.locator(".taken img");
  await picture.scrollIntoViewIfNeeded();
  const [box, width] = [await picture.boundingBox(), Number(await picture.getAttribute("width"))];
  if (!box) throw new Error("The screen has gone.");
  const session = await context.newCDPSession(page);
  const began = Date.now() / 1000;
  // The events say when they happened, or a busy machine would make a long press of a tap.
  /** @type {(type: "mousePressed" | "mouseMoved" | "mouseReleased", place: number) => Promise<unknown>} */
  const send = (type, place) => {
    const [x, y] = places[place].split(",").map((length) => (Number(length) * box.width) / width);
    const at = { x: box.x + x, y: box.y + y, timestamp: began + place / 10 };
    return session.send("Input.dispatchMouseEvent", {
      type,
      button: "left",
      buttons: 1,
      clickCount: 1,
      ...at,
    });
  };
  await send("mousePressed", 0);
  for (const place of places.keys()) await send("mouseMoved", place);
  await send("mouseReleased", places.length - 1);
}

/** @type {Record<string, (...words: string[]) => Promise<unknown>>} */
const steps = {
  open: (url) => page.goto(url).then(() => null),
  go: (place) => steps.open(`${page.url().split("#")[0]}#${place}`),
  reload: () => page.reload().then(() => null),
  back: () => page.goBack().then(() => null),
  // A new tab, at a place in the console that this one shows.
  tab: async (place) => {
    const [address] = page.url().split("#");
    page = await context.newPage();
    await steps.open(`${address}#${place}`);
  },
  close: async () => {
    await page.close();
    [page] = context.pages();
  },
  // Opens a link, and reloads while the page's first request to `path` is on its way out, or its answer on the way back.
  interrupt: async (url, path, way) => {
    await page.goto("about:blank");
    const held = new EventEmitter();
    /** @param {import("playwright-core").Route} route */
    const hold = async (route) => {
      if (way === "back") await route.fetch();
      held.emit("held");
    };
    await page.route(`**${path}`, hold, { times: 1 });
    await Promise.all([once(held, "held"), page.goto(url, { waitUntil: "commit" })]);
    await page.reload();
  },
  click: (role, name) => clickTwice(control(role, name)),
  "click astray": (role, name, selector) => clickTwice(control(role, name), selector),
  "click on": (selector) => clickTwice(page.locator(selector).first()),
  hover: (selector) => page.locator(selector).first().hover(),
  focus: (role, name) => control(role, name).focus(),
  press: (key) => page.keyboard.press(key),
  type: (text) => page.keyboard.type(text),
  fill: (name, text) => field(name).fill(text),
  choose: (name, label) => field(name).selectOption({ label }),
  touch,
  answer: async (answer) => (agrees = answer === "yes"),
  asked: async () => questions.splice(0).join("\n"),
  see: (text) => showing(text).waitFor(),
  miss: (text) => showing(text).waitFor({ state: "hidden" }),
  find: (selector) => page.locator(selector).first().waitFor({ state: "attached" }),
  count: (selector) => page.locator(selector).count(),
  read: (expression) => page.evaluate(expression),
  size: (size) => page.setViewportSize(size === "phone" ? SIZES.phone : SIZES.desk),
  save: async (path, scheme) => {
    await page.emulateMedia({ colorScheme: scheme === "dark" ? "dark" : "light" });
    await page.screenshot({ path, fullPage: page.viewportSize()?.width === SIZES.phone.width });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [step, ...words] = JSON.parse(line);
  const outcome = await steps[step](...words).then(
    (result) => (faults.length > 0 ? { error: faults.join("\n") } : { result }),
    async (error) => ({ error: [error, ...faults, await page.locator("body").innerText()].join("\n") }),
  );
  console.log(JSON.stringify(outcome));
}
await browser.close();
