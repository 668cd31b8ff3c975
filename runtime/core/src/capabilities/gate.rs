//! The checks between a pack and its phone: the policy, the write lease, blocked apps and the owner's yes.

use std::sync::Arc;

use tapgate_android::ErrorKind;
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use super::privacy::app_in_front;
use super::touched::Touch;
use crate::approvals::Question;
use crate::call::{Place, Trace};
use crate::devices::{Link, Reading, SEVERAL};
use crate::policy::{Fact, Origin};
use crate::text::quoted;
use crate::tools::Tool;
use crate::{Effect, Error, Result};

/// Which app a use of a capability concerns, for rules that are narrowed by app and for blocked apps.
#[derive(Clone, Copy)]
pub(super) enum About<'a> {
    /// The app in front, which must not be blocked.
    Front,
    /// This app, which must not be blocked.
    App(&'a str),
    /// The phone as a whole. Rules go by the app in front, which may be a blocked one.
    Phone,
}

/// A write, as the owner would be asked about it.
pub(super) struct Deed<'a> {
    pub about: About<'a>,
    /// Such as `launch com.example.mail`. `None` is too slight to ask about, as turning the screen on is.
    pub action: Option<String>,
    /// What it presses. The element's name then ends the action, and one that spends money is asked about.
    pub touch: Option<Touch>,
    /// It is asked about whatever the tool's rule.
    pub sensitive: bool,
}

impl<'a> Deed<'a> {
    pub fn new(about: About<'a>, action: impl Into<String>) -> Self {
        Self { about, action: Some(action.into()), touch: None, sensitive: false }
    }
}

impl Capabilities {
    pub(super) async fn reading<T>(
        &mut self,
        capability: Capability,
        about: About<'_>,
        read: impl AsyncFnOnce(&mut Link) -> tapgate_android::Result<T>,
    ) -> Result<T> {
        let mut link = self.allowed_link(capability, Effect::Read).await?;
        let (app, asking) = self.check_at(&link, capability, Effect::Read, about).await?;
        // A read tool's plain `ask` was put before it began; one that is narrowed to this phone or app was not.
        let is_unasked = |asker: &Arc<Tool>| {
            asker.manifest.effect == Effect::Read
                && !self.consented.contains(&app)
                && self.check(capability, Effect::Read, Place::PENDING).is_ok_and(|asking| asking.is_none())
        };
        if let Some(asker) = asking.filter(is_unasked) {
            self.call
                .ask(
                    &asker,
                    Question {
                        action: format!("read with `{capability}`"),
                        app: app.clone(),
                        sensitive: false,
                    },
                )
                .await?;
            self.consented.push(app);
            self.check_at(&link, capability, Effect::Read, about).await?;
        }
        let answer = self.at_phone(read(&mut link)).await;
        self.heed(answer)
    }

    /// Takes the lease. A screen that is off is turned on, and `write` is tried once more.
    pub(super) async fn writing<T, F>(
        &mut self,
        capability: Capability,
        deed: Deed<'_>,
        write: impl Fn(Link) -> F,
    ) -> Result<T>
    where
        F: Future<Output = tapgate_android::Result<T>>,
    {
        let link = self.cleared_link(capability, &deed).await?;
        let answer = match self.at_phone(write(link.clone())).await {
            Err(error) if error.kind == ErrorKind::Asleep => {
                let display = self.at_phone(link.driver.wake()).await;
                if self.heed(display)?.locked {
                    let message = "The screen was off. It is on now and the phone is locked, so nothing was sent. \
                                   Swipe up, or ask its owner to unlock it.";
                    return Err(Error::new(FailureKind::Locked, message));
                }
                self.check_at(&link, capability, Effect::Write, deed.about).await?;
                self.at_phone(write(link)).await
            }
            answer => answer,
        };
        self.heed(answer)
    }

