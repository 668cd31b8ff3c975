//! Asking the owner about a use of the phone, and deciding again after the wait.

use std::sync::Arc;
use std::time::Instant;

use tapgate_actions::Action;
use tapgate_devices::{Link, Reading, Wanted};
use tapgate_requests::{Answer, Request};
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::manifest::Capability;

use super::deciding::{Access, Decision};
use super::{About, Gate, Intent};
use crate::call::{Asking, Place, words_for};
use crate::policy::Reason;
use crate::{Arguments, Effect, Result};

const CHANGED: &str =
    "the screen changed while the owner was asked, so nothing was sent. Look at `screen`, and call again.";

impl Gate {
    /// One yes covers the same reading for the rest of the call, since a tool may wait by reading again and again.
    pub(super) async fn pass_reading(
        &mut self,
        link: &Link,
        capability: Capability,
        intent: &Intent<'_>,
        access: Access,
    ) -> Result<()> {
        loop {
            let Decision { app, mut asking, .. } =
                self.pass(link, (capability, Effect::Read), intent, None, access).await?;
            if asking.reasons.is_empty() {
                return Ok(());
            }
            let action = intent.action.clone().unwrap_or_else(|| reading_words(capability).into());
            // A rule may be narrowed to an app, and what is private is so in any.
            let agreed = |reason: &Reason| {
                (action.clone(), reason.clone(), app.clone().filter(|_| *reason != Reason::Private))
            };
            asking.reasons.retain(|reason| !self.agreed_readings.contains(&agreed(reason)));
            if asking.reasons.is_empty() {
                return Ok(());
            }
            self.ask(&asking, (action.clone(), app.clone()), None).await?;
            self.agreed_readings.extend(asking.reasons.iter().map(agreed));
        }
    }

    /// Returns once the rules allow this write, or the owner has said yes to it on the screen as it is now.
    pub(super) async fn pass_writing(
        &mut self,
        link: &Link,
        capability: Capability,
        intent: &Intent<'_>,
    ) -> Result<()> {
        let used = (capability, Effect::Write);
        // Another call may have had the phone since the owner's yes.
        if !self.lease.is_held() {
            self.plan.forget_agreement();
        }
        let action = intent.step.map(|step| self.plan.action(step));
        let action = action.as_ref();
        let mut decision = self.pass(link, used, intent, action, Access::Leased).await?;
        if decision.asking.reasons.is_empty() || intent.is_slight() {
            return Ok(());
        }
        let concerns_screen = matches!(intent.about, About::Front);
        let access = if concerns_screen { Access::Looking } else { Access::Leased };
        if concerns_screen && !decision.is_fresh {
            decision = self.pass(link, used, intent, action, access).await?;
        }
        if self.is_agreed(intent, &decision) {
            return Ok(());
        }
        let before = decision.screen.as_deref();
        let words = action.map(|action| action.words(before)).or_else(|| intent.action.clone());
        self.lease.release();
        let began = Instant::now();
        let aim = action.and_then(Action::aim);
        self.ask(&decision.asking, (words.unwrap_or_default(), decision.app.clone()), aim).await?;

        let now = self.pass(link, used, intent, action, access).await?;
        let points = intent.step.map(|step| step.points()).unwrap_or_default();
        let is_same =
            is_same_screen(before, now.screen.as_deref(), &points, began) && now.app == decision.app;
        if concerns_screen && !is_same {
            return Err(self.refuse(CHANGED));
        }
        if !now.asking.reasons.iter().all(|reason| decision.asking.reasons.contains(reason)) {
            return Err(self.refuse(
                "the owner's rules changed while they were asked, so nothing was sent. Call again.",
            ));
        }
        action.iter().for_each(|action| self.plan.agree(action, now.screen.as_deref()));
        self.agreed_reasons = decision.asking.reasons;
        Ok(())
    }

