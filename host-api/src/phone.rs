//! Acting on the phone, and answering with what happened.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::host::screen::PictureRequest;
use crate::host::sight::{Backdrop, Recognition};
use crate::{
    DEFAULT_PICTURE_SIDE, Detail, Error, ErrorKind, Reply, Result, Screen, Target, Traits, Wanted, changes,
    host,
};

/// The device of the present call.
pub struct Phone {
    began: Instant,
}

/// What to return afterwards (default: changes)
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Observe {
    #[default]
    Changes,
    Full,
    // The changes, and a screenshot.
    Image,
    None,
}

impl Phone {
    pub(crate) fn new() -> Self {
        Self { began: Instant::now() }
    }

    pub fn screen(&self) -> Result<Screen> {
        self.completed(host::scene::read()?.into())
    }

    /// With `everywhere`, it also has the text of the picture that the tree lacks.
    pub fn screen_with_text(&self, everywhere: bool) -> Result<Screen> {
        self.completed(host::sight::read(everywhere)?.into())
    }

    fn completed(&self, mut screen: Screen) -> Result<Screen> {
        screen.backdrop = host::sight::get_backdrop();
        if screen.nodes().iter().any(|node| node.has(Traits::PASSWORD)) {
            screen.secrets = host::secrets::fitting()?;
        }
        Ok(screen)
    }

    /// The screen, turned on if it was off. For write tools.
    pub fn awake_screen(&self) -> Result<Screen> {
        let screen = self.screen()?;
        if screen.display().awake {
            return Ok(screen);
        }
        host::input::wake()?;
        self.settle(Some(&screen))
    }

    /// The live screen and the target's node on it. A miss is refused with the present screen.
    pub fn resolve(&self, target: &Target, wanted: Wanted) -> Result<(Screen, usize)> {
        target.check()?;
        let screen = self.awake_screen()?;
        let node = self.find_on(&screen, target, wanted)?;
        Ok((screen, node))
    }

    /// As [`Self::resolve`], on the screen read last.
    pub fn find_on(&self, screen: &Screen, target: &Target, wanted: Wanted) -> Result<usize> {
        match target.find(screen, wanted) {
            Err(miss) if target.matches(screen, wanted)?.is_empty() => {
                Err(self.failure_on(screen, &miss.message))
            }
            found_or_tie => found_or_tie,
        }
    }

    /// Runs `action`, which says in a sentence what it did, and answers with how the screen reacted.
    pub fn act(&self, observe: Observe, action: impl FnOnce() -> Result<String>) -> Result<Reply> {
        let before = self.screen_before(observe)?;
        let done = action()?;
        Ok(self.observe(observe, before.as_ref(), done))
    }

    /// As [`Self::act`], for an action that starts this app, which may crash before it shows.
    pub fn act_starting(
        &self,
        app: &str,
        observe: Observe,
        action: impl FnOnce() -> Result<String>,
    ) -> Result<Reply> {
        let before = self.screen_before(observe)?;
        let done = action()?;
        Ok(self.conclude(observe, before.as_ref(), done, Some(app)))
    }

    /// The answer to an action that has been `done` on the screen `before`.
    pub fn observe(&self, observe: Observe, before: Option<&Screen>, done: String) -> Reply {
        self.conclude(observe, before, done, None)
    }

    /// `done`, then `after`, which is the screen read last: whole, or as it differs from what the caller saw.
    pub fn report(&self, observe: Observe, before: Option<&Screen>, after: &Screen, done: String) -> Reply {
        let done = done + if after.backdrop.is_some() { after.picture_note } else { "" };
        let done = done + &after.crashed_app.as_deref().map(crash_notice).unwrap_or_default();
        let mut shown = match observe {
            Observe::None => return Reply::text(done),
            Observe::Changes | Observe::Image if after.frozen_app().is_none() => last_shown(),
            _ => None,
        };
        if let Some(shown) = &mut shown {
            // The host keeps neither with a screen, and they must not pass for a change.
            shown.secrets.clone_from(&after.secrets);
            shown.backdrop.clone_from(&after.backdrop);
        }
        let outline = self.show(after, Detail::default());
        let whole = format!("{done}\n{outline}");
        let text = match shown.as_ref().map(|shown| (shown, shown.outline(Detail::default()))) {
            None => whole,
            Some((_, old)) if old != outline => changes::between(&old, &outline)
                .map_or(whole, |changes| format!("{done} Changes:\n{changes}")),
            Some(_) if !after.display().awake || after.display().locked || !after.has_content() => whole,
            Some((shown, _)) if after.looks_like(before.unwrap_or(shown)) => {
                let subject = if after.backdrop.is_some() { "in its text" } else { "on the screen" };
                format!("{done} Nothing changed {subject}.")
            }
            Some(_) => whole,
        };
        self.reply(observe, text)
    }

