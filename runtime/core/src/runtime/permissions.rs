//! The write switch, pauses, rules and blocked apps.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_devices::AdbAccess;
use tapgate_home::{Change, DeviceId, EVERY_DEVICE, Narrowing, Rule, check_package};

use super::Runtime;
use crate::call::Tool;
use crate::policy::Policy;
use crate::{Effect, Error, Grant, Result, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permissions {
    pub writes: bool,
    /// The phones' names or ids, or `*` for all of them.
    pub paused: Vec<String>,
    pub tools: Vec<ToolPermission>,
    /// The rules that hold only for a client, a phone or an app.
    pub narrowed: Vec<Rule>,
    pub blocked_apps: Vec<String>,
    /// If there are any, every other app is blocked.
    pub allowed_apps: Vec<String>,
    /// The yeses that hold for the rest of a session.
    pub grants: Vec<Grant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolPermission {
    pub tool: String,
    pub pack: String,
    #[serde(default)]
    pub description: String,
    pub effect: Effect,
    pub rule: Verdict,
    /// The owner has set no rule for it, narrowed ones aside.
    pub default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AppStanding {
    Blocked,
    /// On the allow-list.
    Allowed,
}

impl Runtime {
    pub fn permissions(&self) -> Permissions {
        let (tables, catalog) = (self.tables(), self.host.catalog());
        let policy = &tables.policy;
        let is_plain = |rule: &&Rule| rule.narrowing == Narrowing::default();
        let plain: HashMap<(&str, &str), Verdict> = policy
            .rules
            .iter()
            .filter(is_plain)
            .map(|rule| ((&*rule.pack, &*rule.tool), rule.verdict))
            .collect();
        let tools = catalog.tools().map(|tool| {
            let rule = plain.get(&(tool.pack.as_str(), tool.name())).copied();
            ToolPermission {
                tool: tool.name().into(),
                pack: tool.pack.clone(),
                description: tool.manifest.description.clone(),
                effect: tool.shown_effect(),
                rule: rule.unwrap_or(Policy::default_verdict(&tool.origin, &tool.manifest)),
                default: rule.is_none(),
            }
        });
        let name =
            |id: &String| tables.device_names.get(&DeviceId(id.clone())).map_or(id, |name| &name.0).clone();
        Permissions {
            writes: policy.writes,
            paused: policy.paused.iter().map(name).collect(),
            tools: tools.collect(),
            narrowed: policy.rules.iter().filter(|rule| !is_plain(rule)).cloned().collect(),
            blocked_apps: policy.blocked_apps.iter().cloned().collect(),
            allowed_apps: policy.allowed_apps.iter().cloned().collect(),
            grants: self.host.grants.list(),
        }
    }

    pub async fn set_writes(&self, on: bool) -> Result<()> {
        if !on {
            self.host.grants.revoke(None);
        }
        self.host.store.administer(Change::writes(on), "writes", json!({"on": on})).await
    }

    /// With no verdict, the rule is removed.
    pub async fn permit(
        &self,
        adb: &AdbAccess,
        tool: &str,
        mut narrowing: Narrowing,
        verdict: Option<Verdict>,
    ) -> Result<()> {
        self.await_tool(tool).await;
        // An upgrade that resets the rules must not slip in between finding the tool and writing its rule.
        let _packs_hold_still = self.packs.administering.lock().await;
        let tables = self.tables();
        let found = self.host.catalog().find(&tables, tool, "`tapgate tools`");
        let (pack, tool) = match found.clone() {
            Ok(found) => (found.pack.clone(), found.name().to_owned()),
            // The rule of a tool that has gone can still be removed.
            Err(error) => {
                let stale = tables.policy.rules.iter().find(|rule| verdict.is_none() && rule.tool == tool);
                (stale.ok_or(error)?.pack.clone(), tool.into())
            }
        };
        let Narrowing { client, device, app } = narrowing.clone();
        if client.as_ref().is_some_and(|client| client.trim().is_empty()) {
            return Err(Error::invalid("`--client` is empty. Give a client's name, or leave it out."));
        }
        app.as_deref().map(check_package).transpose()?;
        let has_no_place =
            found.as_ref().is_ok_and(|found| !found.is_sandboxed() && !found.writes_through_gate());
        if has_no_place && verdict.is_some() && (device.is_some() || app.is_some()) {
            return Err(Error::invalid(format!(
                "{tool} itself acts on no phone and in no app, so that rule would bind nothing. Leave out `--device` and \
                 `--app`, or put the rule on the tools that act, such as `tap`."
            )));
        }
        if let Some(device) = &device {
            narrowing.device = Some(self.phones(adb).device_id(device).await?.0);
        }
        let record = json!({"tool": tool, "rule": verdict, "client": client, "device": device, "app": app});
        self.host.grants.end_for(&tool);
        let restricts = found.is_ok_and(|found| self.tightens(&found, &narrowing, verdict));
        let change = Change::rule(pack, tool, narrowing, verdict).restricting(restricts);
        self.host.store.administer(change, "permit", record).await
    }

    /// Stops all writes to one phone, or to every phone.
    pub async fn pause(&self, adb: &AdbAccess, device: Option<&str>) -> Result<()> {
        let id = match device {
            Some(device) => self.phones(adb).device_id(device).await?.0,
            None => EVERY_DEVICE.into(),
        };
        self.host.grants.revoke(None);
        self.host.store.administer(Change::pause(id), "pause", json!({"device": device})).await
    }

    pub async fn resume(&self, adb: &AdbAccess, device: Option<&str>) -> Result<()> {
        let id = match device {
            Some(_) if self.tables().policy.is_paused(None) => {
                return Err(Error::invalid(
                    "Every phone is paused. Run `tapgate resume` with no device, then pause the others.",
                ));
            }
            Some(device) => Some(self.phones(adb).device_id(device).await?.0),
            None => None,
        };
        self.host.store.administer(Change::resume(id), "resume", json!({"device": device})).await
    }

    pub async fn list_app(&self, package: &str, standing: AppStanding) -> Result<()> {
        let change = Change::app(check_package(package)?.into(), Some(standing == AppStanding::Blocked));
        // The first app on the allow-list blocks all the others.
        let policy = &self.tables().policy;
        let change = change.restricting(
            standing == AppStanding::Blocked
                || (policy.allowed_apps.is_empty() && !policy.is_blocked(package)),
        );
        self.host.store.administer(change, "app", json!({"package": package, "standing": standing})).await
    }

    /// Takes an app off the list that it is on.
    pub async fn unlist_app(&self, package: &str, standing: AppStanding) -> Result<()> {
        let tables = self.tables();
        let (listed, list) = match standing {
            AppStanding::Blocked => (&tables.policy.blocked_apps, "blocked"),
            AppStanding::Allowed => (&tables.policy.allowed_apps, "on the allow-list"),
        };
        if !listed.contains(check_package(package)?) {
            return Err(Error::invalid(format!(
                "{package} is not {list}. `tapgate permissions` shows the apps that are."
            )));
        }
        let record = json!({"package": package, "standing": "unlisted"});
        let restricts = standing == AppStanding::Allowed && listed.len() > 1;
        self.host
            .store
            .administer(Change::app(package.into(), None).restricting(restricts), "app", record)
            .await
    }

    /// What is in force or was logged, and could not be saved yet, in words for the owner. A restriction succeeds
    /// on a full disk, so whoever reports one should show this too.
    pub fn unsaved(&self) -> Option<String> {
        self.host.store.unsaved()
    }

    /// Whether a host that ended now might lose a restriction.
    pub fn has_unsaved_restrictions(&self) -> bool {
        self.host.store.has_unsaved_restrictions()
    }

    /// False once its home has been deleted, moved or replaced. It then refuses every call.
    pub fn has_home(&self) -> bool {
        self.host.store.is_in_place()
    }

    fn tightens(&self, tool: &Tool, narrowing: &Narrowing, verdict: Option<Verdict>) -> bool {
        let (tables, default) = (self.tables(), Policy::default_verdict(&tool.origin, &tool.manifest));
        let old = tables.policy.rules_for(&tool.pack, tool.name()).find(|rule| rule.narrowing == *narrowing);
        verdict.unwrap_or(default) >= old.map_or(default, |rule| rule.verdict).max(Verdict::Ask)
    }
}
