//! Keeping a blocked app's changes out of a client's view of the stack.

use tapgate_home::{ANNOTATIONS, UndoEntry, check_package};

use super::Undoable;
use crate::Result;
use crate::call::Call;

/// Whether the entry is about a blocked app, or names one. Its label may hold that app's words.
pub(crate) async fn is_of_blocked_app(call: &Call, entry: &UndoEntry) -> Result<bool> {
    let policy = call.policy();
    if !policy.blocks_apps() {
        return Ok(false);
    }
    let Ok(undoable) = serde_json::from_str::<Undoable>(&call.host.store.reversal(entry.id).await?) else {
        return Ok(true);
    };
    let apps: Vec<&str> = match &undoable {
        Undoable::Library(_) => Vec::new(),
        Undoable::Permission { package, .. } => vec![package],
        Undoable::PushedFile { app, .. } | Undoable::Setting { package: app, .. } => {
            app.as_deref().into_iter().collect()
        }
        Undoable::State { after, .. } => {
            let apps = after.iter().filter_map(|(key, _)| key.strip_prefix(ANNOTATIONS)?.split('/').next());
            apps.filter(|app| check_package(app).is_ok()).collect()
        }
    };
    let mut words = entry.label.split(|sign: char| !sign.is_ascii_alphanumeric() && !"._".contains(sign));
    Ok(apps.into_iter().any(|app| policy.is_blocked(app))
        || words.any(|word| policy.blocked_apps.contains(word.trim_end_matches('.'))))
}
