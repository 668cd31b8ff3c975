//! Keeping a blocked app's items from tools, whenever they were captured.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tapgate_home::{PolicyTables, SYSTEM_UI};

use crate::item::Item;

/// Whose content an item may hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shows {
    /// The one that it is about comes first.
    pub apps: Vec<String>,
    /// Set if it may also hold any other app that was not blocked when it was captured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    any_but: Option<Blocks>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Blocks {
    blocked: BTreeSet<String>,
    allowed: BTreeSet<String>,
}

#[derive(Clone)]
pub enum Viewer {
    Owner,
    Tool(Arc<PolicyTables>),
}

impl Shows {
    /// These apps only. With none, it is no app's, as a file from the owner is.
    pub fn only(apps: impl IntoIterator<Item = String>) -> Self {
        Self { apps: apps.into_iter().collect(), any_but: None }
    }

    /// What a capture shows. One that names no app may hold any that `policy` lets through.
    pub fn captured(apps: impl IntoIterator<Item = String>, policy: &PolicyTables) -> Self {
        let apps: Vec<String> = apps.into_iter().collect();
        let is_open = apps.is_empty() || apps.iter().any(|app| app == SYSTEM_UI);
        let blocks = || Blocks { blocked: policy.blocked_apps.clone(), allowed: policy.allowed_apps.clone() };
        Self { apps, any_but: is_open.then(blocks) }
    }

    pub fn app(&self) -> Option<&str> {
        self.apps.first().map(String::as_str)
    }

    fn is_allowed_by(&self, policy: &PolicyTables) -> bool {
        let is_allowed = |app: &String| !policy.is_blocked(app);
        self.apps.iter().all(is_allowed)
            && self.any_but.as_ref().is_none_or(|then| {
                if then.allowed.is_empty() {
                    policy.allowed_apps.is_empty() && policy.blocked_apps.is_subset(&then.blocked)
                } else {
                    then.allowed.difference(&then.blocked).all(is_allowed)
                }
            })
    }
}

impl Viewer {
    pub fn sees(&self, item: &Item) -> bool {
        match self {
            Self::Owner => true,
            Self::Tool(policy) => item.shows.is_allowed_by(policy),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(blocked: &[&str], allowed: &[&str]) -> PolicyTables {
        let set = |apps: &[&str]| apps.iter().map(ToString::to_string).collect();
        PolicyTables { blocked_apps: set(blocked), allowed_apps: set(allowed), ..PolicyTables::default() }
    }

    #[test]
    fn a_capture_of_the_whole_phone_is_hidden_by_any_block_that_came_later() {
        let log = Shows::captured([], &policy(&["bank"], &[]));
        assert!(log.is_allowed_by(&policy(&["bank"], &[])) && log.is_allowed_by(&policy(&[], &[])));
        assert!(
            !log.is_allowed_by(&policy(&["bank", "mail"], &[]))
                && !log.is_allowed_by(&policy(&[], &["maps"]))
        );
        let narrow = Shows::captured([], &policy(&[], &["maps"]));
        assert!(
            narrow.is_allowed_by(&policy(&["bank"], &[])) && !narrow.is_allowed_by(&policy(&["maps"], &[]))
        );
    }
}
