//! The benchmark against other servers: with the helper at both costs, then with the shell driver alone.

use anyhow::Result;

use super::harness::{program, rig};
use super::list_misses;
use crate::{command, run as run_command};

pub fn run() -> Result<()> {
    let Some(compare) = rig::shared("bench/compare") else { return Ok(()) };
    let (program, helper) = (program()?, rig::built_helper()?);
    let runs = [
        ("With the helper", &["--cost", "none"][..], Some(&helper)),
        ("With the helper, at typical costs", &["--cost", "typical"], Some(&helper)),
        ("With the shell driver", &["--cost", "none", "tapgate"], None),
    ];
    list_misses(runs.map(|(name, arguments, helper)| {
        println!("\n{name}:");
        let mut benchmark = command(&compare);
        benchmark.args(arguments).env("TAPGATE", program).env_remove("RIG_OWN_HELPER");
        (name, run_command(benchmark.envs(helper.map(|helper| ("RIG_OWN_HELPER", helper)))))
    }))
}
