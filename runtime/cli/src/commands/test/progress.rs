//! What the terminal shows while tests run, and after them.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tapgate_flows::journal::{Outcome, Secrets};
use tapgate_runtime::text::counted;

use super::results::{Attempt, Step, TestResult};
use crate::output::print;

pub struct Progress {
    /// Each line then begins with its phone.
    has_several_phones: bool,
}

impl Progress {
    pub fn new(phones: usize) -> Self {
        Self { has_several_phones: phones > 1 }
    }

    pub fn begin(&self, phone: &str, result: &TestResult) {
        let again = if result.attempts.is_empty() { "" } else { ", again" };
        self.say(phone, &format!("RUN  {} ({}) on {phone}{again}", result.name, result.path));
    }

    /// A step that holds others is shown when the first of them begins.
    pub fn step_began(&self, phone: &str, steps: &[Step], secrets: &Secrets) {
        if let [.., outer, inner] = steps
            && inner.depth > outer.depth
        {
            self.say(phone, &secrets.masked(&format!("{}     {}", indent(outer), outer.title)));
        }
    }

    pub fn step_ended(&self, phone: &str, step: &Step, holds_none: bool, secrets: &Secrets) {
        let (outcome, indent) = (step.ending.outcome, indent(step));
        if !holds_none && outcome != Outcome::Warned {
            return;
        }
        let time = seconds(Duration::from_millis(step.ending.milliseconds));
        let mut text = format!("{indent}{:4} {} ({time})", word(outcome), step.title);
        // A failure that ends the test is shown with its verdict.
        let lines = step.ending.message.lines().take(if outcome == Outcome::Failed { 1 } else { usize::MAX });
        text.extend(lines.map(|line| format!("\n{indent}     {line}")));
        self.say(phone, &secrets.masked(&text));
    }

    pub fn end(&self, phone: &str, name: &str, attempt: &Attempt, secrets: &Secrets) {
        let time = seconds(attempt.time);
        let Some(failure) = &attempt.failure else {
            return self.say(phone, &format!("PASS {name} ({time})"));
        };
        let failed = attempt
            .steps
            .iter()
            .rfind(|step| step.ending.outcome == Outcome::Failed && !step.ending.outline.is_empty());
        let screen =
            failed.map(|step| format!("\nThe screen then:\n{}", step.ending.outline)).unwrap_or_default();
        let details: String =
            (failure.clone() + &screen).lines().map(|line| format!("\n     {line}")).collect();
        self.say(phone, &secrets.masked(&format!("FAIL {name} ({time}){details}")));
    }

    pub fn say(&self, phone: &str, text: &str) {
        let start = if self.has_several_phones { format!("[{phone}] ") } else { String::new() };
        // Tests go on without a reader, for the sake of their reports.
        let _ = print(&(start.clone() + &text.replace('\n', &format!("\n{start}"))));
    }
}

pub fn summarise(results: &[TestResult], time: Duration, report: Option<&Path>) -> Result<()> {
    let failed = results.iter().filter_map(|result| {
        Some(format!("\n  {} ({}): {}", result.name, result.path, result.failure()?.lines().next()?))
    });
    let report =
        report.map(|folder| format!("\nThe report is {}", folder.join(super::report::PAGE).display()));
    print(&format!("\n{}{}{}", totals(results, time), String::from_iter(failed), report.unwrap_or_default()))
}

pub fn totals(results: &[TestResult], time: Duration) -> String {
    let passed = results.iter().filter(|result| result.has_passed());
    let again = passed.clone().filter(|result| result.earlier_failures().next().is_some()).count();
    let again = if again > 0 { format!(" ({again} only when run again)") } else { String::new() };
    let (passed, all) = (passed.count(), counted(results.len(), "test"));
    format!("{all} in {}: {passed} passed{again}, {} failed.", seconds(time), results.len() - passed)
}

pub fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "ok",
        Outcome::Warned => "warn",
        Outcome::Skipped => "skip",
        Outcome::Failed => "fail",
    }
}

pub fn seconds(time: Duration) -> String {
    format!("{:.1} s", time.as_secs_f64())
}

fn indent(step: &Step) -> String {
    "  ".repeat(step.depth + 1)
}
