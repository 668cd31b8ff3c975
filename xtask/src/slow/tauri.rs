//! Lints the Tauri example, then runs its app under Xvfb against the virtual phone.

use std::process::Command;

use anyhow::Result;

use super::install_packages;
use crate::{root, run as run_command, target};

/// Debian's names: to build the app, then to drive it.
const PACKAGES: [&str; 9] = [
    "libwebkit2gtk-4.1-dev",
    "libayatana-appindicator3-dev",
    "dbus-bin",
    "dbus-daemon",
    "fonts-dejavu-core",
    "webkit2gtk-driver",
    "xauth",
    "xdotool",
    "xvfb",
];

const STEPS: [(&str, &str); 6] = [
    ("npm", "ci --silent"),
    ("npm", "run --silent build"),
    ("npm", "run --silent lint"),
    ("cargo", "fmt --check"),
    // Not `--locked`: the lock file follows whatever tapgate's own crates come to depend on.
    ("cargo", "clippy --workspace --all-targets -- -D warnings"),
    // A bus of its own keeps the tray icon off the developer's desktop.
    ("xvfb-run", "--auto-servernum dbus-run-session cargo test --test desktop -- --ignored"),
];

pub fn run() -> Result<()> {
    install_packages(&PACKAGES)?;
    for (program, arguments) in STEPS {
        let mut step = Command::new(program);
        step.args(arguments.split(' ')).current_dir(root().join("examples/tauri"));
        run_command(step.env("CARGO_TARGET_DIR", target()).env("GDK_BACKEND", "x11"))?;
    }
    Ok(())
}
