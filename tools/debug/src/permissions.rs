//! An app's runtime permissions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::{packages, permissions, processes};
use tapgate_host_api::text::{closest, counted, quoted};
use tapgate_host_api::{Error, Phone, Reply, Result, naming, tool};

/// The groups that Maestro's flows name.
const GROUPS: [(&str, &[&str]); 10] = [
    ("bluetooth", &["BLUETOOTH_CONNECT", "BLUETOOTH_SCAN"]),
    ("calendar", &["READ_CALENDAR", "WRITE_CALENDAR"]),
    ("contacts", &["READ_CONTACTS", "WRITE_CONTACTS"]),
    ("location", &["ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION"]),
    (
        "medialibrary",
        &[
            "READ_EXTERNAL_STORAGE",
            "WRITE_EXTERNAL_STORAGE",
            "READ_MEDIA_AUDIO",
            "READ_MEDIA_IMAGES",
            "READ_MEDIA_VIDEO",
        ],
    ),
    ("microphone", &["RECORD_AUDIO"]),
    ("notifications", &["POST_NOTIFICATIONS"]),
    ("phone", &["ANSWER_PHONE_CALLS", "CALL_PHONE"]),
    ("sms", &["READ_SMS", "RECEIVE_SMS", "SEND_SMS"]),
    ("storage", &["READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE"]),
];

#[derive(Deserialize, JsonSchema)]
struct Grant {
    /// A package, or a name that matches one
    app: String,
    /// Such as CAMERA or android.permission.CAMERA
    permission: Option<String>,
    /// Take it away instead, which stops the app
    #[serde(default)]
    revoke: bool,
    /// Or several, each true or false: by name, by group (location, microphone, notifications…) or as `all`
    permissions: Option<BTreeMap<String, bool>>,
}

/// Grant an app a runtime permission that it asks for, or revoke one.
#[tool(
    write,
    uses(packages, info),
    unlisted,
    ask,
    keywords = "allow, deny, access, location, microphone, contacts"
)]
fn grant_permission(_: &Phone, Grant { app, permission, revoke, permissions }: Grant) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    let (requested, granted) = processes::details(&package)?
        .map(|app| (app.requested_permissions, app.granted_permissions))
        .unwrap_or_default();
    match (permission, permissions) {
        (Some(permission), None) => change_one(&package, &requested, &permission, revoke),
        (None, Some(wishes)) if !revoke => {
            let changes = changes(&requested, &granted, &wishes);
            if !changes.is_empty() {
                permissions::set(&package, &changes)?;
            }
            let unknown = wishes
                .keys()
                .filter(|wish| *wish != "all" && !requested.iter().any(|name| names(wish, name)));
            let unknown: String =
                unknown.map(|wish| format!(" It does not ask for {}.", quoted(wish))).collect();
            Ok(Reply::text(format!("Set {} of {package}.{unknown}", counted(changes.len(), "permission"))))
        }
        _ => Err(Error::invalid("Give one `permission`, or else `permissions`.")),
    }
}

fn change_one(package: &str, requested: &[String], permission: &str, revoke: bool) -> Result<Reply> {
    let Some(name) = requested.iter().find(|name| is_called(name, permission)) else {
        let short = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
        let like = closest(&short(permission), requested.iter().map(|name| (short(name), quoted(name))), 3);
        let like = if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) };
        return Err(Error::invalid(format!(
            "{package} does not ask for the `permission` {}. Give one that is in its manifest.{like}",
            quoted(permission)
        )));
    };
    Ok(Reply::text(if revoke {
        packages::revoke(package, name).map(|()| format!("Revoked {name} from {package}."))?
    } else {
        packages::grant(package, name).map(|()| format!("Granted {name} to {package}."))?
    }))
}

/// A permission's own name counts for more than its group, and its group for more than `all`.
fn changes(requested: &[String], granted: &[String], wishes: &BTreeMap<String, bool>) -> Vec<(String, bool)> {
    let change = |name: &String| {
        let by = |fits: &dyn Fn(&str) -> bool| {
            wishes.iter().find(|(wish, _)| fits(wish)).map(|(_, wanted)| *wanted)
        };
        let wanted = by(&|wish| is_called(name, wish))
            .or(by(&|wish| names(wish, name)))
            .or(by(&|wish| wish == "all"))?;
        // Android does not list the one for all files as granted.
        let is_unlisted = name.ends_with(".MANAGE_EXTERNAL_STORAGE");
        (is_unlisted || wanted != granted.contains(name)).then(|| (name.clone(), wanted))
    };
    requested.iter().filter_map(change).collect()
}

fn names(wish: &str, permission: &str) -> bool {
    let group = GROUPS.iter().filter(|(group, _)| *group == wish).flat_map(|(_, members)| *members);
    group.chain([&wish]).any(|written| is_called(permission, written))
}

fn is_called(permission: &str, written: &str) -> bool {
    let written = written.trim();
    permission == written
        || permission == format!("android.permission.{}", written.to_uppercase().replace(' ', "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_wish_counts_and_only_what_differs_is_changed() {
        let full =
            |names: &[&str]| Vec::from_iter(names.iter().map(|name| format!("android.permission.{name}")));
        let requested = full(&["CAMERA", "ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION", "RECORD_AUDIO"]);
        let granted = full(&["ACCESS_FINE_LOCATION", "RECORD_AUDIO"]);
        let wishes =
            [("all", true), ("location", false), ("android.permission.ACCESS_COARSE_LOCATION", true)];
        let wishes = wishes.map(|(name, wanted)| (name.to_owned(), wanted)).into();
        let expected: Vec<_> = requested.iter().cloned().zip([true, false, true]).collect();
        assert_eq!(changes(&requested, &granted, &wishes), expected);
    }
}
