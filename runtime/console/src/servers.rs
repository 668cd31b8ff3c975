//! The gateway's servers, and the text of `mcp.json`.

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_mcp::{GatewayConfig, JSON_WITH_COMMENTS};
use tapgate_runtime::{Error, Result};

use crate::Subject;

/// `text` is what the editor holds, which only `Save` writes.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum ServerOperation {
    List,
    Read,
    Check { text: String },
    Add { text: String, name: String, entry: Value },
    Test { text: String, name: String },
    Save { text: String, was: String },
    Restart { name: String },
}

impl Subject {
    pub(crate) async fn operate_servers(&self, operation: ServerOperation) -> Result<Value> {
        let gateway = &self.gateway;
        Ok(match operation {
            ServerOperation::List => json!(gateway.servers()),
            ServerOperation::Read => self.hosting.read_text(&gateway.file())?.into(),
            ServerOperation::Check { text } => {
                GatewayConfig::parse(&text)?.servers.iter().map(|entry| entry.name()).collect()
            }
            ServerOperation::Add { text, name, entry } => with_server(&text, &name, entry)?.into(),
            ServerOperation::Test { text, name } => {
                json!(gateway.test(GatewayConfig::parse(&text)?.server(&name)?).await)
            }
            ServerOperation::Save { text, was } => {
                let config = GatewayConfig::parse(&text)?;
                self.hosting.replace_text(&gateway.file(), &was, &text)?;
                let names: Vec<_> = config.servers.iter().map(|entry| entry.name()).collect();
                self.runtime.record_owner("server save", json!({"servers": names}));
                gateway.apply(config).await;
                text.into()
            }
            ServerOperation::Restart { name } => {
                json!(gateway.add(gateway.read_file()?.server(&name)?.clone()).await)
            }
        })
    }
}

/// Comments and layout stay.
fn with_server(text: &str, name: &str, entry: Value) -> Result<String> {
    let unfit =
        || Error::invalid("mcp.json is not a JSON object. Correct it in the editor, then add the server.");
    let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS).map_err(|_| unfit())?;
    let top = root.object_value_or_create().ok_or_else(unfit)?;
    let servers = top.object_value("servers").or_else(|| top.object_value_or_create("mcpServers"));
    servers.ok_or_else(unfit)?.append(name, input(entry));
    let text = root.to_string();
    GatewayConfig::parse(&text).map(|_| text)
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(on) => on.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
    }
}
