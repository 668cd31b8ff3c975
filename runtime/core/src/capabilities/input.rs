//! The `input` and `clipboard` capabilities.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_actions::{Plan, Step, shown};
use tapgate_android::{self as android, Input};
use tapgate_devices::{Convert, Reading, Touch, Writer};
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::input::Waypoint;
use tapgate_sandbox::wit::plan::{self, Typing};
use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits};
use tapgate_sandbox::wit::types::{Display, Point};
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::gate::{About, Intent};
use crate::{Effect, Error, Result};

/// A finger or key that is down keeps the phone from everyone else.
const LONGEST_MS: usize = 30_000;
const MOST_TAPS: usize = 10;
/// Android tracks ten fingers on most touch screens.
const MOST_FINGERS: usize = 10;
const MOST_WAYPOINTS: usize = 500;
const LONGEST_TEXT: usize = 10_000;
/// Leaves room above Android's last key code, which is in the 300s.
const HIGHEST_KEY_CODE: usize = 1000;

/// The owner has to read them all.
const MOST_STEPS: usize = 8;

const HOME: u32 = 3;
const MOVE_END: u32 = 123;
const WAKE_UP: u32 = 224;

#[async_trait]
impl tapgate_sandbox::Input for Capabilities {
    async fn tap(&mut self, at: Point, count: u32, hold_ms: u32) -> HostResult<()> {
        at_most("`count`", count as usize, MOST_TAPS)?;
        at_most("`hold_ms` times `count`", (hold_ms as usize).saturating_mul(count as usize), LONGEST_MS)?;
        let latest = self.gate.latest_for_input().await?;
        // A key of a PIN pad or a keyboard has a label of a character or so, if it is in the tree at all.
        let is_key = |snapshot: &Reading| {
            let control = Touch::At(at).control(snapshot).map(|node| &snapshot.nodes[node]);
            let is_short = Touch::At(at).labels(snapshot).iter().all(|label| label.chars().count() <= 1);
            snapshot.display.locked
                || (is_short && control.is_none_or(|control| !control.traits.contains(Traits::EDITABLE)))
        };
        self.note_secret_if(latest, is_key);
        let input = Input::Tap { at: at.convert(), count: count.max(1), hold: milliseconds(hold_ms) };
        // A tap that may be part of a PIN leaves no mark in the owner's view.
        let (input, leaves_mark) = (&input, !self.call.notes.lock().entered_secret);
        let tap = |phone: Writer| async move {
            phone.input(input).await?;
            if leaves_mark {
                phone.note_tap(at.convert());
            }
            Ok(())
        };
        self.gate.send_input(&Intent::input(About::Front, &Step::Tap { at, count, hold_ms }), tap).await?;
        if let Some(trace) = &mut self.call.notes.lock().trace {
            trace.tapped = count <= 1 && hold_ms == 0;
        }

        Ok(())
    }

    async fn swipe(&mut self, start: Point, end: Point, duration_ms: u32, hold_ms: u32) -> HostResult<()> {
        at_most("`duration_ms` plus `hold_ms`", duration_ms as usize + hold_ms as usize, LONGEST_MS)?;
        let (duration, hold) = (milliseconds(duration_ms), milliseconds(hold_ms));
        let input = Input::Swipe { from: start.convert(), to: end.convert(), duration, hold };
        let path = vec![(start, 0), (start, hold_ms), (end, hold_ms + duration_ms)];
        Ok(self.send(input, Step::strokes(&[path])).await?)
    }

    async fn gesture(&mut self, fingers: Vec<Vec<Waypoint>>) -> HostResult<()> {
        at_most("The number of `paths`", fingers.len(), MOST_FINGERS)?;
        at_most("The number of points in `paths`", fingers.iter().map(Vec::len).sum(), MOST_WAYPOINTS)?;
        let last_ms = fingers.iter().flatten().map(|waypoint| waypoint.time_ms).max();
        at_most("The gesture's time in ms", last_ms.unwrap_or(0) as usize, LONGEST_MS)?;
        if last_ms.is_none()
            || fingers
                .iter()
                .any(|path| path.is_empty() || !path.is_sorted_by_key(|waypoint| waypoint.time_ms))
        {
            return Err(Error::invalid(
                "Each of `paths` needs at least one point, and times that do not go back.",
            )
            .into());
        }
        let latest = self.gate.latest_for_input().await?;
        let timed =
            |path: &Vec<Waypoint>| path.iter().map(|waypoint| (waypoint.at, waypoint.time_ms)).collect();
        let step = Step::strokes(&fingers.iter().map(timed).collect::<Vec<_>>());
        // On a lock screen it may be the unlock pattern.
        self.note_secret_if(latest, |snapshot| snapshot.display.locked);
        let waypoint = |waypoint: Waypoint| android::Waypoint {
            at: waypoint.at.convert(),
            time: milliseconds(waypoint.time_ms),
        };
        let fingers = fingers.into_iter().map(|path| path.into_iter().map(waypoint).collect()).collect();
        Ok(self.send(Input::Gesture { fingers }, step).await?)
    }

