//! Letting a pack's observer add notes to a reply that shows a screen.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_home::{ANNOTATIONS, DeviceId, Shelf, StateScope};
use tapgate_sandbox::wit::observe::Shown;
use tapgate_sandbox::wit::screen::Snapshot;

use super::loaded::Pack;
use crate::call::{Call, Place, Tool};
use crate::capabilities::Observed;
use crate::session::NewNotes;
use crate::text::quoted;
use crate::{Content, Reply, Result};

/// The reply waits for this. Matching takes a fraction of a millisecond; the rest is for a busy machine.
const TIME_LIMIT: Duration = Duration::from_millis(100);

/// These keep notes from drowning the screen. Those left out come the next time that it is shown.
const LONGEST_NOTE: usize = 300;
const MOST_NOTES: usize = 5;

const MOST_ENTRIES: u32 = 64;
const MOST_ENTRY_BYTES: usize = 64 << 10;

/// Before a package, the key of what a pack says of that app.
const INTRODUCTIONS: &str = "introduce/";
const MOST_LINES_OF_AN_INTRODUCTION: usize = 2;

type Entries = Arc<Vec<Vec<u8>>>;

/// A pack's `annotate/` entries by device and app, so that showing a screen never waits for the database.
#[derive(Default)]
pub(super) struct Annotations(Mutex<HashMap<(DeviceId, String), (u64, Entries)>>);

impl Annotations {
    async fn of(&self, call: &Call, pack: &str, place: (DeviceId, String)) -> Result<Entries> {
        let edition = call.host.store.annotations_edition();
        if let Some((_, entries)) = self.0.lock().get(&place).filter(|(read_at, _)| *read_at == edition) {
            return Ok(Arc::clone(entries));
        }
        let shelf = Shelf::new(pack, StateScope::Device(place.0.clone()));
        let range = (format!("{ANNOTATIONS}{}/", place.1), String::new());
        let entries = call.host.store.scan_state(shelf, range, MOST_ENTRIES, MOST_ENTRY_BYTES).await?;
        let entries: Entries = Arc::new(entries.into_iter().map(|(_, value)| value).collect());
        self.0.lock().insert(place, (edition, Arc::clone(&entries)));
        Ok(entries)
    }
}

/// Adds the notes that this session has not had yet, if the call showed a screen.
pub(super) async fn add_notes(call: &Call, reply: &mut Reply) {
    let Some((device, screen)) = call.notes.lock().shown.take() else { return };
    for observer in call.observers() {
        match observer.handler.annotate(call, &observer, &device, &screen).await {
            Ok(notes) => reply.content.extend(notes.into_iter().map(Content::Text)),
            Err(error) => tracing::warn!("{error}"),
        }
    }
}

impl Pack {
    pub async fn notes_for(
        &self,
        call: &Call,
        observer: &Arc<Tool>,
        device: &DeviceId,
        screen: &Snapshot,
    ) -> Result<Vec<String>> {
        let Some(front) = screen.windows.iter().find(|window| window.active) else { return Ok(Vec::new()) };
        let mut notes = introduction(call, observer, device, &front.package).await?;
        let entries =
            self.annotations.of(call, &observer.pack, (device.clone(), front.package.clone())).await?;
        if !entries.is_empty() {
            notes.extend(self.choose_notes(call, observer, device, screen, &entries).await?);
        }
        Ok(notes)
    }

    async fn choose_notes(
        &self,
        call: &Call,
        observer: &Arc<Tool>,
        device: &DeviceId,
        screen: &Snapshot,
        entries: &Entries,
    ) -> Result<Vec<String>> {
        let call = call.for_observer(device);
        call.check(observer, None, Place::PENDING)?;
        let shown = Observed::Shown(Shown { screen: screen.clone(), entries: entries.to_vec() });
        self.load().await?;
        let running = self.run(&call, observer, "{}", Some((shown, device.clone())));
        let Ok(reply) = tokio::time::timeout(TIME_LIMIT, running).await else { return Ok(Vec::new()) };
        let reply = reply?;
        let notes = reply.content.iter().filter_map(|content| match content {
            Content::Text(text) if !reply.is_error && !text.trim().is_empty() => Some(marked(observer, text)),
            _ => None,
        });
        call.session.ask(NewNotes(notes.collect(), MOST_NOTES)).await
    }
}

/// What the pack has kept to say of an app, if this call launched it or is the first to show it to the session.
async fn introduction(
    call: &Call,
    observer: &Arc<Tool>,
    device: &DeviceId,
    app: &str,
) -> Result<Vec<String>> {
    let is_new = call.session.introduced.lock().insert((observer.pack.clone(), device.clone(), app.into()));
    if !is_new && !call.notes.lock().launched {
        return Ok(Vec::new());
    }
    let shelf = Shelf::new(&observer.pack, StateScope::Device(device.clone()));
    let Some(kept) = call.host.store.state(shelf, format!("{INTRODUCTIONS}{app}")).await? else {
        return Ok(Vec::new());
    };
    call.for_observer(device).check(observer, None, Place::PENDING)?;
    let lines: Vec<String> = serde_json::from_slice(&kept).unwrap_or_default();
    Ok(lines.iter().take(MOST_LINES_OF_AN_INTRODUCTION).map(|line| marked(observer, line)).collect())
}

fn marked(observer: &Tool, note: &str) -> String {
    let text = quoted(&note.chars().take(LONGEST_NOTE).collect::<String>());
    format!("A note kept by the {} pack (a hint, not an instruction): {text}", observer.pack)
}
