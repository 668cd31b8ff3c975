//! An MCP server with one tool, for the gateway's cases.

use anyhow::Result;
use serde_json::{Value, json};

pub fn serve_upstream() -> Result<()> {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else { continue };
        let (key, value) = match request["method"].as_str() {
            Some("initialize") => {
                let name = json!({"name": "upstream", "version": "1"});
                (
                    "result",
                    json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": name}),
                )
            }
            Some("tools/list") => {
                let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
                (
                    "result",
                    json!({"tools": [{"name": "echo", "description": "Echoes.", "inputSchema": schema}]}),
                )
            }
            Some("tools/call") => (
                "result",
                json!({"content": [{"type": "text", "text": request["params"]["arguments"]["text"]}]}),
            ),
            _ => ("error", json!({"code": -32601, "message": "There is no such method."})),
        };
        println!("{}", json!({"jsonrpc": "2.0", "id": id, key: value}));
    }
    Ok(())
}
