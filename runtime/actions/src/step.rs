//! One input, and the ways in which it may press something.

use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::types::Point;

/// Android takes a finger that strays less than about this for a tap.
pub(crate) const TOUCH_SLOP: u32 = 40;

pub(crate) const ENTER: u32 = 66;
pub(crate) const MOVE_END: u32 = 123;
const SPACE: u32 = 62;

/// Android's shortest.
const LONG_PRESS_MS: u32 = 400;

#[derive(Clone, Debug)]
pub enum Step {
    Tap {
        at: Point,
        count: u32,
        hold_ms: u32,
    },
    /// One path for each finger, none of them empty. `hold_ms` is 0, or how long a finger makes a long press at its start.
    Strokes {
        paths: Vec<Vec<Point>>,
        hold_ms: u32,
    },
    Key {
        code: u32,
        hold_ms: u32,
    },
    Text {
        text: String,
        replace: bool,
    },
    Secret {
        name: String,
        replace: bool,
    },
    Slide {
        at: Point,
        value: f32,
    },
    PressTrackball,
    RollTrackball {
        dx: i32,
        dy: i32,
    },
    /// Only in a plan: any number of swipes that press nothing, along the axis of the one before.
    MoreSwipes,
}

#[derive(Clone, Copy)]
pub(crate) enum Contact {
    Tap(Point),
    Stroke(Point, Point),
    /// Presses the control that has focus, or submits the field that does.
    Enter,
    /// Presses the control that has focus, and is only a character in a field.
    Space,
    /// Submits a form, from wherever the focus has got to.
    Submit,
}

impl Step {
    /// Each finger's path has the time of each point, in ms.
    pub fn strokes(fingers: &[Vec<(Point, u32)>]) -> Self {
        let paths = fingers.iter().map(|path| path.iter().map(|(at, _)| *at).collect()).collect();
        let longest = fingers.iter().map(|path| time_at_start(path)).max();
        Self::Strokes { paths, hold_ms: longest.filter(|held| *held >= LONG_PRESS_MS).unwrap_or(0) }
    }

    /// Where fingers go down.
    pub fn points(&self) -> Vec<Point> {
        match self {
            Self::Tap { at, .. } | Self::Slide { at, .. } => vec![*at],
            Self::Strokes { paths, .. } => paths.iter().map(|path| path[0]).collect(),
            _ => Vec::new(),
        }
    }

    /// Where it taps.
    pub fn tapped(&self) -> Option<Point> {
        self.contacts()
            .into_iter()
            .find_map(|contact| if let Contact::Tap(at) = contact { Some(at) } else { None })
    }

    /// The control that it presses.
    pub fn target(&self, screen: &Reading) -> Option<usize> {
        let focused = || matches!(self.contacts()[..], [Contact::Enter]).then_some(Touch::Focused);
        self.tapped().map(Touch::At).or_else(focused)?.control(screen)
    }

    /// Whether it is typed text by another way.
    pub fn is_character_key(&self) -> bool {
        // Digits, letters, punctuation and the number pad.
        matches!(self, Self::Key { code: 7..=18 | 29..=56 | 68..=77 | 81 | 144..=159 | 161..=163, .. })
    }

    pub(crate) fn edits_text(&self) -> bool {
        // Clear, space, backspace, delete, cut and paste.
        self.is_character_key()
            || matches!(self, Self::Key { code: 28 | SPACE | 67 | 112 | 277 | 279, .. })
            || matches!(self, Self::Text { .. } | Self::Secret { .. })
    }

    pub(crate) fn contacts(&self) -> Vec<Contact> {
        match self {
            Self::Tap { at, .. } | Self::Slide { at, .. } => vec![Contact::Tap(*at)],
            Self::Strokes { paths, hold_ms } => {
                paths.iter().flat_map(|path| contacts_of(path, *hold_ms)).collect()
            }
            // A tab moves the focus, and a line break is the enter key.
            Self::Text { text, .. } if text.contains(['\n', '\t']) => vec![Contact::Submit],
            Self::Text { text, .. } if text.contains(' ') => vec![Contact::Space],
            Self::Key { code: SPACE, .. } => vec![Contact::Space],
            Self::Key { code, .. } if !self.edits_text() && !presses_nothing(*code) => vec![Contact::Enter],
            Self::PressTrackball => vec![Contact::Enter],
            _ => Vec::new(),
        }
    }

    /// `Some(true)` for one finger that goes up or down, and `Some(false)` for one that goes sideways.
    pub(crate) fn is_upright_swipe(&self) -> Option<bool> {
        match (self, &self.contacts()[..]) {
            (Self::Strokes { hold_ms: 0, .. }, [Contact::Stroke(start, end)]) => {
                Some(is_upright(*start, *end))
            }
            _ => None,
        }
    }
}

pub(crate) fn is_upright(start: Point, end: Point) -> bool {
    start.y.abs_diff(end.y) > start.x.abs_diff(end.x)
}

/// It goes too little sideways to move a thumb along its track.
pub(crate) fn only_goes_upright(start: Point, end: Point) -> bool {
    is_upright(start, end) && start.x.abs_diff(end.x) < 5 * TOUCH_SLOP
}

pub(crate) fn distance(one: Point, other: Point) -> u32 {
    one.x.abs_diff(other.x).max(one.y.abs_diff(other.y))
}

/// A finger that rests at its start or comes back there may press what is there, wherever it went.
fn contacts_of(path: &[Point], hold_ms: u32) -> impl Iterator<Item = Contact> {
    let start = path[0];
    let away = || path.iter().copied().filter(|point| distance(start, *point) >= TOUCH_SLOP);
    let farthest = away().max_by_key(|point| distance(start, *point));
    let widest = away().max_by_key(|point| start.x.abs_diff(point.x));
    let widest =
        widest.filter(|widest| farthest.is_some_and(|farthest| farthest.x.abs_diff(widest.x) >= TOUCH_SLOP));
    let presses = hold_ms > 0 || distance(start, path[path.len() - 1]) < TOUCH_SLOP;
    let strokes = farthest.into_iter().chain(widest).map(move |end| Contact::Stroke(start, end));
    presses.then_some(Contact::Tap(start)).into_iter().chain(strokes)
}

/// How long a finger takes to get out of the reach of a tap.
fn time_at_start(path: &[(Point, u32)]) -> u32 {
    let (start, began) = path[0];
    let leaving = path.array_windows().find(|[_, (to, _)]| distance(start, *to) >= TOUCH_SLOP);
    let left = leaving.map_or(path[path.len() - 1].1, |&[(from, since), (to, until)]| {
        let (near, far) = (distance(start, from), distance(start, to));
        since + (until - since) * (TOUCH_SLOP - near) / (far - near)
    });
    left - began
}

/// Android lets a game pad's buttons stand in for enter, and an app can do so with any key. So only these are
/// known not to: home, back, arrows, volume, power, modifiers, tab, menu, media, paging, escape, recents, sleep and wake.
fn presses_nothing(code: u32) -> bool {
    matches!(code, 3 | 4 | 19..=22 | 24..=26 | 57..=61 | 82 | 85..=93 | 111 | 113..=123 | 126 | 127 | 164 | 187 | 223 | 224)
}
