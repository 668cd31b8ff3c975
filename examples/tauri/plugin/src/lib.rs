//! A Tauri 2 plugin, named `mcp`, that keeps a tapgate runtime in the app's managed state. Pages reach it through
//! four commands, and Rust through `app.state::<Mcp>()`.

mod commands;
mod error;
mod state;

use tauri::async_runtime::block_on;
use tauri::plugin::{Builder, TauriPlugin};
use tauri::{AppHandle, Manager, RunEvent};

pub use error::{Error, Result};
pub use state::{Config, Mcp};

/// If `configure` fails or the runtime cannot open, building the app returns that error.
pub fn init<R: tauri::Runtime>(
    configure: impl FnOnce(&AppHandle<R>) -> Result<Config> + Send + 'static,
) -> TauriPlugin<R> {
    Builder::new("mcp")
        .invoke_handler(tauri::generate_handler![
            commands::list_tools,
            commands::call_tool,
            commands::connect_server,
            commands::disconnect_server,
        ])
        .setup(|app, _| {
            app.manage(block_on(Mcp::open(configure(app)?))?);
            Ok(())
        })
        .on_event(|app, event| {
            if let (RunEvent::Exit, Some(mcp)) = (event, app.try_state::<Mcp>())
                && let Err(error) = block_on(mcp.close())
            {
                eprintln!("{error}");
            }
        })
        .build()
}
