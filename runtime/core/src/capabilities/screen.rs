//! The `screen` capability.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_android as android;
use tapgate_host_api::manifest::Capability;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::screen::{Picture, PictureRequest, Snapshot};
use tapgate_sandbox::wit::types::Display;

use super::Capabilities;
use crate::Effect;
use crate::devices::Convert;

/// More would bury the picture.
const MOST_MARKS: usize = 500;
const LONGEST_MARK: usize = 24;

#[async_trait]
impl tapgate_sandbox::Screen for Capabilities {
    async fn read(&mut self) -> Answer<Snapshot> {
        // A write tool reads to find its target, which must not move before the write.
        if self.tool.manifest.effect == Effect::Write {
            self.leased_link(Capability::Screen, Effect::Read).await?;
        }
        let (tree, mut link) = self
            .reading(Capability::Screen, async |link| Ok((link.driver.tree().await?, link.clone())))
            .await?;
        let snapshot = link.observe(tree).await?;
        (self.link, self.read, self.focus_is_known) = (Some(link), Some(Arc::clone(&snapshot)), true);
        Ok(Snapshot::clone(&snapshot))
    }

    async fn get_display(&mut self) -> Answer<Display> {
        Ok(self.reading(Capability::Screen, async |link| link.driver.display().await).await?.convert())
    }

    async fn capture(&mut self, PictureRequest { max_side, crop, marks }: PictureRequest) -> Answer<Picture> {
        let marks = marks.into_iter().take(MOST_MARKS).map(|mark| android::Mark {
            bounds: mark.bounds.convert(),
            label: mark.label.chars().take(LONGEST_MARK).collect(),
        });
        let request = android::PictureRequest {
            max_side: max_side.max(1),
            crop: crop.map(Convert::convert),
            marks: marks.collect(),
        };
        let picture =
            self.reading(Capability::Screen, async |link| link.driver.picture(&request).await).await?;
        self.picture = self.tool.manifest.uses.contains(&Capability::Library).then(|| picture.jpeg.clone());
        Ok(Picture {
            jpeg: picture.jpeg,
            width: picture.width,
            height: picture.height,
            display: picture.display.convert(),
        })
    }

    async fn notices_changes(&mut self) -> Answer<bool> {
        Ok(self.reading(Capability::Screen, async |link| Ok(link.driver.notices_changes().await)).await?)
    }

    async fn wait_for_change(&mut self, since: u64, timeout_ms: u32) -> Answer<u64> {
        let timeout = Duration::from_millis(timeout_ms.into());
        self.lease.release_if_long(timeout);
        Ok(self
            .reading(Capability::Screen, async |link| link.driver.wait_for_change(since, timeout).await)
            .await?)
    }

    async fn last_shown(&mut self) -> Answer<Option<Snapshot>> {
        let link = self.allowed_link(Capability::Screen, Effect::Read).await?;
        Ok(self.call.session.last_shown(&link.known.id).await?.map(Arc::unwrap_or_clone))
    }

    async fn mark_shown(&mut self) {
        if let (Some(link), Some(snapshot)) = (&self.link, &self.read) {
            self.call.session.set_shown(link.known.id.clone(), Arc::clone(snapshot));
        }
    }
}
