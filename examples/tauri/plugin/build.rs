//! Generates an `allow-` and a `deny-` permission for each command, and holds the bindings to the crate's version.

use std::error::Error;

const COMMANDS: &[&str] = &["list_tools", "call_tool", "connect_server", "disconnect_server"];

fn main() -> Result<(), Box<dyn Error>> {
    let package: serde_json::Value = serde_json::from_str(include_str!("package.json"))?;
    let version = env!("CARGO_PKG_VERSION");
    if package["version"] != version {
        let remedy = format!("npm version {version} --workspace plugin");
        return Err(format!("The bindings' version is not the crate's. Run `{remedy}`.").into());
    }
    Ok(tauri_plugin::Builder::new(COMMANDS).try_build()?)
}
