// Chromium, worked as a person would by one JSON line on stdin for each step: ["click", "button", "Pause"].
// Each is answered with a line that holds its result or its error.

import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** Only a step that has failed waits this long, however busy the machine. */
const PATIENCE_MS = 60_000;

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
page.setDefaultTimeout(PATIENCE_MS);

/** @type {string[]} What the page must never cause. */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on(
  "console",
  (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
);
page.on("dialog", (dialog) => {
  if (dialog.type() !== "confirm") faults.push(`a dialog: ${dialog.message()}`);
  return dialog.accept();
});

/** @type {(role: any, name: string) => import("playwright-core").Locator} */
const control = (role, name) => page.getByRole(role, { name, exact: true }).first();

/** @type {Record<string, (...words: string[]) => Promise<unknown>>} */
const steps = {
  open: (url) => page.goto(url).then(() => null),
  reload: () => page.reload().then(() => null),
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
  click: (role, name) => control(role, name).click(),
  focus: (role, name) => control(role, name).focus(),
  press: (key) => page.keyboard.press(key),
  fill: (name, text) => control("textbox", name).fill(text),
  see: (text) => page.getByText(text).first().waitFor(),
  miss: (text) => page.getByText(text).first().waitFor({ state: "hidden" }),
  find: (selector) => page.locator(selector).first().waitFor(),
  count: (selector) => page.locator(selector).count(),
  save: async (path, scheme) => {
    await page.emulateMedia({ colorScheme: scheme === "dark" ? "dark" : "light" });
    await page.screenshot({ path });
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
