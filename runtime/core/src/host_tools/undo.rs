//! The `undo` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_devices::Fleet;

use super::HostTool;
use crate::call::Call;
use crate::gate::{Gate, UNDOING};
use crate::text::quoted;
use crate::undo::{Undoer, choose_entry, is_of_blocked_app, undo_author};
use crate::{Reply, Result};

const MOST_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Undo {
    /// An earlier entry, in place of the latest
    id: Option<u32>,
    /// Only list the entries
    #[serde(default)]
    list: bool,
}

impl HostTool for Undo {
    const DESCRIPTION: &str = "Take back your latest reversible change: a tag, move, bundle, import, note, setting, \
                               grant or pushed file. Taps and other input cannot be undone.";

    async fn run(self, call: &Call, fleet: &Arc<Fleet>) -> Result<Reply> {
        let entries = call.host.store.undo_entries(Some(undo_author(call.session.client()))).await?;
        if !self.list {
            let entry = choose_entry(entries, self.id, "For this client, `undo {list: true}`")?;
            let mut gate = Gate::new(call.clone(), call.find_tool("undo")?, Arc::clone(fleet));
            let remedy = "To undo an earlier change, give its `id` from `undo {list: true}`.";
            if is_of_blocked_app(call, &entry).await? {
                return Err(gate.refuse(format!("that change is about a blocked app. {remedy}")));
            }
            gate.clear_on_host(UNDOING, format!("undo {}", quoted(&entry.label))).await?;
            call.note_nothing_lasts();
            Undoer::Client(Box::new(gate)).reverse(&call.host, &entry, remedy).await?;
            return Ok(Reply::from_text(format!("Undid {}", entry.label)));
        }
        let mut lines = Vec::new();
        for entry in &entries {
            if lines.len() < MOST_LISTED && !is_of_blocked_app(call, entry).await? {
                lines.push(format!("{} {}", entry.id, entry.label));
            }
        }
        Ok(Reply::from_text(if lines.is_empty() {
            "You have nothing to undo.".into()
        } else {
            lines.join("\n")
        }))
    }
}
