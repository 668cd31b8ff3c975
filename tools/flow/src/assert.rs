//! Checking what the screen shows.

use std::time::{Duration, Instant};

use fancy_regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::text::{counted, is_blank, quoted};
use tapgate_host_api::{Detail, Error, Phone, Reply, Result, Screen, Target, Traits, Wanted, tool};

use crate::watch::Watch;

/// Long enough for a page that is about to change, and short enough for a check that is meant to fail.
const DEFAULT_TIMEOUT_MS: u32 = 2000;
const MOST_SHOWN: usize = 8;

#[derive(Deserialize, JsonSchema)]
struct Assert {
    #[serde(flatten)]
    target: Target,
    /// It shows, which is the default. A text here is its label
    present: Option<Presence>,
    /// It does not show. A text here is its label
    absent: Option<Presence>,
    /// Its whole text, in this case
    text: Option<String>,
    /// A regular expression to find in its text
    pattern: Option<String>,
    /// How many such elements show
    count: Option<usize>,
    state: Option<State>,
    /// How long to wait for it to be so (default 2000)
    #[schemars(range(max = 290_000))]
    timeout_ms: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Presence {
    Is(bool),
    Of(String),
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Checked,
    Unchecked,
    Enabled,
    Disabled,
    Selected,
    Unselected,
    Focused,
    Unfocused,
}

/// Check that an element is present or absent, or has a text, a count or a state. It fails if not.
#[tool(
    read,
    uses(screen),
    unlisted,
    timeout_ms = 300_000,
    keywords = "verify, expect, equals, test, how many, visible"
)]
fn assert(phone: &Phone, mut assert: Assert) -> Result<Reply> {
    let is_present = assert.take_presence()?;
    if assert.target.is_given() || (assert.text.is_none() && assert.pattern.is_none()) {
        assert.target.check()?;
    }
    let pattern = assert.pattern.as_deref().map(Regex::new).transpose();
    let pattern = pattern.map_err(|error| Error::invalid(format!("`pattern` is no regular expression: {error}. Put a backslash before a sign that is meant as it is.")))?;
    let count = assert.count.or((!is_present).then_some(0));
    let deadline =
        Instant::now() + Duration::from_millis(assert.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).into());
    let mut watch = Watch::new(phone);
    let mut screen = watch.look()?;
    loop {
        match assert.judge(&screen, pattern.as_ref(), count)? {
            Ok(seen) => return Ok(Reply::text(seen)),
            Err(lack) if Instant::now() >= deadline => {
                return Err(phone.failure_on(&screen, &format!("The assertion failed. {lack}")));
            }
            Err(_) => screen = watch.look_again(deadline)?,
        }
    }
}

impl Assert {
    /// Whether it should be present. A label that was given for that goes to the target.
    fn take_presence(&mut self) -> Result<bool> {
        let (given, means_present) = match (self.present.take(), self.absent.take()) {
            (Some(given), None | Some(Presence::Is(false))) => (given, true),
            (None | Some(Presence::Is(false)), Some(given)) => (given, false),
            (None, None) => return Ok(true),
            _ => {
                return Err(Error::invalid(
                    "Give `present` or `absent`, and not both. Call again for the other.",
                ));
            }
        };
        let is_present = match given {
            Presence::Is(is_so) => is_so == means_present,
            Presence::Of(label) if self.target.label.is_none() => {
                self.target.label = Some(label);
                means_present
            }
            Presence::Of(_) => {
                return Err(Error::invalid("The label is given twice. With `label`, write true here."));
            }
        };
        if !is_present && self.count.is_some_and(|count| count > 0) {
            return Err(Error::invalid("What is absent has no `count`. Leave one out."));
        }
        Ok(is_present)
    }

