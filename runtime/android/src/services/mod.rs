//! What a phone offers besides its screen. These are shell commands and file transfers under either driver.

mod commands;
mod files;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod info;
mod install_failures;
mod location;
mod logs;
mod notifications;
mod packages;
mod recording;
mod settings;
mod trackball;

pub use commands::{CommandOutput, Commands};
pub use files::{Existing, Files};
pub use info::{
    Activity, Battery, CpuTimes, DisplayMetrics, Info, Memory, PackageDetails, ProcessFigures, Size,
    UIDS_PER_USER,
};
pub use location::Location;
pub use logs::{Crash, CrashKind, LogEntry, LogLevel, LogMark, LogPage, LogQuery, Logs};
pub use notifications::{Notification, Notifications};
pub use packages::{Apk, InstallOptions, Packages};
pub use recording::{Recorder, Recording};
pub use settings::{DarkMode, Rotation, Settings, Table};
pub use trackball::Trackball;

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::adb::Command;
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

/// What every service is made of.
#[derive(Clone, Debug)]
pub(crate) struct Phone {
    pub(crate) transport: Transport,
    pub(crate) api: u32,
}

/// Runs a command when dropped, so that work that failed or was abandoned leaves nothing on the phone.
struct Cleanup {
    transport: Transport,
    command: Option<Command>,
}

impl Phone {
    pub(crate) fn new(transport: Transport, identity: &Identity) -> Self {
        Self { transport, api: identity.api }
    }

    /// The stdout of a command that has to succeed.
    pub(crate) async fn ask(&self, command: Command, deadline: Deadline) -> Result<String> {
        let output = self.transport.run(&command, deadline).await?;
        if output.succeeded() { Ok(output.text().into_owned()) } else { Err(refused(&output.report())) }
    }

    /// Without a user, Android lists for all of them, and fails where one is a Secure Folder.
    pub(crate) async fn current_user(&self, deadline: Deadline) -> Result<u32> {
        // Before Android 8, `cmd` cannot reach the activity manager, and `am` starts a virtual machine.
        let command = if self.api >= 26 { "cmd activity get-current-user" } else { "am get-current-user" };
        let answer = self.ask(Command::new(command), deadline).await?;
        answer.lines().find_map(|line| line.trim().parse().ok()).ok_or_else(|| refused(&answer))
    }

    /// Reads a command's answer. Many of Android's complain and exit with 0, so what is not understood is quoted.
    async fn read<T>(&self, command: Command, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let output = self.transport.run(&command, Deadline::from_now()).await?;
        parse(&output.text()).ok_or_else(|| refused(&output.report()))
    }

    /// Runs a command that changes something, and that has failed if its words or its status say so.
    async fn tell(&self, command: Command) -> Result<()> {
        const COMPLAINTS: [&str; 6] =
            ["Exception", "Error", "Unknown ", "No shell command", "Operation not allowed", "Bad argument"];
        let output = self.transport.run(&command, Deadline::from_now()).await?;
        let report = output.report();
        check_vendor_lock(&report)?;
        let has_complained = COMPLAINTS.iter().any(|words| report.contains(words));
        if output.succeeded() && !has_complained { Ok(()) } else { Err(refused(&report)) }
    }

    fn cleanup(&self, command: Command) -> Cleanup {
        Cleanup { transport: self.transport.clone(), command: Some(command) }
    }
}

fn check_vendor_lock(report: &str) -> Result<()> {
    if report.contains("WRITE_SECURE_SETTINGS") || report.contains("GRANT_RUNTIME_PERMISSIONS") {
        return Err(Error::failed(
            "The phone does not let adb change that. In Developer options, turn on \"USB debugging (Security \
                 settings)\" on Xiaomi phones, or \"Disable permission monitoring\" on OPPO and OnePlus ones.",
        ));
    }
    Ok(())
}

impl Cleanup {
    /// Gives `outcome`, having first cleaned up if it is a failure.
    async fn settle<T>(mut self, outcome: Result<T>) -> Result<T> {
        // A phone that is silent already would only delay the error.
        if outcome.as_ref().is_err_and(|error| error.kind == crate::ErrorKind::Unreachable) {
            return outcome;
        }
        if let Some(command) = self.command.as_ref().filter(|_| outcome.is_err()) {
            clean(&self.transport, command).await;
        }
        self.command = None;
        outcome
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        if let (Some(command), Ok(runtime)) = (self.command.take(), tokio::runtime::Handle::try_current()) {
            let transport = self.transport.clone();
            runtime.spawn(async move { clean(&transport, &command).await });
        }
    }
}

async fn clean(transport: &Transport, command: &Command) {
    if let Err(error) = transport.run(command, Deadline::from_now()).await {
        tracing::warn!(%error, "unfinished work could not be cleared from the phone");
    }
}

pub(crate) fn refused(report: &str) -> Error {
    Error::failed(format!(
        "Android refused the request ({}). Check that the phone has finished starting and is unlocked.",
        gist(report)
    ))
}

/// For the name of a file that no other call or host uses.
fn unique() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

/// The deadline for work that takes the phone longer the more bytes it covers.
fn deadline_for(bytes: u64) -> Deadline {
    /// What a slow phone hashes or verifies in a second.
    const PACE: u64 = 5 << 20;
    Deadline::from_now().later_by(Duration::from_secs(bytes / PACE))
}

/// The value of the first word in `text` that is `name=value`.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
