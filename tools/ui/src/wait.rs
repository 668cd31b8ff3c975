//! Waiting for the screen to reach a state.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::text::quoted;
use tapgate_host_api::{
    Detail, Error, ErrorKind, Observe, Phone, Reply, Result, Screen, Target, Traits, Wanted, host, tool,
};

/// Short enough to fail as a plain call, before it would become a job.
const DEFAULT_TIMEOUT_MS: u32 = 5000;

#[derive(Deserialize, JsonSchema)]
struct WaitFor {
    #[serde(flatten)]
    target: Target,
    /// Wait for it to go away
    #[serde(default)]
    gone: bool,
    checked: Option<bool>,
    enabled: Option<bool>,
    /// Default 5000
    #[schemars(range(max = 280_000))]
    timeout_ms: Option<u32>,
    #[serde(default)]
    observe: Observe,
}

/// Wait until an element shows, or is gone.
#[tool(
    read,
    uses(screen),
    timeout_ms = 300_000,
    lists = "label, gone, timeout_ms",
    keywords = "appear, disappear, sleep, delay, expect, assert, check, toast, loading"
)]
fn wait_for(phone: &Phone, wait: WaitFor) -> Result<Reply> {
    wait.target.check()?;
    if wait.gone && (wait.checked.is_some() || wait.enabled.is_some()) {
        return Err(Error::invalid("`gone` cannot go with `checked` or `enabled`. Leave one out."));
    }
    let timeout_ms = wait.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
    let deadline = Instant::now() + Duration::from_millis(timeout_ms.into());
    host::report::progress(0, None, &format!("waiting for {}", wait.target));
    loop {
        let began = Instant::now();
        let screen = match phone.screen() {
            // There is no tree for a moment between two screens.
            Err(error) if error.kind == ErrorKind::Unreadable && Instant::now() < deadline => {
                phone.pace(began);
                continue;
            }
            screen => screen?,
        };
        match wait.judge(&screen)? {
            Ok(seen) => return Ok(phone.report(wait.observe, None, &screen, seen)),
            Err(lack) if Instant::now() >= deadline => {
                return Err(phone.failure_on(&screen, &format!("Waited {timeout_ms} ms. {lack}")));
            }
            Err(_) => {}
        }
        phone.await_change(&screen, began, deadline)?;
    }
}

impl WaitFor {
    /// What was waited for and is so, or else what is lacking.
    fn judge(&self, screen: &Screen) -> Result<std::result::Result<String, String>> {
        let wanted = if self.checked.is_some() { Wanted::Switch } else { Wanted::Anything };
        let matches = self.target.matches(screen, wanted)?;
        let line = |node: &usize| screen.line(*node, Detail::default());
        let is_checked =
            |node: usize| screen.switch_for(node).map(|switch| screen.nodes()[switch].has(Traits::CHECKED));
        let is_ready = |node: &&usize| {
            self.checked.is_none_or(|checked| is_checked(**node) == Some(checked))
                && self.enabled.is_none_or(|enabled| screen.is_enabled(**node) == enabled)
        };
        Ok(match (self.gone, matches.first()) {
            // A dark or frozen screen shows nothing, which says nothing about the target.
            (_, None) if !screen.display().awake => Err("The screen is off.".into()),
            (_, None) if screen.frozen_app().is_some() => Err("The app is not responding.".into()),
            (true, None) if let Some(why) = screen.why_unread().filter(|_| screen.has_failed_reading()) => {
                Err(why.into())
            }
            (true, None)
                if self.target.covered_match(screen).is_some_and(|node| screen.is_under_keyboard(node)) =>
            {
                Err(self.target.explain_absence(screen))
            }
            (true, None) => Ok(format!("Gone: {}.", self.target)),
            (true, Some(node)) => Err(format!("Still there: {}.", line(node))),
            (false, None) => self.toast(screen).ok_or_else(|| self.target.explain_absence(screen)),
            (false, Some(first)) => match matches.iter().find(is_ready) {
                Some(node) => Ok(format!("Found: {}.", line(node))),
                None => Err(format!("It is not as asked: {}.", line(first))),
            },
        })
    }

    fn toast(&self, screen: &Screen) -> Option<String> {
        let pattern = self.target.pattern()?;
        let toast = screen.snapshot().toasts.iter().find(|toast| pattern.fits(toast))?;
        (self.checked.is_none() && self.enabled.is_none()).then(|| format!("Found: toast {}.", quoted(toast)))
    }
}
