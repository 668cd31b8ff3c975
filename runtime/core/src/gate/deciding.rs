//! Gathering the facts of one use of a phone, and putting them to the policy.

use std::sync::Arc;
use std::time::Duration;

use tapgate_actions::{Action, Step};
use tapgate_devices::{Convert, Link, Reading};
use tapgate_home::{DeviceId, Rule};
use tapgate_sandbox::wit::sight::Recognition;
use tapgate_sandbox::wit::types::{Display, Point};
use tapgate_shared::manifest::Capability;

use super::{About, Gate, Intent};
use crate::call::{Asking, Place, Tool};
use crate::policy::{Fact, PhoneUse};
use crate::{Effect, Error, Result};

/// A video that gave no tree a moment ago still gives none.
const STAYS_UNREADABLE: Duration = Duration::from_secs(30);

/// A capability, to read or to write.
pub(super) type Use = (Capability, Effect);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Shared,
    Leased,
    /// Leased, and judged on a tree and an app that are read for the purpose.
    Looking,
}

/// A use that the policy does not refuse.
pub(super) struct Decision {
    /// The app that it was judged in, where anything turned on that.
    pub app: Option<String>,
    /// The tree that a write to the screen was judged on.
    pub screen: Option<Arc<Reading>>,
    /// This call has read that tree, and sent no input since.
    pub is_fresh: bool,
    pub asking: Asking,
}

impl Gate {
    /// The tools' own rules alone. Gives those whose rule is to ask.
    pub fn check(&self, capability: Capability, effect: Effect, place: Place) -> Result<Vec<Arc<Tool>>> {
        self.call.check(&self.tool, Some((capability, effect)), place)
    }

    /// For a use that needs to know the phone, and is not about to reach it. Gives the phone's id.
    pub async fn check_on_phone(&mut self, capability: Capability, effect: Effect) -> Result<DeviceId> {
        let link = self.link(capability, effect).await?;
        self.decide_early(&link, (capability, effect))?;
        Ok(link.known.id.clone())
    }

