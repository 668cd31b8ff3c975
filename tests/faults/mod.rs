//! What goes wrong around the host: adb, phones, shims, the disk, the program and the database.

mod adb;
mod bounds;
#[cfg(unix)]
pub mod brakes;
mod emulators;
mod full_disk;
#[cfg(unix)]
mod kills;
mod processes;
mod storage;

use serde_json::{Value, json};

/// The arguments of a `press_key` that reads nothing.
fn press(key: u32) -> Value {
    json!({"key": key, "observe": "none"})
}

/// The arguments of a `batch` that presses key 24, waits for what only Settings shows, and presses key 25.
fn waiting_batch() -> Value {
    let key = |key| json!({"tool": "press_key", "arguments": press(key)});
    let wait = json!({"tool": "wait_for", "arguments": {"label": "Bluetooth", "timeout_ms": 280_000}});
    json!({"steps": [key(24), wait, key(25)]})
}
