//! The host process, and the way to it. One runs for each home, so that every client and command shares its
//! phones, permissions and log.

mod client;
mod log;
mod protocol;
mod serve;
mod socket;
mod waiting;

use std::path::PathBuf;

use anyhow::{Context, Result};
use tapgate_runtime::{AdbAccess, Home};

pub use serve::{Lifetime, serve};

/// Which host is meant.
#[derive(Clone)]
pub struct Host {
    pub home: Home,
    pub virtual_phone: bool,
    /// This program, as it was found at the start: an upgrade may replace the file while it runs.
    program: PathBuf,
    /// `TAPGATE_HOME` as a host that this process starts should have it.
    pub outer_home: Home,
}

impl Host {
    pub fn from_environment(virtual_phone: bool) -> Result<Self> {
        Self::at(Home::open(&crate::environment::home()?)?, virtual_phone)
    }

    pub fn at(outer_home: Home, virtual_phone: bool) -> Result<Self> {
        let home =
            if virtual_phone { Home::open(&outer_home.path().join("virtual"))? } else { outer_home.clone() };
        let program = std::env::current_exe().context("Cannot find the tapgate program itself")?;
        Ok(Self { home, virtual_phone, program, outer_home })
    }

    /// Where this process's environment says that adb is. A virtual phone's host brings its own.
    pub fn adb(&self) -> Result<AdbAccess> {
        Ok(if self.virtual_phone { AdbAccess::default() } else { AdbAccess::from_environment()? })
    }

    /// This program with these arguments, for the same host.
    pub fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(&self.program);
        command
            .args(arguments)
            .args(self.virtual_phone.then_some("--virtual"))
            .env("TAPGATE_HOME", self.outer_home.path());
        command
    }
}
