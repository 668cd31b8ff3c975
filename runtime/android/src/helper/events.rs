//! Touches and key presses as the events that Android expects, with times in milliseconds from the start.

use std::collections::BTreeSet;
use std::time::Duration;

use super::request::milliseconds;
use crate::input::TAP_GAP;
use crate::{Error, Point, Result, Waypoint};

pub(super) struct Motion {
    pub(super) time: u32,
    pub(super) action: u32,
    /// Every finger that is down, by rising id.
    pub(super) pointers: Vec<(u8, Point)>,
}

pub(super) struct KeyEvent {
    pub(super) time: u32,
    pub(super) action: u8,
    pub(super) code: u32,
    pub(super) repeat: u32,
    pub(super) flags: u32,
}

const DOWN: u8 = 0;
const UP: u8 = 1;
const MOVE: u32 = 2;
const POINTER_DOWN: u32 = 5;
const POINTER_UP: u32 = 6;
const POINTER_INDEX_SHIFT: u32 = 8;
const FLAG_LONG_PRESS: u32 = 0x80;

/// One move for each frame at 60 Hz.
const MOVE_INTERVAL: usize = 16;
/// Android's own key repeat, which it does not apply to injected keys.
const REPEAT_DELAY: u32 = 400;
const REPEAT_INTERVAL: usize = 50;
/// As many as a touchscreen follows.
pub(super) const MAX_FINGERS: u8 = 10;
/// Far more than a signature takes, and few enough that following them costs nothing.
const MAX_WAYPOINTS: usize = 5_000;

pub(super) fn taps(at: Point, count: u32, hold: Duration) -> Result<Vec<Motion>> {
    let tap = |place| {
        [Duration::ZERO, hold].map(|time| Waypoint { at, time: (hold + TAP_GAP) * place + time }).into()
    };
    gesture(&(0..count).map(tap).collect::<Vec<_>>())
}

pub(super) fn swipe(from: Point, to: Point, duration: Duration, hold: Duration) -> Result<Vec<Motion>> {
    let path = [(from, Duration::ZERO), (from, hold), (to, hold + duration)];
    gesture(&[path.map(|(at, time)| Waypoint { at, time }).into()])
}

pub(super) fn gesture(fingers: &[Vec<Waypoint>]) -> Result<Vec<Motion>> {
    let waypoints = || fingers.iter().flatten();
    let is_path = |path: &Vec<Waypoint>| !path.is_empty() && path.is_sorted_by_key(|point| point.time);
    if !fingers.iter().all(is_path) || waypoints().count() > MAX_WAYPOINTS {
        return Err(Error::unsupported(format!(
            "Give each finger at least one point, in order of time, and at most {MAX_WAYPOINTS} points in all."
        )));
    }
    let mut times: BTreeSet<u32> = waypoints().map(time_of).collect();
    times.extend((0..times.last().copied().unwrap_or(0)).step_by(MOVE_INTERVAL));
    let mut hand = Hand::default();
    for time in times {
        hand.advance(time);
        for path in fingers.iter().filter(|path| time_of(&path[0]) == time) {
            hand.press(path, time)?;
        }
        // A tap is over in the instant that it began.
        hand.advance(time);
    }
    Ok(hand.motions)
}

pub(super) fn key_press(code: u32, hold: Duration) -> Vec<KeyEvent> {
    let end = milliseconds(hold);
    let downs = std::iter::once(0).chain((REPEAT_DELAY..=end).step_by(REPEAT_INTERVAL));
    let down = |(repeat, time)| KeyEvent {
        time,
        action: DOWN,
        code,
        repeat,
        flags: if repeat == 1 { FLAG_LONG_PRESS } else { 0 },
    };
    (0..)
        .zip(downs)
        .map(down)
        .chain([KeyEvent { time: end, action: UP, code, repeat: 0, flags: 0 }])
        .collect()
}

#[derive(Default)]
struct Hand<'a> {
    /// By rising id.
    down: Vec<Finger<'a>>,
    motions: Vec<Motion>,
}

struct Finger<'a> {
    id: u8,
    at: Point,
    path: &'a [Waypoint],
}

impl<'a> Hand<'a> {
    /// A new finger takes the lowest free id, as on a real touchscreen.
    fn press(&mut self, path: &'a [Waypoint], time: u32) -> Result<()> {
        let id =
            (0..MAX_FINGERS).find(|&id| self.down.iter().all(|finger| finger.id != id)).ok_or_else(|| {
                Error::unsupported(format!(
                    "At most {MAX_FINGERS} fingers can touch the screen at once. Use fewer."
                ))
            })?;
        self.down.insert(id.into(), Finger { id, at: path[0].at, path });
        self.report_finger(time, id.into(), DOWN, POINTER_DOWN);
        Ok(())
    }

