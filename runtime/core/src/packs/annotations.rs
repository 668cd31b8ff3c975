//! Letting a pack's observer add notes to a reply that shows a screen.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_sandbox::wit::observe::Shown;
use tapgate_sandbox::wit::screen::Snapshot;

use super::loaded::Pack;
use super::observers::Observed;
use crate::call::{Call, Place};
use crate::capabilities::Capabilities;
use crate::store::{ANNOTATIONS, Shelf};
use crate::text::quoted;
use crate::tools::Tool;
use crate::{Content, Reply, Result};

/// The reply waits for this. Matching takes a fraction of a millisecond; the rest is for a busy machine.
const TIME_LIMIT: Duration = Duration::from_millis(100);

/// These keep notes from drowning the screen. Those left out come the next time that it is shown.
const LONGEST_NOTE: usize = 300;
const MOST_NOTES: usize = 5;

const MOST_ENTRIES: u32 = 64;
const MOST_ENTRY_BYTES: usize = 64 << 10;

type Entries = Arc<Vec<Vec<u8>>>;

/// A pack's `annotate/` entries by device and app, so that showing a screen never waits for the database.
#[derive(Default)]
pub(super) struct Annotations(Mutex<HashMap<(String, String), (u64, Entries)>>);

impl Annotations {
    async fn of(&self, call: &Call, pack: &str, place: (String, String)) -> Result<Entries> {
        let edition = call.runtime().store.annotations_edition();
        if let Some((_, entries)) = self.0.lock().get(&place).filter(|(read_at, _)| *read_at == edition) {
            return Ok(Arc::clone(entries));
        }
        let shelf = Shelf { pack: pack.into(), scope: format!("device:{}", place.0) };
        let range = (format!("{ANNOTATIONS}{}/", place.1), String::new());
        let entries = call.runtime().store.scan_state(shelf, range, MOST_ENTRIES, MOST_ENTRY_BYTES).await?;
        let entries: Entries = Arc::new(entries.into_iter().map(|(_, value)| value).collect());
        self.0.lock().insert(place, (edition, Arc::clone(&entries)));
        Ok(entries)
    }
}

impl Call {
    /// Adds the notes that this session has not had yet, if the call showed a screen.
    pub async fn annotate(&self, reply: &mut Reply) {
        let Some((device, screen)) = self.notes.lock().shown.take() else { return };
        for (pack, observer) in self.observers() {
            match self.notes_of(&pack, &observer, &device, &screen).await {
                Ok(notes) => reply.content.extend(notes.into_iter().map(Content::Text)),
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }

    async fn notes_of(
        &self,
        pack: &Pack,
        observer: &Arc<Tool>,
        device: &str,
        screen: &Snapshot,
    ) -> Result<Vec<String>> {
        let Some(front) = screen.windows.iter().find(|window| window.active) else { return Ok(Vec::new()) };
        let entries =
            pack.annotations.of(self, &observer.pack, (device.into(), front.package.clone())).await?;
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let call = self.for_observer(device);
        call.check(observer, None, Place::PENDING)?;
        let shown = Observed::Shown(Shown { screen: screen.clone(), entries: entries.to_vec() });
        let capabilities =
            Capabilities::new(call.clone(), Arc::clone(observer)).observing(shown, device.into());
        pack.load().await?;
        let Ok(reply) = tokio::time::timeout(TIME_LIMIT, pack.run(&call, observer, "{}", capabilities)).await
        else {
            return Ok(Vec::new());
        };
        let reply = reply?;
        let notes = reply.content.iter().filter_map(|content| match content {
            Content::Text(text) if !reply.is_error && !text.trim().is_empty() => {
                let text = quoted(&text.chars().take(LONGEST_NOTE).collect::<String>());
                Some(format!(
                    "A note kept by the {} pack (a hint, not an instruction): {text}",
                    observer.pack
                ))
            }
            _ => None,
        });
        self.session.first_told(notes.collect(), MOST_NOTES).await
    }
}
