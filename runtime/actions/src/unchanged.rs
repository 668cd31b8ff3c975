//! Whether a screen still says what it said when the owner was asked. Any difference but a clock's counts.

use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};
use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::scene::Detail;
use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};
use tapgate_sandbox::wit::types::Point;

/// In seconds beyond the wait, for a clock that an app updates late. A time that goes up may be another slot of a
/// timetable, so it gets less.
const SLACK_DOWN: i64 = 15;
const SLACK_UP: i64 = 4;

/// Two readings of one picture place its text this many pixels apart.
const JITTER: u32 = 8;

/// `9:30 PM`, `0:04:59`, `4m 59s`, `59 s` or `2 min`. One that is missed makes a yes void, which is safe.
static CLOCK: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r"(?ix) (?<colons> [0-9]{1,3} (?: :[0-9]{2} ){1,2} ) (?: \.[0-9]+ | \s?[ap]m\b )?
        | (?<seconds> (?: [0-9]{1,3} [hm] \s? ){0,2} [0-9]{1,5} ) \s? (?: (?: s | se[ckg] | se[ckg][ou]nd\p{L}* | сек\p{L}* )\b | 秒 | 초 )
        | (?<minutes> [0-9]{1,3} ) \s? (?: (?: mins? | minut\p{L}* | мин\p{L}* )\b | 分 | 분 )",
    )
});

/// Whether `after` says what `before` did, but for clocks, and has the same things at these points.
pub fn is_same_screen(before: &Reading, after: &Reading, points: &[Point], waited: Duration) -> bool {
    let frame = |screen: &Reading| {
        let activity = screen.app.as_ref().and_then(|app| app.activity.clone());
        (screen.display.rotation, screen.display.locked, screen.app_in_front().map(String::from), activity)
    };
    let (old, new) = (compared(before), compared(after));
    let pressed: Vec<usize> = points.iter().filter_map(|at| Touch::At(*at).control(before)).collect();
    // A player's slider moves with its clock.
    let is_playing = old.iter().zip(&new).any(|(old, new)| before.nodes[*old].text != after.nodes[*new].text);
    let is_same = |(old, new): (&usize, &usize)| {
        let is_pressed = before.ancestry(*old).take(4).any(|outer| pressed.contains(&outer));
        let (was, is) = (&before.nodes[*old], &after.nodes[*new]);
        let reads_same = |was: &str, is: &str| was == is || has_only_ticked(was, is, waited, is_pressed);
        let (said, says) = (detail(before, *old), detail(after, *new));
        (&was.class, &was.id, was.traits) == (&is.class, &is.id, is.traits)
            && was.bounds.top.abs_diff(is.bounds.top) <= JITTER
            && (was.text == is.text
                || (!was.traits.contains(Traits::EDITABLE) && reads_same(&was.text, &is.text)))
            && reads_same(&was.description, &is.description)
            && was.hint == is.hint
            && (said == says
                || is_progress(was)
                || (is_playing && !is_pressed && was.class.ends_with("SeekBar")))
    };
    // A banner is not compared, and may come between a finger and its button.
    let under = |screen: &Reading, compared: &[usize], at: Point| {
        let rank = Touch::At(at).control(screen).and_then(|control| compared.binary_search(&control).ok());
        rank.ok_or_else(|| Touch::At(at).name(screen))
    };
    frame(before) == frame(after)
        && old.len() == new.len()
        && old.iter().zip(&new).all(is_same)
        && points.iter().all(|at| under(before, &old, *at) == under(after, &new, *at))
}

/// The labels and controls, without those of the bars and the keyboard.
fn compared(screen: &Reading) -> Vec<usize> {
    let counts = |node: &Node| {
        let window = &screen.windows[node.window as usize];
        let acts = Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::CHECKABLE | Traits::EDITABLE;
        let says_something = !(node.text.is_empty() && node.description.is_empty());
        (window.active || matches!(window.kind, WindowKind::Application | WindowKind::Overlay))
            && (says_something
                || node.traits.intersects(acts | Traits::FOCUSED)
                || node.class.ends_with("SeekBar"))
    };
    (0..screen.nodes.len()).filter(|node| counts(&screen.nodes[*node])).collect()
}

/// A countdown often has a bar that runs out beside it.
fn is_progress(node: &Node) -> bool {
    node.class.ends_with("ProgressBar")
}

fn detail(screen: &Reading, node: usize) -> Option<(&str, Option<f32>)> {
    let Detail { state, range, .. } =
        screen.extras.details.iter().find(|detail| detail.node as usize == node)?;
    Some((state, range.map(|range| range.value)))
}

/// Whether the texts differ only in times, and as the wait explains. What is about to be pressed may only count down.
fn has_only_ticked(was: &str, is: &str, waited: Duration, is_pressed: bool) -> bool {
    let Ok(clock) = &*CLOCK else { return false };
    let seconds = i64::try_from(waited.as_secs()).unwrap_or(0);
    let minutes = seconds / 60 + 1;
    let has_ticked = |(was, is): (Captures, Captures)| {
        let change = |kind: &str| {
            let value = |time: &Captures| {
                let parts = time.name(kind)?.as_str().split(|sign: char| !sign.is_ascii_digit());
                Some(parts.flat_map(str::parse::<i64>).fold(0, |sum, part| sum * 60 + part))
            };
            Some((value(&was)?, value(&is)? - value(&was)?))
        };
        let runs =
            |by: i64, down: i64, up: i64| (-down..0).contains(&by) || (!is_pressed && (1..=up).contains(&by));
        match (change("colons"), change("seconds"), change("minutes")) {
            _ if was[0] == is[0] => true,
            // A time of day goes round from 12:59 to 1:00, and from 23:59 to 0:00.
            (Some((from, by)), ..)
                if by < 0
                    && from % 60 + minutes >= 60
                    && [720, 1440].iter().any(|round| runs(by + round, 0, minutes)) =>
            {
                true
            }
            (Some((_, by)), ..) if was["colons"].len() > "00:00".len() => {
                runs(by, seconds + 60, seconds + 60)
            }
            (Some((_, by)), ..) => runs(by, seconds + SLACK_DOWN, seconds + SLACK_UP),
            (_, Some((_, by)), _) => runs(by, seconds + 60, seconds + 60),
            (.., Some((_, by))) => runs(by, minutes, minutes),
            _ => false,
        }
    };
    clock.split(was).eq(clock.split(is))
        && clock.captures_iter(was).zip(clock.captures_iter(is)).all(has_ticked)
}
