//! What came of a test, as the reports need it.

use std::time::Duration;

use tapgate_flows::Variables;
use tapgate_flows::journal::{Ending, Secrets};

use super::suite::{Test, shown};

#[derive(Default)]
pub struct TestResult {
    pub name: String,
    pub path: String,
    pub properties: Variables,
    /// The last one counts.
    pub attempts: Vec<Attempt>,
    /// Why it has no attempt that counts.
    pub not_run: Option<String>,
    /// How many steps it has, if it is a routine.
    pub steps: usize,
}

#[derive(Default)]
pub struct Attempt {
    pub phone: String,
    pub time: Duration,
    pub steps: Vec<Step>,
    pub failure: Option<String>,
    /// It failed because the phone went away, or was paused or reserved.
    pub was_lost: bool,
}

#[derive(Default)]
pub struct Step {
    pub title: String,
    /// Its file and line.
    pub place: String,
    pub depth: usize,
    pub ending: Ending,
    /// A JPEG.
    pub picture: Vec<u8>,
    /// A PNG.
    pub difference: Vec<u8>,
}

impl TestResult {
    pub fn of(test: &Test) -> Self {
        let tags = (!test.tags.is_empty()).then(|| ("tags".into(), test.tags.join(", ")));
        let steps = match &test.source {
            tapgate_flows::journal::Source::Routine(routine) => {
                routine["step"].as_array().map_or(0, Vec::len)
            }
            _ => 0,
        };
        Self {
            name: test.name.clone(),
            path: shown(&test.path),
            properties: test.properties.iter().cloned().chain(tags).collect(),
            steps,
            ..Self::default()
        }
    }

    pub fn not_run(name: &str, why: String) -> Self {
        Self { name: name.into(), not_run: Some(why), ..Self::default() }
    }

    pub fn failure(&self) -> Option<&str> {
        self.not_run.as_deref().or_else(|| self.attempts.last()?.failure.as_deref())
    }

    pub fn has_passed(&self) -> bool {
        self.failure().is_none()
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The attempts before the last that failed by the test's own fault.
    pub fn earlier_failures(&self) -> impl Iterator<Item = &str> {
        let earlier = self.attempts.iter().rev().skip(1).filter(|attempt| !attempt.was_lost);
        earlier.filter_map(|attempt| attempt.failure.as_deref())
    }

    pub fn time(&self) -> Duration {
        self.attempts.iter().map(|attempt| attempt.time).sum()
    }

    /// A text may have been told before it was known for a secret, or by another test.
    pub fn mask(&mut self, secrets: &Secrets) {
        let mask = |text: &mut String| *text = secrets.masked(text);
        self.properties.iter_mut().for_each(|(_, value)| mask(value));
        for attempt in &mut self.attempts {
            attempt.failure.iter_mut().for_each(mask);
            for Step { title, ending, picture, difference, .. } in &mut attempt.steps {
                if secrets.are_in(&ending.outline) {
                    (*picture, *difference) = Default::default();
                }
                [title, &mut ending.message, &mut ending.outline, &mut ending.log].into_iter().for_each(mask);
            }
        }
    }
}
