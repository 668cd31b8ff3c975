// The least that counts as an MCP server: its one tool answers with the program's first argument.

import { createInterface } from "node:readline";

/** @type {Record<string, object | undefined>} */
const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "1" },
  },
  "tools/list": { tools: [{ name: "echo", description: "Echo.", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: process.argv[2] }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{ id?: number | string, method: string }} */
  const { id, method } = JSON.parse(line);
  if (id === undefined) continue;
  const result = results[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