    /// Moves the fingers that are down, and lifts those whose paths have ended.
    fn advance(&mut self, time: u32) {
        let mut moved = false;
        for finger in &mut self.down {
            let at = position(finger.path, time);
            moved |= std::mem::replace(&mut finger.at, at) != at;
        }
        if moved {
            self.report(time, MOVE);
        }
        let has_ended = |finger: &Finger| finger.path.last().is_none_or(|last| time_of(last) <= time);
        while let Some(index) = self.down.iter().rposition(has_ended) {
            self.report_finger(time, index, UP, POINTER_UP);
            self.down.remove(index);
        }
    }

    /// Among several fingers, the action names the place of the one that acts, not its id.
    fn report_finger(&mut self, time: u32, index: usize, alone: u8, among_others: u32) {
        let indexed = among_others | (index as u32) << POINTER_INDEX_SHIFT;
        self.report(time, if self.down.len() == 1 { alone.into() } else { indexed });
    }

    fn report(&mut self, time: u32, action: u32) {
        let pointers = self.down.iter().map(|finger| (finger.id, finger.at)).collect();
        self.motions.push(Motion { time, action, pointers });
    }
}

/// For a path that has begun by `time`.
fn position(path: &[Waypoint], time: u32) -> Point {
    let reached = path.partition_point(|point| time_of(point) <= time);
    let from = &path[reached - 1];
    let Some(to) = path.get(reached) else { return from.at };
    let share = f64::from(time - time_of(from)) / f64::from(time_of(to) - time_of(from));
    let between =
        |from: i32, to: i32| (f64::from(from) * (1.0 - share) + f64::from(to) * share).round() as i32;
    Point { x: between(from.at.x, to.at.x), y: between(from.at.y, to.at.y) }
}

fn time_of(point: &Waypoint) -> u32 {
    milliseconds(point.time)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: i32) -> Point {
        Point { x, y: 0 }
    }

    fn ms(time: u64) -> Duration {
        Duration::from_millis(time)
    }

    fn path(points: &[(u64, i32)]) -> Vec<Waypoint> {
        points.iter().map(|&(time, x)| Waypoint { at: at(x), time: ms(time) }).collect()
    }

    /// Motions as `time action id@x …`, with the action in hex.
    #[track_caller]
    fn check(motions: Result<Vec<Motion>>, expected: &str) {
        let describe = |Motion { time, action, pointers }: &Motion| {
            let pointers: String = pointers.iter().map(|(id, at)| format!(" {id}@{}", at.x)).collect();
            format!("{time} {action:x}{pointers}")
        };
        let found = motions.map(|motions| motions.iter().map(describe).collect::<Vec<_>>().join(", "));
        assert_eq!(found.as_deref().unwrap_or("refused"), expected);
    }

    #[test]
    fn one_finger() {
        check(taps(at(5), 1, ms(0)), "0 0 0@5, 0 1 0@5");
        check(taps(at(5), 2, ms(30)), "0 0 0@5, 30 1 0@5, 130 0 0@5, 160 1 0@5");
        check(swipe(at(0), at(80), ms(40), ms(0)), "0 0 0@0, 16 2 0@32, 32 2 0@64, 40 2 0@80, 40 1 0@80");
        check(swipe(at(0), at(20), ms(20), ms(500)), "0 0 0@0, 512 2 0@12, 520 2 0@20, 520 1 0@20");
        check(swipe(at(0), at(9), ms(0), ms(0)), "0 0 0@0, 0 2 0@9, 0 1 0@9");
    }

    #[test]
    fn several_fingers() {
        check(
            gesture(&[path(&[(0, 4), (10, 0)]), path(&[(0, 6), (10, 9)])]),
            "0 0 0@4, 0 105 0@4 1@6, 10 2 0@0 1@9, 10 106 0@0 1@9, 10 1 0@0",
        );
        check(
            gesture(&[path(&[(0, 1), (2, 1)]), path(&[(1, 2), (5, 2)]), path(&[(3, 3), (4, 3)])]),
            "0 0 0@1, 1 105 0@1 1@2, 2 6 0@1 1@2, 3 5 0@3 1@2, 4 6 0@3 1@2, 5 1 1@2",
        );
        check(gesture(&vec![path(&[(0, 1), (5, 1)]); 11]), "refused");
        check(gesture(&[path(&[(5, 1), (0, 1)])]), "refused");
        check(gesture(&[path(&[])]), "refused");
    }

    #[test]
    fn a_held_key_repeats() {
        let events = |hold| {
            key_press(4, ms(hold))
                .iter()
                .map(|key| (key.time, key.action, key.repeat, key.flags))
                .collect::<Vec<_>>()
        };
        assert_eq!(events(0), [(0, DOWN, 0, 0), (0, UP, 0, 0)]);
        assert_eq!(
            events(460),
            [(0, DOWN, 0, 0), (400, DOWN, 1, FLAG_LONG_PRESS), (450, DOWN, 2, 0), (460, UP, 0, 0)]
        );
    }
}
