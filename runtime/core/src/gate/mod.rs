//! The only way from a call to its phone. It gathers the facts, lets the policy decide, takes the lease, waits
//! for the owner's yes, and then hands out a [`Reader`] or a [`Writer`]. The fleet and the link stay in here.

mod asking;
mod deciding;
mod hidden;
mod privacy;
mod screen;

use std::sync::Arc;

use tapgate_devices::{Fleet, Lease, Link, NotChosen, Phones, Reader, Reading, Touch, Wanted, Writer};
use tapgate_home::DeviceId;
use tapgate_sandbox::wit::types::{FailureKind, Point};
use tapgate_shared::manifest::Capability;

use deciding::Access;
pub(crate) use hidden::Hidden;

use crate::call::{Call, Place, Question, Tool, Trace};
use crate::session::{Assume, DeviceChoice};
use crate::text::quoted;
use crate::{Effect, Error, Result};

/// The `undo` tool stands in for whichever capability made the write, under this one.
pub(crate) const UNDOING: Capability = Capability::Settings;

/// One call's way to one phone.
pub(crate) struct Gate {
    call: Call,
    tool: Arc<Tool>,
    fleet: Arc<Fleet>,
    /// Made when the pack first reaches for its phone, and the same from then on.
    link: Option<Link>,
    lease: Lease,
    /// The tree that this call read last.
    read: Option<Arc<Reading>>,
    /// No input since `read` can have moved the focus.
    pub focus_is_known: bool,
    /// The apps in which the owner's yes covers the rest of this call.
    consented: Vec<Option<String>>,
}

/// Which app a use of a capability concerns, for rules that are narrowed by app and for blocked apps.
#[derive(Clone, Copy)]
pub(crate) enum About<'a> {
    /// The app in front, which must not be blocked.
    Front,
    /// This app, which must not be blocked.
    App(&'a str),
    /// The phone as a whole. Rules go by the app in front, which may be a blocked one.
    Phone,
}

/// A write, as the owner would be asked about it.
pub(crate) struct Intent<'a> {
    pub about: About<'a>,
    /// Such as `launch com.example.mail`. `None` is too slight to ask about, as turning the screen on is.
    pub action: Option<String>,
    /// What it presses. The element's name then ends the action, and one that spends money is asked about.
    pub touch: Option<Touch>,
    /// Where fingers go down. Each must be on the screen, and on no blocked app.
    pub points: &'a [Point],
    pub may_cut_link: bool,
}

impl<'a> About<'a> {
    /// This app, or with none the phone as a whole.
    pub fn of(app: Option<&'a str>) -> Self {
        app.map_or(Self::Phone, Self::App)
    }
}

impl<'a> Intent<'a> {
    pub fn new(about: About<'a>, action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..Self::slight(about) }
    }

    pub fn slight(about: About<'a>) -> Self {
        Self { about, action: None, touch: None, points: &[], may_cut_link: false }
    }
}

impl Gate {
    pub fn new(call: Call, tool: Arc<Tool>, fleet: Arc<Fleet>) -> Self {
        let (link, lease, read, consented) = Default::default();
        Self { call, tool, fleet, link, lease, read, focus_is_known: false, consented }
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// The call's phone, if it has reached one.
    pub fn device(&self) -> Option<&DeviceId> {
        self.link.as_ref().map(|link| &link.known.id)
    }

    pub async fn reader(&mut self, capability: Capability, about: About<'_>) -> Result<Reader> {
        let link = self.link(capability, Effect::Read).await?;
        self.pass_reading(&link, capability, about, Access::Shared).await?;
        Ok(Reader::new(link, self.lease.clone()))
    }

    /// The phone, leased, once nothing stands in the way of this write.
    pub async fn writer(&mut self, capability: Capability, intent: &Intent<'_>) -> Result<Writer> {
        let link = self.link(capability, Effect::Write).await?;
        let decision = self.pass(&link, (capability, Effect::Write), intent, Access::Leased).await?;
        self.ask_if_needed(&link, capability, intent, decision).await?;

        // The next write of a long call is judged by the file as it is then.
        self.call.forget_config();
        let unchanged = link.note_write();
        let before = self.read.clone().or(unchanged);
        let mut notes = self.call.notes.lock();
        notes.note_press(intent.touch, before.as_deref());
        notes.lasting_writes += usize::from(intent.action.is_some());
        let trace = notes.trace.get_or_insert_with(|| Trace {
            target: intent.touch.zip(before.as_ref()).and_then(|(touch, before)| touch.control(before)),
            before,
            ..Trace::on(&link.known.id)
        });
        trace.writes += u32::from(intent.action.is_some());
        trace.after = None;
        Ok(Writer::new(link, self.lease.clone()))
    }

    /// Input is refused by a screen that is off, so nothing has landed: it is turned on, and `send` is tried again.
    pub async fn send_input<F>(&mut self, intent: &Intent<'_>, send: impl Fn(Writer) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let sending = async {
            match send(self.writer(Capability::Input, intent).await?).await {
                Err(error) if error.kind == FailureKind::Asleep => {}
                sent => return sent,
            }
            let link = self.link(Capability::Input, Effect::Write).await?;
            if self.lease.during(&link, link.driver.wake()).await?.locked {
                let message = "The screen was off. It is on now and the phone is locked, so nothing was sent. \
                               Swipe up, or ask its owner to unlock it.";
                return Err(Error::new(FailureKind::Locked, message));
            }
            self.pass(
                &link,
                (Capability::Input, Effect::Write),
                &Intent::slight(intent.about),
                Access::Shared,
            )
            .await?;
            send(Writer::new(link, self.lease.clone())).await
        };
        let sent = sending.await;
        self.focus_is_known = false;
        sent
    }

