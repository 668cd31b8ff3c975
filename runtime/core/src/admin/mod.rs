//! What the owner can see and change. None of it is reachable from a session.

mod credentials;
mod permissions;
pub(crate) mod watch;

use jiff::Timestamp;
use serde_json::{Value, json};

pub use credentials::{SecretSummary, TokenSummary};
pub use permissions::{AppStanding, Permissions, ToolPermission};

use crate::store::Change;
use crate::text::quoted;
use crate::{Activity, AdbAccess, Error, Outcome, Result, Runtime};

const LONGEST_NAME: usize = 40;

impl Runtime {
    /// The name then works wherever a serial does. With no name, the phone loses the one it has.
    pub async fn name_device(&self, adb: &AdbAccess, device: &str, name: Option<&str>) -> Result<()> {
        let id = self.device_id(adb, device).await?;
        if let Some(name) = name {
            check_name("A phone's", name)?;
            if self.device_id(adb, name).await.is_ok_and(|holder| holder != id) {
                return Err(Error::invalid(format!("Another phone is called {name}. Choose another name.")));
            }
        }
        let change = Change::device_name(id, name.map(Into::into));
        self.administer(change, "name", json!({"device": device, "name": name})).await
    }

    /// The latest entries of the activity log, oldest first.
    pub async fn activity(&self, count: u32) -> Result<Vec<Activity>> {
        self.activity.latest(count).await
    }

    pub fn check_config(&self) -> Result<()> {
        self.config.current().map(drop)
    }

    /// Recordings count too: a host that left would discard them.
    pub fn running_jobs(&self) -> usize {
        self.jobs.running() + self.recordings.running()
    }

    pub(crate) async fn administer(&self, change: Change, command: &str, arguments: Value) -> Result<()> {
        self.change(change).await?;
        self.record_owner(command, arguments);
        Ok(())
    }

    /// Logs a change that the owner has made, as `tapgate COMMAND`.
    pub fn record_owner(&self, command: &str, arguments: Value) {
        self.record_command(command, arguments, false);
    }

    /// As [`Self::record_owner`], for what cannot be taken back.
    pub(crate) fn record_lasting(&self, command: &str, arguments: Value) {
        self.record_command(command, arguments, true);
    }

    fn record_command(&self, command: &str, mut arguments: Value, irreversible: bool) {
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        self.activity.record(Activity {
            time: Timestamp::now(),
            client: "owner".into(),
            // No tool's name has a space, so a client cannot forge this.
            tool: format!("tapgate {command}"),
            device: None,
            arguments,
            outcome: Outcome::Done,
            message: None,
            duration_ms: 0,
            irreversible,
        });
    }
}

/// The owner's names go into commands and file names as they are.
pub(crate) fn check_name(whose: &str, name: &str) -> Result<()> {
    let allowed = |character: char| character.is_alphanumeric() || "-_".contains(character);
    if name.is_empty()
        || name.starts_with('-')
        || name.chars().count() > LONGEST_NAME
        || !name.chars().all(allowed)
    {
        let name = quoted(name);
        return Err(Error::invalid(format!(
            "{whose} name cannot be {name}. Use up to {LONGEST_NAME} letters, digits, `-` and `_`."
        )));
    }
    Ok(())
}