    /// The text, with a screenshot or with why there is none.
    pub fn with_picture(&self, text: String) -> Reply {
        let request = PictureRequest { max_side: DEFAULT_PICTURE_SIDE, crop: None, marks: Vec::new() };
        match host::screen::capture(&request) {
            Ok(picture) => Reply::text(text).with_jpeg(picture.jpeg),
            Err(error) => Reply::text(format!("{text}\nNo picture: {}", error.message)),
        }
    }

    /// The outline of the screen read last, which later changes are then told against.
    pub fn show(&self, screen: &Screen, detail: Detail) -> String {
        host::screen::mark_shown();
        screen.outline(detail)
    }

    /// An error that shows the screen read last, so that the caller need not ask for it.
    pub fn failure_on(&self, screen: &Screen, message: &str) -> Error {
        let crash = screen.crashed_app.as_deref().map(crash_notice).unwrap_or_default();
        Error::failed(format!("{message}{crash}\nThe screen now:\n{}", self.show(screen, Detail::default())))
    }

    /// Whether the screen may have changed since the reading with this `version`, waiting up to `timeout`.
    /// Some apps change in silence, so prefer [`Self::await_change`].
    pub fn wait_for_change(&self, version: u64, timeout: Duration) -> Result<bool> {
        let timeout_ms = u32::try_from(timeout.as_micros().div_ceil(1000)).unwrap_or(u32::MAX);
        Ok(host::screen::wait_for_change(version, timeout_ms)? != version)
    }

    /// A phone that cannot say fails at the next reading, with its cause.
    pub fn notices_changes(&self) -> bool {
        host::screen::notices_changes().unwrap_or(false)
    }

    /// The app, if it has crashed since this call began. A phone that cannot say is taken to have no crash.
    pub(crate) fn crashed(&self, app: Option<&str>) -> Option<String> {
        let within_ms = u32::try_from(self.began.elapsed().as_millis()).unwrap_or(u32::MAX);
        app.filter(|app| host::health::has_crashed(app, within_ms).unwrap_or(false)).map(Into::into)
    }

    /// What to compare the screen with afterwards. A slow driver is spared the reading.
    fn screen_before(&self, observe: Observe) -> Result<Option<Screen>> {
        if observe == Observe::None {
            return Ok(None);
        }
        if !host::screen::notices_changes()? {
            return Ok(last_shown().map(with_glance));
        }
        match self.screen() {
            // The action may be the way out of a blocked app, and is checked by itself.
            Err(error) if matches!(error.kind, ErrorKind::Unreadable | ErrorKind::Refused) => Ok(None),
            screen => screen.map(Some),
        }
    }

    fn conclude(
        &self,
        observe: Observe,
        before: Option<&Screen>,
        done: String,
        started: Option<&str>,
    ) -> Reply {
        if observe == Observe::None {
            return Reply::text(done);
        }
        // The action has landed, so this is no error: a caller would repeat it.
        match self.settle(before) {
            Ok(mut after) => {
                after.crashed_app = after.crashed_app.take().or_else(|| self.crashed(started));
                self.report(observe, before, &after, done)
            }
            Err(error) => {
                let app =
                    started.or(before.and_then(Screen::app)).filter(|_| error.kind == ErrorKind::Unreadable);
                let crash = self.crashed(app).as_deref().map(crash_notice).unwrap_or_default();
                self.reply(
                    observe,
                    format!("{done}{crash} The screen could not be read afterwards: {}", error.message),
                )
            }
        }
    }

    fn reply(&self, observe: Observe, text: String) -> Reply {
        if observe == Observe::Image { self.with_picture(text) } else { Reply::text(text) }
    }
}

fn last_shown() -> Option<Screen> {
    host::scene::last_shown().ok().flatten().map(Screen::from)
}

/// A screen that its tree says nothing of is compared by its picture.
fn with_glance(mut screen: Screen) -> Screen {
    if !screen.has_labels() || screen.has_picture_text() {
        let glance = host::sight::glance().ok();
        screen.backdrop = Some(Backdrop { recognition: Recognition::Done, was_asked_for: false, glance });
    }
    screen
}

fn crash_notice(app: &str) -> String {
    format!(" Then {app} crashed; `crashes` has the trace.")
}
