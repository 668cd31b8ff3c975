//! The checks that take too long for CI, or that need a quiet machine.

use anyhow::Result;

use crate::{command, root, run as run_command, target};

pub fn run() -> Result<()> {
    run_command(command("cargo").args(["build", "--locked", "--release", "--package", "tapgate"]))?;
    crate::http_cost::run()?;
    crate::pack_costs::run()?;
    crate::library::run()?;
    crate::learning::run()?;
    crate::tauri::run()?;
    side_by_side()
}

/// The benchmark against the peers: with the helper at both costs, then with the shell driver alone.
fn side_by_side() -> Result<()> {
    let compare = root().join("../shared/bench/compare");
    if !compare.exists() {
        println!("The side-by-side benchmark was left out: ../shared is not there.");
        return Ok(());
    }
    let helper = root().join("tests/rig-helper");
    run_command(command(&helper).arg("--build"))?;
    let benchmark = |arguments: &[&str]| {
        let mut benchmark = command(&compare);
        benchmark
            .args(arguments)
            .env("TAPGATE", target().join("release/tapgate"))
            .env_remove("RIG_OWN_HELPER");
        benchmark
    };
    for cost in ["none", "typical"] {
        println!("\nWith the helper:");
        run_command(benchmark(&["--cost", cost]).env("RIG_OWN_HELPER", &helper))?;
    }
    println!("\nWith the shell driver:");
    run_command(&mut benchmark(&["--cost", "none", "tapgate"]))
}