    /// Refuses unless the use is allowed in each of these apps. Gives the one to clear it in: the first that needs
    /// the owner's yes, or else the first.
    pub async fn choose_app<'a>(
        &mut self,
        capability: Capability,
        effect: Effect,
        apps: &[&'a str],
        like: Option<&str>,
    ) -> Result<Option<&'a str>> {
        let (device, mut asking) = (self.check_on_phone(capability, effect).await?, None);
        for app in apps {
            self.check_app(Some(app))?;
            let place = Place::on(&device, Fact::Is(app));
            let askers = self.check(capability, effect, place)?;
            let like =
                like.map(|tool| self.call.policy().check_like(self.call.subject(&self.tool, place), tool));
            let like = like.transpose().map_err(|refusal| self.refuse(refusal))?.flatten();
            asking = asking.or((!askers.is_empty() || like.is_some()).then_some(app));
        }
        Ok(asking.or(apps.first()).copied())
    }

    /// Whether the owner would be asked about a tap here for the money that it spends.
    pub fn spends(&self, at: Point, screen: &Reading) -> Result<bool> {
        let tap = Action::of(Step::Tap { at, count: 1, hold_ms: 0 });
        Ok(tap.risk(Some(screen), &self.call.config()?.spending_words).is_some())
    }

    /// Whether [`Self::writer`] would ask, for a request whose wording costs a look at the phone.
    pub async fn would_ask(&mut self, capability: Capability, intent: &Intent<'_>) -> Result<bool> {
        let link = self.link(capability, Effect::Write).await?;
        let decision = self.pass(&link, (capability, Effect::Write), intent, None, Access::Leased).await?;
        Ok(!decision.asking.reasons.is_empty())
    }

    /// One decision, made after every wait. A use that has to wait, for the lease or for a fact from the phone, is
    /// judged before that too, so that what is refused anyway neither queues nor reaches the phone.
    pub(super) async fn pass(
        &mut self,
        link: &Link,
        used: Use,
        intent: &Intent<'_>,
        action: Option<&Action>,
        access: Access,
    ) -> Result<Decision> {
        let takes_lease = access != Access::Shared && !self.lease.is_held();
        if takes_lease && !self.lease.try_take(link) {
            self.decide_early(link, used)?;
            self.lease.take(link).await?;
            self.call.forget_config();
            // Whoever had the phone has moved it on.
            self.note_unseen_input();
        }
        let decision = self.gather(link, used, intent, action, access).await;
        if takes_lease && decision.is_err() {
            self.lease.release();
        }
        decision
    }

    async fn gather(
        &mut self,
        link: &Link,
        used: Use,
        intent: &Intent<'_>,
        action: Option<&Action>,
        access: Access,
    ) -> Result<Decision> {
        let looks = access == Access::Looking || action.is_some_and(|action| self.lacks_tree_for(action));
        if looks {
            self.decide_early(link, used)?;
        }
        let screen = if looks { self.look().await? } else { self.latest().filter(|_| action.is_some()) };
        // Android drops a touch outside the display without a word. The tree usually shows that a point is inside,
        // and then the phone is not asked.
        let points = &intent.step.map(Step::points).unwrap_or_default();
        let is_inside = |screen: &Arc<Reading>| outside(points, &screen.display).is_none();
        let needs_display = !points.is_empty() && !screen.as_ref().is_some_and(is_inside);
        let needs_front = self.turns_on_front(intent);
        if needs_display || needs_front {
            self.decide_early(link, used)?;
            self.check_clear_of_blocked_apps(link, points).await?;
        }
        if needs_display {
            self.check_on_display(link, points).await?;
        }
        let is_fresh = looks || (screen.is_some() && self.focus_is_known);
        let shown = screen.as_ref().filter(|_| is_fresh).and_then(|screen| screen.app_in_front());
        let app = match intent.about {
            About::App(app) => Some(app.to_owned()),
            // The owner may have made a rule or a block while the phone was asked.
            _ if self.turns_on_front(intent) || (is_fresh && shown.is_none()) => self.front_app(link).await?,
            About::Front => shown.map(Into::into),
            About::Phone => None,
        };
        let asking = self.decide(
            link,
            used,
            intent,
            action.map(|action| (action, screen.as_deref())),
            app.as_deref(),
        )?;
        Ok(Decision { app, screen, is_fresh, asking })
    }

    /// An input is never judged on no tree, or on one that is older than a client's last picture. Where it goes by
    /// the focus, or where the tree says which rules bind it, the tree must not be older than the last input either.
    fn lacks_tree_for(&self, action: &Action) -> bool {
        let Some(link) = &self.link else { return true };
        let policy = self.call.policy();
        let is_ruled = Action::TOOLS.iter().any(|tool| policy.rules_like(tool).next().is_some());
        // A game changes by itself, so only a picture that this call has just read will do.
        let backdrop = link.latest.as_ref().and_then(|latest| latest.backdrop.as_ref());
        let is_drawn =
            backdrop.is_some_and(|backdrop| !matches!(backdrop.recognition, Recognition::NoModels));
        let is_outdated = (is_drawn && !self.focus_is_known && action.needs_tree())
            || link.since.pictured
            || (link.since.written && (is_ruled || action.goes_by_focus()));
        // Failing to read a screen that never holds still takes seconds, and would not stop a scroll.
        let is_hopeless = link.since.failed.is_some_and(|failed| failed.elapsed() < STAYS_UNREADABLE)
            && !is_ruled
            && !action.needs_tree();
        action.may_press() && (link.latest.is_none() || is_outdated) && !is_hopeless
    }

    pub(super) async fn front_app(&self, link: &Link) -> Result<Option<String>> {
        Ok(self.lease.during(link, link.driver.foreground()).await?.map(|app| app.package))
    }

    fn decide(
        &self,
        link: &Link,
        (capability, effect): Use,
        intent: &Intent,
        input: Option<(&Action, Option<&Reading>)>,
        app: Option<&str>,
    ) -> Result<Asking> {
        let (policy, place) = (self.call.policy(), Place::on(&link.known.id, app.into()));
        let mut askers = self.check(capability, effect, place)?;
        if effect == Effect::Read && !askers.is_empty() {
            // A read tool's plain `ask` was put before it began; one that is narrowed to this phone or app was not.
            let asked = self.check(capability, effect, Place::PENDING)?;
            askers.retain(|tool| {
                tool.manifest.effect == effect && !asked.iter().any(|one| Arc::ptr_eq(one, tool))
            });
        } else if !self.tool.is_sandboxed() && self.call.notes.lock().asked {
            askers.clear();
        }
        let (subject, refuse) = (self.call.subject(&self.tool, place), |refusal| self.refuse(refusal));
        let like = input.map_or_else(|| intent.like.clone(), |(action, screen)| action.tools(screen));
        let mut reasons = Vec::new();
        for tool in like.into_iter().filter(|tool| *tool != self.tool.name()) {
            reasons.extend(policy.check_like(subject, tool).map_err(refuse)?);
        }
        reasons.extend(policy.check_private(subject, capability));
        let using = PhoneUse {
            reserved: self.fleet.note_use(link, &self.call.session.client),
            is_with_owner: self.fleet.is_with_owner(&link.known.id),
            app: (!matches!(intent.about, About::Phone)).then_some(app),
            input,
            spending_words: &self.call.config()?.spending_words,
            may_cut_link: intent.may_cut_link,
            under_test: self.call.session.under_test(),
        };
        reasons.extend(policy.check_phone(effect, using).map_err(refuse)?);
        Ok(self.call.asking(&self.tool, &askers, reasons, place))
    }

    /// While the app is not known yet.
    fn decide_early(&self, link: &Link, (capability, effect): Use) -> Result<()> {
        self.check(capability, effect, Place::on(&link.known.id, Fact::Pending))?;
        let reserved = self.fleet.note_use(link, &self.call.session.client);
        // A pack's own state may still be read.
        let is_with_owner = capability != Capability::State && self.fleet.is_with_owner(&link.known.id);
        let using = PhoneUse { reserved, is_with_owner, ..PhoneUse::default() };
        self.call.policy().check_phone(effect, using).map(drop).map_err(|refusal| self.refuse(refusal))
    }

    /// The phone is asked what is in front only when a rule or a block turns on it.
    fn turns_on_front(&self, intent: &Intent) -> bool {
        let policy = self.call.policy();
        let like = intent.step.map_or(intent.like.as_slice(), |_| &Action::TOOLS);
        let own = self.call.callers.iter().chain([&self.tool]).map(|tool| tool.name());
        let mut rules = own.chain(like.iter().copied()).flat_map(|tool| policy.rules_like(tool));
        match intent.about {
            About::App(_) => false,
            About::Front if policy.blocks_apps() => true,
            _ => rules.any(|Rule { narrowing, .. }| narrowing.app.is_some()),
        }
    }

    async fn check_on_display(&self, link: &Link, points: &[Point]) -> Result<()> {
        let display @ Display { width, height, .. } =
            self.lease.during(link, link.driver.display()).await?.convert();
        outside(points, &display).map_or(Ok(()), |Point { x, y }| {
            Err(Error::invalid(format!(
                "({x}, {y}) is off the screen, which is {width}x{height} in device pixels. Use a point inside it."
            )))
        })
    }
}

fn outside<'a>(points: &'a [Point], display: &Display) -> Option<&'a Point> {
    let inside = |length: i32, limit: u32| u32::try_from(length).is_ok_and(|length| length < limit);
    points.iter().find(|point| !inside(point.x, display.width) || !inside(point.y, display.height))
}
