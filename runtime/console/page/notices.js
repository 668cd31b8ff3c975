// What came of the owner's last action. It goes with the next one, with the page, or after a while.

import { component, h } from "./dom.js";
import { Kept } from "./live.js";
import { useEffect } from "./vendor/hooks.js";

const LIFE_MS = { good: 5000, bad: 20_000 };

const latest = new Kept(/** @type {{ text: string, tone: keyof typeof LIFE_MS } | null} */ (null));

/** @type {(text: string, tone?: keyof typeof LIFE_MS) => void} */
export const notify = (text, tone = "good") => latest.set({ text, tone });

export const dismiss = () => latest.set(null);

export const notices = component(() => {
  const notice = latest.use();
  useEffect(() => {
    const timer = notice ? setTimeout(dismiss, LIFE_MS[notice.tone]) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  const close = h("button.quiet", { "aria-label": "Close", onClick: dismiss }, "×");
  return h(
    "div.notices",
    { "aria-live": "polite" },
    notice && h(`div.notice.${notice.tone}`, {}, h("span", {}, notice.text), close),
  );
});
