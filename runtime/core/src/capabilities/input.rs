//! The `input` and `clipboard` capabilities.

use std::time::Duration;

use async_trait::async_trait;
use tapgate_android::{self as android, Input, Notifications, Trackball};
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::input::Waypoint;
use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits};
use tapgate_sandbox::wit::types::{Display, Point};
use tapgate_shared::manifest::Capability;

use super::privacy::{SYSTEM_UI, app_in_front};
use super::touched::Touch;
use super::{About, Capabilities, Deed, at_most};
use crate::devices::{Convert, Link, Reading};
use crate::text::quoted;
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

/// Android takes a finger that strays less than about this for a tap.
const TOUCH_SLOP: u32 = 40;

const HOME: u32 = 3;
const DPAD_CENTER: u32 = 23;
const SPACE: u32 = 62;
const ENTER: u32 = 66;
const MOVE_END: u32 = 123;
const NUMPAD_ENTER: u32 = 160;
const WAKE_UP: u32 = 224;

#[async_trait]
impl tapgate_sandbox::Input for Capabilities {
    async fn tap(&mut self, at: Point, count: u32, hold_ms: u32) -> Answer<()> {
        at_most("`count`", count as usize, MOST_TAPS)?;
        at_most("`hold_ms` times `count`", (hold_ms as usize).saturating_mul(count as usize), LONGEST_MS)?;
        self.check_on_screen(&[at]).await?;
        // A key of a PIN pad or a keyboard has a label of a character or so, if it is in the tree at all.
        let is_key = |snapshot: &Reading| {
            let control = Touch::At(at).control(snapshot).map(|node| &snapshot.nodes[node]);
            let is_short = Touch::At(at).labels(snapshot).iter().all(|label| label.chars().count() <= 1);
            snapshot.display.locked
                || (is_short && control.is_none_or(|control| !control.traits.contains(Traits::EDITABLE)))
        };
        self.note_secret_if(is_key);
        let input = Input::Tap { at: at.convert(), count: count.max(1), hold: milliseconds(hold_ms) };
        self.send(input, pressing("tap", Touch::At(at))).await?;
        if let Some(trace) = &mut self.call.notes.lock().trace {
            trace.tapped = count <= 1 && hold_ms == 0;
        }
        self.link.iter().for_each(|link| self.call.note_tap(link, at.convert()));
        Ok(())
    }

    async fn swipe(&mut self, start: Point, end: Point, duration_ms: u32, hold_ms: u32) -> Answer<()> {
        at_most("`duration_ms` plus `hold_ms`", duration_ms as usize + hold_ms as usize, LONGEST_MS)?;
        self.check_on_screen(&[start]).await?;
        let (duration, hold) = (milliseconds(duration_ms), milliseconds(hold_ms));
        let deed = if is_tap(start, end) || self.first_to_spend([(start, end)])?.is_some() {
            pressing("press", Touch::At(start))
        } else {
            Deed::new(About::Front, "swipe")
        };
        Ok(self.send(Input::Swipe { from: start.convert(), to: end.convert(), duration, hold }, deed).await?)
    }

    async fn gesture(&mut self, fingers: Vec<Vec<Waypoint>>) -> Answer<()> {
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
        self.check_on_screen(&fingers.iter().map(|path| path[0].at).collect::<Vec<_>>()).await?;
        let still = fingers.iter().find(|path| path.iter().all(|waypoint| is_tap(path[0].at, waypoint.at)));
        let spending =
            self.first_to_spend(fingers.iter().map(|path| (path[0].at, path[path.len() - 1].at)))?;
        let pressed = spending.or(still.map(|path| path[0].at));
        let deed =
            pressed.map_or(Deed::new(About::Front, "make a gesture"), |at| pressing("press", Touch::At(at)));
        // On a lock screen it may be the unlock pattern.
        self.note_secret_if(|snapshot| snapshot.display.locked);
        let waypoint = |waypoint: Waypoint| android::Waypoint {
            at: waypoint.at.convert(),
            time: milliseconds(waypoint.time_ms),
        };
        let fingers = fingers.into_iter().map(|path| path.into_iter().map(waypoint).collect()).collect();
        Ok(self.send(Input::Gesture { fingers }, deed).await?)
    }

