//! The phones, each of which takes the next test from one queue until none is left.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::{Condvar, Mutex};
use serde_json::json;
use tapgate_flows::journal::{self, Entry, Secrets, Source, names_a_secret};
use tapgate_flows::{Variables, paths};
use tapgate_owner::RunTest;
use tapgate_owner::operations::ListDevices;
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Arguments, DeviceReport, NO_PHONE, Trial};

use super::outputs::Outputs;
use super::progress::Progress;
use super::results::{Attempt, Step, TestResult};
use super::suite::{Suite, Test, shown, text_of};
use super::{Options, write};
use crate::commands::call::tell_of_a_wait;
use crate::host::Host;

/// A test that takes every phone down must not go round for ever.
const MOST_MOVES: usize = 3;

/// In the home: how long each test took when it last ran, so that several phones can begin with the longest.
const TIMES: &str = "test-times.json";

pub struct Plan<'a> {
    pub host: &'a Host,
    pub suite: &'a Suite,
    pub trial: Trial,
    pub outputs: Outputs<'a>,
    pub options: &'a Options,
}

pub struct Phone {
    serial: String,
    /// The owner's name for it, or else its serial.
    name: String,
}

struct Queue {
    /// Places among the suite's batches.
    waiting: VecDeque<usize>,
    /// A batch that is running may yet come back.
    running: usize,
    results: Vec<Vec<TestResult>>,
}

struct Run<'a> {
    plan: &'a Plan<'a>,
    queue: Mutex<Queue>,
    changed: Condvar,
    secrets: Mutex<Secrets>,
    progress: Progress,
}

/// The phones that `wanted` names, which is `all`, or none for the only one.
pub fn phones(host: &Host, wanted: &[String]) -> Result<Vec<Phone>> {
    let listed = host.ask(ListDevices {})?;
    let mut chosen: Vec<&DeviceReport> = listed.iter().filter(|phone| phone.state == "ready").collect();
    match wanted {
        [] => ensure!(
            chosen.len() <= 1,
            "{} phones are attached. Choose with `--devices all` or `--devices A,B`.",
            chosen.len()
        ),
        // With none left, the refusal says why.
        [all] if all == "all" && chosen.iter().all(|phone| !is_free(phone)) => {}
        [all] if all == "all" => chosen.retain(|phone| is_free(phone)),
        _ => chosen = wanted.iter().map(|name| named(&listed, name.trim())).collect::<Result<_>>()?,
    }
    let remedy = listed
        .iter()
        .find_map(|phone| Some(format!("{} is {}. {}", phone.serial, phone.state, phone.remedy.as_ref()?)));
    ensure!(!chosen.is_empty(), remedy.unwrap_or(NO_PHONE.into()));
    let phones: BTreeMap<_, _> = chosen
        .into_iter()
        .map(|phone| (&phone.serial, phone.name.as_ref().unwrap_or(&phone.serial)))
        .collect();
    Ok(phones
        .into_iter()
        .map(|(serial, name)| Phone { serial: serial.clone(), name: name.clone() })
        .collect())
}

fn is_free(phone: &DeviceReport) -> bool {
    !phone.paused && !phone.taken_over && phone.reserved_by.is_none()
}

fn named<'a>(listed: &'a [DeviceReport], name: &str) -> Result<&'a DeviceReport> {
    let is_named = |phone: &&DeviceReport| {
        [&phone.serial]
            .into_iter()
            .chain(&phone.other_routes)
            .chain(&phone.id)
            .chain(&phone.name)
            .any(|one| one.eq_ignore_ascii_case(name))
    };
    match listed.iter().find(is_named) {
        Some(phone) if phone.state == "ready" => Ok(phone),
        Some(phone) => {
            bail!("{} is {}. {}", quoted(name), phone.state, phone.remedy.as_deref().unwrap_or_default())
        }
        None => bail!("No phone is called {}. `tapgate devices` lists them.", quoted(name)),
    }
}

