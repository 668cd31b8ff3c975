//! Turning a picker's wheel. It shows its value in a field, with a button above and below for each neighbour.

use tapgate_host_api::text::{normalized, quoted};
use tapgate_host_api::{Phone, Point, Result, Screen, Traits, host};

use crate::stroke::drag;
use crate::value::same_node;

/// More than a wheel of names has, or than a wheel of numbers takes in long strokes.
const MOST_MOVES: usize = 70;

struct Wheel {
    node: usize,
    value: String,
    /// The button and its text.
    previous: Option<(usize, String)>,
    next: Option<(usize, String)>,
}

/// Looks after every move, so a wheel that wraps, skips or flings still ends on the value or says that it did not.
pub fn turn(phone: &Phone, before: &Screen, picker: usize, wanted: &str) -> Result<(Screen, String)> {
    let mut screen = phone.screen()?;
    let mut seen: Vec<String> = Vec::new();
    let (mut forward, mut has_turned_back) = (true, false);
    // A wheel that is slowing down shows one value for longer than it takes a screen to count as still.
    let mut may_coast = false;
    for _ in 0..MOST_MOVES {
        let Some(wheel) = same_node(before, picker, &screen).and_then(|node| Wheel::of(&screen, node)) else {
            return Err(phone.failure_on(&screen, "The picker shows no value to go by. Use `swipe` on it."));
        };
        if is_same(&wheel.value, wanted) {
            if !std::mem::take(&mut may_coast) {
                return Ok((screen, quoted(&wheel.value)));
            }
            screen = phone.settle(Some(&screen))?;
            continue;
        }
        let rows = wheel.rows_to(wanted);
        if rows.is_none() && forward && wheel.next.is_none() {
            (forward, has_turned_back) = (false, true);
            seen.clear();
        }
        // Coming back to a value means that the wheel has gone round, or to and fro about a value that it lacks.
        let is_stuck =
            seen.iter().filter(|value| **value == wheel.value).count() > usize::from(rows.is_some());
        let rows = rows.unwrap_or(if has_turned_back { -1 } else { 1 });
        let neighbour = if rows > 0 { &wheel.next } else { &wheel.previous };
        let Some((button, _)) = neighbour.as_ref().filter(|_| !is_stuck) else { break };
        if rows.abs() > 2 && phone.notices_changes() {
            wheel.drag(phone, &screen, rows)?;
            may_coast = true;
        } else {
            host::input::tap(screen.touch_point(*button)?, 1, 0)?;
        }
        seen.push(wheel.value);
        screen = phone.settle(Some(&screen))?;
    }
    let moved = if seen.is_empty() && !has_turned_back {
        ""
    } else {
        " It was turned in the search, and is not as it was."
    };
    Err(phone.failure_on(&screen, &format!("The picker does not come to {}.{moved}", quoted(wanted))))
}

impl Wheel {
    fn of(screen: &Screen, node: usize) -> Option<Self> {
        let nodes = screen.nodes();
        let field = screen
            .subtree(node)
            .find(|inner| nodes[*inner].has(Traits::EDITABLE) || nodes[*inner].class.ends_with("EditText"))?;
        let buttons = || screen.subtree(node).filter(|inner| nodes[*inner].class.ends_with("Button"));
        let middle = nodes[field].bounds.center().y;
        let neighbour = |is_below: bool| {
            let button = buttons().find(|button| (nodes[*button].bounds.center().y > middle) == is_below)?;
            Some((button, nodes[button].text.clone()))
        };
        Some(Self {
            node,
            value: nodes[field].text.clone(),
            previous: neighbour(false),
            next: neighbour(true),
        })
    }

    /// How many rows further down the value is, where that can be told.
    fn rows_to(&self, wanted: &str) -> Option<i32> {
        let neighbours = [(1, &self.next), (-1, &self.previous)];
        let texts =
            neighbours.into_iter().filter_map(|(side, neighbour)| Some((side, &neighbour.as_ref()?.1)));
        if let Some((side, _)) = texts.clone().find(|(_, text)| is_same(text, wanted)) {
            return Some(side);
        }
        let (now, wanted) = (number(&self.value)?, number(wanted)?);
        // Where the wheel wraps, one neighbour is its other end.
        let steps = texts.filter_map(|(side, text)| Some((number(text)? - now) * f64::from(side)));
        let step = steps.filter(|step| *step != 0.0).min_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let rows = (wanted - now) / step;
        Some((rows.abs().round().max(1.0) * rows.signum()) as i32)
    }

    /// The finger may leave the wheel, and goes as far as the display allows.
    fn drag(&self, phone: &Phone, screen: &Screen, rows: i32) -> Result<()> {
        let area = screen.reachable_area(self.node)?;
        let start = area.at(0.5, if rows > 0 { 0.9 } else { 0.1 });
        let row_height = screen.nodes()[self.node].bounds.height() / 3;
        let end = Point { x: start.x, y: start.y.saturating_sub(rows.saturating_mul(row_height)) };
        drag(phone, (start, screen.display().bounds().clamp(end)))
    }
}

/// "05" is 5.
fn is_same(shown: &str, wanted: &str) -> bool {
    normalized(shown) == normalized(wanted)
        || number(shown).is_some_and(|shown| Some(shown) == number(wanted))
}

fn number(text: &str) -> Option<f64> {
    normalized(text).parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_to_a_value_follows_from_the_neighbours() {
        let rows = |[previous, value, next]: [&str; 3], wanted| {
            let neighbour = |text: &str| Some((0, text.to_owned()));
            Wheel { node: 0, value: value.into(), previous: neighbour(previous), next: neighbour(next) }
                .rows_to(wanted)
        };
        assert_eq!(rows(["2023", "2024", "2025"], "1990"), Some(-34));
        assert_eq!(rows(["55", "00", "05"], "30"), Some(6));
        assert_eq!(rows(["9", "8", "7"], "2"), Some(6));
        assert_eq!(rows(["Jan", "Feb", "Mar"], "jan"), Some(-1));
        assert_eq!(rows(["Jan", "Feb", "Mar"], "Oct"), None);
    }
}
