//! Taps and swipes, at the places that Maestro chooses, and never on what covers their element.

use std::time::{Duration, Instant};

use tapgate_flows::{Direction, Search, Stroke, Swipe, Tap, coordinates};
use tapgate_host_api::host::input;
use tapgate_host_api::{Error, Point, Rect, Screen};

use crate::failure::{Failure, Result};
use crate::finding::{ABSENCE, Seen, first, missing};
use crate::runner::Runner;
use crate::select::{Query, shown_bounds};

const LONG_PRESS_MS: u32 = 3000;

/// A list that ends cannot bring its last rows to the middle, so Maestro tries only this often.
const CENTRING_SWIPES: u32 = 5;

/// Numbers in pixels, or in percent if that is true.
type Offset = ([i32; 2], bool);

impl Runner<'_> {
    pub fn tap(&mut self, tap: &Tap) -> Result<()> {
        let offset = tap.point.as_deref().map(|point| self.offset(point)).transpose()?;
        let query = tap.selector.as_ref().map(|selector| self.query(selector)).transpose()?;
        let aim = |screen: &Screen| match &query {
            Some(query) => aim(query, offset, screen),
            None => Ok(on_screen(screen, offset.unwrap_or_default())),
        };
        let (_, at) = self.find_at_rest(tap.is_optional, tap.settle_ms, aim)?;
        self.touch(tap, at)?;
        if tap.retries_if_unchanged && !self.watch.is_answered() {
            let before = self.watch.look()?;
            if self.watch.ready(tap.settle_ms)?.looks_like(&before) {
                self.touch(tap, at)?;
            }
        }
        Ok(())
    }

    pub fn swipe(
        &mut self,
        Swipe { stroke, duration_ms, settle_ms }: &Swipe,
        is_optional: bool,
    ) -> Result<()> {
        let ends = match stroke {
            Stroke::Across(direction) => {
                let start = match direction {
                    Direction::Up => [50, 50],
                    Direction::Down => [50, 20],
                    Direction::Left => [90, 50],
                    Direction::Right => [10, 50],
                };
                let screen = self.watch.ready(*settle_ms)?;
                towards(&screen, on_screen(&screen, (start, true)), *direction)
            }
            Stroke::From(selector, point, direction) => {
                let (query, offset) =
                    (self.query(selector)?, point.as_deref().map(|point| self.offset(point)).transpose()?);
                let (screen, start) =
                    self.find_at_rest(is_optional, *settle_ms, |screen| aim(&query, offset, screen))?;
                towards(&screen, start, *direction)
            }
            Stroke::Between(start, end) => {
                let (ends, screen) =
                    ([self.offset(start)?, self.offset(end)?], self.watch.ready(*settle_ms)?);
                ends.map(|end| screen.display().bounds().clamp(on_screen(&screen, end)))
            }
        };
        self.stroke(ends, *duration_ms, *settle_ms)
    }

    pub fn scroll_until_visible(&mut self, search: &Search) -> Result<()> {
        let (query, speed) = (self.query(&search.selector)?, self.number("speed", &search.speed)?);
        let duration_ms = if speed > 100.0 { 40 } else { (10.0 * (100.0 - speed)) as u32 + 1 };
        let deadline = Instant::now() + self.duration("timeout", &search.timeout)?;
        let (mut extra_swipes, mut has_moved) = (0, false);
        loop {
            // A page that has just opened, or a list at its end, may be about to show it.
            let patience = if has_moved { Instant::now() } else { self.watch.interacted + ABSENCE };
            let found = self.poll(patience, |screen| first(&query, screen))?;
            if let Ok((screen, node)) = &found {
                let is_placed = match search.centres {
                    true => {
                        extra_swipes >= CENTRING_SWIPES || is_near_centre(screen, *node, search.direction)
                    }
                    // Maestro would stop here, and its next tap would land on the bar that hides the element.
                    false => extra_swipes >= 1 || screen.reachable_area(*node).is_ok(),
                };
                if is_placed {
                    return Ok(());
                }
                extra_swipes += 1;
            }
            let screen = self.watch.ready(search.settle_ms)?;
            if found.is_err() && first(&query, &screen).is_ok() {
                continue;
            }
            self.stroke(
                towards(&screen, on_screen(&screen, ([50, 50], true)), search.direction),
                duration_ms,
                search.settle_ms,
            )?;
            has_moved = self.watch.is_answered();
            if Instant::now() >= deadline {
                return Err(Failure::unmet(missing(&query, &*self.watch.look()?)));
            }
        }
    }

    pub fn touch(&mut self, tap: &Tap, at: Point) -> Result<()> {
        let (count, hold_ms) = if tap.is_long { (1, LONG_PRESS_MS) } else { (tap.count, 0) };
        let mut due = Instant::now();
        for _ in 0..count {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            due = Instant::now() + Duration::from_millis(tap.delay_ms.into());
            input::tap(at, 1, hold_ms)?;
        }
        Ok(self.watch.settle(tap.settle_ms).map(drop)?)
    }

    fn stroke(&mut self, [start, end]: [Point; 2], duration_ms: u32, settle_ms: Option<u32>) -> Result<()> {
        input::swipe(start, end, duration_ms, 0)?;
        Ok(self.watch.settle(settle_ms).map(drop)?)
    }

    fn offset(&mut self, written: &str) -> Result<Offset> {
        coordinates(&self.text(written)?).map_err(Failure::unmet)
    }
}