    async fn key(&mut self, code: u32, hold_ms: u32) -> Answer<()> {
        at_most("`key`", code as usize, HIGHEST_KEY_CODE)?;
        at_most("`hold_ms`", hold_ms as usize, LONGEST_MS)?;
        // Digits, letters, punctuation and the number pad: typed text, by another way.
        let is_secret = matches!(code, 7..=18 | 29..=56 | 68..=77 | 81 | 144..=159) && !self.focus_is_open();
        self.call.notes.lock().entered_secret |= is_secret;
        let deed = match code {
            // The way out of a blocked app.
            HOME => Deed::new(About::Phone, "press the home key"),
            WAKE_UP => Deed::new(About::Phone, "turn the screen on"),
            DPAD_CENTER | SPACE | ENTER | NUMPAD_ENTER => {
                pressing("press a key that activates", Touch::Focused)
            }
            _ if is_secret => Deed::new(About::Front, "press a character key"),
            _ => Deed::new(About::Front, format!("press the key with code {code}")),
        };
        let focus_stays = self.focus_is_known && code == MOVE_END;
        self.send(Input::Key { code, hold: milliseconds(hold_ms) }, deed).await?;
        self.focus_is_known = focus_stays;
        Ok(())
    }

    async fn text(&mut self, text: String, replace: Option<u32>) -> Answer<()> {
        at_most("The length of `text`", text.chars().count(), LONGEST_TEXT)?;
        // A tab or a line break may take the rest of the text to the next field.
        let open = self.focus_is_open() && !text.contains(['\t', '\n']);
        if open {
            self.call.notes.lock().note_open_text(&text);
        } else {
            self.call.notes.lock().note_secret_text(&text);
        }
        let shown =
            if open { quoted(&text.chars().take(200).collect::<String>()) } else { "hidden text".into() };
        // A line break is the enter key, which presses whatever a tab has moved the focus to.
        let deed = if text.contains('\n') {
            pressing(&format!("type {shown} and press enter on"), Touch::Focused)
        } else {
            Deed::new(About::Front, format!("type {shown}"))
        };
        Ok(self.send(typing(text, replace), deed).await?)
    }

    async fn secret(&mut self, name: String, replace: Option<u32>) -> Answer<()> {
        self.allowed_link(Capability::Input, Effect::Write).await?;
        let runtime = self.call.runtime().clone();
        let app = runtime.stored_secret(&name)?.app;
        // The keychain may wait for its owner, so the field is looked at afterwards, and last of all.
        let value = runtime.secret_value(&name).await?;
        let link = self
            .cleared_link(Capability::Input, &Deed::new(About::Front, format!("type the secret {name}")))
            .await?;
        let screen = self.read_tree(&link).await?;
        let is_its_own = |field: &Node| {
            field.traits.contains(Traits::PASSWORD) && screen.windows[field.window as usize].package == app
        };
        if app_in_front(&screen) != Some(&app)
            || focused_fields(&screen).next().is_none()
            || !focused_fields(&screen).all(is_its_own)
        {
            return Err(self
                .refuse(format!(
                    "the secret {name} goes only into a password field of {app}, and none has focus."
                ))
                .into());
        }
        self.focus_is_known = false;
        Ok(self.heed(self.at_phone(link.driver.input(&typing(value, replace))).await)?)
    }

    async fn wake(&mut self) -> Answer<Display> {
        let deed = Deed { action: None, ..Deed::new(About::Phone, "") };
        Ok(self
            .writing(Capability::Input, deed, |link| async move { link.driver.wake().await })
            .await?
            .convert())
    }

    async fn press_trackball(&mut self) -> Answer<()> {
        let write = |link: Link| async move { link.service(Trackball::new).press().await };
        Ok(self.operate(pressing("press the trackball on", Touch::Focused), write).await?)
    }

    async fn roll_trackball(&mut self, dx: i32, dy: i32) -> Answer<()> {
        let write = |link: Link| async move { link.service(Trackball::new).roll(dx, dy).await };
        Ok(self.operate(Deed::new(About::Front, "roll the trackball"), write).await?)
    }

