//! A call's entry in the activity log, made however the call ends.

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::MutexGuard;
use serde_json::Value;
use tapgate_devices::Reading;
use tapgate_home::{Activity, Config, DeviceId, Outcome};
use tapgate_sandbox::wit::observe::Action;
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::private::HIDDEN;

use super::Call;
use super::redact::{Ended, SHORTEST_TELLING_TEXT, without_typed};
use super::tool::{Kind, Tool};
use crate::policy::Origin;
use crate::text::folded;
use crate::{Arguments, Effect, Reply, Result};

const LONGEST_TOOL_NAME: usize = 64;

/// A pack can try to type without end, even while it is refused. Past this many texts, the log hides more.
const MOST_TEXTS: usize = 100;

/// The start of a long text is enough to know it again.
const REMEMBERED_LENGTH: usize = 40;

/// What the host saw a call do.
#[derive(Default)]
pub(crate) struct Notes {
    /// The phone that it reached, as its owner knows it.
    pub device: Option<String>,
    /// Text that went into a field known not to be a password.
    pub typed_openly: Vec<String>,
    /// Text that went anywhere else.
    pub typed_secretly: Vec<String>,
    /// It may have entered part of a PIN or password, key by key.
    pub entered_secret: bool,
    /// It pressed something that has no label or was not read, as a key of a drawn PIN pad.
    pub(super) pressed_unknown: bool,
    /// Its last key enters no character.
    pub(super) pressed_plain_key: bool,
    /// A capability was refused to it.
    pub refused: bool,
    /// The packages and labels of the blocked apps that were left out of a list that it was given.
    pub unlisted_apps: Vec<String>,
    /// The owner had to say yes to it.
    pub asked: bool,
    /// The writes that passed the gate and have no entry on the undo stack.
    pub lasting_writes: usize,
    /// Set by its first write to the phone.
    pub trace: Option<Trace>,
    /// Stands in for that if a write tool looks and finds nothing to do, as with a switch that is set already.
    pub needless: Option<Trace>,
    /// The phone that it reached, with its first and last reading, for an observer that watches this read tool.
    pub looks: Option<Trace>,
    /// It launched an app.
    pub launched: bool,
    /// Its reply shows a screen, to the client or to the pack that called it.
    pub shows_screen: bool,
    /// The screen that its reply shows the client, and the id of that phone.
    pub shown: Option<(DeviceId, Arc<Reading>)>,
    /// The job that its reply says is still running.
    pub(super) unfinished_job: Option<String>,
    /// See [`Call::config`].
    pub(super) config: Option<Result<Arc<Config>>>,
}

impl Notes {
    pub fn note_open_text(&mut self, text: &str) {
        if self.typed_openly.len() < MOST_TEXTS {
            self.typed_openly.push(text.into());
        }
    }

    pub fn note_secret_text(&mut self, text: &str) {
        if self.typed_secretly.len() < MOST_TEXTS {
            self.typed_secretly.push(text.into());
        } else {
            self.entered_secret = true;
        }
    }

    /// What a call that this one made has learnt holds for this one's arguments too.
    pub fn take_over(&mut self, inner: &Notes) {
        self.device = self.device.take().or_else(|| inner.device.clone());
        self.looks = self.looks.take().or_else(|| inner.looks.clone());
        inner.typed_openly.iter().for_each(|text| self.note_open_text(text));
        inner.typed_secretly.iter().for_each(|text| self.note_secret_text(text));
        self.entered_secret |= inner.entered_secret;
        self.pressed_unknown |= inner.pressed_unknown;
        self.refused |= inner.refused;
        self.lasting_writes += inner.lasting_writes;
    }
}

/// An action, as observers are told of it.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub device: DeviceId,
    pub before: Option<Arc<Reading>>,
    /// In `before`.
    pub target: Option<usize>,
    pub after: Option<Arc<Reading>>,
    pub writes: u32,
    /// Its last tap was an ordinary one.
    pub tapped: bool,
}

impl Trace {
    pub fn on(device: &DeviceId) -> Self {
        Self { device: device.clone(), ..Self::default() }
    }
}

pub(super) struct Record {
    pub tool: Option<Arc<Tool>>,
    /// The arguments fit the tool's schema, so it is known what each one is.
    pub checked: bool,
    call: Call,
    name: String,
    arguments: Arguments,
    time: Timestamp,
    began: Instant,
    outcome: Outcome,
    message: Option<String>,
}

impl Record {
    pub fn begin(call: &Call, name: &str, arguments: &Arguments) -> Self {
        Self {
            tool: None,
            checked: false,
            call: call.clone(),
            name: name.chars().take(LONGEST_TOOL_NAME).collect::<String>().replace(char::is_whitespace, "_"),
            arguments: arguments.clone(),
            time: Timestamp::now(),
            began: Instant::now(),
            outcome: Outcome::Cancelled,
            message: None,
        }
    }

