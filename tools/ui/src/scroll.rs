//! Scrolling until something shows.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{Detail, Observe, Phone, Rect, Reply, Result, Screen, Target, Wanted, host, tool};

use crate::swipe::Direction;

/// A feed never ends, so each way has a limit.
const MOST_SWIPES_EACH_WAY: u32 = 25;

/// Slow enough that the stroke and its fling together move less than the list's length, and skip no row.
const STROKE_MS: u32 = 450;

#[derive(Deserialize, JsonSchema)]
struct ScrollTo {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    observe: Observe,
}

/// Scroll the main list, forwards and then back, until an element shows.
#[tool(write, uses(input, screen), timeout_ms = 240_000)]
fn scroll_to(phone: &Phone, ScrollTo { target, observe }: ScrollTo) -> Result<Reply> {
    target.check()?;
    let mut screen = phone.awake_screen()?;
    let mut swipes = 0;
    let ways = match main_list(&screen) {
        Some((_, false)) => [Direction::Left, Direction::Right],
        _ => [Direction::Up, Direction::Down],
    };
    // The way back first has to undo the way out.
    for (way, most) in ways.into_iter().zip([MOST_SWIPES_EACH_WAY, 2 * MOST_SWIPES_EACH_WAY]) {
        while swipes < most && in_reach(&screen, &target)?.is_none() {
            let Some((area, _)) = main_list(&screen) else { break };
            let (start, end) = way.stroke(area);
            host::input::swipe(start, end, STROKE_MS, 0)?;
            swipes += 1;
            host::report::progress(swipes, None, &format!("{swipes} swipes, and no {target} yet"));
            let after = phone.settle(Some(&screen))?;
            let at_end = after.looks_like(&screen);
            screen = after;
            if at_end {
                break;
            }
        }
    }
    let Some(node) = in_reach(&screen, &target)? else {
        let tried = if swipes == 0 {
            "Nothing on this screen scrolls".into()
        } else {
            format!("Swiped {swipes} times, both ways")
        };
        return Err(phone.failure_on(&screen, &format!("{tried}. {}", target.explain_absence(&screen))));
    };
    Ok(phone.report(observe, None, &screen, format!("In view: {}.", screen.line(node, Detail::default()))))
}

fn in_reach(screen: &Screen, target: &Target) -> Result<Option<usize>> {
    Ok(target
        .matches(screen, Wanted::Anything)?
        .into_iter()
        .find(|node| screen.reachable_area(*node).is_ok()))
}

/// Where to swipe, and whether up and down: the largest list of the active window, upright ones first.
fn main_list(screen: &Screen) -> Option<(Rect, bool)> {
    let lists =
        screen.elements().iter().map(|element| element.node).filter(|node| screen.window_of(*node).active);
    lists
        .filter_map(|node| {
            let vertical =
                [true, false].into_iter().find(|vertical| screen.nodes()[node].scrolls_along(*vertical))?;
            Some((screen.reachable_area(node).ok()?, vertical))
        })
        .max_by_key(|(area, vertical)| (*vertical, area.area()))
}
