//! Screen recordings, which outlast the call that starts them.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tapgate_android::{Recorder, Recording};
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::library::Item;
use tapgate_shared::manifest::Capability;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::captures::timed_name;
use super::library::describe;
use super::{About, Capabilities};
use crate::call::Place;
use crate::devices::Link;
use crate::library::{ItemKind, Sight, Usage};
use crate::policy::Fact;
use crate::{Effect, Error, Result, Runtime};

/// How long a video that has reached its time limit waits on the phone to be fetched.
const GRACE: Duration = Duration::from_secs(600);

/// By device id. Removing one stops it and deletes its video, and ends its watcher.
#[derive(Default)]
pub(crate) struct Recordings(Mutex<HashMap<String, (Recording, DropGuard)>>);

impl Recordings {
    pub fn running(&self) -> usize {
        self.0.lock().len()
    }

    pub fn discard_all(&self) {
        self.0.lock().clear();
    }
}

#[async_trait]
impl tapgate_sandbox::Recorder for Capabilities {
    async fn start(&mut self, seconds: u32) -> Answer<u32> {
        let link = self.link_to_record().await?;
        let (runtime, device) = (self.call.runtime().clone(), link.known.id.clone());
        runtime.library().await?.check_room(Usage::of([1])).await?;
        let busy = || Error::failed("The screen is being recorded already. Call `stop_recording` first.");
        if runtime.recordings.0.lock().contains_key(&device) {
            return Err(busy().into());
        }
        let recorder = link.service(Recorder::new);
        let limit = Duration::from_secs(seconds.max(1).into()).min(recorder.longest());
        let recording = self.heed(recorder.start(limit).await)?;
        let ended = CancellationToken::new();
        match runtime.recordings.0.lock().entry(device.clone()) {
            std::collections::hash_map::Entry::Occupied(_) => return Err(busy().into()),
            std::collections::hash_map::Entry::Vacant(place) => {
                _ = place.insert((recording, ended.clone().drop_guard()))
            }
        }
        tokio::spawn(ended.run_until_cancelled_owned(watch(runtime, device, limit + GRACE)));
        Ok(limit.as_secs() as u32)
    }

    async fn finish(&mut self) -> Answer<Item> {
        let link = self.link_to_record().await?;
        let (library, _) = self.library_to_read().await?;
        let name = format!("{}.mp4", timed_name("recording"));
        // While these can still fail, the recording is left running.
        library.check_room(Usage::of([1])).await?;
        let mut incoming = library.begin(self.capture_of(ItemKind::Recording, &name, Vec::new()))?;
        let running = self.call.runtime().recordings.0.lock().remove(&link.known.id);
        let (recording, _) = running.ok_or_else(|| {
            Error::failed(
                "The screen is not being recorded. Call `start_recording` first. A recording is discarded when an \
                 app is blocked, when the host stops, and 10 minutes after its time limit.",
            )
        })?;
        let stopped = recording.stop(&mut incoming.file, self.progress_in_bytes("fetched", None)).await;
        self.heed(stopped)?;
        let item = library.add_one(incoming.finish().await?).await?;
        Ok(describe(library.item(item.id, Sight::Owner).await?))
    }
}

impl Capabilities {
    /// A video shows whatever comes to the front, and every banner, so any block or denied app forbids it.
    async fn link_to_record(&mut self) -> Result<Link> {
        self.check(Capability::Library, Effect::Read, Place::PENDING)?;
        let link = self.reading(Capability::Screen, About::Phone, async |link| Ok(link.clone())).await?;
        self.check(
            Capability::Screen,
            Effect::Read,
            Place { device: Fact::Is(&link.known.id), app: Fact::Unknown },
        )?;
        if self.call.runtime().tables().policy.blocks_apps() {
            return Err(self.refuse(
                "some apps are blocked, and a video could show one. Take screenshots, or the owner can change that \
                 with `tapgate app`.",
            ));
        }
        Ok(link)
    }
}

/// Discards the recording once an app is blocked, or nobody has come for it.
async fn watch(runtime: Runtime, device: String, limit: Duration) {
    let mut events = runtime.subscribe();
    let blocking = async {
        while !runtime.tables().policy.blocks_apps() {
            // Having lagged is as good a reason to look again as any event.
            let _ = events.recv().await;
        }
    };
    let _ = tokio::time::timeout(limit, blocking).await;
    runtime.recordings.0.lock().remove(&device);
}
