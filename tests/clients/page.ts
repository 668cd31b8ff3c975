// An assistant in a web page: taps Settings through the host and token that follow `#` in its address.

const given = new URLSearchParams(location.hash.slice(1));
const headers = new Headers({
  accept: "application/json, text/event-stream",
  authorization: `Bearer ${given.get("token")}`,
  "content-type": "application/json",
});

async function post(message: object): Promise<string> {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  const response = await fetch(given.get("url") ?? "", { method: "POST", headers, body });
  const session = response.headers.get("mcp-session-id");
  if (session) {
    headers.set("mcp-session-id", session);
  }
  return response.text();
}

async function tap(): Promise<string> {
  const clientInfo = { name: "page", version: "1" };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  await post({ id: 1, method: "initialize", params });
  await post({ method: "notifications/initialized" });
  return post({ id: 2, method: "tools/call", params: { name: "tap", arguments: { label: "Settings" } } });
}

document.body.textContent = await tap().catch(String);
