//! The owner's commands. They are the app's and not the plugin's, so `mcp:default` lets no page raise its own rights.

use serde::Serialize;
use tapgate_runtime::Activity;
use tauri::State;
use tauri_plugin_mcp::{Mcp, Result};

use crate::serving::Serving;

/// A few screenfuls.
const ACTIVITY_SHOWN: u32 = 50;

/// The name under which the holder of the app's one token shows in the activity.
const HTTP_CLIENT: &str = "assistant";

#[derive(Serialize)]
pub struct Overview {
    writes: bool,
    url: Option<String>,
    activity: Vec<Activity>,
}

#[tauri::command]
pub async fn overview(mcp: State<'_, Mcp>, serving: State<'_, Serving>) -> Result<Overview> {
    let activity = mcp.runtime().activity(ACTIVITY_SHOWN).await?;
    Ok(Overview { url: serving.url().await, writes: mcp.runtime().permissions().writes, activity })
}

#[tauri::command]
pub async fn set_writes(mcp: State<'_, Mcp>, on: bool) -> Result<()> {
    Ok(mcp.runtime().set_writes(on).await?)
}

#[tauri::command]
pub async fn set_serving(serving: State<'_, Serving>, on: bool) -> Result<()> {
    if on { serving.start().await } else { serving.stop().await }
}

/// The last one stops working.
#[tauri::command]
pub async fn new_token(mcp: State<'_, Mcp>) -> Result<String> {
    let runtime = mcp.runtime();
    if runtime.tokens().iter().any(|token| token.client == HTTP_CLIENT) {
        Ok(runtime.rotate_token(HTTP_CLIENT).await?)
    } else {
        Ok(runtime.create_token(HTTP_CLIENT).await?)
    }
}
