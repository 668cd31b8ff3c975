//! Recording the screen.

use std::time::Duration;

use async_trait::async_trait;
use futures::future::OptionFuture;
use tapgate_devices::Reader;
use tapgate_library::{ItemKind, Usage, Viewer};
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::library::Item;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use super::captures::timed_name;
use super::library::describe;
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::policy::Fact;
use crate::{Effect, Result};

#[async_trait]
impl tapgate_sandbox::Recorder for Capabilities {
    async fn start(&mut self, seconds: u32) -> HostResult<u32> {
        self.phone_to_record().await?;
        let intent = Intent::new(About::Phone, "record the screen").like("screenshot");
        let phone = self.gate.reader_to(Capability::Screen, &intent).await?;
        self.call.library().await?.check_room(Usage::of([1])).await?;
        let unfit = self.gate.until_unfit_to_record(phone.id().clone());
        // A test that is interrupted must not leave its recording in the way of the next.
        let listener = self.call.session.trial.as_ref().map(|trial| trial.notes.clone());
        let forbidden = async move {
            tokio::select! {
                () = unfit => {}
                Some(()) = OptionFuture::from(listener.as_ref().map(|listener| listener.closed())) => {}
            }
        };
        Ok(phone.start_recording(Duration::from_secs(seconds.max(1).into()), forbidden).await?.as_secs()
            as u32)
    }

    async fn finish(&mut self) -> HostResult<Item> {
        let phone = self.phone_to_record().await?;
        let library = self.call.library().await?;
        let name = format!("{}.mp4", timed_name("recording"));
        // While these can still fail, the recording is left running.
        library.check_room(Usage::of([1])).await?;
        let mut incoming = library.begin(self.capture_of(ItemKind::Recording, &name, Vec::new()))?;
        phone.finish_recording(&mut incoming.file, self.progress_in_bytes("fetched", None)).await?;
        let item = library.add_one(incoming.finish().await?).await?;
        Ok(describe(library.item(item.id, Viewer::Owner).await?))
    }
}

impl Capabilities {
    /// A video shows whatever comes to the front, so a rule against any app forbids it.
    async fn phone_to_record(&mut self) -> Result<Reader> {
        self.gate.check(Capability::Library, Effect::Read, Place::PENDING)?;
        let phone = self.gate.reader(Capability::Screen, About::Phone).await?;
        self.gate.check(Capability::Screen, Effect::Read, Place::on(phone.id(), Fact::Unknown))?;
        let (policy, anywhere) =
            (self.call.policy(), self.call.subject(&self.tool, Place::on(phone.id(), Fact::Unknown)));
        let like = policy.check_like(anywhere, "screenshot").map_err(|refusal| self.gate.refuse(refusal))?;
        if like.is_some() && policy.rules_like("screenshot").any(|rule| rule.narrowing.app.is_some()) {
            return Err(self
                .gate
                .refuse("a screenshot of some apps needs the owner's yes, and a video could show one."));
        }
        policy.check_recording().map_err(|refusal| self.gate.refuse(refusal))?;
        Ok(phone)
    }
}