impl Plan<'_> {
    /// The results are in the suite's order.
    pub fn run(&self, phones: &[Phone]) -> Result<Vec<TestResult>> {
        let (batches, times_file) = (&self.suite.batches, self.host.home.path().join(TIMES));
        let read_times = || -> BTreeMap<String, f64> {
            serde_json::from_slice(&std::fs::read(&times_file).unwrap_or_default()).unwrap_or_default()
        };
        let mut waiting = Vec::from_iter(0..batches.len());
        if phones.len() > 1 {
            let times = read_times();
            let seconds = |batch: &usize| {
                batches[*batch]
                    .iter()
                    .map(|test| times.get(&test.path).unwrap_or(&f64::INFINITY))
                    .sum::<f64>()
            };
            waiting.sort_by(|one, other| seconds(other).total_cmp(&seconds(one)));
        }
        let results = batches.iter().map(|batch| batch.iter().map(TestResult::of).collect()).collect();
        let queue = Mutex::new(Queue { waiting: waiting.into(), running: 0, results });
        let run = Run {
            plan: self,
            queue,
            changed: Condvar::new(),
            secrets: Mutex::default(),
            progress: Progress::new(phones.len()),
        };
        self.options
            .env
            .iter()
            .filter(|(name, _)| names_a_secret(name))
            .for_each(|(_, value)| _ = run.secrets.lock().add(value));
        let watching = self.host.clone();
        std::thread::spawn(move || tell_of_a_wait(&watching, "test"));
        std::thread::scope(|scope| {
            for (place, phone) in phones.iter().enumerate() {
                let run = &run;
                scope.spawn(move || run.work(phone, place));
            }
        });

        let (Queue { waiting, mut results, .. }, secrets, mut times) =
            (run.queue.into_inner(), run.secrets.into_inner(), read_times());
        for batch in waiting {
            // One that was begun has a better reason.
            for result in results[batch].iter_mut().filter(|result| result.attempts.is_empty()) {
                result.not_run = Some("No phone was left to run it. See `tapgate devices`.".into());
            }
        }
        let mut results: Vec<TestResult> = results.into_iter().flatten().collect();
        for (test, result) in batches.iter().flatten().zip(&mut results) {
            result.mask(&secrets);
            times.extend(
                result.attempts.last().map(|attempt| (test.path.clone(), attempt.time.as_secs_f64())),
            );
        }
        times.retain(|path, _| std::path::Path::new(path).exists());
        // They are only a hint.
        let _ = write(&times_file, json!(times).to_string().as_bytes());
        Ok(results)
    }

    /// As in Maestro, the shell's `MAESTRO_…` variables are a flow's too. A routine takes only its parameters.
    fn variables(&self, test: &Test, phone: &Phone, place: usize) -> Variables {
        let given = self.options.env.iter().cloned();
        if let Source::Routine(routine) = &test.source {
            let parameters = routine["parameters"].as_array().cloned().unwrap_or_default();
            return given
                .filter(|(name, _)| self.options.is_one_routine || parameters.contains(&json!(name)))
                .collect();
        }
        let shell = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let shard = self.options.shard.map_or(place, |(part, _)| part - 1);
        let own = [
            ("MAESTRO_FILENAME", paths::stem(&test.path).into()),
            ("MAESTRO_DEVICE_UDID", phone.serial.clone()),
            ("MAESTRO_SHARD_ID", (shard + 1).to_string()),
            ("MAESTRO_SHARD_INDEX", shard.to_string()),
        ];
        let shell = shell.filter(|(name, value)| name.starts_with("MAESTRO_") && !value.is_empty());
        shell.chain(given).chain(own.map(|(name, value)| (name.into(), value))).collect()
    }
}

