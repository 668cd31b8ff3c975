//! The gateway's servers, and the text of `mcp.json`.

use anyhow::ensure;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::{Value, json};
use tapgate_mcp::{GatewayConfig, JSON_WITH_COMMENTS, ServerReport};
use tapgate_runtime::{Error, Result};

use crate::Owner;
use crate::files::{FileEdit, for_console};

// Each restart is in a task of its own, so that Ctrl-C cannot leave the servers stopped.
impl Owner {
    pub(crate) async fn restart_server(&self, name: &str) -> Result<ServerReport> {
        let (gateway, entry) = (self.gateway.clone(), self.gateway.read_file()?.server(name)?.clone());
        Ok(tokio::spawn(async move { gateway.add(entry).await }).await?)
    }

    pub(crate) async fn restart_servers(&self) -> Result<Vec<ServerReport>> {
        let (gateway, config) = (self.gateway.clone(), self.gateway.read_file()?);
        Ok(tokio::spawn(async move { gateway.apply(config).await }).await?)
    }

    /// With no byte-order mark and plain line ends. Empty if there is no such file.
    pub(crate) fn read_servers(&self) -> Result<String> {
        let mut read = None;
        FileEdit::prepare(&self.gateway.file(), |text| Ok(read.insert(text.to_owned()).clone()))
            .map_err(for_console)?;
        Ok(read.unwrap_or_default())
    }

    /// Refuses unless the file still reads as `was`.
    pub(crate) async fn save_servers(&self, text: String, was: &str) -> Result<String> {
        let config = self.check_servers(&text)?;
        let edit = FileEdit::prepare(&self.gateway.file(), |old| {
            ensure!(old == was, "it has changed since this page read it; copy your text, and reload");
            Ok(text.clone())
        });
        edit.and_then(FileEdit::write).map_err(for_console)?;
        self.runtime.record_owner("server save", json!({"servers": names(&config)}));
        self.gateway.replace(config).await;
        Ok(text)
    }

    pub(crate) fn check_servers(&self, text: &str) -> Result<GatewayConfig> {
        let config = GatewayConfig::parse(text)?;
        self.gateway.check_names(&config).map(|()| config)
    }
}

pub(crate) fn names(config: &GatewayConfig) -> Vec<String> {
    config.servers.iter().map(|entry| entry.name().into()).collect()
}

/// Comments and layout stay.
pub(crate) fn with_server(text: &str, name: &str, entry: Value) -> Result<String> {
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