    pub fn end(mut self, outcome: &Result<Reply>) {
        let refused = self.call.notes.lock().refused;
        (self.outcome, self.message) = match outcome {
            Ok(reply) if !reply.is_error => (Outcome::Done, None),
            Ok(reply) => (if refused { Outcome::Refused } else { Outcome::Failed }, Some(reply.text())),
            Err(error) if error.kind == FailureKind::Refused => (Outcome::Refused, Some(error.to_string())),
            Err(error) => (Outcome::Failed, Some(error.to_string())),
        };
        if self.outcome == Outcome::Failed && self.names_unlisted_app() {
            (self.outcome, self.message) = (Outcome::Refused, Some("The app is blocked.".into()));
        }
        // The calls that it made have entries of their own.
        if outcome.is_ok() && self.tool.as_ref().is_some_and(|tool| tool.delegates) {
            self.message = None;
        }
    }

    /// The client is told that there is no such app, and the owner is to know better.
    fn names_unlisted_app(&self) -> bool {
        let Some(wanted) = self.arguments.get("app").and_then(Value::as_str).map(folded) else {
            return false;
        };
        let is_wanted = |name: &String| folded(name) == wanted || name.ends_with(&format!(".{wanted}"));
        self.call.notes.lock().unlisted_apps.iter().any(is_wanted)
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let mut notes = self.call.notes.lock();
        let tool = self.tool.as_deref().filter(|_| self.checked);
        remember(&mut self.call.session.passwords.lock(), &notes.typed_secretly);
        // Text that was meant to be typed is as private as text that was.
        let meant = self.tool.iter().flat_map(|tool| tool.private_parameters());
        for text in meant
            .filter_map(|name| self.arguments.get(name)?.as_str())
            .filter(|_| self.outcome != Outcome::Done)
        {
            notes.note_secret_text(text);
        }
        let tables = self.call.host.store.tables();
        let ended = Ended { tool, notes: &notes, arguments: &self.arguments, tables: &tables };
        let (arguments, message) = ended.for_log(self.message.take(), &self.call.typed_so_far(&notes));
        let did_nothing = self.outcome == Outcome::Done && notes.lasting_writes == 0;
        let acted = notes.trace.as_ref().or(notes.needless.as_ref().filter(|_| did_nothing));
        let only_read = did_nothing && tool.is_some_and(|tool| tool.manifest.effect == Effect::Read);
        let looks = notes.looks.as_ref().filter(|_| only_read);
        if acted.or(looks).is_some() {
            for observer in self.call.observers() {
                let watched = looks.filter(|_| observer.manifest.watched_reads.contains(&self.name));
                let Some(trace) = watched.or(acted) else { continue };
                let arguments = ended.for_observers(&self.call.session.passwords.lock());
                let action = Action {
                    tool: self.name.clone(),
                    arguments: Value::Object(arguments).to_string(),
                    called_by: self.call.callers.last().map(|caller| caller.name().into()),
                    target: trace.target.map(|node| node as u32),
                    asked: notes.asked,
                    succeeded: self.outcome == Outcome::Done,
                    writes: trace.writes,
                    only_tapped: trace.tapped && trace.writes == 1,
                    before: None,
                    after: None,
                };
                let call = self.call.for_observer(&trace.device);
                Arc::clone(&observer.handler).observe(call, observer, action, trace.clone());
            }
        }
        // The console reads through these all the time, which would crowd out the clients' calls.
        let is_owners_look =
            |tool: &Tool| tool.kind == Kind::OwnerTool && tool.manifest.effect == Effect::Read;
        if self.outcome == Outcome::Done && tool.is_some_and(is_owners_look) {
            return;
        }
        // What another server does is beyond the gate.
        let wrote_elsewhere = self.outcome == Outcome::Done
            && tool
                .is_some_and(|tool| tool.origin == Origin::External && tool.manifest.effect == Effect::Write);
        self.call.host.store.record(Activity {
            time: self.time,
            client: self.call.session.client().name().into(),
            tool: std::mem::take(&mut self.name),
            device: notes.device.clone(),
            arguments: Value::Object(arguments),
            outcome: self.outcome,
            message,
            duration_ms: self.began.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
            irreversible: notes.lasting_writes > 0 || wrote_elsewhere,
        });
    }
}

impl Call {
    /// What a pack printed, as `host.log` may keep it.
    pub fn printed_for_log(&self, printed: &str) -> String {
        let notes = self.notes.lock();
        if notes.entered_secret { HIDDEN.into() } else { without_typed(printed, &self.typed_so_far(&notes)) }
    }

    /// The text, unless it repeats what was typed.
    pub fn unless_typed(&self, text: &str) -> String {
        without_typed(text, &self.typed_so_far(&self.notes.lock()))
    }

    /// In the whole session, this call included. A later call may look for what this one typed, or tap it.
    fn typed_so_far(&self, notes: &Notes) -> MutexGuard<'_, Vec<String>> {
        let mut typed = self.session.typed.lock();
        remember(&mut typed, notes.typed_openly.iter().chain(&notes.typed_secretly));
        typed
    }
}

fn remember<'a>(known: &mut Vec<String>, texts: impl IntoIterator<Item = &'a String>) {
    for text in texts {
        let start: String = folded(text).chars().take(REMEMBERED_LENGTH).collect();
        if start.chars().count() >= SHORTEST_TELLING_TEXT && !known.contains(&start) {
            known.push(start);
        }
    }
    let excess = known.len().saturating_sub(MOST_TEXTS);
    known.drain(..excess);
}
