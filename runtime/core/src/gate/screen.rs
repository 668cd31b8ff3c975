//! The screen, as a call may see it. A tree or a picture may show any app, so no handle gives one.

use std::sync::Arc;

use tapgate_android::{Picture, PictureRequest};
use tapgate_devices::{Link, Reading, Writer};
use tapgate_shared::manifest::Capability;

use super::deciding::Access;
use super::{About, Gate};
use crate::call::{Place, Trace};
use crate::session::LastShown;
use crate::{Effect, Error, Result};

impl Gate {
    /// The screen now. The call remembers it as the tree that it read last.
    pub async fn read_screen(&mut self) -> Result<Arc<Reading>> {
        // A write tool reads to find its target, which must not move before the write.
        let access = if self.tool.manifest.effect == Effect::Write { Access::Leased } else { Access::Shared };
        let link = self.link(Capability::Screen, Effect::Read).await?;
        // The tree itself says which app is in front.
        self.pass_reading(&link, Capability::Screen, About::Phone, access).await?;
        self.read_tree(&link).await
    }

    /// The screen now, for the last check of a write that has been cleared.
    pub async fn read_before(&mut self, _: &Writer) -> Result<Arc<Reading>> {
        let link = self.link.clone().ok_or_else(Error::stopped)?;
        self.read_tree(&link).await
    }

    pub fn read_last(&self) -> Option<&Arc<Reading>> {
        self.read.as_ref()
    }

    /// The tree that any call read last, to say what an input would press. It is not for the pack.
    pub async fn latest_for_input(&mut self) -> Result<Option<Arc<Reading>>> {
        Ok(self.link(Capability::Input, Effect::Write).await?.latest)
    }

    pub async fn picture(&mut self, request: &PictureRequest) -> Result<Picture> {
        let link = self.link(Capability::Screen, Effect::Read).await?;
        if self.call.policy().blocks_apps() || !self.call.host.store.tables().secrets.is_empty() {
            self.check_on_phone(Capability::Screen, Effect::Read).await?;
            self.check_fit_to_picture(&link).await?;
        }
        self.pass_reading(&link, Capability::Screen, About::Front, Access::Shared).await?;
        let picture = self.lease.during(&link, link.driver.picture(request)).await?;
        // Before and after, since the screen may change in between.
        self.check_fit_to_picture(&link).await?;
        Ok(picture)
    }

    pub async fn shown_last(&mut self) -> Result<Option<Arc<Reading>>> {
        let device = self.check_on_phone(Capability::Screen, Effect::Read).await?;
        let shown = self.call.session.ask(LastShown(device.clone())).await?;
        // A rule against the app that it shows holds here too, whatever is in front by now.
        Ok(shown.filter(|shown| {
            let place = Place::on(&device, shown.app_in_front().into());
            self.may_still_show(shown) && self.check(Capability::Screen, Effect::Read, place).is_ok()
        }))
    }

    pub(super) async fn read_tree(&mut self, link: &Link) -> Result<Arc<Reading>> {
        let (mut tree, mut link) = (self.lease.during(link, link.driver.tree()).await?, link.clone());
        self.withhold(&mut tree).await?;
        let (screen, is_first_look) = link.see(tree).await?;
        let mut notes = self.call.notes.lock();
        // A write tool's first look is the `before` of its own action.
        if is_first_look && self.tool.manifest.effect == Effect::Read {
            notes.trace.get_or_insert_with(|| Trace::on(&link.known.id));
        }
        if let Some(trace) = &mut notes.trace {
            trace.after = Some(Arc::clone(&screen));
        } else if self.tool.manifest.effect == Effect::Write {
            notes.needless = Some(Trace { after: Some(Arc::clone(&screen)), ..Trace::on(&link.known.id) });
        }
        (self.link, self.read, self.focus_is_known) = (Some(link), Some(Arc::clone(&screen)), true);
        Ok(screen)
    }
}
