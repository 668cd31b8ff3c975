//! Lints the fuzz targets of `runtime/android`, then runs each under libFuzzer. Needs stable Rust and a C++ compiler.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{command, root, run as run_command, target};

const CRATE: &str = "runtime/android/fuzz";

/// Each target, with the folders of real input that it starts from where they are there.
const TARGETS: [(&str, &[&str]); 5] = [
    ("adb", &["../shared/corpus/commands/adb-devices"]),
    ("frame", &[]),
    ("helper", &["runtime/android/helper/frames"]),
    ("output", &["../shared/corpus/commands"]),
    ("tree", &["../shared/corpus/screens"]),
];

const SECONDS_VARIABLE: &str = "TAPGATE_FUZZ_SECONDS";
const DEFAULT_SECONDS: u32 = 30;

/// What cargo-fuzz would set. There is no sanitizer, since the parsers have no unsafe code.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// An input of 64 KiB that takes 5 s or 1 GiB is a finding too. Left to itself, libFuzzer would take hours to try
/// one that long.
const LIMITS: [&str; 4] = ["-max_len=65536", "-len_control=0", "-timeout=5", "-rss_limit_mb=1024"];

pub fn run() -> Result<()> {
    let seconds = std::env::var(SECONDS_VARIABLE).map_or(Ok(DEFAULT_SECONDS), |seconds| seconds.parse());
    let seconds = seconds.with_context(|| format!("set {SECONDS_VARIABLE} to a whole number of seconds"))?;
    let folder = target().join("fuzz");
    let cargo = |arguments: &str| {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments.split(' ')).current_dir(root().join(CRATE)).env("CARGO_TARGET_DIR", &folder);
        cargo
    };
    // Naming the platform keeps the flags from build scripts, which have no libFuzzer to link to.
    let platform = String::from_utf8(command("rustc").args(["--print", "host-tuple"]).output()?.stdout)?;
    let platform = platform.trim();

    run_command(&mut cargo("fmt --check"))?;
    // Not `--locked`: the lock file follows whatever tapgate-android comes to depend on.
    run_command(&mut cargo("clippy -- -D warnings"))?;
    run_command(cargo("build --target").arg(platform).env("RUSTFLAGS", COVERAGE))?;
    for (name, seeds) in TARGETS {
        fuzz(&folder.join(platform).join("debug").join(name), name, seeds, seconds)?;
    }
    Ok(())
}

fn fuzz(program: &Path, name: &str, seeds: &[&str], seconds: u32) -> Result<()> {
    // libFuzzer adds to the first folder that it is given, so the next run goes on from this one.
    let found = target().join("fuzz/inputs").join(name);
    fs::create_dir_all(&found)?;
    let (seeds, missing): (Vec<&str>, Vec<&str>) = seeds.iter().partition(|seed| root().join(seed).is_dir());
    println!("\nFuzzing {name} for {seconds} s");
    for folder in missing {
        println!("Its seeds were left out: {folder} is not there.");
    }
    let mut fuzzer = command(program);
    fuzzer
        .args(LIMITS)
        .args(["-verbosity=0", "-print_final_stats=1", "-entropic_scale_per_exec_time=1"])
        // To libFuzzer, no seconds means for ever.
        .arg(format!("-max_total_time={}", seconds.max(1)))
        .arg(format!("-dict={CRATE}/words/{name}.dict"))
        .arg(format!("-artifact_prefix={}-", found.display()))
        .arg(found)
        .args(seeds);
    run_command(&mut fuzzer).with_context(|| {
        format!("{name} failed on the input named above; `{} FILE` repeats that", program.display())
    })
}
