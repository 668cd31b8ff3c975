//! Puts the app's own commands behind permissions too, so that only the window named in `capabilities` has them.

use tauri_build::{AppManifest, Attributes};

const COMMANDS: &[&str] = &["overview", "set_writes", "set_serving", "new_token"];

fn main() -> tauri_build::Result<()> {
    tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))
}
