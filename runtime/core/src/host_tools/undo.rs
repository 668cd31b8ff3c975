//! The `undo` tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::HostTool;
use crate::call::Call;
use crate::capabilities::Capabilities;
use crate::tools::Tool;
use crate::{Effect, Reply, Result};

const MOST_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
struct Undo {
    /// An earlier entry, in place of the latest
    id: Option<u32>,
    /// Only list the entries
    #[serde(default)]
    list: bool,
}

pub(super) fn tool() -> Tool {
    let mut tool = super::tool::<Undo>("undo");
    tool.manifest.effect = Effect::Write;
    tool.manifest.unlisted = true;
    tool.manifest.uses.push(Capabilities::UNDOING);
    tool
}

impl HostTool for Undo {
    const DESCRIPTION: &str = "Take back your latest reversible change: a tag, move, bundle, import, note, setting, \
                               grant or pushed file. Taps and other input cannot be undone.";

    async fn run(self, call: &Call) -> Result<Reply> {
        if !self.list {
            return Ok(Reply::from_text(format!("Undid {}", call.undo(self.id).await?.label)));
        }
        let entries = call.undo_stack().await?;
        let lines: Vec<String> =
            entries.iter().take(MOST_LISTED).map(|entry| format!("{} {}", entry.id, entry.label)).collect();
        Ok(Reply::from_text(if lines.is_empty() {
            "You have nothing to undo.".into()
        } else {
            lines.join("\n")
        }))
    }
}
