//! Inputs as `input` commands, by what each Android version offers.

use std::time::Duration;

use crate::adb::{Command, Output};
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Input, Point, Result, Transport, Waypoint, keys};

/// How an input is sent.
#[cfg_attr(test, derive(Debug))]
pub(super) enum Plan {
    InTurn(Vec<Command>),
    /// Started a tap's gap apart, without waiting: one `input` can take longer than a double tap allows.
    Staggered(Vec<Command>),
}

/// Android's long-press time-out, 400 or 500 ms unless the owner lengthened it.
const DRAG_HOLD: Duration = Duration::from_millis(500);

/// Costs one process, since the shell does the matching. The policy's dump is short, and has the first
/// pattern up to Android 9 and the others from then on.
const ONLY_AWAKE: &str = "case $(dumpsys window policy) in *mAwake=false*|*interactiveState=INTERACTIVE_STATE_SLEEP*|\
     *INTERACTIVE_STATE_GOING_TO_SLEEP*) exit 99;; esac; exec";
const ASLEEP: u8 = 99;

impl Plan {
    /// Makes the phone itself refuse the input while its screen is off.
    pub(super) fn only_awake(self) -> Self {
        let guard = |command: Command| command.after(ONLY_AWAKE);
        match self {
            Self::InTurn(commands) => {
                let mut commands = commands.into_iter();
                Self::InTurn(commands.next().map(guard).into_iter().chain(commands).collect())
            }
            // None waits for another, and the same delay on each keeps their gaps.
            Self::Staggered(commands) => Self::Staggered(commands.into_iter().map(guard).collect()),
        }
    }
}

/// Sends an `input` command that is no [`Input`], unless the screen is off.
pub(crate) async fn send_awake(transport: &Transport, command: Command) -> Result<()> {
    check_sent(None, &transport.run(&command.after(ONLY_AWAKE), Deadline::from_now()).await?)
}

/// `lacks` words the refusal of something that only the helper can do.
pub(super) fn plan(input: &Input, api: u32, lacks: impl Fn(&str) -> Error) -> Result<Plan> {
    let commands = match *input {
        Input::Tap { at, count, hold } if hold.is_zero() => {
            return Ok(Plan::Staggered(vec![Command::new("input tap").with([at.x, at.y])?; count as usize]));
        }
        Input::Tap { at, count, hold } => vec![stroke("input swipe", at, at, hold)?; count as usize],
        Input::Swipe { from, to, duration, hold } if hold.is_zero() => {
            vec![stroke("input swipe", from, to, duration)?]
        }
        Input::Swipe { .. } if api < 26 => return Err(lacks("Dragging on Android 7")),
        // It holds for as long as a long press takes, and later versions count that against the duration.
        Input::Swipe { from, to, duration, .. } => {
            vec![stroke(
                "input draganddrop",
                from,
                to,
                if api >= 31 { duration + DRAG_HOLD } else { duration },
            )?]
        }
        Input::Gesture { ref fingers } => match &fingers.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] {
            [[Waypoint { at: from, time: start }, Waypoint { at: to, time: end }]] => {
                vec![stroke("input swipe", *from, *to, end.saturating_sub(*start))?]
            }
            _ => return Err(lacks("A gesture with several fingers or turns")),
        },
        Input::Key { code, hold } if hold.is_zero() => vec![Command::new("input keyevent").with([code])?],
        Input::Key { code, .. } => vec![Command::new("input keyevent --longpress").with([code])?],
        Input::SetProgress { .. } => return Err(lacks("Setting a control's value")),
        Input::Text { ref text, .. } if !keys::can_type(text) => {
            return Err(lacks("Nothing was typed: text outside printable ASCII"));
        }
        Input::Text { ref text, replace } => [erase(replace.unwrap_or(0), api)?, type_text(text)?].concat(),
    };
    Ok(Plan::InTurn(commands))
}

/// Up to Android 11, `input` exits with 0 after a usage error, and up to 9 it is killed for any exception.
pub(super) fn check_sent(input: Option<&Input>, output: &Output) -> Result<()> {
    if output.status == Some(ASLEEP) {
        return Err(Error::asleep());
    }
    let report = output.report();
    if Error::refuses_input(&report) || output.was_killed() {
        return Err(Error::input_refused());
    }
    let complaint =
        report.lines().find(|line| line.starts_with("Error:") || line.starts_with("Unknown command"));
    if output.succeeded() && complaint.is_none() {
        return Ok(());
    }
    // A complaint about text may repeat it.
    let reason = if matches!(input, Some(Input::Text { .. })) {
        "typing".to_owned()
    } else {
        gist(complaint.unwrap_or(&report))
    };
    Err(Error::failed(format!(
        "Android's `input` command failed ({reason}). Look at the screen before trying again."
    )))
}

