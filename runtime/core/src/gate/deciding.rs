//! Gathering the facts of one use of a phone, and putting them to the policy.

use std::sync::Arc;

use tapgate_devices::{Convert, Link, Reading, Touch};
use tapgate_home::DeviceId;
use tapgate_sandbox::wit::types::{Display, Point};
use tapgate_shared::manifest::Capability;

use super::{About, Gate, Intent};
use crate::call::{Place, Tool};
use crate::policy::{Fact, Permit, PhoneUse, spends};
use crate::{Effect, Error, Result};

/// A capability, to read or to write.
pub(super) type Use = (Capability, Effect);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Shared,
    Leased,
}

/// A use that the policy does not refuse.
pub(super) struct Decision {
    /// The app that it was judged in, where any rule or block turned on that.
    pub app: Option<String>,
    /// The tool whose rule is to ask.
    pub asking: Option<Arc<Tool>>,
    /// The owner is asked whatever the rules.
    pub sensitive: bool,
}

impl Gate {
    /// The rules alone. Gives the tool that needs the owner's yes, if one does.
    pub fn check(&self, capability: Capability, effect: Effect, place: Place) -> Result<Option<Arc<Tool>>> {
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
    ) -> Result<Option<&'a str>> {
        let (device, mut asking) = (self.check_on_phone(capability, effect).await?, None);
        for app in apps {
            self.check_app(Some(app))?;
            asking =
                asking.or(self.check(capability, effect, Place::on(&device, Fact::Is(app)))?.map(|_| app));
        }
        Ok(asking.or(apps.first()).copied())
    }

    /// Whether the owner would be asked about this touch for the money that it spends.
    pub fn spends(&self, touch: Touch, screen: &Reading) -> Result<bool> {
        Ok(spends(&touch.buttons(screen), &self.call.config()?.spending_words))
    }

    /// One decision, made after every wait. A use that has to wait, for the lease or for a fact from the phone, is
    /// judged before that too, so that what is refused anyway neither queues nor reaches the phone.
    pub(super) async fn pass(
        &self,
        link: &Link,
        used: Use,
        intent: &Intent<'_>,
        access: Access,
    ) -> Result<Decision> {
        let takes_lease = access == Access::Leased && !self.lease.is_held();
        let queues = takes_lease && !self.lease.try_take(link);
        let passing = async {
            if queues {
                self.decide_early(link, used)?;
                self.lease.take(link).await?;
                self.call.forget_config();
            }
            // Android drops a touch outside the display without a word. The latest tree usually shows that a point
            // is inside, and then the phone is not asked.
            let is_inside = |latest: &Arc<Reading>| outside(intent.points, &latest.display).is_none();
            let needs_display = !intent.points.is_empty() && !link.latest.as_ref().is_some_and(is_inside);
            let needs_front = self.turns_on_front(intent.about);
            if needs_display || needs_front {
                self.decide_early(link, used)?;
                self.check_clear_of_blocked_apps(link, intent.points).await?;
            }
            if needs_display {
                self.check_on_display(link, intent.points).await?;
            }
            // The owner may have made a rule or a block while the display was asked for.
            let app = match intent.about {
                About::App(app) => Some(app.to_owned()),
                _ if needs_front || (needs_display && self.turns_on_front(intent.about)) => {
                    self.front_app(link).await?
                }
                _ => None,
            };
            self.decide(link, used, intent, app)
        };
        passing.await.inspect_err(|_| {
            if takes_lease {
                self.lease.release();
            }
        })
    }

    pub(super) async fn front_app(&self, link: &Link) -> Result<Option<String>> {
        Ok(self.lease.during(link, link.driver.foreground()).await?.map(|app| app.package))
    }

    fn decide(&self, link: &Link, used: Use, intent: &Intent, app: Option<String>) -> Result<Decision> {
        let (capability, effect) = used;
        let asking = self.check(capability, effect, Place::on(&link.known.id, app.as_deref().into()))?;
        let pressed = intent.touch.zip(link.latest.as_deref());
        let using = PhoneUse {
            reserved: self.fleet.note_use(link, &self.call.session.client),
            app: (!matches!(intent.about, About::Phone)).then_some(app.as_deref()),
            buttons: &pressed.map_or_else(Vec::new, |(touch, latest)| touch.buttons(latest)),
            spending_words: &self.call.config()?.spending_words,
            may_cut_link: intent.may_cut_link,
        };
        let permit = self.call.policy().check_phone(effect, using).map_err(|refusal| self.refuse(refusal))?;
        Ok(Decision { app, asking, sensitive: permit == Permit::AskFirst })
    }

    /// While the app is not known yet.
    fn decide_early(&self, link: &Link, (capability, effect): Use) -> Result<()> {
        self.check(capability, effect, Place::on(&link.known.id, Fact::Pending))?;
        let reserved = self.fleet.note_use(link, &self.call.session.client);
        let using = PhoneUse { reserved, ..PhoneUse::default() };
        self.call.policy().check_phone(effect, using).map(drop).map_err(|refusal| self.refuse(refusal))
    }

    /// The phone is asked what is in front only when a rule or a block turns on it.
    fn turns_on_front(&self, about: About) -> bool {
        let policy = self.call.policy();
        let has_app_rule = |tool: &Arc<Tool>| {
            policy.rules_for(&tool.pack, tool.name()).any(|rule| rule.narrowing.app.is_some())
        };
        match about {
            About::App(_) => false,
            About::Front if policy.blocks_apps() => true,
            _ => self.call.callers.iter().chain([&self.tool]).any(has_app_rule),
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
