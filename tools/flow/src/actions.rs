//! What each of Maestro's commands does.

use std::time::{Duration, Instant};

use tapgate_flows::journal::MASK;
use tapgate_flows::{Action, Command, Selector, quarter_turns};
use tapgate_host_api::host::{input, settings};
use tapgate_host_api::{Screen, Traits};

use crate::failure::{Failure, Result};
use crate::finding::LONG_LOOK;
use crate::runner::{Done, Runner};

const BACK: u32 = 4;
const POWER: u32 = 26;
const DELETE: u32 = 67;

/// A keyboard slides away, and its window may outlast that by a moment.
const KEYBOARD_LEAVES: Duration = Duration::from_secs(2);

impl Runner<'_> {
    pub fn perform(&mut self, command: &Command) -> Result<Done> {
        let is_optional = command.optional;
        match &command.action {
            Action::Tap(tap) => self.tap(tap)?,
            Action::Swipe(swipe) => self.swipe(swipe, is_optional)?,
            Action::ScrollUntilVisible(search) => self.scroll_until_visible(search)?,
            // The host turns the screen on before any key, so this one would turn it off again.
            Action::Key(POWER) if !self.watch.look()?.display().awake => self.watch.ready(None).map(drop)?,
            Action::Key(code) => self.press(*code, 1)?,
            Action::Erase(count) => self.press(DELETE, *count)?,
            Action::HideKeyboard => self.hide_keyboard()?,
            Action::Input(text) => self.text(text).and_then(|text| self.type_text(&text))?,
            Action::InputRandom(call) => {
                self.scripts.evaluate(call, "faker").and_then(|text| self.type_text(&text))?
            }
            Action::Paste => self.scripts.copied.clone().map_or(Ok(()), |text| self.type_text(&text))?,
            Action::Copy(selector) => self.copy(selector, is_optional)?,
            Action::SetClipboard(text) => self.scripts.copied = Some(self.text(text)?),
            Action::Assert { condition, timeout } => {
                let patience =
                    timeout.as_deref().map(|timeout| self.duration("timeout", timeout)).transpose()?;
                self.test(condition, patience.unwrap_or(LONG_LOOK))?.map_err(Failure::unmet)?;
            }
            Action::AssertDarkMode(wanted) if is_on("dark_mode")? == *wanted => {}
            Action::AssertDarkMode(wanted) => {
                return Err(Failure::unmet(format!("Dark mode is {}.", if *wanted { "off" } else { "on" })));
            }
            Action::AssertScreenshot { path, threshold, crop } => {
                self.assert_screenshot(command, path, threshold, crop.as_ref())?
            }
            Action::TakeScreenshot { path, crop } => {
                self.take_screenshot(path, crop.as_ref(), is_optional)?
            }
            Action::StartRecording(path) => self.start_recording(path)?,
            Action::StopRecording => self.stop_recording()?,
            Action::AwaitStillness(timeout) => self.await_stillness(timeout.as_deref())?,
            Action::Launch(launch) => self.launch(launch)?,
            Action::Stop(app) => self.stop(app, tapgate_host_api::host::apps::stop)?,
            Action::Kill(app) => self.stop(app, tapgate_host_api::host::launcher::kill)?,
            Action::Clear(app) => self.text(app).and_then(|app| self.clear(&app))?,
            Action::SetPermissions { app, permissions } => {
                self.text(app).and_then(|app| self.set_permissions(&app, permissions))?
            }
            Action::OpenLink { link, in_browser, verifies } => {
                self.open_link(link, *in_browser, *verifies)?
            }
            Action::AddMedia(paths) => self.add_media(paths)?,
            Action::SetLocation([latitude, longitude]) => {
                let place = [self.number("latitude", latitude)?, self.number("longitude", longitude)?];
                self.set_location(place)?;
            }
            Action::Travel { points, speed } => self.travel(points, *speed)?,
            Action::SetOrientation(orientation) => {
                let turns = quarter_turns(&self.text(orientation)?).map_err(Failure::broken)?;
                self.change("rotation", &turns.to_string())?;
            }
            Action::SetAirplaneMode(on) => self.switch("airplane_mode", *on)?,
            Action::SetDarkMode(on) => self.switch("dark_mode", *on)?,
            Action::Evaluate(script) => self.text(script).map(|_| self.watch.interacted = Instant::now())?,
            Action::RunScript { path, source, env, condition } => {
                return self.when(condition, |runner| {
                    runner.scoped(env, |runner| runner.scripts.evaluate(source, path))?;
                    // Through a server, a script may change what the app shows.
                    runner.watch.interacted = Instant::now();
                    Ok(())
                });
            }
            Action::RunFlow { flow, env, condition } => {
                return self.when(condition, |runner| runner.subflow(flow, env));
            }
            Action::Retry { flow, env, retries } => self.retry(flow, env, retries)?,
            Action::Repeat { flow, times, condition } => {
                return self.repeat(flow, times.as_deref(), condition);
            }
            Action::Nothing => return Ok(Done::Skipped("It does nothing on Android.")),
        }
        Ok(Done::Passed)
    }

    /// The command as it was written, unless that would show a password.
    pub fn title(&mut self, command: &Command) -> String {
        let is_plain = |text: &str| !text.contains("${") || !text.ends_with('}');
        match &command.action {
            Action::Input(text)
                if is_plain(text) && !self.watch.ready(None).is_ok_and(|screen| has_open_focus(&screen)) =>
            {
                format!("inputText: {MASK}")
            }
            // It may be pasted into a password field.
            Action::SetClipboard(text) if is_plain(text) => format!("setClipboard: {MASK}"),
            _ => command.title.clone(),
        }
    }

    pub fn duration(&mut self, key: &str, milliseconds: &str) -> Result<Duration> {
        Ok(Duration::from_millis((self.number(key, milliseconds)? as u32).into()))
    }

    fn press(&mut self, code: u32, count: i32) -> Result<()> {
        self.watch.ready(None)?;
        (0..count).try_for_each(|_| input::key(code, 0))?;
        Ok(self.watch.settle(None).map(drop)?)
    }

    /// As under Maestro, this goes back a page if no keyboard shows.
    fn hide_keyboard(&mut self) -> Result<()> {
        self.press(BACK, 1)?;
        let is_gone =
            |screen: &Screen| screen.keyboard().map_or(Ok(()), |_| Err("The keyboard still shows.".into()));
        self.poll(Instant::now() + KEYBOARD_LEAVES, is_gone)?.map(drop).map_err(Failure::unmet)
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        let screen = self.watch.ready(None)?;
        if screen.nodes().iter().any(|node| node.has(Traits::FOCUSED | Traits::PASSWORD)) {
            self.evidence.keep_secret(text);
        }
        if !text.is_empty() {
            input::text(text, None)?;
        }
        Ok(self.watch.settle(None).map(drop)?)
    }

    fn copy(&mut self, selector: &Selector, is_optional: bool) -> Result<()> {
        let (screen, place) = self.find(selector, is_optional)?;
        let (node, error) = (&screen.nodes()[place], screen.detail(place).map(|detail| &detail.error));
        let text = [&node.text, &node.hint, &node.description]
            .into_iter()
            .chain(error)
            .find(|text| !text.is_empty());
        self.scripts.copied = Some(text.cloned().unwrap_or_default());
        Ok(())
    }

    fn switch(&mut self, key: &str, on: Option<bool>) -> Result<()> {
        let on = on.map_or_else(|| is_on(key).map(|is_on| !is_on), Ok)?;
        self.change(key, if on { "on" } else { "off" })
    }

    fn change(&mut self, key: &str, value: &str) -> Result<()> {
        settings::put(key, None, Some(value))?;
        Ok(self.watch.settle(None).map(drop)?)
    }
}

fn is_on(key: &str) -> Result<bool> {
    Ok(settings::get(key, None)?.is_some_and(|value| value == "on"))
}

/// Whether what is typed goes to a field that is known not to be a password.
fn has_open_focus(screen: &Screen) -> bool {
    screen.focused_field().is_some_and(|field| !screen.nodes()[field].has(Traits::PASSWORD))
}
