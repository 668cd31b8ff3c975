// Runs the conformance suite against a host: conformance.js TAPGATE URL PORT ARGUMENT...
// The suite cannot send a token, so it goes through a proxy on PORT that adds MCP_TOKEN and changes nothing else.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { promisify } from "node:util";

const [tapgate, url, port, ...suiteArguments] = process.argv.slice(2);
let hasApps = true;

// The suite calls a tool to have a list changed. Only the owner can do that, so the proxy does it as they would.
async function changeOffer(): Promise<void> {
  hasApps = !hasApps;
  await promisify(execFile)(tapgate, ["pack", hasApps ? "enable" : "disable", "apps"]);
}

async function forward(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
  if (String(asked.headers["mcp-name"]).startsWith("test_trigger_")) {
    await changeOffer();
  }
  const headers = [...asked.rawHeaders, "authorization", `Bearer ${process.env.MCP_TOKEN}`];
  const onward = request(url, { method: asked.method, headers, agent: false }, (response) => {
    answer.writeHead(response.statusCode ?? 502, response.rawHeaders).flushHeaders();
    pipeline(response, answer, () => onward.destroy());
  });
  onward.on("error", () => answer.destroy());
  asked.pipe(onward);
}

await once(createServer(forward).listen(Number(port), "127.0.0.1"), "listening");
const target = ["server", "--url", `http://127.0.0.1:${port}/mcp`];
const suite = spawn("node_modules/.bin/conformance", [...target, ...suiteArguments], { stdio: "inherit" });
const [status] = await once(suite, "exit");
process.exit(status ?? 1);
