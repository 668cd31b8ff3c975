// Text from phones, tools and clients is only ever set as `textContent`.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { callTool, listTools } from "tauri-plugin-mcp-api";

interface Activity {
  time: string;
  client: string;
  tool: string;
  arguments: unknown;
  outcome: "done" | "refused" | "failed" | "cancelled";
  message: string | null;
}

interface Overview {
  writes: boolean;
  url: string | null;
  activity: Activity[];
}

const writes = element("writes", HTMLInputElement);
const serving = element("serving", HTMLInputElement);
const tool = element("tool", HTMLSelectElement);
const problem = element("problem", HTMLElement);

/** Answers may arrive out of order, and only the latest counts. */
let latestRefresh = 0;

writes.addEventListener("change", () => act(() => invoke("set_writes", { on: writes.checked })));
serving.addEventListener("change", () => act(() => invoke("set_serving", { on: serving.checked })));
element("new-token", HTMLElement).addEventListener("click", () => act(showNewToken));
element("trial", HTMLElement).addEventListener("submit", (event) => {
  event.preventDefault();
  act(tryTool);
});
act(async () => {
  await listen("changed", () => refresh().catch(showProblem));
  tool.replaceChildren(...(await listTools()).map(({ name }) => new Option(name)));
});

/** Refreshes after a failure too, which puts a switch back. */
function act(work: () => Promise<unknown>): void {
  problem.textContent = "";
  work().catch(showProblem).then(refresh).catch(showProblem);
}

function showProblem(error: unknown): void {
  problem.textContent = String(error);
}

async function showNewToken(): Promise<void> {
  element("token", HTMLElement).textContent = await invoke<string>("new_token");
}

async function tryTool(): Promise<void> {
  const result = element("result", HTMLElement);
  result.textContent = "";
  const written = element("arguments", HTMLInputElement).value.trim();
  const { content, isError } = await callTool(tool.value, JSON.parse(written || "{}"));
  result.classList.toggle("failed", isError);
  result.textContent = content.map((piece) => (piece.type === "text" ? piece.text : `(${piece.type})`)).join("\n");
}

async function refresh(): Promise<void> {
  const thisRefresh = ++latestRefresh;
  const overview = await invoke<Overview>("overview");
  if (thisRefresh !== latestRefresh) return;
  writes.checked = overview.writes;
  serving.checked = overview.url !== null;
  const url = element("url", HTMLElement);
  url.hidden = overview.url === null;
  url.textContent = overview.url;
  element("activity", HTMLElement).replaceChildren(...overview.activity.map(activityRow).reverse());
}

function activityRow(entry: Activity): HTMLTableRowElement {
  const row = document.createElement("tr");
  const time = new Date(entry.time).toLocaleTimeString();
  for (const text of [time, entry.client, entry.tool, JSON.stringify(entry.arguments), entry.outcome]) {
    row.insertCell().textContent = text;
  }
  row.lastElementChild?.classList.add(entry.outcome);
  row.title = entry.message ?? "";
  return row;
}

function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${kind.name} with the id ${id}.`);
}
