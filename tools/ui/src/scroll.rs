//! Scrolling by a page, or until something shows.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::text::ref_in;
use tapgate_host_api::{
    Detail, Error, List, Observe, Phone, Reply, Result, Screen, Target, Wanted, host, tool,
};

use crate::stroke::{Direction, SLOW_STROKE_MS, drag};

/// A feed never ends, so each way has a limit.
const MOST_SWIPES_EACH_WAY: u32 = 25;

#[derive(Deserialize, JsonSchema)]
struct Scroll {
    /// down shows what is below
    direction: Direction,
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    observe: Observe,
}

/// Scroll the main list, or the one that holds ref.
#[tool(write, uses(input, screen), lists = "ref", keywords = "page down, page up, more, feed")]
fn scroll(phone: &Phone, Scroll { direction, target, observe }: Scroll) -> Result<Reply> {
    let is_vertical = direction.is_vertical();
    let (screen, list) = if target.is_given() {
        let (screen, node) = phone.resolve(&target, Wanted::Anything)?;
        let list = list_of(&screen, node, Some(is_vertical))?;
        (screen, Some(list))
    } else {
        let screen = phone.awake_screen()?;
        let list = screen.main_list(is_vertical);
        (screen, list)
    };
    let Some(list) = list else {
        return Err(phone.failure_on(
            &screen,
            &format!("Nothing on this screen says that it scrolls {direction}. To try anyway, use `swipe`."),
        ));
    };
    if !step(phone, &screen, list, direction)? {
        return Ok(phone.report(
            observe,
            None,
            &screen,
            format!("The list is at its end, and cannot scroll {direction}."),
        ));
    }
    Ok(phone.observe(observe, Some(&screen), format!("Scrolled {direction}.")))
}

#[derive(Deserialize, JsonSchema)]
struct ScrollTo {
    #[serde(flatten)]
    target: Target,
    /// Only this way; down looks further down
    direction: Option<Direction>,
    /// The ref, label or id of the list, or of something in it
    r#in: Option<String>,
    #[serde(default)]
    observe: Observe,
}

/// Scroll until an element shows.
#[tool(
    write,
    uses(input, screen),
    timeout_ms = 240_000,
    lists = "label",
    keywords = "find, search, list, off screen"
)]
fn scroll_to(phone: &Phone, ScrollTo { target, direction, r#in, observe }: ScrollTo) -> Result<Reply> {
    target.check()?;
    let mut search = Search::new(phone, &target, phone.awake_screen()?);
    match r#in {
        Some(name) => {
            let node = named(&search.screen, &name)
                .map_err(|miss| phone.failure_on(&search.screen, &miss.message))?;
            search
                .through(list_of(&search.screen, node, direction.map(Direction::is_vertical))?, direction)?;
        }
        None => search.through_main_list(direction)?,
    }
    let Search { screen, swipes, .. } = search;
    let Some(node) = target.matches(&screen, Wanted::Anything)?.first().copied() else {
        let tried = match (swipes, direction) {
            (0, None) => "Nothing on this screen scrolls".into(),
            (0, Some(direction)) => format!("Nothing here scrolls any further {direction}"),
            (_, None) => {
                format!("Swiped {swipes} times, both ways. To search another list, name it with `in`")
            }
            (_, Some(direction)) => format!("Scrolled {direction} {swipes} times"),
        };
        return Err(phone.failure_on(&screen, &format!("{tried}. {}", target.explain_absence_here(&screen))));
    };
    Ok(phone.report(observe, None, &screen, format!("In view: {}.", screen.line(node, Detail::default()))))
}

/// Scrolls until a target can be touched.
pub struct Search<'a> {
    phone: &'a Phone,
    target: &'a Target,
    pub screen: Screen,
    swipes: u32,
    has_moved: bool,
}

impl<'a> Search<'a> {
    pub fn new(phone: &'a Phone, target: &'a Target, screen: Screen) -> Self {
        Self { phone, target, screen, swipes: 0, has_moved: false }
    }

    /// A sideways stroke on a list of rows may dismiss one, so that is tried only where nothing moves up or down.
    pub fn through_main_list(&mut self, direction: Option<Direction>) -> Result<()> {
        for is_vertical in [true, false] {
            let is_asked = direction.is_none_or(|direction| direction.is_vertical() == is_vertical);
            if let Some(list) = self.screen.main_list(is_vertical).filter(|_| is_asked && !self.has_moved) {
                self.through(list, direction)?;
            }
        }
        Ok(())
    }

    fn through(&mut self, mut list: List, direction: Option<Direction>) -> Result<()> {
        let first = direction.unwrap_or_else(|| self.likelier_way(list));
        // The way back first has to undo the way out.
        let back = direction.is_none().then_some((first.opposite(), 2 * MOST_SWIPES_EACH_WAY));
        let start = self.swipes;
        host::plan::announce(&[host::plan::Step::MoreSwipes])?;
        for (way, most) in [(first, MOST_SWIPES_EACH_WAY)].into_iter().chain(back) {
            while self.swipes < start + most
                && !self.is_in_reach()?
                && step(self.phone, &self.screen, list, way)?
            {
                self.swipes += 1;
                host::report::progress(
                    self.swipes,
                    None,
                    &format!("{} swipes, and no {} yet", self.swipes, self.target),
                );
                let after = self.phone.settle(Some(&self.screen))?;
                let before = std::mem::replace(&mut self.screen, after);
                let at_end = self.screen.looks_like(&before);
                self.has_moved |= !at_end;
                // Whatever has come up in the list's place is not to be swiped.
                let Some(same) = same_list(&before, list, &self.screen) else {
                    return host::plan::announce(&[]);
                };
                list = same;
                if at_end {
                    break;
                }
            }
        }
        host::plan::announce(&[])
    }

