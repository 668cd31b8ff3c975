//! The official MCP clients and the conformance suite, as `tests/clients` pins them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};

use super::{Home, Output, PROGRAM};

const INSTALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/clients/install");

/// The folder that they are in, with the built scripts.
pub fn install() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clients");
    let installed = Output::of(Command::new(INSTALL).arg(&folder));
    assert_eq!(installed.status, 0, "{installed:#?}");
    folder
}

/// A client's config entry that starts `tapgate` in this home.
pub fn stdio_entry(home: &Home, arguments: &[&str]) -> Value {
    let variables: Map<String, Value> = home
        .command(&[])
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_str()?.into(), value?.to_str()?.into())))
        .collect();
    json!({"command": PROGRAM, "args": arguments, "env": variables})
}

/// Runs the Inspector on the server of `entry`. It must succeed.
#[track_caller]
pub fn inspect(folder: &Path, home: &Home, entry: &Value, arguments: &[&str]) -> Output {
    let config = home.path().join("inspector.json");
    std::fs::write(&config, json!({"mcpServers": {"tapgate": entry}}).to_string()).unwrap();
    let mut inspector = Command::new(folder.join("node_modules/.bin/mcp-inspector"));
    inspector.args(["--cli", "--server", "tapgate", "--config"]).arg(config).args(arguments);
    // It must leave the developer's own files and keychain alone.
    inspector.env("HOME", home.path()).env("MCP_INSPECTOR_SECRET_STORE", "memory");
    let output = Output::of(home.enter(&mut inspector));
    assert_eq!(output.status, 0, "{output:#?}");
    output
}
