//! The results as one page that needs no network and runs no script.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use tapgate_flows::journal::Outcome;

use super::progress::{seconds, totals, word};
use super::results::{Attempt, Step, TestResult};
use crate::output::printable;

pub const PAGE: &str = "index.html";

/// A browser opens a page of this size at once. Failures come first, so their pictures are always inside it.
const MOST_EMBEDDED_BYTES: usize = 30 << 20;
const FURTHER_PICTURES: &str = "pictures";

struct Page<'a> {
    folder: &'a Path,
    html: String,
    pictures: usize,
    /// The first failure takes the focus, which scrolls the page to it.
    has_focus: bool,
}

pub fn write(folder: &Path, results: &[TestResult], time: Duration) -> Result<()> {
    let (totals, style) = (totals(results, time), include_str!("report.css"));
    let html = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data: 'self' file:; style-src 'unsafe-inline'\">\
         <meta name=\"viewport\" content=\"width=device-width\"><title>{totals}</title><style>{style}</style>\n\
         <h1>{totals}</h1><p class=\"aside\">tapgate test, {}</p>\n",
        jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M %Z")
    );
    let mut page = Page { folder, html, pictures: 0, has_focus: false };
    let (passed, failed): (Vec<_>, Vec<_>) = results.iter().partition(|result| result.has_passed());
    failed.into_iter().chain(passed).try_for_each(|result| page.test(result))?;
    super::write(&folder.join(PAGE), page.html.as_bytes())
}

/// For HTML and XML, neither of which can hold a control character.
pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

impl Page<'_> {
    fn test(&mut self, result: &TestResult) -> Result<()> {
        let outcome = if result.has_passed() { Outcome::Passed } else { Outcome::Failed };
        let phone =
            result.attempts.last().map(|attempt| format!(" on {}", attempt.phone)).unwrap_or_default();
        self.open(
            "test",
            outcome,
            outcome == Outcome::Failed,
            [&result.name, &format!("{}{phone}", result.path)],
            result.time(),
            false,
        );
        self.text("why", result.failure().unwrap_or_default());
        for (number, attempt) in result.attempts.iter().enumerate().rev() {
            if number + 1 == result.attempts.len() {
                self.attempt(attempt, outcome == Outcome::Failed)?;
                continue;
            }
            self.open(
                "attempt",
                Outcome::Failed,
                false,
                [&format!("Attempt {}", number + 1), &attempt.phone],
                attempt.time,
                false,
            );
            self.text("why", attempt.failure.as_deref().unwrap_or_default());
            self.attempt(attempt, false)?;
            self.html += "</details>\n";
        }
        self.html += "</details>\n";
        Ok(())
    }

    fn attempt(&mut self, attempt: &Attempt, has_failed: bool) -> Result<()> {
        // Others may have failed before, inside a `retry`, or after, in a hook.
        let is_cause = |step: &&Step| {
            let why = step.ending.message.lines().next_back();
            step.ending.outcome == Outcome::Failed
                && why.zip(attempt.failure.as_ref()).is_some_and(|(why, failure)| failure.ends_with(why))
        };
        let cause = attempt.steps.iter().rfind(is_cause).filter(|_| has_failed);
        attempt
            .steps
            .iter()
            .try_for_each(|step| self.step(step, cause.is_some_and(|cause| std::ptr::eq(cause, step))))
    }

    fn step(
        &mut self,
        Step { title, place, depth, ending, picture, difference }: &Step,
        is_cause: bool,
    ) -> Result<()> {
        let takes_focus = is_cause && !std::mem::replace(&mut self.has_focus, true);
        let class = format!("step\" style=\"--depth:{depth}");
        self.open(
            &class,
            ending.outcome,
            is_cause,
            [title, place],
            Duration::from_millis(ending.milliseconds),
            takes_focus,
        );
        self.text("why", &ending.message);
        self.html += "<div class=\"evidence\">";
        self.picture("The screen after the step", "jpeg", picture)?;
        self.picture("What differs from the baseline, in red", "png", difference)?;
        self.html += "<div>";
        for (heading, text) in [("Outline", &ending.outline), ("The app's log", &ending.log)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
        {
            self.html += &format!("<h2>{heading}</h2>");
            self.text("lines", text);
        }
        self.html += "</div></div></details>\n";
        Ok(())
    }

    fn open(
        &mut self,
        class: &str,
        outcome: Outcome,
        is_open: bool,
        [title, aside]: [&str; 2],
        time: Duration,
        takes_focus: bool,
    ) {
        let (open, focus) = (if is_open { " open" } else { "" }, if takes_focus { " autofocus" } else { "" });
        let (word, title, aside, time) = (word(outcome), escaped(title), escaped(aside), seconds(time));
        self.html += &format!(
            "<details class=\"{word} {class}\"{open}><summary{focus}><b>{word}</b> <span class=\"title\">{title}</span> \
             <span class=\"aside\">{aside}</span> <time>{time}</time></summary>"
        );
    }

    fn text(&mut self, class: &str, text: &str) {
        if !text.is_empty() {
            self.html += &format!("<pre class=\"{class}\">{}</pre>", escaped(text));
        }
    }

    fn picture(&mut self, caption: &str, format: &str, content: &[u8]) -> Result<()> {
        if content.is_empty() {
            return Ok(());
        }
        self.pictures += 1;
        let source = if self.html.len() < MOST_EMBEDDED_BYTES {
            format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(content))
        } else {
            let name = format!("{FURTHER_PICTURES}/{}.{format}", self.pictures);
            super::write(&self.folder.join(&name), content).map(|()| name)?
        };
        self.html += &format!(
            "<figure><img loading=\"lazy\" alt=\"{caption}\" src=\"{source}\"><figcaption>{caption}</figcaption></figure>"
        );
        Ok(())
    }
}