fn stroke(verb: &'static str, from: Point, to: Point, duration: Duration) -> Result<Command> {
    Command::new(verb).with([from.x, from.y, to.x, to.y])?.with([duration.as_millis().max(1)])
}

fn erase(characters: u32, api: u32) -> Result<Vec<Command>> {
    let press = |codes: &[u32]| Command::new("input keyevent").with(codes);
    // Before Android 13, `keycombination` does not hold its modifiers down.
    if api >= 33 && characters > 0 {
        return Ok(vec![
            Command::new("input keycombination").with([keys::CONTROL, keys::A])?,
            press(&[keys::DELETE])?,
        ]);
    }
    keys::erasing(characters)?.chunks(keys::BATCH).map(press).collect()
}

/// `input text` turns `%s` into a space and has no escape, so those two go in different commands.
fn type_text(text: &str) -> Result<Vec<Command>> {
    let mut start = 0;
    let ends = text.match_indices("%s").map(|(place, _)| place + 1).chain([text.len()]);
    let pieces = ends.map(|end| &text[std::mem::replace(&mut start, end)..end]);
    pieces.flat_map(keys::batches).map(|piece| Command::new("input text").with([piece])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AT: Point = Point { x: 1, y: 2 };
    const TO: Point = Point { x: 3, y: 4 };

    /// Commands with their words as the phone's shell divides them.
    #[track_caller]
    fn check(input: Input, api: u32, expected: &str) {
        let words = |command: &Command| shlex::split(command.line()).unwrap()[1..].join("|");
        let found = match plan(&input, api, |what| Error::unsupported(what)) {
            Ok(Plan::InTurn(commands)) => commands.iter().map(words).collect::<Vec<_>>().join(", "),
            Ok(Plan::Staggered(commands)) => commands.iter().map(words).collect::<Vec<_>>().join(" & "),
            Err(error) => error.message,
        };
        assert_eq!(found, expected);
    }

    fn text(text: &str, replace: Option<u32>) -> Input {
        Input::Text { text: text.to_owned(), replace }
    }

    #[test]
    fn touches_and_keys() {
        let (none, second) = (Duration::ZERO, Duration::from_secs(1));
        check(Input::Tap { at: AT, count: 2, hold: none }, 24, "tap|1|2 & tap|1|2");
        check(Input::Tap { at: AT, count: 1, hold: second }, 24, "swipe|1|2|1|2|1000");
        check(Input::Swipe { from: AT, to: TO, duration: second, hold: none }, 24, "swipe|1|2|3|4|1000");
        let drag = Input::Swipe { from: AT, to: TO, duration: second, hold: second };
        check(drag.clone(), 24, "Dragging on Android 7");
        check(drag.clone(), 29, "draganddrop|1|2|3|4|1000");
        check(drag, 34, "draganddrop|1|2|3|4|1500");
        let path = vec![Waypoint { at: AT, time: none }, Waypoint { at: TO, time: second }];
        check(Input::Gesture { fingers: vec![path.clone()] }, 34, "swipe|1|2|3|4|1000");
        check(Input::Gesture { fingers: vec![path; 2] }, 34, "A gesture with several fingers or turns");
        check(Input::Key { code: 4, hold: second }, 34, "keyevent|--longpress|4");
    }

    #[test]
    fn text_is_exact() {
        check(text("-a'b\"c $(id) ; \\ *", None), 24, "text|-a'b\"c $(id) ; \\ *");
        check(text("100%s%%s", None), 34, "text|100%, text|s%%, text|s");
        check(text(&"a".repeat(201), None), 34, &format!("text|{}, text|a", "a".repeat(200)));
        check(text("x", Some(2)), 29, "keyevent|67|67|112|112, text|x");
        check(text("", Some(2)), 34, "keycombination|113|29, keyevent|67");
        check(text("x", Some(0)), 34, "text|x");
        check(text("é", Some(2)), 34, "Nothing was typed: text outside printable ASCII");
    }

    #[test]
    fn refusals_are_never_success_and_never_repeat_text() {
        for (stderr, status, expected) in [
            ("java.lang.SecurityException: requires INJECT_EVENTS permission", 1, "Security settings"),
            ("Killed \n", 137, "Security settings"),
            ("Error: Invalid arguments: secret\nUsage: input", 0, "(typing)"),
        ] {
            let output = Output { stderr: stderr.into(), status: Some(status), ..Output::default() };
            let message = check_sent(Some(&text("secret", None)), &output).unwrap_err().message;
            assert!(message.contains(expected) && !message.contains("secret"), "{message}");
        }
    }
}