    /// The phone, leased, once nothing stands in the way of this write. Use it through [`Self::at_phone`].
    pub(super) async fn cleared_link(&mut self, capability: Capability, deed: &Deed<'_>) -> Result<Link> {
        let link = self.leased_link(capability, Effect::Write).await?;
        let (app, asking) = self.check_at(&link, capability, Effect::Write, deed.about).await?;
        let latest = self.link.as_ref().and_then(|link| link.latest.clone());
        let spends = match (deed.touch, &latest) {
            (Some(touch), Some(latest)) => {
                touch.spends(latest, &self.call.runtime().config.current()?.spending_words)
            }
            _ => false,
        };
        let sensitive = deed.sensitive || spends;
        let asker =
            asking.filter(|_| !self.consented.contains(&app)).or(sensitive.then(|| Arc::clone(&self.tool)));
        if let (Some(asker), Some(action)) = (asker, &deed.action) {
            self.ask_about(&asker, capability, deed, Question { action: action.clone(), app, sensitive })
                .await?;
        }
        let unchanged = self.call.runtime().packs.sights.take(&link.known.id);
        let before = self.read.clone().or(unchanged);
        let mut notes = self.call.notes.lock();
        notes.lasting_writes += usize::from(deed.action.is_some());
        let trace = notes.trace.get_or_insert_with(|| Trace {
            target: deed.touch.zip(before.as_ref()).and_then(|(touch, before)| touch.control(before)),
            before,
            ..Trace::on(&link.known.id)
        });
        trace.writes += u32::from(deed.action.is_some());
        trace.after = None;
        Ok(link)
    }

    /// As [`Self::cleared_link`], for a write that changes something on the host, or on no phone in particular.
    pub(super) async fn cleared_on_host(&mut self, capability: Capability, action: String) -> Result<()> {
        if let Some(asker) = self.check(capability, Effect::Write, Place::NO_PHONE)? {
            self.lease.release();
            self.call.ask(&asker, Question { action, app: None, sensitive: false }).await?;
            self.check(capability, Effect::Write, Place::NO_PHONE)?;
        }
        self.call.notes.lock().lasting_writes += 1;
        Ok(())
    }

    pub(super) async fn leased_link(&mut self, capability: Capability, effect: Effect) -> Result<Link> {
        let link = self.allowed_link(capability, effect).await?;
        self.lease.take(&link).await?;
        // The owner may have changed their mind during the wait.
        self.allowed_link(capability, effect).await
    }

    pub(super) async fn allowed_link(&mut self, capability: Capability, effect: Effect) -> Result<Link> {
        let link = match &self.link {
            Some(link) => link.clone(),
            None => {
                self.check(capability, effect, Place::PENDING)?;
                let runtime = self.call.runtime();
                let link = match self.call.device.as_deref() {
                    Some(device) => runtime.link(&self.call.session.options.adb, Some(device)).await?,
                    None => self.only_phone().await?,
                };
                let name = runtime.tables().device_names.get(&link.known.id).cloned();
                self.call.notes.lock().device = Some(name.unwrap_or_else(|| link.name.to_string()));
                self.link.insert(link).clone()
            }
        };
        self.check(capability, effect, Place { device: Fact::Is(&link.known.id), app: Fact::Pending })?;
        // Reading renews a session's own reservation, and is open to the others.
        match self.call.session.pass_reservation(&link.known.id) {
            Err(why) if effect == Effect::Write => Err(self.refuse(why)),
            _ => Ok(link),
        }
    }

    /// When a cable is pulled, what was meant for that phone must not land on the one that is left.
    async fn only_phone(&self) -> Result<Link> {
        let session = &self.call.session;
        let link = session.runtime.link(&session.options.adb, None).await.inspect_err(|error| {
            if error.to_string().starts_with(SEVERAL) {
                session.assume(None);
            }
        })?;
        if self.tool.manifest.effect == Effect::Write && session.assumed_otherwise(&link.known.id) {
            return Err(self.refuse(format!(
                "the attached phones have changed, and {} is the only one now. If you mean it, give it as \
                 `device`, or look at its `screen` first.",
                quoted(&link.name)
            )));
        }
        session.assume(Some(&link.known.id));
        Ok(link)
    }

    /// Gives the tool that needs the owner's yes, if one does.
    pub(super) fn check(
        &self,
        capability: Capability,
        effect: Effect,
        place: Place,
    ) -> Result<Option<Arc<Tool>>> {
        self.call.check(&self.tool, Some((capability, effect)), place)
    }

