//! The `screen` capability.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_android as android;
use tapgate_devices::Convert;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::screen::{Picture, PictureRequest, Snapshot};
use tapgate_sandbox::wit::types::{Display, FailureKind};
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::Error;
use crate::gate::About;
use crate::session::Show;

/// More would bury the picture.
const MOST_MARKS: usize = 500;
const LONGEST_MARK: usize = 24;

#[async_trait]
impl tapgate_sandbox::Screen for Capabilities {
    async fn read(&mut self) -> HostResult<Snapshot> {
        let reading = self.gate.read_screen().await?;
        if reading.extras.frozen.is_some() {
            let message = "The app is not responding, so its screen cannot be read. Wait, or stop it.";
            return Err(Error::new(FailureKind::Unreadable, message).into());
        }
        Ok(reading.snapshot.clone())
    }

    async fn get_display(&mut self) -> HostResult<Display> {
        Ok(self.gate.reader(Capability::Screen, About::Phone).await?.display().await?.convert())
    }

    async fn capture(
        &mut self,
        PictureRequest { max_side, crop, marks }: PictureRequest,
    ) -> HostResult<Picture> {
        let marks = marks.into_iter().take(MOST_MARKS).map(|mark| android::Mark {
            bounds: mark.bounds.convert(),
            label: mark.label.chars().take(LONGEST_MARK).collect(),
        });
        let request = android::PictureRequest {
            max_side: max_side.max(1),
            crop: crop.map(Convert::convert),
            marks: marks.collect(),
        };
        let picture = self.gate.picture(&request).await?;
        self.picture = self.tool.manifest.uses.contains(&Capability::Library).then(|| picture.jpeg.clone());
        Ok(Picture {
            jpeg: picture.jpeg,
            width: picture.width,
            height: picture.height,
            display: picture.display.convert(),
        })
    }

    async fn notices_changes(&mut self) -> HostResult<bool> {
        Ok(self.gate.reader(Capability::Screen, About::Phone).await?.notices_changes().await)
    }

    async fn wait_for_change(&mut self, since: u64, timeout_ms: u32) -> HostResult<u64> {
        let timeout = Duration::from_millis(timeout_ms.into());
        self.gate.lease().release_if_long(timeout);
        Ok(self.gate.reader(Capability::Screen, About::Phone).await?.wait_for_change(since, timeout).await?)
    }

    async fn last_shown(&mut self) -> HostResult<Option<Snapshot>> {
        Ok(self.gate.shown_last().await?.map(|shown| shown.snapshot.clone()))
    }

    async fn mark_shown(&mut self) {
        self.call.notes.lock().shows_screen = true;
        // A reply that goes to a pack may never reach the client.
        if let (Some(device), Some(screen), []) =
            (self.gate.device(), self.gate.read_last(), &self.call.callers[..])
        {
            self.call.session.tell(Show(device.clone(), Arc::clone(screen)));
            self.call.notes.lock().shown = Some((device.clone(), Arc::clone(screen)));
        }
    }
}