    fn judge(
        &self,
        screen: &Screen,
        pattern: Option<&Regex>,
        count: Option<usize>,
    ) -> Result<std::result::Result<String, String>> {
        // Each of these shows nothing, which says nothing of the element.
        if !screen.display().awake || screen.frozen_app().is_some() {
            return Ok(Err("The screen is off, or the app is not responding.".into()));
        }
        if let Some(why) = screen.why_unread().filter(|_| screen.has_failed_reading()) {
            return Ok(Err(why.into()));
        }
        let named = match self.target.is_given() {
            true => self.target.matches(screen, Wanted::Anything)?,
            false => screen.elements().iter().map(|element| element.node).collect(),
        };
        let worded: Vec<usize> =
            named.iter().copied().filter(|node| self.has_text(screen, *node, pattern)).collect();
        let (fitting, odd): (Vec<usize>, Vec<usize>) =
            worded.iter().partition(|node| self.state.is_none_or(|state| state.holds(screen, **node)));
        let lines = |nodes: &[usize]| {
            String::from_iter(
                nodes
                    .iter()
                    .take(MOST_SHOWN)
                    .map(|node| format!("\n{}", screen.line(*node, Detail::default()))),
            )
        };
        let is_hidden = self.target.is_given()
            && self.target.covered_match(screen).is_some_and(|node| screen.is_under_keyboard(node));
        Ok(match count {
            Some(_) if is_hidden => Err(self.target.explain_absence(screen)),
            Some(0) if fitting.is_empty() => Ok("It holds: no such element shows.".into()),
            Some(count) if fitting.len() != count => Err(format!(
                "It found {}, and not {count}.{}",
                counted(fitting.len(), "such element"),
                lines(&fitting)
            )),
            None if named.is_empty() && self.target.is_given() => Err(self.target.explain_absence(screen)),
            None if worded.is_empty() => {
                let wanted = self.text.iter().chain(&self.pattern).map(|text| quoted(text));
                let found = if self.target.is_given() { lines(&named) } else { String::new() };
                Err(format!("No such element's text fits {}.{found}", Vec::from_iter(wanted).join(" and ")))
            }
            None if let (Some(state), false) = (self.state, odd.is_empty()) => {
                Err(format!("It is not {}:{}", format!("{state:?}").to_lowercase(), lines(&odd)))
            }
            _ => Ok(format!("It holds:{}", lines(&fitting))),
        })
    }

    /// An element that has no text of its own, such as a row, has those of its labels.
    fn has_text(&self, screen: &Screen, node: usize, pattern: Option<&Regex>) -> bool {
        let own = &screen.nodes()[node];
        let texts: Vec<&str> = match screen.element_of(node).filter(|element| element.node == node) {
            _ if own.has(Traits::EDITABLE) => vec![if own.text == own.hint { "" } else { &own.text }],
            Some(element) => element
                .labelled
                .iter()
                .flat_map(|labelled| screen.nodes()[*labelled].labels())
                .chain(own.labels())
                .collect(),
            None => own.labels().collect(),
        };
        let is_text = |wanted: &String| {
            texts.iter().any(|text| text.trim() == wanted.trim()) || (texts.is_empty() && is_blank(wanted))
        };
        self.text.iter().all(is_text)
            && pattern.is_none_or(|pattern| texts.iter().any(|text| pattern.is_match(text).unwrap_or(false)))
    }
}

impl State {
    fn holds(self, screen: &Screen, node: usize) -> bool {
        let control = screen.element_of(node).map_or(node, |element| element.node);
        let has = |traits| [node, control].iter().any(|node| screen.nodes()[*node].has(traits));
        let is_checked = screen.switch_for(node).map(|switch| screen.nodes()[switch].has(Traits::CHECKED));
        match self {
            Self::Checked => is_checked == Some(true),
            Self::Unchecked => is_checked == Some(false),
            Self::Enabled => screen.is_enabled(node),
            Self::Disabled => !screen.is_enabled(node),
            Self::Selected => has(Traits::SELECTED),
            Self::Unselected => !has(Traits::SELECTED),
            Self::Focused => has(Traits::FOCUSED),
            Self::Unfocused => !has(Traits::FOCUSED),
        }
    }
}
