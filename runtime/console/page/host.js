// Talking to the host.

const RETRY_MS = 2000;

/** The host sends something every two seconds. */
const SILENCE_MS = 7000;

/** Another tab answers at once, unless the browser has put it to sleep. */
const BORROWING_MS = 10_000;

/** What a command needs to reach this host, such as `--virtual`. */
export const flags = () => (sessionStorage.getItem("flags") ?? "").split(" ").filter(Boolean);

/** @param {string} words */
export const command = (words) => ["tapgate", words, ...flags()].join(" ");

/**
 * Trades a link's secret for a token, which is kept for this tab and this port alone. The tab names itself first, so
 * that it can ask again if a reload cuts off the answer.
 * @param {string} secret
 */
export async function enter(secret) {
  sessionStorage.setItem("tab", sessionStorage.getItem("tab") ?? crypto.randomUUID());
  sessionStorage.setItem("token", await (await post("enter", null, { secret })).text());
}

/** Gives whether another tab of this console had a token to lend. Only pages of this address and port can hear. */
export async function borrowToken() {
  const { held = [] } = await navigator.locks.query();
  if (!held.some((lock) => lock.name === "lender")) return false;
  const tabs = new BroadcastChannel("token");
  /** @type {string | null} */
  const token = await new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => data && resolve(data));
    setTimeout(resolve, BORROWING_MS, null);
    tabs.postMessage(null);
  });
  tabs.close();
  if (token) sessionStorage.setItem("token", token);
  return token !== null;
}

/** From now on, for as long as this tab is open. */
export function lendToken() {
  const tabs = new BroadcastChannel("token");
  tabs.addEventListener("message", ({ data }) => data || tabs.postMessage(sessionStorage.getItem("token")));
  void navigator.locks.request("lender", { mode: "shared" }, () => new Promise(() => {}));
}

/**
 * @param {string} operation
 * @param {object} details
 * @returns {Promise<any>}
 */
export async function ask(operation, details = {}) {
  return (await post("operate", { do: operation, ...details })).json();
}

/**
 * @param {object} wanted
 * @returns {Promise<Blob>}
 */
export async function media(wanted) {
  return (await post("media", wanted)).blob();
}

/**
 * Calls `take` with each line of a stream, and opens it again whenever it ends, until `signal` says to stop.
 * @param {string} path
 * @param {object | null} body
 * @param {(line: string | null) => void} take It gets null when the stream has ended.
 * @param {AbortSignal} [signal]
 */
export async function follow(path, body, take, signal) {
  let rest = "";
  /** @param {string} text */
  const write = (text) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    lines.forEach((line) => take(line));
  };
  const reading = post(path, body, { signal }).then((response) =>
    response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write })),
  );
  await Promise.allSettled([reading]);
  if (signal?.aborted) return;
  take(null);
  await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  await follow(path, body, take, signal);
}

/**
 * Calls `heard` with true whenever something may have changed, and with false when the host has fallen silent. A
 * browser allows a site six connections, so one tab holds the stream and tells the others.
 * @param {(isAnswering: boolean) => void} heard
 */
export function listen(heard) {
  const tabs = new BroadcastChannel("events");
  let silence = setTimeout(heard, SILENCE_MS, false);
  const hear = () => {
    clearTimeout(silence);
    silence = setTimeout(heard, SILENCE_MS, false);
    heard(true);
  };
  const tell = () => {
    tabs.postMessage(null);
    hear();
  };
  tabs.addEventListener("message", hear);
  void navigator.locks.request("events", () => follow("events", null, tell));
}

/**
 * @param {string} path
 * @param {object | null} body
 * @param {{ secret?: string, signal?: AbortSignal }} options
 */
async function post(path, body, { secret = sessionStorage.getItem("token") ?? "", signal } = {}) {
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${secret}`, "tapgate-tab": sessionStorage.getItem("tab") ?? "" },
    body: JSON.stringify(body),
    signal,
  };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error(`The host has stopped. Run \`${command("console")}\` for a new link.`);
  });
  sessionStorage.setItem("flags", response.headers.get("tapgate-flags") ?? "");
  if (response.ok) return response;
  throw new Error(await response.text());
}