/// Where to touch the first match that can be reached: in its middle, unless something lies over that.
pub fn aim(query: &Query, offset: Option<Offset>, screen: &Screen) -> Seen<Point> {
    let point = |node: usize| {
        let (bounds, free) = (shown_bounds(screen, node), screen.reachable_area(node).map_err(for_a_flow));
        let point = within(bounds, offset.unwrap_or(([50, 50], true)));
        match offset {
            _ if free.as_ref().is_ok_and(|free| free.contains(point)) => Ok(point),
            None => screen.touch_point(node).map_err(for_a_flow),
            Some(_) if bounds.contains(point) => free.and(Err(format!("That point of {query} is covered."))),
            Some(([x, y], _)) => Err(format!("The point {x}, {y} lies outside {query}.")),
        }
    };
    let mut points = query.matches(screen).into_iter().map(point);
    let first = points.next().unwrap_or_else(|| Err(missing(query, screen)));
    first.or_else(|covered| points.find(Seen::is_ok).unwrap_or(Err(covered)))
}

/// A refusal's remedy names tools, for which a flow has commands.
fn for_a_flow(refusal: Error) -> String {
    let commands = [
        ("`hide_keyboard`", "`hideKeyboard`"),
        ("`scroll_to`", "`scrollUntilVisible`"),
        ("Look at a `screenshot`, and use x,y", "Tap a `point` of the screen instead"),
    ];
    commands.iter().fold(refusal.message, |message, (tool, command)| message.replace(tool, command))
}

fn on_screen(screen: &Screen, offset: Offset) -> Point {
    within(screen.display().bounds(), offset)
}

fn within(area: Rect, ([x, y], is_relative): Offset) -> Point {
    match is_relative {
        true => {
            area.clamp(Point { x: area.left + area.width() * x / 100, y: area.top + area.height() * y / 100 })
        }
        false => Point { x: area.left.saturating_add(x), y: area.top.saturating_add(y) },
    }
}

/// A stroke ends a tenth of the screen from its edge.
fn towards(screen: &Screen, start: Point, direction: Direction) -> [Point; 2] {
    let (near, far) = (on_screen(screen, ([10, 10], true)), on_screen(screen, ([90, 90], true)));
    let end = match direction {
        Direction::Up => Point { y: near.y, ..start },
        Direction::Down => Point { y: far.y, ..start },
        Direction::Left => Point { x: near.x, ..start },
        Direction::Right => Point { x: far.x, ..start },
    };
    [start, end]
}

/// Whether it has come to within a fifth of the screen from the middle, or past that.
fn is_near_centre(screen: &Screen, node: usize, direction: Direction) -> bool {
    let at = shown_bounds(screen, node).center();
    let (near, far) = (on_screen(screen, ([30, 30], true)), on_screen(screen, ([70, 70], true)));
    match direction {
        Direction::Up => at.y < far.y,
        Direction::Down => at.y > near.y,
        Direction::Left => at.x < far.x,
        Direction::Right => at.x > near.x,
    }
}