impl Run<'_> {
    fn work(&self, phone: &Phone, place: usize) {
        while let Some((batch, mut results)) = self.take() {
            let is_lost = self.run_batch(&self.plan.suite.batches[batch], &mut results, phone, place);
            let moves =
                results.iter().flat_map(|result| &result.attempts).filter(|attempt| attempt.was_lost).count();
            let mut queue = self.queue.lock();
            (queue.results[batch], queue.running) = (results, queue.running - 1);
            if is_lost && moves <= MOST_MOVES {
                queue.waiting.push_front(batch);
            }
            drop(queue);
            self.changed.notify_all();
            if is_lost && !self.is_ready(phone) {
                return self.progress.say(
                    &phone.name,
                    "This phone is gone, paused or reserved. Its test goes back to the queue.",
                );
            }
        }
    }

    fn take(&self) -> Option<(usize, Vec<TestResult>)> {
        let mut queue = self.queue.lock();
        self.changed.wait_while(&mut queue, |queue| queue.waiting.is_empty() && queue.running > 0);
        let batch = queue.waiting.pop_front()?;
        queue.running += 1;
        Some((batch, std::mem::take(&mut queue.results[batch])))
    }

    /// Says whether the phone was lost. Flows in an order build on each other, so the next phone starts them anew.
    fn run_batch(&self, tests: &[Test], results: &mut [TestResult], phone: &Phone, place: usize) -> bool {
        let (mut stopped, mut is_lost) = (None, false);
        for (test, result) in tests.iter().zip(results) {
            result.not_run.clone_from(&stopped);
            if stopped.is_some() {
                continue;
            }
            for _ in 0..=self.plan.options.retries {
                self.progress.begin(&phone.name, result);
                let attempt = self.attempt(test, phone, place);
                self.progress.end(&phone.name, &test.name, &attempt, &self.secrets.lock());
                is_lost = attempt.was_lost;
                result.attempts.push(attempt);
                if is_lost || result.has_passed() {
                    break;
                }
            }
            if is_lost || (self.plan.suite.stops_on_failure && !result.has_passed()) {
                stopped = Some(format!("It comes after {}, which failed.", quoted(&test.name)));
            }
        }
        is_lost
    }

    fn attempt(&self, test: &Test, phone: &Phone, place: usize) -> Attempt {
        let (began, mut attempt) =
            (Instant::now(), Attempt { phone: phone.name.clone(), ..Attempt::default() });
        if let Err(error) = self.follow(test, phone, place, &mut attempt) {
            attempt.failure = Some(format!("{error:#}"));
            // Not every tool that a test calls can say that the phone was the cause.
            attempt.was_lost |= !self.is_ready(phone);
        }
        Attempt { time: began.elapsed(), ..attempt }
    }

    fn follow(&self, test: &Test, phone: &Phone, place: usize, attempt: &mut Attempt) -> Result<()> {
        let Plan { host, trial, outputs, options, .. } = self.plan;
        let (path, source, env) =
            (test.path.clone(), test.source.clone(), self.plan.variables(test, phone, place));
        let wish = journal::Test {
            path,
            source,
            env,
            output_folder: text_of(&outputs.folder)?,
            keeps_evidence: options.report.is_some(),
        };
        let arguments = Arguments::from_iter([("json".into(), serde_json::to_string(&wish)?.into())]);
        let (mut open, mut unsaved, mut failure) = (Vec::new(), Ok(()), None);
        let reply = host.run_test(
            RunTest { arguments, device: phone.serial.clone(), trial: trial.clone() },
            |entry, attachment| {
                match serde_json::from_str(&entry).context("The flow pack is not of this version")? {
                    Entry::Began { title, path, line } => {
                        let place = if line > 0 { format!("{}:{line}", shown(&path)) } else { String::new() };
                        attempt.steps.push(Step { title, place, depth: open.len(), ..Step::default() });
                        open.push(attempt.steps.len() - 1);
                        self.progress.step_began(&phone.name, &attempt.steps, &self.secrets.lock());
                    }
                    Entry::Ended(ending) => {
                        let is_last = open.last() == Some(&(attempt.steps.len() - 1));
                        let step =
                            &mut attempt.steps[open.pop().context("A step ended that had not begun")?];
                        (step.ending, step.picture) = (ending, attachment);
                        self.progress.step_ended(&phone.name, step, is_last, &self.secrets.lock());
                    }
                    Entry::Difference => attempt
                        .steps
                        .last_mut()
                        .into_iter()
                        .for_each(|step| step.difference.clone_from(&attachment)),
                    Entry::Screenshot { path } if unsaved.is_ok() => {
                        unsaved = outputs.save(&path, &attachment)
                    }
                    Entry::Recording { path, item } if unsaved.is_ok() => {
                        unsaved = outputs.copy(&path, &item)
                    }
                    Entry::Screenshot { .. } | Entry::Recording { .. } => {}
                    Entry::Secret(secret) => _ = self.secrets.lock().add(&secret),
                    Entry::Failure(text) => failure = Some(text),
                    Entry::Lost => attempt.was_lost = true,
                }
                Ok(())
            },
        )?;
        // A pack that was stopped has not ended its steps.
        let stopped = open.last().map(|step| &mut attempt.steps[*step]).map(|step| {
            step.ending.message = reply.text();
            format!("{} failed at {}, {}\n{}", quoted(&test.name), step.place, step.title, reply.text())
        });
        let failure = reply.is_error.then(|| failure.or(stopped).unwrap_or(reply.text()));
        let problems =
            Vec::from_iter(failure.into_iter().chain(unsaved.err().map(|error| format!("{error:#}"))));
        ensure!(problems.is_empty(), problems.join("\n").replace("run_test was", "The test was"));
        Ok(())
    }

    fn is_ready(&self, phone: &Phone) -> bool {
        self.plan
            .host
            .ask(ListDevices {})
            .is_ok_and(|listed| named(&listed, &phone.serial).is_ok_and(is_free))
    }
}