    async fn open_shade(&mut self) -> Answer<()> {
        let write = |link: Link| async move {
            link.driver.wake().await?;
            link.service(Notifications::new).open_shade().await
        };
        // The shade shows every app's words, so it cannot be read while any app is blocked.
        self.allowed_link(Capability::Input, Effect::Write).await?;
        if !self.may_see(Some(SYSTEM_UI)) {
            return Err(self
                .refuse("the shade may show a blocked app. `notifications` gives the others'.")
                .into());
        }
        Ok(self.operate(Deed::new(About::Phone, "open the notification shade"), write).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Controls for Capabilities {
    async fn set_progress(&mut self, node: u32, value: f32) -> Answer<()> {
        self.allowed_link(Capability::Input, Effect::Write).await?;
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
        let at = Point { x, y };
        self.check_on_screen(&[at]).await?;
        let input = Input::SetProgress { bounds: reading.nodes[place].bounds.convert(), value };
        Ok(self.send(input, pressing(&format!("set the value {value} on"), Touch::At(at))).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Clipboard for Capabilities {
    async fn get(&mut self) -> Answer<String> {
        let mut text = self
            .reading(Capability::Clipboard, About::Front, async |link| link.driver.clipboard().await)
            .await?;
        self.call.runtime().secrets.mask_field(&mut text);
        Ok(text)
    }

    async fn set(&mut self, text: String) -> Answer<()> {
        at_most("The length of `text`", text.chars().count(), LONGEST_TEXT)?;
        self.call.notes.lock().note_secret_text(&text);
        let text = &text;
        Ok(self
            .writing(
                Capability::Clipboard,
                Deed::new(About::Phone, "put text on the clipboard"),
                |link| async move { link.driver.set_clipboard(text).await },
            )
            .await?)
    }
}

impl Capabilities {
    async fn send(&mut self, input: Input, deed: Deed<'_>) -> Result<()> {
        let input = &input;
        self.operate(deed, |link| async move { link.driver.input(input).await }).await
    }

    async fn operate<F>(&mut self, deed: Deed<'_>, write: impl Fn(Link) -> F) -> Result<()>
    where
        F: Future<Output = android::Result<()>>,
    {
        let sent = self.writing(Capability::Input, deed, write).await;
        self.focus_is_known = false;
        sent
    }

    /// Android drops a touch outside the display without a word. The latest tree usually shows that a point
    /// is inside, and then the phone is not asked.
    async fn check_on_screen(&mut self, points: &[Point]) -> Result<()> {
        let outside = |display: &Display| {
            let inside = |length: i32, limit: u32| u32::try_from(length).is_ok_and(|length| length < limit);
            points.iter().find(|point| !inside(point.x, display.width) || !inside(point.y, display.height))
        };
        let link = self.allowed_link(Capability::Input, Effect::Write).await?;
        if self.call.runtime().tables().policy.blocks_apps() {
            self.check_clear_of_blocked_apps(&link, points).await?;
        }
        if link.latest.is_some_and(|latest| outside(&latest.display).is_none()) {
            return Ok(());
        }
        let display: Display = self
            .reading(Capability::Input, About::Phone, async |link| link.driver.display().await)
            .await?
            .convert();
        outside(&display).map_or(Ok(()), |Point { x, y }| {
            let Display { width, height, .. } = display;
            Err(Error::invalid(format!("({x}, {y}) is off the screen, which is {width}x{height} in device pixels. Use a point inside it.")))
        })
    }

    /// The start of a stroke that ends on the control where it began, if that spends money. A button takes such
    /// a stroke for a tap however long it is, and so does a slider that pays.
    fn first_to_spend(&self, strokes: impl IntoIterator<Item = (Point, Point)>) -> Result<Option<Point>> {
        let Some(latest) = self.link.as_ref().and_then(|link| link.latest.as_deref()) else {
            return Ok(None);
        };
        let config = self.call.runtime().config.current()?;
        let spends = |&(start, end): &(Point, Point)| {
            Touch::At(start).control(latest) == Touch::At(end).control(latest)
                && Touch::At(start).spends(latest, &config.spending_words)
        };
        Ok(strokes.into_iter().find(spends).map(|(start, _)| start))
    }

    /// Whether this call has seen that keys go to a field that is not a password.
    fn focus_is_open(&self) -> bool {
        let read = self.read.as_deref().filter(|read| self.focus_is_known && !read.display.locked);
        read.is_some_and(|read| focused_fields(read).next().is_some() && !has_password_focus(read))
    }

    /// While a password or PIN is being asked for, keeps the call's arguments out of the log if `is_part`.
    fn note_secret_if(&self, is_part: impl Fn(&Reading) -> bool) {
        let latest = self.link.as_ref().and_then(|link| link.latest.as_deref());
        if latest
            .is_some_and(|latest| (latest.display.locked || has_password_focus(latest)) && is_part(latest))
        {
            self.call.notes.lock().entered_secret = true;
        }
    }
}

fn pressing(verb: &str, touch: Touch) -> Deed<'static> {
    Deed { touch: Some(touch), ..Deed::new(About::Front, verb) }
}

fn typing(text: String, replace: Option<u32>) -> Input {
    Input::Text { text, replace: replace.map(|length| length.min(LONGEST_TEXT as u32)) }
}

fn is_tap(start: Point, end: Point) -> bool {
    start.x.abs_diff(end.x).max(start.y.abs_diff(end.y)) < TOUCH_SLOP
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
