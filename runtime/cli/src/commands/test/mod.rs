//! `tapgate test`: finds and checks the tests, hands them to the flow pack on each phone, and reports.

mod junit;
mod outputs;
mod progress;
mod queue;
mod report;
mod results;
mod suite;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use tapgate_flows::Variables;
use tapgate_runtime::text::counted;
use tapgate_runtime::{Trial, resolved, web_host};

use super::learned::assignment;
use crate::arguments::DefaultDevice;
use crate::host::Host;
use crate::output::{print, printable};
use outputs::Outputs;
use queue::Plan;
use results::TestResult;
use suite::Suite;

#[derive(Args, Default)]
pub struct Options {
    /// Maestro flows, routine files, and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Only read them, and say what is wrong or not supported. It needs no phone
    #[arg(long)]
    check: bool,
    /// Share the tests among these phones, or among all
    #[arg(long, value_name = "all|A,B", value_delimiter = ',', conflicts_with = "device")]
    devices: Vec<String>,
    #[command(flatten)]
    device: DefaultDevice,
    /// Run only part I of N, from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Run a test that fails up to N times more
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u8,
    /// Run only the flows that have one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    include_tags: Vec<String>,
    /// Leave out the flows that have one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    exclude_tags: Vec<String>,
    /// A flow's variable, or a routine's parameter
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// A workspace's config, in place of the folder's config.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write a JUnit report here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write index.html into this folder, with each step's picture, outline and log
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Let a test of this app clear it, grant it permissions and pay in it unasked, though it is not debuggable
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    under_test: Vec<String>,
    /// Let scripts send requests to this host
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',', value_parser = web_host)]
    allow_host: Vec<String>,
    /// For `tapgate learned run`, whose JUnit report has a case for each step.
    #[arg(skip)]
    is_one_routine: bool,
}

impl Options {
    pub fn for_routine(file: PathBuf, env: Variables, junit: Option<PathBuf>, device: DefaultDevice) -> Self {
        Self { paths: vec![file], env, junit, device, is_one_routine: true, ..Self::default() }
    }

    /// Says whether every test passed.
    pub fn run(self, virtual_phone: bool) -> Result<bool> {
        let (began, suite) = (Instant::now(), Suite::read(&self));
        suite.warnings.iter().for_each(|warning| eprintln!("{}", printable(&format!("Warning: {warning}"))));
        if self.check {
            suite.problems.iter().try_for_each(|problem| print(&problem.to_string()))?;
            print(&format!(
                "Checked {}: {}.",
                counted(suite.files, "file"),
                counted(suite.problems.len(), "problem")
            ))?;
            return Ok(suite.problems.is_empty());
        }
        // A report that cannot be written is found out now, and an older one cannot pass for this run's.
        self.write_reports(&[TestResult::not_run("tapgate test", "The run was cut short.".into())], began)?;
        let results = if suite.problems.is_empty() {
            self.run_suite(&suite, virtual_phone)
                .map_err(|error| vec![("tapgate test".into(), format!("{error:#}"))])
        } else {
            Err(suite.problems.iter().map(|problem| (problem.path.clone(), problem.to_string())).collect())
        };
        match results {
            Ok(results) => {
                self.write_reports(&results, began)?;
                progress::summarise(&results, began.elapsed(), self.report.as_deref())?;
                Ok(results.iter().all(TestResult::has_passed))
            }
            Err(problems) => {
                problems.iter().for_each(|(_, problem)| eprintln!("{}", printable(problem)));
                eprintln!("Nothing was run.");
                let results = problems.into_iter().map(|(name, problem)| TestResult::not_run(&name, problem));
                self.write_reports(&Vec::from_iter(results), began).map(|()| false)
            }
        }
    }

    fn run_suite(&self, suite: &Suite, virtual_phone: bool) -> Result<Vec<TestResult>> {
        let (host, here) = (Host::from_environment(virtual_phone)?, std::env::current_dir()?);
        let output = here.join(self.report.as_ref().or(suite.output_folder.as_ref()).unwrap_or(&here));
        // A flow may name any file, so only the paths of the command line open a folder to it.
        let named = self.paths.iter().map(|path| resolved(&here.join(path)));
        let named =
            named.filter_map(|path| if path.is_dir() { Some(path) } else { path.parent().map(Into::into) });
        let readable: BTreeSet<PathBuf> =
            named.chain([output.clone()]).chain(suite.media.iter().cloned()).collect();
        let folders =
            [here.clone()].into_iter().chain(readable.into_iter().filter(|path| *path != here)).collect();
        let default = self.device.clone().or_from_environment(virtual_phone);
        let wanted = if self.devices.is_empty() { default.as_slice() } else { &self.devices };
        let trial = Trial { under_test: self.under_test.clone(), hosts: self.allow_host.clone(), folders };
        let outputs = Outputs { host: &host, folder: output, here };
        let plan = Plan { host: &host, suite, trial, outputs, options: self };
        plan.run(&queue::phones(&host, wanted)?)
    }

    fn write_reports(&self, results: &[TestResult], began: Instant) -> Result<()> {
        if let Some(file) = &self.junit {
            write(file, junit::report(results, self.is_one_routine).as_bytes())?;
        }
        self.report.as_deref().map_or(Ok(()), |folder| report::write(folder, results, began.elapsed()))
    }
}

fn write(file: &Path, content: &[u8]) -> Result<()> {
    let written =
        file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, content));
    written.with_context(|| format!("Cannot write {}", file.display()))
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(part, parts)| part.parse().ok().zip(parts.parse().ok()));
    numbers
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or("write it as I/N, with I from 1 to N, such as 2/4")
}
