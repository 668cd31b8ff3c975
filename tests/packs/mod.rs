//! Third-party packs: what their owner does with them, and what becomes of those that misbehave.

mod any_order;
mod capabilities;
mod components;
mod limits;
mod owner;
mod patching;
mod vetting;

use std::fs;

use serde_json::{Value, json};

pub use components::{plain, puppet};

use crate::support::{Fixture, Home, assert_mentions};

/// A tool, prompt or resource that takes the puppet's script.
pub fn entry(name: &str, effect: &str, uses: &[&str]) -> Value {
    json!({
        "name": name, "description": format!("Does {name}."), "effect": effect, "uses": uses,
        "input_schema": {"type": "object", "properties": {"do": {"type": "string"}}},
    })
}

pub fn manifest(name: &str, version: &str, tools: &[Value]) -> Value {
    json!({"name": name, "version": version, "description": "A pack for the tests.", "tools": tools})
}

/// The puppet's arguments.
pub fn script(steps: &str) -> Value {
    json!({"do": steps})
}

/// Installs and approves a pack, and allows these tools.
#[track_caller]
pub fn serve(home: &Home, name: &str, wasm: &[u8], allowed: &[&str]) {
    home.succeeds(&["pack", "install", &save(home, wasm)]);
    home.succeeds(&["pack", "approve", name, "--yes"]);
    for tool in allowed {
        home.succeeds(&["permit", tool, "allow"]);
    }
}

/// Gives the file's path.
pub fn save(home: &Home, wasm: &[u8]) -> String {
    let path = home.path().join("download.wasm");
    fs::write(&path, wasm).unwrap();
    path.to_str().unwrap().into()
}

#[track_caller]
fn assert_not_installed(home: &Home, wasm: &[u8], cause: &[&str]) {
    let before = home.json(&["pack", "list"]);
    let message = home.fails(&["pack", "install", &save(home, wasm)]);
    assert_mentions(&message, &[&["was not installed"], cause].concat());
    assert!(!message.contains(|character: char| character.is_control() && character != '\n'), "{message:?}");
    assert_eq!(home.json(&["pack", "list"]), before);
}

/// The host that has this process id still serves, and nothing has reached the phone.
#[track_caller]
fn assert_unharmed(Fixture { home, phone, .. }: &Fixture, host: &Value) {
    assert_mentions(&home.client().succeeds("screen", json!({})), &["Settings"]);
    assert_eq!((&host_id(home), phone.take_events()), (host, vec![]));
}

pub fn host_id(home: &Home) -> Value {
    let id = home.json(&["status"])["pid"].take();
    assert!(id.is_number());
    id
}
