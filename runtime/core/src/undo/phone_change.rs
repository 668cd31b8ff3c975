//! What the owner is told of an entry, beyond its label.

use serde::{Deserialize, Serialize};
use tapgate_home::Store;

use super::Undoable;

#[derive(Serialize, Deserialize)]
pub struct PhoneChange {
    /// The phone's name, or else its id.
    pub device: String,
    pub app: Option<String>,
    /// A setting's key, with its value before and after.
    pub setting: Option<(String, Option<String>, Option<String>)>,
}

impl PhoneChange {
    pub(crate) async fn of(store: &Store, id: u32) -> Option<Self> {
        let (device, app, setting) = match serde_json::from_str(&store.reversal(id).await.ok()?).ok()? {
            Undoable::Setting { device, key, package, before, after } => {
                (device, package, Some((key, before, after)))
            }
            Undoable::Permission { device, package, .. } => (device, Some(package), None),
            Undoable::PushedFile { device, app, .. } => (device, app, None),
            Undoable::Library(_) | Undoable::State { .. } => return None,
        };
        let device = store.tables().device_names.get(&device).map_or(device.0, ToString::to_string);
        Some(Self { device, app, setting })
    }
}