    async fn key(&mut self, code: u32, hold_ms: u32) -> HostResult<()> {
        at_most("`key`", code as usize, HIGHEST_KEY_CODE)?;
        at_most("`hold_ms`", hold_ms as usize, LONGEST_MS)?;
        let step = Step::Key { code, hold_ms };
        self.call.notes.lock().note_key(&step);
        // These are the way out of a blocked app.
        let about = if [HOME, WAKE_UP].contains(&code) { About::Phone } else { About::Front };
        let focus_stays = self.gate.focus_is_known && code == MOVE_END;
        let input = &Input::Key { code, hold: milliseconds(hold_ms) };
        self.gate
            .send_input(&Intent::input(about, &step), |phone| async move { phone.input(input).await })
            .await?;
        self.gate.focus_is_known = focus_stays;
        Ok(())
    }

    async fn text(&mut self, text: String, replace: Option<u32>) -> HostResult<()> {
        at_most("The length of `text`", text.chars().count(), LONGEST_TEXT)?;
        // A tab or a line break may take the rest of the text to the next field.
        if self.focus_is_open() && !text.contains(['\t', '\n']) {
            self.call.notes.lock().note_open_text(&text);
        } else {
            self.call.notes.lock().note_secret_text(&text);
        }
        let step = Step::Text { text: text.clone(), replace: replace.is_some() };
        Ok(self.send(typing(text, replace), step).await?)
    }

    async fn secret(&mut self, name: String, replace: Option<u32>) -> HostResult<()> {
        self.gate.check_on_phone(Capability::Input, Effect::Write).await?;
        let app = self.call.host.secrets.stored(&name)?.app;
        // The keychain may wait for its owner, so the field is looked at afterwards, and last of all.
        let value = self.call.host.secrets.value(&name).await?;
        let step = Step::Secret { name: name.clone(), replace: replace.is_some() };
        let intent = Intent::input(About::Front, &step);
        let phone = self.gate.writer(Capability::Input, &intent).await?;
        let screen = self.gate.read_before(&phone).await?;
        let is_its_own = |field: &Node| {
            field.traits.contains(Traits::PASSWORD) && screen.windows[field.window as usize].package == app
        };
        if screen.app_in_front() != Some(&app)
            || focused_fields(&screen).next().is_none()
            || !focused_fields(&screen).all(is_its_own)
        {
            let why =
                format!("the secret {name} goes only into a password field of {app}, and none has focus.");
            return Err(self.gate.refuse(why).into());
        }
        self.gate.note_sent(&intent);
        Ok(phone.input(&typing(value, replace)).await?)
    }

    async fn wake(&mut self) -> HostResult<Display> {
        Ok(self.gate.writer(Capability::Input, &Intent::slight(About::Phone)).await?.wake().await?.convert())
    }

    async fn press_trackball(&mut self) -> HostResult<()> {
        let intent = Intent::input(About::Front, &Step::PressTrackball);
        Ok(self.gate.send_input(&intent, |phone| async move { phone.press_trackball().await }).await?)
    }

    async fn roll_trackball(&mut self, dx: i32, dy: i32) -> HostResult<()> {
        let step = Step::RollTrackball { dx, dy };
        let intent = Intent::input(About::Front, &step);
        Ok(self.gate.send_input(&intent, |phone| async move { phone.roll_trackball(dx, dy).await }).await?)
    }

