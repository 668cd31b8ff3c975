//! The suite under Maestro's engine, and the record of it.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::{AT_ONCE, Lab, WARM_UP, flows, suite};
use crate::slow::harness::stdout_of;
use crate::{command, root};

const HEADING: &str =
    "# What Maestro's engine did with each flow. `cargo xtask slow maestro-record` writes this part.";
/// The record is kept from this line on.
const BY_HAND: &str = "# Where tapgate differs on purpose";

pub fn program() -> Command {
    command(root().join("tests/maestro/run"))
}

/// Gives the sum of the flows' times, and an error if the record had to be written anew.
pub fn run_suite() -> Result<(Duration, Result<()>)> {
    let (names, lab) = (suite::names(&flows())?, Lab::new()?);
    let phones = lab.attach_all(&names);
    lab.attach("warm-up");
    let mut judge = program();
    judge.args([
        "run",
        &lab.server.address().port().to_string(),
        &AT_ONCE.to_string(),
        &lab.echo.variable,
        WARM_UP,
    ]);
    let answers =
        stdout_of(judge.args(names.iter().map(|name| format!("{name}.yaml"))).current_dir(&lab.folder))?;
    let (mut time, mut outcomes) = (Duration::ZERO, suite::Outcomes::new());
    for answer in answers.lines() {
        let [name, verdict, milliseconds, reason] = answer.split('\t').collect::<Vec<_>>()[..] else {
            bail!("the judge said: {answer}");
        };
        if verdict == "failed" {
            println!("Maestro failed {name}: {reason}");
        }
        time += Duration::from_millis(milliseconds.parse()?);
        outcomes.insert(name.into(), suite::outcome(verdict == "passed", &phones[name]));
    }
    println!("Maestro ran {} flows in {time:.1?}.", outcomes.len());
    Ok((time, write_record(&outcomes)))
}

fn write_record(outcomes: &suite::Outcomes) -> Result<()> {
    let path = flows().join(suite::RECORD);
    let old = fs::read_to_string(&path)?;
    let by_hand =
        &old[old.find(BY_HAND).with_context(|| format!("the record has lost its line {BY_HAND:?}"))?..];
    let paragraphs: String =
        outcomes.iter().map(|(name, outcome)| format!("{name}: {outcome}\n\n")).collect();
    let new = format!("{HEADING}\n\n{paragraphs}{by_hand}");
    fs::write(&path, &new)?;
    ensure!(
        new == old,
        "Maestro did something else than {} said. It is rewritten: review and commit it",
        path.display()
    );
    Ok(())
}
