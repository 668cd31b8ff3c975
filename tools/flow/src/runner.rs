//! The step runner: one step after another, each timed, told of, and watched for a crash.

use std::collections::HashMap;
use std::time::Instant;

use serde_json::json;
use tapgate_flows::journal::{Entry, Outcome, names_a_secret};
use tapgate_flows::{Command, Condition, Flow, Variables};
use tapgate_host_api::host::processes::{self, PackageDetails};
use tapgate_host_api::text::{counted, quoted};
use tapgate_host_api::{CrashWatch, ErrorKind, Phone, host, tools};

use crate::evidence::{Evidence, Heading};
use crate::failure::{Failure, Kind, Result};
use crate::finding::SHORT_LOOK;
use crate::script::Scripts;
use crate::watch::Watch;

/// Maestro's limit.
const MOST_RETRIES: u32 = 3;

pub struct Runner<'a> {
    pub watch: Watch<'a>,
    pub evidence: Evidence,
    pub scripts: Scripts,
    /// The app whose crash fails the test.
    pub app: Option<String>,
    pub is_under_test: bool,
    /// Where earlier tests' screenshots are.
    pub output_folder: String,
    /// This test's, as PNG, by the paths that it gave them.
    pub screenshots: HashMap<String, Vec<u8>>,
    /// Where the running recording is to be saved.
    pub recording: Option<String>,
    pub has_set_location: bool,
    crashes: CrashWatch,
    has_crashed: bool,
}

/// How a step ends if it does not fail.
pub enum Done {
    Passed,
    Skipped(&'static str),
}

impl<'a> Runner<'a> {
    pub fn new(
        phone: &'a Phone,
        mut evidence: Evidence,
        output_folder: String,
    ) -> tapgate_host_api::Result<Self> {
        let crashes = CrashWatch::begin()?;
        evidence.log_mark = crashes.mark().into();
        let (scripts, app, screenshots, recording) = Default::default();
        let (is_under_test, has_set_location, has_crashed) = (false, false, false);
        let watch = Watch::new(phone);
        Ok(Self {
            watch,
            evidence,
            scripts,
            app,
            is_under_test,
            output_folder,
            screenshots,
            recording,
            has_set_location,
            crashes,
            has_crashed,
        })
    }

    pub fn run_flow(&mut self, flow: &Flow, env: &Variables) -> Result<()> {
        self.define(env)?;
        self.define(&flow.env)?;
        // A hook may have yet to work it out.
        if let Ok(app) = self.text(&flow.app) {
            self.details(&app)?;
        }
        let outcome = self.with_hooks(flow);
        self.end(outcome)
    }

    /// The test is about the first installed app that it names, which is usually its `appId`.
    pub fn details(&mut self, app: &str) -> Result<Option<PackageDetails>> {
        let details = match processes::details(app) {
            Err(error) if error.kind == ErrorKind::Invalid => None,
            details => details?,
        };
        if details.is_some() && self.app.is_none() {
            self.begin(app.into())?;
        }
        Ok(details)
    }

    pub fn begin(&mut self, app: String) -> Result<()> {
        match host::trial::begin(&app) {
            Err(error) if error.kind == ErrorKind::Invalid => {}
            is_under_test => (self.is_under_test, self.app) = (is_under_test?, Some(app)),
        }
        Ok(())
    }

    /// Puts back what the test has left running, and looks for a crash that no step has noticed.
    pub fn end(&mut self, outcome: Result<()>) -> Result<()> {
        if outcome.as_ref().is_err_and(|failure| failure.kind == Kind::Lost) {
            return outcome;
        }
        if self.app.is_none() && outcome.is_ok() {
            let why = "The test names no installed app, so a crash would not have been noticed.";
            self.step(Heading::of_the_end(), true, |_| Err(Failure::unmet(why)))?;
        }
        let saved = self.stop_recording();
        let reset = self.has_set_location.then(|| tools::call("set_location", &json!({"reset": true})));
        outcome.and(saved)?;
        reset.transpose()?;
        // A last tap may yet bring the app down, and a frozen app is reported only after some seconds.
        let last = self.await_reaction().and_then(|()| self.check_crash());
        last.or_else(|failure| self.step(Heading::of_the_end(), false, |_| Err(failure)))
    }

    pub fn verdict(&mut self, name: &str, outcome: &Result<()>) -> String {
        let Err(Failure { kind, message, step }) = outcome else {
            return format!("{} passed: {}.", quoted(name), counted(self.evidence.steps, "step"));
        };
        if *kind == Kind::Lost {
            self.evidence.note(&Entry::Lost, &[]);
        }
        let step = step.as_ref().map(|step| format!(" at {step}")).unwrap_or_default();
        let verdict = self.evidence.secrets.masked(&format!("{} failed{step}\n{message}", quoted(name)));
        self.evidence.note(&Entry::Failure(verdict.clone()), &[]);
        verdict
    }