    /// Forwards, unless the target lies under something at the list's start.
    fn likelier_way(&self, list: List) -> Direction {
        let covered =
            self.target.covered_match(&self.screen).map(|node| self.screen.nodes()[node].bounds.center());
        let middle = list.area.center();
        match list.is_vertical {
            true if covered.is_some_and(|at| at.y < middle.y) => Direction::Up,
            true => Direction::Down,
            false if covered.is_some_and(|at| at.x < middle.x) => Direction::Left,
            false => Direction::Right,
        }
    }

    /// Scrolling cannot uncover what lies in no list.
    fn is_in_reach(&self) -> Result<bool> {
        let is_clear =
            |node: usize| self.screen.reachable_area(node).is_ok() || self.screen.touch_point(node).is_ok();
        let matches = self.target.matches(&self.screen, Wanted::Anything)?;
        Ok(matches.into_iter().any(|node| is_clear(node) || self.screen.lists_around(node).next().is_none()))
    }
}

/// False, with nothing sent, if the list says that it has no more that way: a stroke there may refresh it.
fn step(phone: &Phone, screen: &Screen, list: List, towards: Direction) -> Result<bool> {
    let forward = matches!(towards, Direction::Down | Direction::Right);
    // Forwards is leftwards in a language that is written that way, so only an upright list is believed.
    if list.is_vertical && screen.can_scroll(list.node, forward) == Some(false) {
        return Ok(false);
    }
    let (start, end) = towards.opposite().stroke_clear_of_values(screen, list.area)?;
    if screen.is_pager(list.node) || !list.is_vertical {
        host::input::swipe(start, end, SLOW_STROKE_MS, 0)?;
    } else {
        drag(phone, (start, end))?;
    }
    Ok(true)
}

/// The nearest list around the node that runs this way. A view that does not say that it scrolls may still do so.
fn list_of(screen: &Screen, node: usize, is_vertical: Option<bool>) -> Result<List> {
    let runs_that_way = |list: &List| is_vertical.is_none_or(|is_vertical| list.is_vertical == is_vertical);
    let is_around = |list: &List| screen.subtree(list.node).contains(&node);
    let unmarked = || screen.main_list(true).filter(is_around).filter(runs_that_way);
    let inside = || screen.subtree(node).flat_map(|inner| screen.lists_around(inner)).find(runs_that_way);
    screen.lists_around(node).find(runs_that_way).or_else(unmarked).or_else(inside).ok_or_else(|| {
        let way =
            is_vertical.map_or("", |is_vertical| if is_vertical { " up and down" } else { " sideways" });
        Error::failed(format!(
            "{} is in no list that scrolls{way}. To try anyway, use `swipe`.",
            screen.name(node)
        ))
    })
}

fn same_list(before: &Screen, list: List, after: &Screen) -> Option<List> {
    let old = &before.nodes()[list.node];
    let is_same = |node: &usize| {
        let new = &after.nodes()[*node];
        (&new.class, &new.id) == (&old.class, &old.id)
            && after.window_of(*node).package == before.window_of(list.node).package
    };
    let lists = (0..after.nodes().len())
        .filter(is_same)
        .flat_map(|node| after.lists_around(node).take_while(move |found| found.node == node));
    let unmarked = after.main_list(true).filter(|main| is_same(&main.node));
    // A collapsing header moves a list, and a change of its rows may give it a new ref.
    let shared = |found: &List| after.nodes()[found.node].bounds.intersection(old.bounds).area();
    let lists =
        lists.chain(unmarked).filter(|found| found.is_vertical == list.is_vertical && shared(found) > 0);
    lists
        .max_by_key(|found| (old.ref_.is_some() && after.nodes()[found.node].ref_ == old.ref_, shared(found)))
}

/// The node that a ref, an id or a label names.
fn named(screen: &Screen, name: &str) -> Result<usize> {
    let name = Some(name.to_owned());
    let by_ref =
        Target { r#ref: name.as_deref().and_then(ref_in).or_else(|| name.clone()), ..Target::default() };
    let by_id = Target { id: name.clone(), ..Target::default() };
    let by_label = Target { label: name, ..Target::default() };
    let is_there =
        |target: &Target| target.matches(screen, Wanted::Anything).is_ok_and(|found| !found.is_empty());
    let target = match () {
        () if by_ref.check().is_ok() => by_ref,
        () if is_there(&by_id) && !is_there(&Target { exact: true, ..by_label.clone() }) => by_id,
        () => by_label,
    };
    target.find(screen, Wanted::Anything).map_err(|miss| Error::failed(format!("`in`: {}", miss.message)))
}
