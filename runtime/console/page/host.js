// Talking to the host.

const RETRY_MS = 2000;

/** The host is gone, or does not know this page. */
export class Disconnected extends Error {}

/**
 * Trades a link's secret for a token, which is kept for this tab and this port alone. The tab names itself first, so
 * that it can ask again if a reload cuts off the answer.
 * @param {string} secret
 */
export async function enter(secret) {
  sessionStorage.setItem("tab", sessionStorage.getItem("tab") ?? crypto.randomUUID());
  sessionStorage.setItem("token", await (await post("enter", null, secret)).text());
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
 * Calls `changed` whenever something may have changed. A browser allows a site six connections, so one tab holds
 * the stream and tells the others.
 * @param {() => void} changed
 */
export function listen(changed) {
  const tabs = new BroadcastChannel("events");
  tabs.addEventListener("message", changed);
  const tell = () => {
    tabs.postMessage(null);
    changed();
  };
  void navigator.locks
    .request("events", async () => {
      await post("events", null)
        .then((response) => response.body?.pipeTo(new WritableStream({ write: tell })))
        .catch(tell);
    })
    .then(() =>
      setTimeout(() => {
        tabs.close();
        listen(changed);
      }, RETRY_MS),
    );
}

/**
 * @param {string} path
 * @param {object | null} body
 */
async function post(path, body, secret = sessionStorage.getItem("token") ?? "") {
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${secret}`, "tapgate-tab": sessionStorage.getItem("tab") ?? "" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Disconnected("The host has stopped. Run `tapgate console` for a new link.");
  });
  if (response.ok) return response;
  throw new (response.status === 401 ? Disconnected : Error)(await response.text());
}
