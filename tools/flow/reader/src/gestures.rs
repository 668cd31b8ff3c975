//! The commands that swipe and press keys.

use crate::fields::Fields;
use crate::flow::Reader;
use crate::selector::settle_ms;
use crate::yaml::{Mistake, Node, Result, mistake};
use crate::{Action, Direction, Search, Stroke, Swipe, coordinates};

const SWIPE_MS: u32 = 400;

const DIRECTIONS: [(&str, Direction); 4] = [
    ("UP", Direction::Up),
    ("DOWN", Direction::Down),
    ("LEFT", Direction::Left),
    ("RIGHT", Direction::Right),
];

/// To scroll down, the finger goes up.
const SCROLLS: [(&str, Direction); 4] = [
    ("UP", Direction::Down),
    ("DOWN", Direction::Up),
    ("LEFT", Direction::Right),
    ("RIGHT", Direction::Left),
];

/// `pressKey`'s names, with Android's codes.
pub const KEYS: [(&str, u32); 30] = [
    ("Enter", 66),
    ("Backspace", 67),
    ("Back", 4),
    ("Home", 3),
    ("Lock", 276),
    ("Volume Up", 24),
    ("Volume Down", 25),
    ("Escape", 111),
    ("Power", 26),
    ("Tab", 61),
    ("Remote Dpad Up", 19),
    ("Remote Dpad Down", 20),
    ("Remote Dpad Left", 21),
    ("Remote Dpad Right", 22),
    ("Remote Dpad Center", 23),
    ("Remote Media Play Pause", 85),
    ("Remote Media Stop", 86),
    ("Remote Media Next", 87),
    ("Remote Media Previous", 88),
    ("Remote Media Rewind", 89),
    ("Remote Media Fast Forward", 90),
    ("Remote System Navigation Up", 280),
    ("Remote System Navigation Down", 281),
    ("Remote Button A", 96),
    ("Remote Button B", 97),
    ("Remote Menu", 82),
    ("TV Input", 178),
    ("TV Input HDMI 1", 243),
    ("TV Input HDMI 2", 244),
    ("TV Input HDMI 3", 245),
];

pub fn scroll() -> Action {
    Action::Swipe(Swipe { stroke: Stroke::Across(Direction::Up), duration_ms: SWIPE_MS, settle_ms: None })
}

impl Reader<'_> {
    /// With whether its element is optional.
    pub fn swipe(&mut self, fields: &Fields) -> Result<(Action, bool)> {
        let direction = fields.get("direction", |node| node.exact_word(&DIRECTIONS))?;
        let ends = (fields.get("start", point)?, fields.get("end", point)?);
        let (stroke, is_optional) = match (direction, ends) {
            (Some(direction), (None, None)) => match fields.get("from", |node| self.aim(node))? {
                Some(aim) => {
                    (Stroke::From(aim.selector.into(), aim.tap.point, direction), aim.tap.is_optional)
                }
                None => (Stroke::Across(direction), false),
            },
            (None, (Some(start), Some(end))) if start.contains('%') == end.contains('%') => {
                (Stroke::Between(start, end), false)
            }
            _ => {
                let message = "`swipe` takes a `direction`, or else a `start` and an `end` that are both in percent or both in pixels.";
                return mistake(fields.line, message);
            }
        };
        let duration_ms = fields.or("duration", SWIPE_MS, |node| Ok(node.whole()?.max(0).unsigned_abs()))?;
        // Of a swipe with no element, Maestro passes over what it cannot read.
        let settle_ms = settle_ms(fields)
            .or_else(|odd| if let Stroke::From(..) = stroke { Err(odd) } else { Ok(None) })?;
        Ok((Action::Swipe(Swipe { stroke, duration_ms, settle_ms }), is_optional))
    }

    /// With whether its element is optional.
    pub fn search(&mut self, fields: &Fields) -> Result<(Action, bool)> {
        let aim = fields.need("element", |node| self.aim(node))?;
        // Android gives only the part of an element that shows, so all of that is always in view.
        fields.get("visibilityPercentage", Node::whole)?;
        let search = Search {
            selector: aim.selector,
            direction: fields.or("direction", Direction::Up, |node| node.word(&SCROLLS))?,
            timeout: fields.or("timeout", "20000".into(), Node::text)?,
            speed: fields.or("speed", "40".into(), Node::text)?,
            centres: fields.flag("centerElement")?,
            settle_ms: settle_ms(fields)?,
        };
        Ok((Action::ScrollUntilVisible(search), aim.tap.is_optional))
    }
}

fn point(node: &Node) -> Result<String> {
    let point = node.text()?;
    coordinates(&point).map_err(|message| Mistake { line: node.line, message })?;
    Ok(point)
}
