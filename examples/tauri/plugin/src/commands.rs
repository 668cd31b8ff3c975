//! `plugin:mcp|…`. All are async, which keeps them off the main thread and inside tokio.

use serde_json::Value;
use tapgate_mcp::{ServerReport, reply_to_json};
use tapgate_runtime::{Arguments, ToolSummary};
use tauri::State;

use crate::{Mcp, Result};

/// So that a page with one server need not name it.
const DEFAULT_SERVER: &str = "server";

#[tauri::command]
pub async fn list_tools(mcp: State<'_, Mcp>) -> Result<Vec<ToolSummary>> {
    Ok(mcp.session().tools())
}

/// As in MCP, a tool's refusal or failure is a result with `isError`.
#[tauri::command]
pub async fn call_tool(mcp: State<'_, Mcp>, name: String, args: Option<Arguments>) -> Result<Value> {
    Ok(reply_to_json(mcp.session().call(&name, args.unwrap_or_default()).await))
}

#[tauri::command]
pub async fn connect_server(
    mcp: State<'_, Mcp>,
    command: String,
    args: Option<Vec<String>>,
    name: Option<String>,
) -> Result<ServerReport> {
    mcp.connect_server(name.as_deref().unwrap_or(DEFAULT_SERVER), &command, &args.unwrap_or_default()).await
}

#[tauri::command]
pub async fn disconnect_server(mcp: State<'_, Mcp>, name: Option<String>) -> Result<()> {
    mcp.disconnect_server(name.as_deref().unwrap_or(DEFAULT_SERVER)).await
}
