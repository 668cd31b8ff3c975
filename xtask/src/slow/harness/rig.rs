//! Real adb and adbd, with phones that replay captures. The rig lives outside the repository, in `../shared`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{program, stdout_of};
use crate::slow::CHILD;
use crate::{command, root, run};

/// One of the rig's phones, as it really is. They are numbered from 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Phone(pub usize);

/// A file of `../shared`. When it is absent, says that the benchmark was left out.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found = root().join("../shared").join(path).canonicalize().ok();
    if found.is_none() {
        println!("Left out, since there is no ../shared/{path}.");
    }
    found
}

/// Runs a copy of this program inside `rig OPTIONS`, where it does what `slow::run_child` has for `name`.
pub fn enter(name: &str, options: &[&str]) -> Result<()> {
    let Some(rig) = shared("rig/rig") else { return Ok(()) };
    let mut rig = command(rig);
    rig.args(options).arg("--").arg(std::env::current_exe()?).args([CHILD, name]).env("TAPGATE", program()?);
    run(&mut rig).ok().context("it failed inside the rig, for the reason above")
}

/// What the rig runs in place of the helper on a phone.
pub fn built_helper() -> Result<PathBuf> {
    let helper = root().join("tests/rig-helper");
    run(command(&helper).arg("--build")).map(|()| helper)
}

/// A folder in memory that ends with the rig.
pub fn scratch() -> Result<PathBuf> {
    Ok(std::env::var_os("RIG").context("this runs only inside the rig")?.into())
}

pub fn adb(arguments: &[&str]) -> Result<()> {
    stdout_of(command("adb").args(arguments)).map(drop)
}

impl Phone {
    pub fn serial(self) -> String {
        format!("127.0.0.1:{}", 6000 + self.0)
    }

    /// One exchange on its control socket.
    #[cfg(unix)]
    pub fn ask(self, request: &Value) -> Result<Value> {
        use std::io::{BufRead, BufReader, Write};

        let socket = scratch()?.join(self.serial().replace(':', "_")).join("socket/control");
        let mut control = std::os::unix::net::UnixStream::connect(socket)?;
        control.write_all(format!("{request}\n").as_bytes())?;
        let line = BufReader::new(control).lines().next().context("the rig hung up")??;
        let answer: Value = serde_json::from_str(&line)?;
        anyhow::ensure!(answer.get("error").is_none(), "{request}: {answer}");
        Ok(answer)
    }

    #[cfg(not(unix))]
    pub fn ask(self, request: &Value) -> Result<Value> {
        anyhow::bail!("the rig runs only on Linux, so it cannot answer {request}")
    }
}
