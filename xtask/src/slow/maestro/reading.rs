//! `tapgate test --check` beside Maestro's reader, on other people's flows and on odd ones of our own.

use std::fs;
use std::path::{Component, Path};

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use super::{judge, suite};
use crate::root;
use crate::slow::harness::{Home, stdout_of};

pub fn compare() -> Result<()> {
    let set = root().join("../shared/sets/flows");
    ensure!(set.is_dir(), "{} is not there", set.display());
    let (home, copy) = (Home::on_virtual_phone()?, TempDir::new()?);
    suite::copy(&set, copy.path())?;
    let mut differences = compare_in(&home, copy.path(), "As they are")?;
    // The set has only the YAML files, and Maestro reads no further than the first that is missing.
    add_stand_ins(copy.path())?;
    differences += compare_in(&home, copy.path(), "With empty scripts and media")?;
    differences += compare_in(&home, odd_flows()?.path(), "Our odd flows")?;
    ensure!(differences == 0, "{differences} verdicts differ");
    Ok(())
}

fn compare_in(home: &Home, folder: &Path, title: &str) -> Result<usize> {
    let answers = stdout_of(judge::program().arg("read").arg(folder))?;
    let [mut accepted, mut unsupported, mut rejected, mut differences] = [0; 4];
    for answer in answers.lines() {
        let [path, verdict, reason] = answer.split('\t').collect::<Vec<_>>()[..] else {
            bail!("the judge said: {answer}");
        };
        let output = home.command(&["test", "--check"]).arg(folder.join(path)).output()?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match (verdict, output.status.code()) {
            ("accepted", Some(0)) => accepted += 1,
            ("accepted", Some(1)) if printed.contains("is not supported") => {
                println!("{path}: {}", printed.trim_end());
                unsupported += 1;
            }
            ("rejected", Some(1)) => rejected += 1,
            _ => {
                println!(
                    "== {path}\nMaestro {verdict} it. {reason}\ntapgate ended with {}: {printed}",
                    output.status
                );
                differences += 1;
            }
        }
    }
    println!(
        "{title}: both accept {accepted} and reject {rejected}; {unsupported} are not supported; {differences} differ."
    );
    Ok(differences)
}

/// Each file is named after its line.
fn odd_flows() -> Result<TempDir> {
    let (folder, lines) = (TempDir::new()?, fs::read_to_string(root().join("tests/maestro/odd-flows.txt"))?);
    for (line, number) in lines.lines().zip(1..).filter(|(line, _)| !line.starts_with('#')) {
        let heading = if line.starts_with("- ") { "appId: a.b\n---\n" } else { "" };
        let flow = format!("{heading}{}\n", line.replace("\\n", "\n"));
        fs::write(folder.path().join(format!("line-{number:03}.yaml")), flow)?;
    }
    Ok(folder)
}

fn add_stand_ins(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()? {
        if entry.path().is_dir() {
            add_stand_ins(&entry.path())?;
            continue;
        }
        let text = fs::read_to_string(entry.path())?;
        let named =
            text.split([' ', '\n', '"', '\'']).filter(|word| word.ends_with(".js") || word.ends_with(".png"));
        let stays_inside = |path: &&Path| {
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        for path in named.filter(|word| !word.contains(':')).map(Path::new).filter(stays_inside) {
            fs::create_dir_all(folder.join(path).with_file_name(""))?;
            fs::write(folder.join(path), "")?;
        }
    }
    Ok(())
}
