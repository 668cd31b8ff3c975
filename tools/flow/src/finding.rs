//! Waiting for elements and conditions, for as long as Maestro does.

use std::rc::Rc;
use std::time::{Duration, Instant};

use tapgate_flows::{Condition, Selector};
use tapgate_host_api::Screen;
use tapgate_host_api::text::{closest, quoted};

use crate::failure::{Failure, Result};
use crate::runner::Runner;
use crate::select::Query;

/// Both count from the last step that may have changed the screen.
pub const LONG_LOOK: Duration = Duration::from_secs(17);
pub const SHORT_LOOK: Duration = Duration::from_secs(7);

/// Maestro takes an element for absent once it has not seen it for this long. Right after an input that matters, since
/// the element may be about to show.
pub const ABSENCE: Duration = Duration::from_millis(500);

/// Android reports an app that has not answered an input for 5 s, and then takes a while to write its trace.
const ANR_REPORT: Duration = Duration::from_secs(15);
const BETWEEN_CRASH_CHECKS: Duration = Duration::from_secs(1);

/// What was looked for, or else why it is not so.
pub type Seen<T> = std::result::Result<T, String>;

impl Runner<'_> {
    /// Judges each reading until one satisfies, or until the `deadline`.
    pub fn poll<T>(
        &mut self,
        deadline: Instant,
        judge: impl Fn(&Screen) -> Seen<T>,
    ) -> Result<Seen<(Rc<Screen>, T)>> {
        let (mut screen, mut checked) = (self.watch.look()?, Instant::now());
        loop {
            match judge(&screen) {
                Ok(found) => return Ok(Ok((screen, found))),
                Err(lack) if Instant::now() >= deadline => return Ok(Err(lack)),
                Err(_) => {}
            }
            if self.watch.take_upheaval() || checked.elapsed() >= BETWEEN_CRASH_CHECKS {
                self.check_crash()?;
                checked = Instant::now();
            }
            screen = self.watch.look_again(deadline)?;
        }
    }

    /// What `judge` finds on a screen that is fit for an input.
    pub fn find_at_rest<T>(
        &mut self,
        is_optional: bool,
        limit_ms: Option<u32>,
        judge: impl Fn(&Screen) -> Seen<T>,
    ) -> Result<(Rc<Screen>, T)> {
        let deadline = self.watch.interacted + if is_optional { SHORT_LOOK } else { LONG_LOOK };
        loop {
            self.poll(deadline, &judge)?.map_err(Failure::unmet)?;
            let screen = self.watch.ready(limit_ms)?;
            match judge(&screen) {
                Ok(found) => return Ok((screen, found)),
                Err(lack) if Instant::now() >= deadline => return Err(Failure::unmet(lack)),
                Err(_) => {}
            }
        }
    }

    pub fn find(&mut self, selector: &Selector, is_optional: bool) -> Result<(Rc<Screen>, usize)> {
        let query = self.query(selector)?;
        let deadline = self.watch.interacted + if is_optional { SHORT_LOOK } else { LONG_LOOK };
        self.poll(deadline, |screen| first(&query, screen))?.map_err(Failure::unmet)
    }

    pub fn query(&mut self, selector: &Selector) -> Result<Query> {
        Query::new(selector, &mut |written| self.scripts.interpolate(written))
    }

    pub fn test(&mut self, condition: &Condition, patience: Duration) -> Result<Seen<()>> {
        if condition.is_for_another_platform {
            return Ok(Err("The platform is Android.".into()));
        }
        if let Some(value) = condition
            .script
            .as_deref()
            .map(|script| self.text(script))
            .transpose()?
            .filter(|value| !is_true(value))
        {
            return Ok(Err(format!("The condition is {}.", quoted(&value))));
        }
        let deadline = self.watch.interacted + patience;
        if let Some(selector) = &condition.visible {
            let query = self.query(selector)?;
            let is_there =
                |screen: &Screen| if query.toast(screen).is_some() { Ok(0) } else { first(&query, screen) };
            if let Err(lack) = self.poll(deadline, is_there)? {
                return Ok(Err(lack));
            }
        }
        let Some(selector) = &condition.not_visible else { return Ok(Ok(())) };
        let (query, earliest) = (self.query(selector)?, self.watch.interacted + ABSENCE);
        loop {
            if let Err(lack) = self.poll(deadline, |screen| absent(&query, screen))? {
                return Ok(Err(lack));
            }
            if self.poll(earliest, |screen| absent(&query, screen).err().ok_or_else(String::new))?.is_err() {
                return Ok(Ok(()));
            }
        }
    }

    /// Gives the app the time to answer the last input, or Android the time to report that it does not.
    pub fn await_reaction(&mut self) -> Result<()> {
        if !self.watch.is_answered() {
            self.watch.ready(None)?;
        }
        let app = self.app.clone();
        let answers = |screen: &Screen| match screen.frozen_app() {
            Some(frozen) if frozen.is_empty() || app.as_deref() == Some(frozen) => {
                Err("The app is not responding.".into())
            }
            _ => Ok(()),
        };
        match self.watch.is_frozen() {
            true => self.poll(Instant::now() + ANR_REPORT, answers)?.map(drop).map_err(Failure::broken),
            false => Ok(()),
        }
    }
}

pub fn first(query: &Query, screen: &Screen) -> Seen<usize> {
    query.matches(screen).first().copied().ok_or_else(|| missing(query, screen))
}

pub fn missing(query: &Query, screen: &Screen) -> String {
    let labels = screen.nodes().iter().flat_map(|node| node.labels()).map(|label| (label, quoted(label)));
    let like = query.text().map(|text| closest(text, labels, 3)).filter(|like| !like.is_empty());
    let like = like.map(|like| format!(" Closest: {}.", like.join(", "))).unwrap_or_default();
    format!("No element matches {query}.{like}")
}

fn absent(query: &Query, screen: &Screen) -> Seen<()> {
    match (query.matches(screen).first(), query.toast(screen)) {
        (Some(_), _) | (_, Some(_)) => Err(format!("An element still matches {query}.")),
        // That shows nothing, which says nothing of the element.
        _ if screen.frozen_app().is_some() => Err("The app is not responding.".into()),
        _ => Ok(()),
    }
}

fn is_true(value: &str) -> bool {
    let is_false = value.trim().is_empty()
        || value.eq_ignore_ascii_case("false")
        || ["undefined", "null"].contains(&value);
    !is_false && value.trim().parse() != Ok(0.0)
}
