//! The `screen` capability.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_android as android;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::screen::{Picture, PictureRequest, Snapshot};
use tapgate_sandbox::wit::types::{Display, FailureKind};
use tapgate_shared::manifest::Capability;

use super::privacy::app_in_front;
use super::{About, Capabilities};
use crate::call::Place;
use crate::devices::{Convert, Link, Reading};
use crate::policy::Fact;
use crate::{Effect, Error, Result};

/// More would bury the picture.
const MOST_MARKS: usize = 500;
const LONGEST_MARK: usize = 24;

#[async_trait]
impl tapgate_sandbox::Screen for Capabilities {
    async fn read(&mut self) -> Answer<Snapshot> {
        let reading = self.read_screen().await?;
        if reading.extras.frozen.is_some() {
            let message = "The app is not responding, so its screen cannot be read. Wait, or stop it.";
            return Err(Error::new(FailureKind::Unreadable, message).into());
        }
        Ok(reading.snapshot.clone())
    }

    async fn get_display(&mut self) -> Answer<Display> {
        Ok(self
            .reading(Capability::Screen, About::Phone, async |link| link.driver.display().await)
            .await?
            .convert())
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
        let link = self.allowed_link(Capability::Screen, Effect::Read).await?;
        self.check_fit_to_picture(&link).await?;
        let picture = self
            .reading(Capability::Screen, About::Front, async |link| link.driver.picture(&request).await)
            .await?;
        // Before and after, since the screen may change in between.
        self.check_fit_to_picture(&link).await?;
        self.picture = self.tool.manifest.uses.contains(&Capability::Library).then(|| picture.jpeg.clone());
        Ok(Picture {
            jpeg: picture.jpeg,
            width: picture.width,
            height: picture.height,
            display: picture.display.convert(),
        })
    }

    async fn notices_changes(&mut self) -> Answer<bool> {
        Ok(self
            .reading(Capability::Screen, About::Phone, async |link| Ok(link.driver.notices_changes().await))
            .await?)
    }

    async fn wait_for_change(&mut self, since: u64, timeout_ms: u32) -> Answer<u64> {
        let timeout = Duration::from_millis(timeout_ms.into());
        self.lease.release_if_long(timeout);
        Ok(self
            .reading(Capability::Screen, About::Phone, async |link| {
                link.driver.wait_for_change(since, timeout).await
            })
            .await?)
    }

    async fn last_shown(&mut self) -> Answer<Option<Snapshot>> {
        Ok(self.shown_last().await?.map(|shown| shown.snapshot.clone()))
    }

    async fn mark_shown(&mut self) {
        // A reply that goes to a pack may never reach the client.
        if let (Some(link), Some(snapshot), []) = (&self.link, &self.read, &self.call.callers[..]) {
            self.call.session.set_shown(link.known.id.clone(), Arc::clone(snapshot));
            self.call.notes.lock().shown = Some((link.known.id.clone(), Arc::clone(snapshot)));
        }
    }
}

impl Capabilities {
    pub(super) async fn read_screen(&mut self) -> Result<Arc<Reading>> {
        // A write tool reads to find its target, which must not move before the write.
        if self.tool.manifest.effect == Effect::Write {
            self.leased_link(Capability::Screen, Effect::Read).await?;
        }
        // The tree itself says which app is in front.
        let read = async |link: &mut Link| Ok((link.driver.tree().await?, link.clone()));
        let (tree, link) = self.reading(Capability::Screen, About::Phone, read).await?;
        self.take_in(link, tree).await
    }

    pub(super) async fn shown_last(&mut self) -> Result<Option<Arc<Reading>>> {
        let link = self.allowed_link(Capability::Screen, Effect::Read).await?;
        let shown = self.call.session.last_shown(link.known.id.clone()).await?;
        // A rule against the app that it shows holds here too, whatever is in front by now.
        let is_allowed = |shown: &Snapshot| {
            let app = app_in_front(shown).map_or(Fact::Unknown, Fact::Is);
            let place = Place { device: Fact::Is(&link.known.id), app };
            self.may_still_show(shown) && self.check(Capability::Screen, Effect::Read, place).is_ok()
        };
        Ok(shown.filter(|shown| is_allowed(shown)))
    }
}
