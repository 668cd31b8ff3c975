//! The only way from a call to its phone. It gathers the facts, lets the policy decide, takes the lease, waits
//! for the owner's yes, and then hands out a [`Reader`] or a [`Writer`]. The fleet and the link stay in here.

mod asking;
mod deciding;
mod hidden;
mod privacy;
mod screen;
mod sight;

use std::sync::Arc;

use tapgate_actions::{Plan, Step};
use tapgate_devices::{Fleet, Lease, Link, NotChosen, Phones, Reader, Reading, SinceReading, Wanted, Writer};
use tapgate_home::DeviceId;
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::manifest::Capability;

use deciding::Access;
pub(crate) use hidden::Hidden;

use crate::call::{Call, Place, Tool, Trace};
use crate::policy::Reason;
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
    /// This call has failed to read a tree since its last write, and need not wait for that again.
    is_unreadable: bool,
    /// The pack's wish, if it has one, for the text of the whole picture.
    pub reads_everywhere: Option<bool>,
    plan: Plan,
    /// What the owner's last yes was asked for.
    agreed_reasons: Vec<Reason>,
    /// The readings that the owner has said yes to: the words, the reason and the app.
    agreed_readings: Vec<(String, Reason, Option<String>)>,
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

/// A use of the phone, as the owner would be asked about it.
pub(crate) struct Intent<'a> {
    pub about: About<'a>,
    /// Such as `launch the app`. A write with neither this nor a `step` is too slight to ask about, as turning the
    /// screen on is.
    pub action: Option<String>,
    /// An input, which is worded and judged by what it would press.
    pub step: Option<&'a Step>,
    /// The bundled tools whose work this is. The owner's rules for them bind whichever tool does it.
    pub like: Vec<&'static str>,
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
        Self { about, action: None, step: None, like: Vec::new(), may_cut_link: false }
    }

    pub fn input(about: About<'a>, step: &'a Step) -> Self {
        Self { step: Some(step), ..Self::slight(about) }
    }

    pub fn like(self, tool: &'static str) -> Self {
        Self { like: vec![tool], ..self }
    }

    fn is_slight(&self) -> bool {
        self.action.is_none() && self.step.is_none()
    }
}

impl Gate {
    pub fn new(call: Call, tool: Arc<Tool>, fleet: Arc<Fleet>) -> Self {
        let (link, lease, read, plan, agreed_reasons, agreed_readings) = Default::default();
        let (focus_is_known, is_unreadable) = (false, false);
        Self {
            call,
            tool,
            fleet,
            link,
            lease,
            read,
            focus_is_known,
            is_unreadable,
            reads_everywhere: None,
            plan,
            agreed_reasons,
            agreed_readings,
        }
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// The call's phone, if it has reached one.
    pub fn device(&self) -> Option<&DeviceId> {
        self.link.as_ref().map(|link| &link.known.id)
    }

    /// Says which inputs will follow, in place of whatever was said and agreed before.
    pub fn announce(&mut self, plan: Plan) {
        self.plan = plan;
    }

    /// For whatever may have changed the screen, or shown it, without passing through this gate.
    pub fn note_unseen_input(&mut self) {
        self.focus_is_known = false;
        self.link
            .iter_mut()
            .for_each(|link| link.since = SinceReading { written: true, pictured: true, ..link.since });
    }

    pub async fn reader(&mut self, capability: Capability, about: About<'_>) -> Result<Reader> {
        self.reader_to(capability, &Intent::slight(about)).await
    }

    /// As [`Self::reader`], for a reading that has words of its own, or is like a tool's.
    pub async fn reader_to(&mut self, capability: Capability, intent: &Intent<'_>) -> Result<Reader> {
        let link = self.link(capability, Effect::Read).await?;
        self.pass_reading(&link, capability, intent, Access::Shared).await?;
        Ok(Reader::new(link, self.lease.clone()))
    }

    /// The phone, leased, once nothing stands in the way of this write.
    pub async fn writer(&mut self, capability: Capability, intent: &Intent<'_>) -> Result<Writer> {
        let link = self.link(capability, Effect::Write).await?;
        self.pass_writing(&link, capability, intent).await?;

        // The next write of a long call is judged by the file as it is then.
        self.call.forget_config();
        let unchanged = self.link.as_mut().and_then(Link::note_write);
        let before = self.read.clone().or(unchanged);
        let mut notes = self.call.notes.lock();
        notes.note_press(intent.step, before.as_deref());
        notes.lasting_writes += usize::from(!intent.is_slight());
        let trace = notes.trace.get_or_insert_with(|| Trace {
            target: intent.step.zip(before.as_ref()).and_then(|(step, before)| step.target(before)),
            before,
            ..Trace::on(&link.known.id)
        });
        trace.writes += u32::from(!intent.is_slight());
        trace.after = None;
        self.is_unreadable = false;
        Ok(Writer::new(link, self.lease.clone()))
    }

    /// Input is refused by a screen that is off, so nothing has landed: it is turned on, and the input is judged again
    /// on what it shows.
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
            self.note_unseen_input();
            self.pass_writing(&link, Capability::Input, intent).await?;
            self.link.as_mut().and_then(Link::note_write);
            send(Writer::new(link, self.lease.clone())).await
        };
        let sent = sending.await;
        self.note_sent(intent);
        sent
    }

    /// For an input that has been sent, or has failed.
    pub fn note_sent(&mut self, intent: &Intent) {
        self.focus_is_known = false;
        intent.step.iter().for_each(|step| self.plan.note_sent(step));
    }

    /// As [`Self::writer`], for a write that changes something on the host, or on no phone in particular.
    pub async fn clear_on_host(&mut self, capability: Capability, action: String) -> Result<()> {
        let askers = self.check(capability, Effect::Write, Place::NO_PHONE)?;
        // A tool that changes only its pack's state was asked about before it began.
        if !askers.is_empty() && (self.tool.writes_through_gate() || !self.call.notes.lock().asked) {
            self.lease.release();
            self.ask(
                &self.call.asking(&self.tool, &askers, Vec::new(), Place::NO_PHONE),
                (action, None),
                None,
            )
            .await?;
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
        Ok(self.keep_link(link))
    }

    fn keep_link(&mut self, link: Link) -> Link {
        let name = self.call.host.store.tables().device_names.get(&link.known.id).map(ToString::to_string);
        let mut notes = self.call.notes.lock();
        notes.device = Some(name.unwrap_or_else(|| link.route.to_string()));
        notes.looks.get_or_insert_with(|| Trace::on(&link.known.id));
        self.link.insert(link).clone()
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
