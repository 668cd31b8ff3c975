//! Screen recordings, which outlast the call that starts them.

use std::time::Duration;

use tapgate_android::{Recorder, Recording};
use tapgate_home::{Error, Result};
use tokio::fs::File;
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::actor::{KeepRecording, TakeRecording};
use crate::actors::ask;
use crate::handles::Reader;

/// How long a video that has reached its time limit waits on the phone to be fetched.
const GRACE: Duration = Duration::from_secs(600);

/// Dropping it stops the recording, deletes its video and ends its watcher.
pub(crate) struct RunningRecording {
    recording: Option<Recording>,
    tokio: Handle,
    _watcher: DropGuard,
}

impl Reader {
    /// Gives the time limit that holds. The video is discarded when `forbidden` ends, or nobody has come for it.
    pub async fn start_recording(
        &self,
        limit: Duration,
        forbidden: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Duration> {
        let link = &self.link;
        let busy = || Error::failed("The screen is being recorded already. Call `stop_recording` first.");
        if link.outside.status().is_recording {
            return Err(busy());
        }
        let recorder = link.service(Recorder::new);
        let limit = limit.min(recorder.longest());
        let recording = Some(link.outside.turnstile.note_silence(recorder.start(limit).await)?);
        let (ended, actor) = (CancellationToken::new(), link.actor.clone());
        let running =
            RunningRecording { recording, tokio: Handle::current(), _watcher: ended.clone().drop_guard() };
        // One task keeps it and watches it, so that a caller who gives up cannot leave it unwatched.
        let (kept, is_kept) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            let _ = kept.send(ask(&actor, KeepRecording(running)).await);
            if ended.run_until_cancelled(tokio::time::timeout(limit + GRACE, forbidden)).await.is_some() {
                actor.do_send(TakeRecording());
            }
        });
        is_kept.await.map_err(|_| Error::stopped())??.then_some(limit).ok_or_else(busy)
    }

    pub async fn finish_recording(&self, sink: &mut File, progress: impl FnMut(u64)) -> Result<u64> {
        let running = ask(&self.link.actor, TakeRecording()).await?;
        let recording = running.and_then(|mut running| running.recording.take()).ok_or_else(|| {
            Error::failed(
                "The screen is not being recorded. Call `start_recording` first. A recording is discarded when an \
                 app is blocked, when the phone goes to its owner, when the host stops, and 10 minutes after its \
                 time limit.",
            )
        })?;
        self.link.outside.turnstile.note_silence(recording.stop(sink, progress).await)
    }
}

impl Drop for RunningRecording {
    /// Clearing the phone is I/O, which must not start on the actors' thread.
    fn drop(&mut self) {
        let _elsewhere = self.tokio.enter();
        self.recording = None;
    }
}