    pub fn step(
        &mut self,
        heading: Heading,
        is_optional: bool,
        work: impl FnOnce(&mut Self) -> Result<Done>,
    ) -> Result<()> {
        let began = Instant::now();
        self.evidence.begin(&heading);
        let mut result = work(self);
        // The log is read only where there is a sign, since that takes as long as a step.
        let is_suspect = match &result {
            Ok(_) => self.watch.take_upheaval(),
            Err(failure) => failure.step.is_none() && failure.kind != Kind::Lost,
        };
        if is_suspect && let Err(crash) = self.check_crash() {
            result = if crash.kind == Kind::Crashed { Err(crash) } else { result.and(Err(crash)) };
        }
        let (outcome, message) = match &result {
            Ok(Done::Passed) => (Outcome::Passed, ""),
            Ok(Done::Skipped(why)) => (Outcome::Skipped, *why),
            Err(failure) if is_optional && failure.kind == Kind::Unmet => {
                (Outcome::Warned, &*failure.message)
            }
            Err(failure) if failure.step.is_some() => (Outcome::Failed, ""),
            Err(failure) => (Outcome::Failed, &*failure.message),
        };
        self.scripts.take_secrets().iter().for_each(|secret| self.evidence.keep_secret(secret));
        self.scripts.take_printed().into_iter().for_each(|line| self.evidence.say(line));
        self.evidence.end(
            &heading,
            (outcome, message, began.elapsed()),
            &mut self.watch,
            self.app.as_deref(),
        );
        match result {
            Err(failure) if outcome == Outcome::Failed => {
                Err(Failure { step: failure.step.or(Some(heading.to_string())), ..failure })
            }
            _ => Ok(()),
        }
    }

    /// One crash fails the test once, so that its hooks can still tidy up.
    pub fn check_crash(&mut self) -> Result<()> {
        let Some(app) = self.app.as_ref().filter(|_| !self.has_crashed) else { return Ok(()) };
        let Some(crash) = self.crashes.find(app)? else { return Ok(()) };
        self.has_crashed = true;
        Err(Failure { kind: Kind::Crashed, ..crash.into() })
    }

    /// With each `${…}` replaced by its value.
    pub fn text(&mut self, written: &str) -> Result<String> {
        self.scripts.interpolate(written)
    }

    pub fn number(&mut self, key: &str, written: &str) -> Result<f64> {
        let text = self.text(written)?;
        let number = text.trim().replace('_', "").parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Failure::unmet(format!("`{key}` is {}, and has to be a number.", quoted(&text))))
    }

    /// No value of the list sees another of the same list.
    pub fn define(&mut self, env: &Variables) -> Result<()> {
        let values = env.iter().map(|(name, value)| Ok((name.clone(), self.text(value)?)));
        for (name, value) in values.collect::<Result<Vec<_>>>()? {
            if names_a_secret(&name) {
                self.evidence.keep_secret(&value);
            }
            self.scripts.env.insert(name, value);
        }
        Ok(())
    }

    /// What `work` defines ends with it.
    pub fn scoped<T>(&mut self, env: &Variables, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scripts.env.clone();
        let outcome = self.define(env).and_then(|()| work(self));
        self.scripts.env = outer;
        outcome
    }

    /// As in Maestro, a file's own `env` counts for more than its caller's.
    pub fn subflow(&mut self, flow: &Flow, env: &Variables) -> Result<()> {
        self.scoped(env, |runner| runner.define(&flow.env).and_then(|()| runner.with_hooks(flow)))
    }

    pub fn when(
        &mut self,
        condition: &Condition,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Done> {
        if self.test(condition, SHORT_LOOK)?.is_err() {
            return Ok(Done::Skipped("Its condition does not hold."));
        }
        work(self).map(|()| Done::Passed)
    }

    pub fn repeat(&mut self, flow: &Flow, times: Option<&str>, condition: &Condition) -> Result<Done> {
        let most = times
            .map(|times| self.number("times", times))
            .transpose()?
            .map_or(u64::MAX, |times| times as u64);
        let mut rounds = 0;
        while rounds < most && self.test(condition, SHORT_LOOK)?.is_ok() {
            self.subflow(flow, &Vec::new())?;
            rounds += 1;
        }
        Ok(if rounds == 0 { Done::Skipped("It had no round to run.") } else { Done::Passed })
    }

    pub fn retry(&mut self, flow: &Flow, env: &Variables, retries: &str) -> Result<()> {
        for _ in 0..self.text(retries)?.parse().unwrap_or(1).min(MOST_RETRIES) {
            match self.subflow(flow, env) {
                Err(failure) if failure.kind == Kind::Unmet => {}
                outcome => return outcome,
            }
        }
        self.subflow(flow, env)
    }

    fn with_hooks(&mut self, flow: &Flow) -> Result<()> {
        let outcome = self.commands(&flow.on_start).and_then(|()| self.commands(&flow.commands));
        if outcome.as_ref().is_err_and(|failure| failure.kind == Kind::Lost) {
            return outcome;
        }
        // A crash in the hook must not hide behind a failure that `retry` would forgive.
        match (outcome, self.commands(&flow.on_complete)) {
            (Err(first), Err(second)) if first.kind == Kind::Unmet && second.kind == Kind::Crashed => {
                Err(second)
            }
            (outcome, hook) => outcome.and(hook),
        }
    }

    fn commands(&mut self, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(|command| {
            let label =
                command.label.as_deref().map(|label| self.text(label).unwrap_or_else(|_| label.into()));
            let title = label.unwrap_or_else(|| self.title(command));
            let heading = Heading {
                title,
                path: command.path.to_string(),
                line: command.line,
                holds_steps: command.holds_steps(),
            };
            self.step(heading, command.optional, |runner| runner.perform(command))
        })
    }
}
