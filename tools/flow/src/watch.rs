//! Reading the screen as seldom as is safe.
//!
//! After an input the screen is read until two readings agree, and the next step starts from the second. If the app
//! has not reacted within half a second, a check goes ahead, while another input waits in case the reaction is only late.

use std::rc::Rc;
use std::time::{Duration, Instant};

use tapgate_host_api::{ErrorKind, Phone, Result, Screen};

/// Two readings that agree are this far apart at least. A younger reading also stands for the present screen.
const QUIET: Duration = Duration::from_millis(120);
/// A check waits this long for a reaction, as it does under Maestro. A page stays in the tree while it slides away.
const PROMPT_REACTION: Duration = Duration::from_millis(500);
/// An app that is going to react has begun to by then.
const REACTION: Duration = Duration::from_millis(1000);
/// A screen that keeps changing is taken as it is after this long.
const CAP: Duration = Duration::from_millis(3000);
/// How long a screen may give no tree, as it does between two pages.
const UNREADABLE: Duration = Duration::from_secs(15);

pub struct Watch<'a> {
    phone: &'a Phone,
    latest: Option<Sight>,
    /// When the last step that may change the screen ended. Maestro counts its time-outs from then.
    pub interacted: Instant,
    /// When an input was sent that the screen has not answered.
    unanswered: Option<Instant>,
    /// The app in front at the last reading.
    front: Option<String>,
    /// Since this was last asked, an app has left the front or frozen.
    upheaval: bool,
}

struct Sight {
    screen: Rc<Screen>,
    began: Instant,
    ended: Instant,
    /// When the first of the readings that agree with this one began.
    same_since: Instant,
    /// It rests, or the flow has said not to wait any longer.
    rests: bool,
}

impl<'a> Watch<'a> {
    pub fn new(phone: &'a Phone) -> Self {
        Self {
            phone,
            latest: None,
            interacted: Instant::now(),
            unanswered: None,
            front: None,
            upheaval: false,
        }
    }

    /// The present screen, which may be moving.
    pub fn look(&mut self) -> Result<Rc<Screen>> {
        match &self.latest {
            Some(sight) if sight.ended.elapsed() < QUIET => Ok(Rc::clone(&sight.screen)),
            _ => self.read(),
        }
    }

    /// A new reading: at the next change, after a short while, or at the `latest`.
    pub fn look_again(&mut self, latest: Instant) -> Result<Rc<Screen>> {
        if let Some(Sight { screen, began, .. }) = &self.latest {
            self.phone.await_change(screen, *began, latest.min(*began + QUIET))?;
        }
        self.read()
    }

    /// The screen once it is fit for an input. `limit_ms` is the flow's own bound on the wait.
    pub fn ready(&mut self, limit_ms: Option<u32>) -> Result<Rc<Screen>> {
        let limit = limit_ms.map_or(CAP, |limit| Duration::from_millis(limit.into()));
        let (mut screen, deadline) = (self.look()?, Instant::now() + limit);
        if !screen.display().awake {
            tapgate_host_api::host::input::wake()?;
            screen = self.read()?;
        }
        if let Some(sent) = self.unanswered {
            screen = self.await_answer(screen, deadline.min(sent + REACTION))?;
        }
        self.unanswered = None;
        self.rest(screen, deadline)
    }

    /// For an input that has just been sent.
    pub fn settle(&mut self, limit_ms: Option<u32>) -> Result<Rc<Screen>> {
        let (sent, limit) =
            (Instant::now(), limit_ms.map_or(CAP, |limit| Duration::from_millis(limit.into())));
        self.unanswered = Some(sent);
        if let Some(sight) = &mut self.latest {
            (sight.began, sight.same_since, sight.rests) = (sent, sent, false);
            // A reading that begins before the app has reacted is a wasted one.
            self.phone.wait_for_change(sight.screen.snapshot().version, QUIET.min(limit))?;
            sight.same_since = Instant::now();
        }
        let screen = self.read()?;
        let screen = self.await_answer(screen, sent + limit.min(PROMPT_REACTION))?;
        let screen = self.rest(screen, sent + limit);
        self.interacted = Instant::now();
        screen
    }

    /// For a step that may have changed the screen, and need not wait for that.
    pub fn disturb(&mut self) {
        (self.latest, self.unanswered, self.interacted) = (None, None, Instant::now());
    }

    pub fn is_answered(&self) -> bool {
        self.unanswered.is_none()
    }

    /// At the last reading.
    pub fn is_frozen(&self) -> bool {
        self.latest.as_ref().is_some_and(|sight| sight.screen.frozen_app().is_some())
    }

    pub fn take_upheaval(&mut self) -> bool {
        std::mem::take(&mut self.upheaval)
    }

    fn await_answer(&mut self, mut screen: Rc<Screen>, due: Instant) -> Result<Rc<Screen>> {
        while self.unanswered.is_some() && Instant::now() < due {
            screen = self.look_again(due)?;
        }
        Ok(screen)
    }

    fn rest(&mut self, mut screen: Rc<Screen>, deadline: Instant) -> Result<Rc<Screen>> {
        while let Some(sight) = self.latest.as_mut().filter(|sight| !sight.rests) {
            sight.rests = Instant::now() >= deadline;
            if !sight.rests {
                let due = deadline.min(sight.same_since + QUIET);
                screen = self.look_again(due)?;
            }
        }
        Ok(screen)
    }

    fn read(&mut self) -> Result<Rc<Screen>> {
        let deadline = Instant::now() + UNREADABLE;
        let (began, screen) = loop {
            let began = Instant::now();
            match self.phone.screen() {
                Err(error) if error.kind == ErrorKind::Unreadable && began < deadline => {
                    self.phone.pace(began)
                }
                screen => break (began, Rc::new(screen?)),
            }
        };
        let same = self.latest.take().filter(|sight| screen.looks_like(&sight.screen));
        if same.is_none() {
            self.unanswered = None;
        }
        let front = screen.app().map(String::from);
        self.upheaval |= screen.frozen_app().is_some() || (self.front.is_some() && self.front != front);
        self.front = front;
        let same_since = same.as_ref().map_or(began, |sight| sight.same_since);
        // The shell driver's reading has waited for a still screen by itself.
        let rests = same.is_some_and(|sight| sight.rests || began >= same_since + QUIET)
            || !self.phone.notices_changes();
        self.latest =
            Some(Sight { screen: Rc::clone(&screen), began, ended: Instant::now(), same_since, rests });
        Ok(screen)
    }
}
