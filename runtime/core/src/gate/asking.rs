//! Asking the owner about a use of the phone, and deciding again after the wait.

use std::sync::Arc;

use tapgate_devices::{Link, Reading, Touch, Wanted};
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::manifest::Capability;

use super::deciding::{Access, Decision};
use super::{About, Gate, Intent};
use crate::call::{Place, Question, Tool};
use crate::policy::Origin;
use crate::{Effect, Result};

/// What the owner is shown of a write.
#[derive(Default, PartialEq)]
struct Scene {
    app: Option<String>,
    /// Its name and ref.
    element: Option<(String, Option<u64>)>,
}

impl Gate {
    pub(super) async fn pass_reading(
        &mut self,
        link: &Link,
        capability: Capability,
        about: About<'_>,
        access: Access,
    ) -> Result<()> {
        let intent = &Intent::slight(about);
        let Decision { app, asking, .. } =
            self.pass(link, (capability, Effect::Read), intent, access).await?;
        // A read tool's plain `ask` was put before it began; one that is narrowed to this phone or app was not.
        let is_unasked = |asker: &Arc<Tool>| {
            asker.manifest.effect == Effect::Read
                && !self.consented.contains(&app)
                && self.check(capability, Effect::Read, Place::PENDING).is_ok_and(|asking| asking.is_none())
        };
        if let Some(asker) = asking.filter(is_unasked) {
            let action = format!("read with `{capability}`");
            self.ask(&asker, Question { action, app: app.clone(), sensitive: false }).await?;
            self.consented.push(app);
            self.pass(link, (capability, Effect::Read), intent, access).await?;
        }
        Ok(())
    }

    /// A yes is for what the owner was shown, so the screen is read for the wording and again after the wait.
    pub(super) async fn ask_if_needed(
        &mut self,
        link: &Link,
        capability: Capability,
        intent: &Intent<'_>,
        decision: Decision,
    ) -> Result<()> {
        let Decision { app, asking, sensitive } = decision;
        let asker =
            asking.filter(|_| !self.consented.contains(&app)).or(sensitive.then(|| Arc::clone(&self.tool)));
        let (Some(asker), Some(action)) = (asker, intent.action.clone()) else { return Ok(()) };

        let seen = self.scene(link, intent, self.read.clone().filter(|_| self.focus_is_known)).await?;
        let action = seen.element.iter().fold(action, |action, (name, _)| format!("{action} {name}"));
        self.lease.release();
        let waited = self.ask(&asker, Question { action, app: app.or(seen.app.clone()), sensitive }).await?;
        let again = self
            .pass(link, (capability, Effect::Write), &Intent::slight(intent.about), Access::Leased)
            .await?;
        if waited && self.scene(link, intent, None).await? != seen {
            return Err(self.refuse(
                "the screen changed while the owner was asked, so nothing was sent. Look at `screen`, and call again.",
            ));
        }
        // The steps of a bundled tool are one act. A stranger's next step could be anything.
        if asker.origin == Origin::Bundled {
            self.consented.push(again.app);
        }
        Ok(())
    }

    /// With a picture of the call's phone, if it has one.
    pub(super) async fn ask(&self, asker: &Tool, question: Question) -> Result<bool> {
        let device = self.call.notes.lock().device.as_deref().map(Wanted::written);
        self.call.ask(asker, question, || Some(self.phones().begin_view(device?))).await
    }

    async fn scene(&mut self, link: &Link, intent: &Intent<'_>, read: Option<Arc<Reading>>) -> Result<Scene> {
        let About::Front = intent.about else { return Ok(Scene::default()) };
        let screen = match read {
            Some(read) => Ok(read),
            None => self.read_tree(link).await,
        };
        match screen {
            Ok(screen) => {
                let element = |touch: Touch| {
                    (touch.name(&screen), touch.control(&screen).and_then(|node| screen.nodes[node].ref_))
                };
                Ok(Scene { app: screen.app_in_front().map(Into::into), element: intent.touch.map(element) })
            }
            Err(error) if error.kind == FailureKind::Unreadable => Ok(Scene {
                app: self.front_app(link).await?,
                element: intent.touch.map(|_| ("something on a screen that cannot be read".into(), None)),
            }),
            Err(error) => Err(error),
        }
    }
}
