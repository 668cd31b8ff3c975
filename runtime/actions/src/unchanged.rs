//! Whether a screen still says what it said when the owner was asked. Any difference but a clock's counts.

use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};
use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::scene::Detail;
use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};
use tapgate_sandbox::wit::types::Point;

/// Beyond the wait, for a clock that an app updates late. Less than the step between two slots in a timetable.
const CLOCK_SLACK: u64 = 14;

/// Two readings of one picture place its text this many pixels apart.
const JITTER: u32 = 8;

/// `9:30`, `0:04:59` or `59 s`. One that is missed makes a yes void, which is safe.
static CLOCK: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-9]{2})(?:\.[0-9]+)?|([0-9]{1,5})\s?(?:(?:s|se[ckg]|se[ckg][ou]nd\p{L}*|сек\p{L}*)\b|秒|초)|([0-9]{1,3})\s?(?:(?:min|mins|minut\p{L}*|мин\p{L}*)\b|分|분)",
    )
});

/// Whether `after` says what `before` did, but for clocks, and has the same things at these points.
pub fn is_same_screen(before: &Reading, after: &Reading, points: &[Point], waited: Duration) -> bool {
    let frame = |screen: &Reading| {
        let activity = screen.app.as_ref().and_then(|app| app.activity.clone());
        (screen.display.rotation, screen.display.locked, screen.app_in_front().map(String::from), activity)
    };
    let (old, new) = (compared(before), compared(after));
    let is_same = |(old, new): (&usize, &usize)| {
        let (was, is) = (&before.nodes[*old], &after.nodes[*new]);
        let reads_same = |was: &str, is: &str| was == is || has_only_ticked(was, is, waited.as_secs());
        let (said, says) = (detail(before, *old), detail(after, *new));
        (&was.class, &was.id, was.traits) == (&is.class, &is.id, is.traits)
            && was.bounds.top.abs_diff(is.bounds.top) <= JITTER
            && (was.text == is.text
                || (!was.traits.contains(Traits::EDITABLE) && reads_same(&was.text, &is.text)))
            && reads_same(&was.description, &is.description)
            && was.hint == is.hint
            && (is_progress(was) || said == says)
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

/// Whether the texts differ only in times, and by no more than the wait explains.
fn has_only_ticked(was: &str, is: &str, seconds: u64) -> bool {
    let Ok(clock) = &*CLOCK else { return false };
    let is_near = |(was, is): (Captures, Captures)| {
        let number =
            |time: &Captures, group| time.get(group).and_then(|digits| digits.as_str().parse::<u64>().ok());
        let value = |time: &Captures| {
            let [hours, high, low, seconds, minutes] =
                [1, 2, 3, 4, 5].map(|group| number(time, group).unwrap_or(0));
            3600 * hours + 60 * (high + minutes) + low + seconds
        };
        // With two parts it may count minutes, and go round at noon. Minutes alone change by a whole one.
        let apart = value(&was).abs_diff(value(&is));
        let is_time_of_day = was.get(1).is_none() && was.get(2).is_some();
        let apart =
            if is_time_of_day { apart.min(apart.abs_diff(720)).min(apart.abs_diff(1440)) } else { apart };
        apart <= seconds + if is_time_of_day { CLOCK_SLACK } else { 60 }
    };
    clock.split(was).eq(clock.split(is)) && clock.captures_iter(was).zip(clock.captures_iter(is)).all(is_near)
}
