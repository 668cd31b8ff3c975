//! One package's part of `dumpsys package`.

use std::collections::BTreeSet;

use crate::services::{field, indent};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackageDetails {
    pub version_name: Option<String>,
    pub version_code: Option<u64>,
    pub min_sdk: Option<u32>,
    pub target_sdk: Option<u32>,
    /// For the current user.
    pub uid: u32,
    pub system: bool,
    pub debuggable: bool,
    pub requested_permissions: BTreeSet<String>,
    pub granted_permissions: BTreeSet<String>,
}

/// Each of the phone's users has this many uids.
pub const UIDS_PER_USER: u32 = 100_000;

pub(super) fn parse(dump: &str, package: &str, user: u32) -> Option<PackageDetails> {
    // An updated system app comes a second time, as it was shipped.
    let own = block(dump, &format!("  Package [{package}]"));
    let value = |name| own.iter().find_map(|line| field(line, name));
    let line = |start| own.iter().find_map(|line| line.trim().strip_prefix(start));
    let has_flag = |flag| line("flags=[").is_some_and(|flags| flags.split(' ').any(|word| word == flag));
    let user_heading = format!("User {user}:");
    if line(&user_heading).and_then(|state| field(state, "installed")) == Some("false") {
        return None;
    }
    let app_id: u32 = value("appId").or(value("userId"))?.parse().ok()?;
    let mut details = PackageDetails {
        version_name: line("versionName=").filter(|name| *name != "null").map(str::to_owned),
        version_code: value("versionCode").and_then(|code| code.parse().ok()),
        min_sdk: value("minSdk").and_then(|level| level.parse().ok()),
        target_sdk: value("targetSdk").and_then(|level| level.parse().ok()),
        uid: user.checked_mul(UIDS_PER_USER)?.checked_add(app_id)?,
        system: has_flag("SYSTEM"),
        debuggable: has_flag("DEBUGGABLE"),
        ..PackageDetails::default()
    };
    // Apps that share a uid have their runtime permissions listed under it.
    let shared = if value("sharedUser").is_some() { block(dump, "  SharedUser [") } else { Vec::new() };
    let mut heading = "";
    for line in own.iter().chain(&shared) {
        let text = line.trim();
        if indent(line) <= 4 {
            heading = text;
            continue;
        }
        let name = text.split([':', ',']).next().unwrap_or(text).to_owned();
        let is_in_force = heading == "install permissions:" || heading.starts_with(&user_heading);
        if heading == "requested permissions:" {
            details.requested_permissions.insert(name);
        } else if heading == "grantedPermissions:" || is_in_force && text.contains(": granted=true") {
            details.granted_permissions.insert(name);
        }
    }
    Some(details)
}

/// The lines under the first one that begins with `heading`.
fn block<'a>(dump: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = dump.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.filter(|line| !line.trim().is_empty()).take_while(|line| indent(line) > 2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_for_one_user() {
        let dump = "  Package [a.b] (1):\n    appId=10007\n    versionName=1 beta\n    requested permissions:\n      p.A: restricted=true\n    \
            User 0: installed=true\n      runtime permissions:\n        p.A: granted=false\n    \
            User 10: installed=true\n      runtime permissions:\n        p.A: granted=true, flags=[ USER_SET ]\n    User 11: installed=false\n";
        let (owner, other) = (parse(dump, "a.b", 0).unwrap(), parse(dump, "a.b", 10).unwrap());
        assert_eq!((owner.version_name.as_deref(), owner.granted_permissions.len()), (Some("1 beta"), 0));
        assert_eq!((other.uid, &other.granted_permissions), (1_010_007, &owner.requested_permissions));
        assert_eq!((parse(dump, "a.b", 11), parse(dump, "a", 0)), (None, None));
    }
}
