// Each function rejects with a string that gives the cause, such as a permission that the window lacks.

import { invoke } from "@tauri-apps/api/core";

export type Effect = "read" | "write";

export interface Tool {
  name: string;
  /** The pack or the server that it comes from. */
  pack: string;
  description: string;
  effect: Effect;
  /** Whether an MCP client would see it in its list. The others can be called all the same. */
  listed: boolean;
  input_schema: Record<string, unknown>;
}

/** As in MCP: `data` and `blob` are base64. */
export type Content =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string; description?: string; mimeType?: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string }) };

export interface ToolResult {
  content: Content[];
  structuredContent?: unknown;
  /** The call was refused or failed, and `content` says why. */
  isError: boolean;
}

export interface Server {
  name: string;
  /** Under the names that `callTool` takes. */
  tools: Pick<Tool, "name" | "effect" | "description">[];
  /** Why each tool that is missing from `tools` is. */
  left_out: string[];
}

/** Every tool: tapgate's, the app's own and those of connected servers. */
export function listTools(): Promise<Tool[]> {
  return invoke("plugin:mcp|list_tools");
}

/** Calls a tool under the owner's rules, and waits for its end. */
export function callTool(name: string, args: Record<string, unknown> = {}): Promise<ToolResult> {
  return invoke("plugin:mcp|call_tool", { name, args });
}

/**
 * Starts a program as an MCP server, in place of any of that name, and offers its tools as `NAME__TOOL`.
 * The name is `server` unless given. Needs the permission `mcp:allow-connect-server`.
 */
export function connectServer(command: string, args: string[] = [], name?: string): Promise<Server> {
  return invoke("plugin:mcp|connect_server", { command, args, name });
}

/** Ends a server that `connectServer` started, and withdraws its tools. */
export function disconnectServer(name?: string): Promise<void> {
  return invoke("plugin:mcp|disconnect_server", { name });
}
