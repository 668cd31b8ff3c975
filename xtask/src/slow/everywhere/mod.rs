//! Times every tool over stdio, over HTTP and through `tapgate call`, and every command, in two homes: a usual
//! one, and one with ten times as much of everything. The cases are in the two text files beside this one.

mod script;
mod upstream;
mod world;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::script::{Case, Line};
pub use self::upstream::serve_upstream;
use self::world::{Way, World};
use super::harness::{Home, median, milliseconds};
use super::list_misses;

const ON_VIRTUAL_PHONE: &str = include_str!("virtual.txt");
const ON_STAGED_PHONE: &str = include_str!("staged.txt");

/// Ten times the input may take ten times as long, and a fifth more for noise.
const MOST_GROWTH: f64 = 12.0;

/// There are some 700 medians to take in three minutes, so a slow case gets fewer rounds than a fast one.
const MOST_ROUNDS: usize = 15;
const FEWEST_ROUNDS: usize = 3;
const ENOUGH: Duration = Duration::from_millis(150);
/// Past this, noise matters so little that one round will do.
const PLENTY: Duration = Duration::from_millis(700);

struct Row {
    name: String,
    /// For each way that applies, the median at each scale.
    medians: Vec<(Way, [Duration; 2])>,
}

pub fn run() -> Result<()> {
    let scripts = [script::parse(ON_VIRTUAL_PHONE)?, script::parse(ON_STAGED_PHONE)?];
    let mut outcomes = vec![("completeness".to_owned(), check_complete(scripts.iter().flatten()))];
    let mut rows = Vec::new();
    for (lines, new_world) in scripts.iter().zip([World::on_virtual_phone, World::on_staged_phone]) {
        let mut worlds = [new_world(1)?, new_world(10)?];
        for line in lines {
            match line {
                Line::Prepare { count, step } => {
                    let prepared = worlds.iter_mut().try_for_each(|world| world.prepare(*count, step));
                    outcomes.push((format!("{step:.60}"), prepared));
                }
                Line::Time(case) => {
                    outcomes.push((case.name(), measure(case, &mut worlds).map(|row| rows.push(row))));
                }
                Line::Skip(_) => {}
            }
        }
    }
    print_table(&mut rows);
    let growing: Vec<_> =
        rows.iter().filter(|row| row.growth() > MOST_GROWTH).map(|row| &*row.name).collect();
    let growth = growing.is_empty().then_some(()).with_context(|| growing.join("; "));
    outcomes.push(("grows faster than its input".into(), growth));
    let (names, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    list_misses(names.iter().map(String::as_str).zip(outcomes))
}

fn measure(case: &Case, worlds: &mut [World; 2]) -> Result<Row> {
    let ways = if case.is_command() { &[Way::Command][..] } else { &Way::ALL };
    let medians = ways.iter().map(|&way| {
        let [usual, tenfold] = worlds.each_mut().map(|world| {
            let (mut times, mut spent) = (Vec::new(), Duration::ZERO);
            while times.len() < MOST_ROUNDS
                && spent < if times.len() < FEWEST_ROUNDS { PLENTY } else { ENOUGH }
            {
                let began = Instant::now();
                times.push(world.time(case, way)?);
                spent += began.elapsed();
            }
            anyhow::Ok(median(&times))
        });
        Ok((way, [usual?, tenfold.context("at ten times the usual")?]))
    });
    Ok(Row { name: case.name(), medians: medians.collect::<Result<_>>()? })
}

impl Row {
    fn slowest(&self) -> Duration {
        self.medians.iter().flat_map(|(_, medians)| *medians).max().unwrap_or_default()
    }

    /// By the way with the least overhead to hide it.
    fn growth(&self) -> f64 {
        self.medians.first().map_or(1.0, |(_, [usual, tenfold])| tenfold.div_duration_f64(*usual))
    }
}

fn print_table(rows: &mut [Row]) {
    rows.sort_by_key(|row| std::cmp::Reverse(row.slowest()));
    println!("Medians in ms, on usual inputs and on ten times those. `!` grows faster than its input.");
    println!(
        "{:44}{:>8}{:>8}{:>9}{:>8}{:>9}{:>8}{:>8}",
        "", "stdio", "x10", "HTTP", "x10", "command", "x10", "growth"
    );
    for row in rows {
        let cells = Way::ALL.map(|way| match row.medians.iter().find(|medians| medians.0 == way) {
            Some((_, [usual, tenfold])) => {
                format!("{:8.2}{:8.2}", milliseconds(*usual), milliseconds(*tenfold))
            }
            None => " ".repeat(16),
        });
        let flag = if row.growth() > MOST_GROWTH { " !" } else { "" };
        println!("{:44}{}{:8.1}{flag}", row.name, cells.join(" "), row.growth());
    }
}

/// Every tool has a case, and every command a case or a reason to have none.
fn check_complete<'a>(lines: impl Iterator<Item = &'a Line>) -> Result<()> {
    let covered: BTreeSet<String> = lines.filter_map(Line::subject).collect();
    let home = Home::on_virtual_phone()?;
    let tools = home.json("tools")?;
    let tools = tools.as_array().context("`tools --json` is not a list")?;
    let tools = tools.iter().map(|tool| Ok(tool["name"].as_str().context("a tool has no name")?.to_owned()));
    let mut missing = [tools.collect::<Result<_>>()?, commands(&home, &[])?].concat();
    missing.retain(|name| !covered.iter().any(|case| format!("{case} ").starts_with(&format!("{name} "))));
    ensure!(
        missing.is_empty(),
        "add a case to xtask/src/slow/everywhere/virtual.txt for {}",
        missing.join(", ")
    );
    Ok(())
}

/// The commands under these words, as `--help` lists them.
fn commands(home: &Home, words: &[&str]) -> Result<Vec<String>> {
    let help = home.run(&[words, &["--help"]].concat())?;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    let inner = names.map(|name| commands(home, &[words, &[name]].concat())).collect::<Result<Vec<_>>>()?;
    Ok(if inner.is_empty() { vec![format!("tapgate {}", words.join(" "))] } else { inner.concat() })
}
