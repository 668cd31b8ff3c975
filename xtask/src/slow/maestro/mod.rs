//! `tapgate test` beside Maestro's own engine: the same verdicts and touches, and the time of each.

mod judge;
mod reading;
#[path = "../../../../tests/flows/suite.rs"]
mod suite;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use tapgate_virtual_phone::{VirtualPhone, VirtualServer};
use tempfile::TempDir;

use super::harness::{Home, joined};
use super::list_misses;
use crate::root;
use suite::Echo;

const FASTER_THAN_MAESTRO: f64 = 2.0;
const FASTER_ON_FOUR: f64 = 3.5;
/// Flows that run side by side. More would begin to wait for a small machine's processors.
const AT_ONCE: usize = 8;
/// It has each engine load its code, scripts included, before any time is taken.
const WARM_UP: &str = "script-file.yaml";

pub fn run() -> Result<()> {
    let reading = reading::compare();
    let (one, four) = (Lab::with_tapgate(1)?, Lab::with_tapgate(4)?);
    // These nearly only sleep, so two can run at a time. The four phones, which cannot hide a delay, go last.
    let (alone, (maestro, agreement)) = thread::scope(|scope| {
        let alone = scope.spawn(|| one.0.time_suite(&one.1));
        let others = (judge::run_suite(), compare_flows());
        (joined(alone), others)
    });
    let (alone, together, (maestro, record)) = (alone?, four.0.time_suite(&four.1)?, maestro?);
    println!("The suite at typical costs, which are modelled:");
    println!(
        "  Maestro, one phone:   {maestro:.1?} (its flows' sum, without the start of the JVM or of its driver)"
    );
    println!("  tapgate, one phone:   {alone:.1?} (the whole command, on a host that has run one flow)");
    println!("  tapgate, four phones: {together:.1?}");
    list_misses([
        ("reading", reading),
        ("the record", record),
        ("verdicts and touches", agreement),
        ("speed", check_ratio("tapgate against Maestro", maestro, alone, FASTER_THAN_MAESTRO)),
        ("four phones", check_ratio("Four phones against one", alone, together, FASTER_ON_FOUR)),
    ])
}

pub fn record() -> Result<()> {
    judge::run_suite()?.1
}

/// A copy of the flows, and an adb server whose phones have modelled costs.
struct Lab {
    folder: TempDir,
    echo: Echo,
    server: VirtualServer,
}

impl Lab {
    fn new() -> Result<Self> {
        let lab = Self { folder: TempDir::new()?, echo: Echo::start()?, server: VirtualServer::start()? };
        suite::copy(&flows(), lab.folder.path())?;
        Ok(lab)
    }

    fn with_tapgate(phones: usize) -> Result<(Self, Home)> {
        let lab = Self::new()?;
        (1..=phones).for_each(|number| drop(lab.attach(&format!("phone-{number}"))));
        let home = Home::on_server(lab.server.address())?;
        let (passed, printed) = lab.test(&home, "phone-1", WARM_UP)?;
        ensure!(passed, "{WARM_UP} failed:\n{printed}");
        Ok((lab, home))
    }

    fn attach(&self, serial: &str) -> VirtualPhone {
        let phone = self.server.attach_playground(serial);
        phone.model_costs();
        phone
    }

    /// A phone for each flow, under the flow's name.
    fn attach_all<'a>(&self, names: &'a [String]) -> HashMap<&'a str, VirtualPhone> {
        names.iter().map(|name| (name.as_str(), self.attach(name))).collect()
    }

    /// Whether it passed, and all that it printed.
    fn test(&self, home: &Home, devices: &str, path: &str) -> Result<(bool, String)> {
        let output =
            home.command(&self.echo.test_command(devices, path)).current_dir(&self.folder).output()?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "{path} ended with {}:\n{printed}",
            output.status
        );
        Ok((output.status.success(), printed))
    }

    fn time_suite(&self, home: &Home) -> Result<Duration> {
        let began = Instant::now();
        let (_, printed) = self.test(home, "all", ".")?;
        let time = began.elapsed();
        // A run that gave up early would look fast.
        println!(
            "tapgate ended with: {}",
            printed.lines().rfind(|line| line.contains(" tests in ")).unwrap_or_default()
        );
        Ok(time)
    }
}

fn flows() -> PathBuf {
    root().join("tests/flows")
}

fn compare_flows() -> Result<()> {
    let (names, lab) = (suite::names(&flows())?, Lab::new()?);
    let phones = lab.attach_all(&names);
    let home = Home::on_server(lab.server.address())?;
    let found = suite::side_by_side(&names, AT_ONCE, |name| {
        let (passed, printed) = lab.test(&home, name, &format!("{name}.yaml"))?;
        anyhow::Ok((suite::outcome(passed, &phones[name.as_str()]), printed))
    });
    let found = found.into_iter().map(|(name, result)| Ok((name, result?))).collect::<Result<Vec<_>>>()?;
    let differences =
        suite::differences(&suite::expected(&fs::read_to_string(flows().join(suite::RECORD))?), &found);
    println!(
        "{}{} of {} flows did as the record says.",
        differences.concat(),
        names.len() - differences.len(),
        names.len()
    );
    ensure!(differences.is_empty(), "{} flows differ", differences.len());
    Ok(())
}

fn check_ratio(what: &str, slow: Duration, fast: Duration, bar: f64) -> Result<()> {
    let ratio = slow.div_duration_f64(fast);
    println!("{what}: {ratio:.2} times as fast. The bar is {bar}.");
    ensure!(ratio >= bar, "{ratio:.2} times as fast, against a bar of {bar}");
    Ok(())
}
