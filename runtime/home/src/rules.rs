//! What the owner has set for the policy to decide by.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tapgate_shared::manifest::Verdict;

/// Stands for every phone among the paused ones.
pub const EVERY_DEVICE: &str = "*";

/// Draws the notification shade, the lock screen and banners, any of which may show a blocked app's words.
pub const SYSTEM_UI: &str = "com.android.systemui";

#[derive(Debug, Default)]
pub struct PolicyTables {
    pub writes: bool,
    /// Device ids, or [`EVERY_DEVICE`].
    pub paused: BTreeSet<String>,
    /// The ids of the phones that the owner is operating.
    pub taken_over: BTreeSet<String>,
    pub rules: Vec<Rule>,
    /// Bundled packs are here only once the owner has changed something about them.
    pub packs: BTreeMap<String, Standing>,
    pub blocked_apps: BTreeSet<String>,
    /// If there are any, every other app is blocked.
    pub allowed_apps: BTreeSet<String>,
    /// The clients that have a token, for whom no label can pass.
    pub token_holders: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub pack: String,
    pub tool: String,
    #[serde(flatten)]
    pub narrowing: Narrowing,
    pub verdict: Verdict,
}

/// A rule holds only for these, where they are given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Narrowing {
    pub client: Option<String>,
    pub device: Option<String>,
    pub app: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub enabled: bool,
    /// The digest that the owner approved.
    pub approved: Option<String>,
    pub observes: bool,
}

impl PolicyTables {
    /// Whether the list of blocked apps has it, or an allow-list lacks it.
    pub fn is_blocked(&self, app: &str) -> bool {
        self.blocked_apps.contains(app) || !(self.allowed_apps.is_empty() || self.allowed_apps.contains(app))
    }

    pub fn blocks_apps(&self) -> bool {
        !self.blocked_apps.is_empty() || !self.allowed_apps.is_empty()
    }

    pub fn is_paused(&self, device: Option<&str>) -> bool {
        self.paused.contains(EVERY_DEVICE) || device.is_some_and(|device| self.paused.contains(device))
    }

    pub fn rules_for(&self, pack: &str, tool: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.tool == tool && rule.pack == pack)
    }
}
