//! What the owner can see and change. None of it is reachable from a session.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::policy::EVERY_DEVICE;
use crate::store::Change;
use crate::text::quoted;
use crate::{Activity, AdbAccess, Effect, Error, Outcome, Result, Runtime, Verdict};

const LONGEST_DEVICE_NAME: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permissions {
    pub writes: bool,
    /// The phones' names or ids, or `*` for all of them.
    pub paused: Vec<String>,
    pub tools: Vec<ToolPermission>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolPermission {
    pub tool: String,
    pub pack: String,
    pub effect: Effect,
    pub rule: Verdict,
    /// No rule of the owner's applies.
    pub default: bool,
}

impl Runtime {
    pub fn permissions(&self) -> Permissions {
        let tables = self.tables();
        let tools = self.catalog.iter().map(|tool| {
            let rule = tables.policy.rule(&tool.pack, tool.name());
            ToolPermission {
                tool: tool.name().into(),
                pack: tool.pack.clone(),
                effect: tool.manifest.effect,
                rule: rule.unwrap_or(Verdict::Allow),
                default: rule.is_none(),
            }
        });
        let paused = tables.policy.paused.iter().map(|id| tables.device_names.get(id).unwrap_or(id).clone());
        Permissions { writes: tables.policy.writes, paused: paused.collect(), tools: tools.collect() }
    }

    pub async fn set_writes(&self, on: bool) -> Result<()> {
        self.administer(Change::Writes(on), "writes", json!({"on": on})).await
    }

    /// With no verdict, the tool goes back to its default.
    pub async fn permit(&self, tool: &str, verdict: Option<Verdict>) -> Result<()> {
        let tool = self.catalog.find(tool, "`tapgate tools`")?;
        let change = Change::Rule { pack: tool.pack.clone(), tool: tool.name().into(), verdict };
        self.administer(change, "permit", json!({"tool": tool.name(), "rule": verdict})).await
    }

    /// Stops all writes to one phone, or to every phone.
    pub async fn pause(&self, adb: &AdbAccess, device: Option<&str>) -> Result<()> {
        let id = match device {
            Some(device) => self.device_id(adb, device).await?,
            None => EVERY_DEVICE.into(),
        };
        self.administer(Change::Pause(id), "pause", json!({"device": device})).await
    }

    pub async fn resume(&self, adb: &AdbAccess, device: Option<&str>) -> Result<()> {
        let change = match device {
            Some(_) if self.tables().policy.is_paused(None) => {
                return Err(Error::invalid(
                    "Every phone is paused. Run `tapgate resume` with no device, then pause the others.",
                ));
            }
            Some(device) => Change::Resume(self.device_id(adb, device).await?),
            None => Change::ResumeAll,
        };
        self.administer(change, "resume", json!({"device": device})).await
    }

    /// The name then works wherever a serial does. With no name, the phone loses the one it has.
    pub async fn name_device(&self, adb: &AdbAccess, device: &str, name: Option<&str>) -> Result<()> {
        let id = self.device_id(adb, device).await?;
        if let Some(name) = name {
            let allowed = |character: char| character.is_alphanumeric() || "-_".contains(character);
            if name.is_empty() || name.chars().count() > LONGEST_DEVICE_NAME || !name.chars().all(allowed) {
                let rule = format!("Use up to {LONGEST_DEVICE_NAME} letters, digits, `-` and `_`.");
                return Err(Error::invalid(format!("{} cannot be a phone's name. {rule}", quoted(name))));
            }
            if self.device_id(adb, name).await.is_ok_and(|holder| holder != id) {
                return Err(Error::invalid(format!("Another phone is called {name}. Choose another name.")));
            }
        }
        let change = Change::Name { device: id, name: name.map(Into::into) };
        self.administer(change, "name", json!({"device": device, "name": name})).await
    }

    /// Attaches a phone by its network address, and gives adb's answer.
    pub async fn connect(&self, adb: &AdbAccess, address: &str) -> Result<String> {
        let answer = self.running_server(adb).await?.connect(address).await?;
        self.record_owner("connect", json!({"address": address}));
        Ok(answer)
    }

    /// Pairs with a phone's wireless debugging, and gives adb's answer.
    pub async fn pair(&self, adb: &AdbAccess, address: &str, code: &str) -> Result<String> {
        let answer = self.running_server(adb).await?.pair(address, code).await?;
        self.record_owner("pair", json!({"address": address}));
        Ok(answer)
    }

    /// The latest entries of the activity log, oldest first.
    pub async fn activity(&self, count: u32) -> Result<Vec<Activity>> {
        self.activity.latest(count).await
    }

    pub fn check_config(&self) -> Result<()> {
        self.config.current().map(drop)
    }

    pub fn running_jobs(&self) -> usize {
        self.jobs.running()
    }

    async fn administer(&self, change: Change, command: &str, arguments: Value) -> Result<()> {
        self.change(change).await?;
        self.record_owner(command, arguments);
        Ok(())
    }

    fn record_owner(&self, command: &str, mut arguments: Value) {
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
        });
    }
}