    /// Keeps the lease for as long as `work` takes.
    pub(super) async fn at_phone<T>(&self, work: impl Future<Output = T>) -> T {
        self.lease.step_up();
        let answer = work.await;
        self.lease.step_away();
        answer
    }

    /// Tells the calls that queue for the phone when it did not answer.
    pub(super) fn heed<T>(&self, answer: tapgate_android::Result<T>) -> Result<T> {
        answer.map_err(Error::from).inspect_err(|error| {
            if let Some(link) = self.link.as_ref().filter(|_| error.is_unreachable()) {
                link.note_silence(error);
            }
        })
    }

    /// The whole check, with the app. The phone is asked what is in front only when a rule or a block turns on it.
    async fn check_at(
        &self,
        link: &Link,
        capability: Capability,
        effect: Effect,
        about: About<'_>,
    ) -> Result<(Option<String>, Option<Arc<Tool>>)> {
        let tables = self.call.runtime().tables();
        let mut tools = self.call.callers.iter().chain([&self.tool]);
        let has_app_rule = tools.any(|tool| {
            tables.policy.rules_for(&tool.pack, tool.name()).any(|rule| rule.narrowing.app.is_some())
        });
        let app = match about {
            About::App(app) => Some(app.to_owned()),
            _ if has_app_rule || (matches!(about, About::Front) && tables.policy.blocks_apps()) => {
                self.heed(self.at_phone(link.driver.foreground()).await)?.map(|app| app.package)
            }
            _ => None,
        };
        let asking = self.check(
            capability,
            effect,
            Place { device: Fact::Is(&link.known.id), app: app.as_deref().map_or(Fact::Unknown, Fact::Is) },
        )?;
        if !matches!(about, About::Phone) {
            self.check_app(app.as_deref())?;
        }
        Ok((app, asking))
    }

    /// A yes is for what the owner was shown, so the screen is read for the wording and again after the wait.
    async fn ask_about(
        &mut self,
        asker: &Tool,
        capability: Capability,
        deed: &Deed<'_>,
        question: Question,
    ) -> Result<()> {
        let seen = self.scene(deed, self.read.clone().filter(|_| self.focus_is_known)).await?;
        let action =
            seen.element.iter().fold(question.action, |action, (name, _)| format!("{action} {name}"));
        let question = Question { action, app: question.app.or(seen.app.clone()), ..question };
        self.lease.release();
        let waited = self.call.ask(asker, question).await?;
        let link = self.leased_link(capability, Effect::Write).await?;
        let (app, _) = self.check_at(&link, capability, Effect::Write, deed.about).await?;
        if waited && self.scene(deed, None).await? != seen {
            return Err(self.refuse("the screen changed while the owner was asked, so nothing was sent. Look at `screen`, and call again."));
        }
        // The steps of a bundled tool are one deed. A stranger's next step could be anything.
        if asker.origin == Origin::Bundled {
            self.consented.push(app);
        }
        Ok(())
    }

    async fn scene(&mut self, deed: &Deed<'_>, read: Option<Arc<Reading>>) -> Result<Scene> {
        let (About::Front, Some(link)) = (deed.about, self.link.clone()) else { return Ok(Scene::default()) };
        let snapshot = match read {
            Some(read) => Ok(read),
            None => self.read_tree(&link).await,
        };
        match snapshot {
            Ok(snapshot) => Ok(Scene {
                app: app_in_front(&snapshot).map(Into::into),
                element: deed.touch.map(|touch| {
                    (
                        touch.name(&snapshot),
                        touch.control(&snapshot).and_then(|node| snapshot.nodes[node].ref_),
                    )
                }),
            }),
            Err(error) if error.kind == FailureKind::Unreadable => Ok(Scene {
                app: self.heed(link.driver.foreground().await)?.map(|app| app.package),
                element: deed.touch.map(|_| ("something on a screen that cannot be read".into(), None)),
            }),
            Err(error) => Err(error),
        }
    }
}

#[derive(Default, PartialEq)]
struct Scene {
    app: Option<String>,
    /// Its name and ref.
    element: Option<(String, Option<u64>)>,
}
