// Taps each label in turn through an official TypeScript client: route.js sdk|client TAPGATE|URL LABEL...
// A URL takes its token from MCP_TOKEN.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as SdkHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [library, target, ...labels] = process.argv.slice(2);
const identity = { name: "route", version: "1" };
const url = target.startsWith("http:") ? new URL(target) : undefined;
const http = { requestInit: { headers: { authorization: `Bearer ${process.env.MCP_TOKEN}` } } };
const server = { command: target, args: ["stdio"], env: process.env as Record<string, string> };

async function connect(): Promise<Client | SdkClient> {
  if (library === "sdk") {
    const client = new SdkClient(identity);
    await client.connect(url ? new SdkHttpTransport(url, http) : new SdkTransport(server));
    return client;
  }
  const client = new Client(identity, { versionNegotiation: { mode: "auto" } });
  await client.connect(url ? new StreamableHTTPClientTransport(url, http) : new StdioClientTransport(server));
  return client;
}

const client = await connect();
try {
  await client.listTools();
  for (const label of labels) {
    const result = await client.callTool({ name: "tap", arguments: { label } });
    console.log(JSON.stringify(result.content));
    if (result.isError) {
      throw new Error(`${label} was not tapped`);
    }
  }
} finally {
  await client.close();
}
