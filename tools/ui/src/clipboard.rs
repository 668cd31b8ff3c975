//! The phone's clipboard.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Phone, Reply, Result, host, tool};

/// Read the text on the phone's clipboard.
#[tool(read, uses(clipboard), unlisted, keywords = "copied, paste")]
fn get_clipboard(_: &Phone) -> Result<Reply> {
    let text = host::clipboard::get()?;
    Ok(Reply::text(if text.is_empty() { "The clipboard holds no text.".into() } else { quoted(&text) }))
}

#[derive(Deserialize, JsonSchema)]
struct SetClipboard {
    #[schemars(extend("writeOnly" = true))]
    text: String,
}

/// Put text on the phone's clipboard.
#[tool(write, uses(clipboard), unlisted, keywords = "copy, paste")]
fn set_clipboard(_: &Phone, SetClipboard { text }: SetClipboard) -> Result<Reply> {
    host::clipboard::set(&text)?;
    Ok(Reply::text("The text is on the clipboard."))
}
