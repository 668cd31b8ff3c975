//! The screen, as a call may see it. A tree or a picture may show any app, so no handle gives one.

use std::sync::Arc;

use tapgate_android::{Canvas, Picture, PictureRequest};
use tapgate_devices::{Link, Reading, Writer};
use tapgate_home::DeviceId;
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::manifest::Capability;

use super::deciding::Access;
use super::{About, Gate, Intent};
use crate::call::{Kind, Place, Trace};
use crate::policy::{Policy, Refusal};
use crate::session::LastShown;
use crate::{Effect, Error, Result};

impl Gate {
    /// The screen now. The call remembers it as the tree that it read last.
    pub async fn read_screen(&mut self) -> Result<Arc<Reading>> {
        // A write tool reads to find its target, which must not move before the write.
        let access = if self.tool.manifest.effect == Effect::Write { Access::Leased } else { Access::Shared };
        let link = self.link(Capability::Screen, Effect::Read).await?;
        // The tree itself says which app is in front.
        let mut intent = Intent::slight(About::Phone);
        // An action cannot do without its tree, so only what merely looks is like `screen`.
        intent
            .like
            .extend((access == Access::Shared && self.tool.kind != Kind::Observer).then_some("screen"));
        self.pass_reading(&link, Capability::Screen, &intent, access).await?;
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
        let link = self.pass_picture().await?;
        let picture = self.lease.during(&link, link.driver.picture(request)).await?;
        self.check_pictured(&link).await.map(|()| picture)
    }

    pub async fn frame(&mut self) -> Result<Canvas> {
        let link = self.pass_picture().await?;
        let frame = self.lease.during(&link, link.driver.frame()).await?;
        self.check_pictured(&link).await.map(|()| frame)
    }

    async fn pass_picture(&mut self) -> Result<Link> {
        let link = self.link(Capability::Screen, Effect::Read).await?;
        if self.call.policy().blocks_apps() || !self.call.host.store.tables().secrets.is_empty() {
            self.check_on_phone(Capability::Screen, Effect::Read).await?;
            self.check_fit_to_picture(&link).await?;
        }
        let intent = Intent::new(About::Front, "take a screenshot").like("screenshot");
        self.pass_reading(&link, Capability::Screen, &intent, Access::Shared).await?;
        Ok(link)
    }

    /// Before and after, since the screen may change in between.
    async fn check_pictured(&mut self, link: &Link) -> Result<()> {
        self.link.iter_mut().for_each(Link::note_picture);
        self.check_fit_to_picture(link).await?;
        self.check_not_with_owner(link)
    }

    /// Ends once a video of the phone could show a blocked app, or what its owner types. It outlasts the call.
    pub fn until_unfit_to_record(&self, device: DeviceId) -> impl Future<Output = ()> + use<> {
        let (store, fleet) = (Arc::clone(&self.call.host.store), Arc::clone(&self.fleet));
        async move {
            let mut events = store.subscribe();
            while Policy(Arc::clone(&store.tables().policy)).check_recording().is_ok()
                && !fleet.is_with_owner(&device)
            {
                // Having lagged is as good a reason to look again as any event.
                let _ = events.recv().await;
            }
        }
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

    pub(super) fn latest(&self) -> Option<Arc<Reading>> {
        self.link.as_ref()?.latest.clone()
    }

    /// The screen now, to judge an input on, or `None` if it has no tree. It is not for the pack.
    pub(super) async fn look(&mut self) -> Result<Option<Arc<Reading>>> {
        // A wait for the owner gives the screen time to come to rest.
        if std::mem::take(&mut self.is_unreadable) {
            return Ok(None);
        }
        let link = self.link.clone().ok_or_else(Error::stopped)?;
        match self.see(&link).await {
            Err(error) if error.kind == FailureKind::Unreadable => Ok(None),
            seen => Ok(Some(seen?.0)),
        }
    }

    async fn see(&mut self, link: &Link) -> Result<(Arc<Reading>, bool)> {
        let (tree, backdrop) = self.whole_tree(link).await.inspect_err(|error| {
            if error.kind == FailureKind::Unreadable {
                link.note_unreadable();
            }
        })?;
        self.check_not_with_owner(link)?;
        let mut link = link.clone();
        let seen = link.see(tree, backdrop).await?;
        self.link = Some(link);
        Ok(seen)
    }

    /// A look may take seconds, in which the owner can take the phone and type.
    fn check_not_with_owner(&self, link: &Link) -> Result<()> {
        if self.fleet.is_with_owner(&link.known.id) { Err(self.refuse(Refusal::WithOwner)) } else { Ok(()) }
    }

    async fn read_tree(&mut self, link: &Link) -> Result<Arc<Reading>> {
        let seen = self.see(link).await;
        self.is_unreadable = seen.as_ref().is_err_and(|error| error.kind == FailureKind::Unreadable);
        let (screen, is_first_look) = seen?;
        let mut notes = self.call.notes.lock();
        if let Some(looks) = &mut notes.looks {
            looks.before.get_or_insert_with(|| Arc::clone(&screen));
            looks.after = Some(Arc::clone(&screen));
        }
        // A write tool's first look is the `before` of its own action.
        if is_first_look && self.tool.manifest.effect == Effect::Read {
            notes.trace.get_or_insert_with(|| Trace::on(&link.known.id));
        }
        if let Some(trace) = &mut notes.trace {
            trace.after = Some(Arc::clone(&screen));
        } else if self.tool.manifest.effect == Effect::Write {
            notes.needless = Some(Trace { after: Some(Arc::clone(&screen)), ..Trace::on(&link.known.id) });
        }
        (self.read, self.focus_is_known) = (Some(Arc::clone(&screen)), true);
        Ok(screen)
    }
}