    /// For a tool that runs others, each of which is judged when it comes. If they touch the screen, the yes is for
    /// the screen as it was.
    pub async fn ask_before_steps(
        &mut self,
        arguments: &Arguments,
        touches_screen: impl FnOnce() -> bool,
    ) -> Result<()> {
        let askers = self.call.check(&self.tool, None, Place::PENDING)?;
        let is_asked = askers.last().is_some_and(|asker| Arc::ptr_eq(asker, &self.tool));
        let asking = self.call.asking(
            &self.tool,
            &askers[askers.len() - usize::from(is_asked)..],
            Vec::new(),
            Place::PENDING,
        );
        if asking.reasons.is_empty() {
            return Ok(());
        }
        if touches_screen() {
            let device = self.call.device.clone().or_else(|| self.call.session.default_device());
            // Without a phone, the step that needs one says why.
            if let Ok(link) = self.phones().link(device.as_ref()).await {
                self.keep_link(link);
            }
        }
        let (before, began) = (self.look().await.ok().flatten(), Instant::now());
        self.ask(&asking, (words_for(&self.tool, arguments, before.as_deref()), None), None).await?;
        if !is_same_screen(before.as_deref(), self.look().await.ok().flatten().as_deref(), &[], began) {
            return Err(self.refuse(CHANGED));
        }
        self.call.check(&self.tool, None, Place::PENDING).map(drop)
    }

    /// Keeps every client from the phone until its owner says that they are done with it.
    pub async fn hand_over(&mut self, message: &str) -> Result<()> {
        let link = self.link(Capability::Screen, Effect::Read).await?;
        // It stops other clients as a write would, so it yields to their reservations.
        if let Some(reserved) = self.fleet.note_use(&link, &self.call.session.client) {
            return Err(self.refuse(reserved));
        }
        let (client, device) = (self.call.session.client().name(), self.call.notes.lock().device.clone());
        let request = Request::handover(client, device, message, &*self.call.config()?);
        let _handed_over = link.hand_over();
        let screen = || Some(self.phones().begin_view(Wanted::Id(link.known.id.clone()), None));
        match self.call.await_answer(&self.tool, &request, screen, true).await? {
            Some(Answer::Once | Answer::Session) => Ok(()),
            Some(Answer::No) => Err(self.refuse("the owner said no. Ask them what they want.")),
            None => Err(self.refuse(
                "the owner did not finish in time. Tell them to look at `tapgate requests`, then call again.",
            )),
        }
    }

    /// With a picture of the call's phone, if it has one, which marks where a finger would go down.
    pub(super) async fn ask(
        &self,
        asking: &Asking,
        action: (String, Option<String>),
        aim: Option<Point>,
    ) -> Result<()> {
        let device = self.device().cloned().map(Wanted::Id);
        self.call.ask(asking, action, || Some(self.phones().begin_view(device?, aim))).await
    }

    /// Whether nothing is left to ask: the write is the next step of a plan that the owner has said yes to.
    fn is_agreed(&self, intent: &Intent, Decision { asking, screen, .. }: &Decision) -> bool {
        let is_next =
            intent.step.zip(screen.as_deref()).is_some_and(|(step, screen)| self.plan.covers(step, screen));
        asking.reasons.iter().all(|reason| is_next && self.agreed_reasons.contains(reason))
    }
}

/// Two screens with no tree cannot be told apart.
fn is_same_screen(
    before: Option<&Reading>,
    after: Option<&Reading>,
    points: &[Point],
    began: Instant,
) -> bool {
    match (before, after) {
        (Some(before), Some(after)) => {
            tapgate_actions::is_same_screen(before, after, points, began.elapsed())
        }
        _ => before.is_none() && after.is_none(),
    }
}

fn reading_words(capability: Capability) -> &'static str {
    match capability {
        Capability::Screen => "read the screen",
        Capability::Clipboard => "read the clipboard",
        Capability::Notifications => "read the notifications",
        Capability::Logs => "read the phone's logs",
        Capability::Files => "read the phone's files",
        Capability::Settings => "read a setting",
        _ => "read facts about the phone and its apps",
    }
}