    /// As [`Self::writer`], for a write that changes something on the host, or on no phone in particular.
    pub async fn clear_on_host(&mut self, capability: Capability, action: String) -> Result<()> {
        if let Some(asker) = self.check(capability, Effect::Write, Place::NO_PHONE)? {
            self.lease.release();
            self.ask(&asker, Question { action, app: None, sensitive: false }).await?;
            self.check(capability, Effect::Write, Place::NO_PHONE)?;
        }
        self.call.notes.lock().lasting_writes += 1;
        Ok(())
    }

    /// Attaches a phone to the session's adb server.
    pub async fn attach(&mut self, address: &str) -> Result<tapgate_android::Listing> {
        let action = format!("attach the phone at {address}, and use it for this session");
        self.clear_on_host(Capability::Connect, action).await?;
        Ok(self.phones().running_server().await?.attach(address).await?)
    }

    /// As [`Self::writer`], on the phone of an earlier write.
    pub async fn writer_to_undo(
        &mut self,
        device: &DeviceId,
        app: Option<&str>,
        label: &str,
    ) -> Result<Writer> {
        self.call.device = Some(Wanted::Id(device.clone()));
        // A plain `ask` was put before the tool began.
        if self.call.notes.lock().asked {
            self.consented.push(app.map(Into::into));
        }
        self.writer(UNDOING, &Intent::new(About::of(app), format!("undo {}", quoted(label)))).await
    }

    /// The apps that would take a link, for a write that has yet to be cleared in one of them.
    pub async fn link_handlers(&mut self, url: &str) -> Result<Vec<String>> {
        self.check_on_phone(Capability::Apps, Effect::Write).await?;
        let link = self.link(Capability::Apps, Effect::Write).await?;
        Reader::new(link, self.lease.clone()).link_handlers(url).await
    }

    pub async fn is_wireless(&mut self, capability: Capability, effect: Effect) -> Result<bool> {
        Ok(self.link(capability, effect).await?.is_wireless())
    }

    pub fn refuse(&self, why: impl std::fmt::Display) -> Error {
        self.call.refuse(&self.tool, &why)
    }

    fn phones(&self) -> Phones {
        self.fleet.phones(self.call.session.options.adb.clone(), self.call.config())
    }

    /// Finding the phone is a wait, and may start adb, so a use that is refused anywhere is refused before it.
    async fn link(&mut self, capability: Capability, effect: Effect) -> Result<Link> {
        if let Some(link) = &self.link {
            return Ok(link.clone());
        }
        self.check(capability, effect, Place::PENDING)?;
        let link = match &self.call.device {
            Some(device) => self.phones().link(Some(device)).await?,
            None => self.only_phone().await?,
        };
        let name = self.call.host.store.tables().device_names.get(&link.known.id).map(ToString::to_string);
        self.call.notes.lock().device = Some(name.unwrap_or_else(|| link.route.to_string()));
        Ok(self.link.insert(link).clone())
    }

    /// When a cable is pulled, what was meant for that phone must not land on the one that is left.
    async fn only_phone(&self) -> Result<Link> {
        let session = &self.call.session;
        let link = self.phones().link(None).await;
        if let Err(NotChosen::Several(_)) = link {
            session.ask(Assume(None)).await?;
        }
        let link = link?;
        let choice = session.choice.borrow().clone();
        match choice {
            DeviceChoice::Assumed(Some(last)) if last == link.known.id => {}
            DeviceChoice::Assumed(_) if self.tool.manifest.effect == Effect::Write => {
                return Err(self.refuse(format!(
                    "the attached phones have changed, and {} is the only one now. If you mean it, give it as \
                     `device`, or look at its `screen` first.",
                    quoted(&link.route)
                )));
            }
            _ => session.ask(Assume(Some(link.known.id.clone()))).await?,
        }
        Ok(link)
    }
}