    async fn open_shade(&mut self) -> HostResult<()> {
        self.gate.check_on_phone(Capability::Input, Effect::Write).await?;
        self.call.policy().check_shade().map_err(|refusal| self.gate.refuse(refusal))?;
        let open = |phone: Writer| async move {
            phone.wake().await?;
            phone.open_shade().await
        };
        Ok(self.gate.send_input(&Intent::new(About::Phone, "open the notification shade"), open).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Controls for Capabilities {
    async fn set_progress(&mut self, node: u32, value: f32) -> HostResult<()> {
        self.gate.check_on_phone(Capability::Input, Effect::Write).await?;
        let (reading, place) = (self.reading_with(node)?, node as usize);
        let detail = reading.extras.details.iter().find(|detail| detail.node == node);
        let range = detail.and_then(|detail| detail.range);
        if !range.is_some_and(|range| (range.min..=range.max).contains(&value)) {
            let message =
                format!("Node {node} has no range that holds {value}. `scene.read` gives the ranges.");
            return Err(Error::invalid(message).into());
        }
        // No finger is needed, but it is judged as the touch that would do the same.
        let (x, y) = reading.layout().touch_point(place).map_err(|_| {
            Error::invalid(format!("Node {node} is covered or off the screen. Uncover it first."))
        })?;
        let input = Input::SetProgress { bounds: reading.nodes[place].bounds.convert(), value };
        Ok(self.send(input, Step::Slide { at: Point { x, y }, value }).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Plan for Capabilities {
    async fn announce(&mut self, steps: Vec<plan::Step>) -> HostResult<()> {
        at_most("The number of steps", steps.len(), MOST_STEPS)?;
        let step = |step| {
            Ok(match step {
                plan::Step::Text(Typing { text, replace }) => {
                    at_most("The length of `text`", text.chars().count(), LONGEST_TEXT)?;
                    Step::Text { text, replace }
                }
                plan::Step::Secret(Typing { text: name, replace }) => Step::Secret { name, replace },
                plan::Step::Key(code) => Step::Key { code, hold_ms: 0 },
                plan::Step::MoreSwipes => Step::MoreSwipes,
            })
        };
        self.gate.announce(Plan::new(steps.into_iter().map(step).collect::<Result<_>>()?));
        Ok(())
    }
}

#[async_trait]
impl tapgate_sandbox::Clipboard for Capabilities {
    async fn get(&mut self) -> HostResult<String> {
        let intent = Intent::slight(About::Front).like("get_clipboard");
        let mut text = self.gate.reader_to(Capability::Clipboard, &intent).await?.clipboard().await?;
        self.call.host.secrets.mask_field(&mut text);
        Ok(text)
    }

    async fn set(&mut self, text: String) -> HostResult<()> {
        at_most("The length of `text`", text.chars().count(), LONGEST_TEXT)?;
        self.call.notes.lock().note_secret_text(&text);
        let intent =
            Intent::new(About::Phone, format!("put {} on the clipboard", shown(&text))).like("set_clipboard");
        Ok(self.gate.writer(Capability::Clipboard, &intent).await?.set_clipboard(&text).await?)
    }
}

impl Capabilities {
    async fn send(&mut self, input: Input, step: Step) -> Result<()> {
        let input = &input;
        self.gate
            .send_input(&Intent::input(About::Front, &step), |phone| async move { phone.input(input).await })
            .await
    }

    /// Whether this call has seen that keys go to a field that is not a password.
    fn focus_is_open(&self) -> bool {
        let read = self.gate.read_last().filter(|read| self.gate.focus_is_known && !read.display.locked);
        read.is_some_and(|read| focused_fields(read).next().is_some() && !has_password_focus(read))
    }

    /// While a password or PIN is being asked for, keeps the call's arguments out of the log if `is_part`.
    fn note_secret_if(&self, latest: Option<Arc<Reading>>, is_part: impl Fn(&Reading) -> bool) {
        if latest
            .as_deref()
            .is_some_and(|latest| (latest.display.locked || has_password_focus(latest)) && is_part(latest))
        {
            self.call.notes.lock().entered_secret = true;
        }
    }
}

fn typing(text: String, replace: Option<u32>) -> Input {
    Input::Text { text, replace: replace.map(|length| length.min(LONGEST_TEXT as u32)) }
}

fn focused_fields(snapshot: &Snapshot) -> impl Iterator<Item = &Node> {
    snapshot.nodes.iter().filter(|node| node.traits.contains(Traits::EDITABLE | Traits::FOCUSED))
}

fn has_password_focus(snapshot: &Snapshot) -> bool {
    focused_fields(snapshot).any(|field| field.traits.contains(Traits::PASSWORD))
}

fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}
