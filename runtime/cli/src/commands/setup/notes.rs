//! What `setup` tells the user to do, from the client's files as they now are.

use anyhow::Result;
use serde_json::Value;

use super::clients::{Client, Lifting};
use super::formats::{NAME, RULE, read};

const MACOS_NOTIFICATIONS: &str = "macOS drops tapgate's notifications, without an error, until Script Editor may show \
    some. Run `display notification \"test\"` in Script Editor once, and allow it in System Settings > Notifications.";

/// The variables that lead to another adb server than the usual one.
const SERVER_VARIABLES: [&str; 5] =
    ["ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_PORT", "ADB_HOST", "ADB_PORT"];

/// Null if the client has none.
pub fn entry(client: Client) -> Result<Value> {
    Ok(read(&client.file()?)[client.section()][NAME].clone())
}

/// `earlier` is the entry as it was.
pub fn after_setup(client: Client, earlier: &Value) -> Result<Vec<String>> {
    let servers = &read(&client.file()?)[client.section()];
    let mut notes = surprises(&servers[NAME], earlier);
    notes.push(approvals(client, &servers[NAME])?);
    notes.extend(client.advice().map(Into::into));
    notes.extend(servers.as_object().into_iter().flatten().filter_map(|(name, entry)| airi(name, entry)));
    notes.extend(cfg!(target_os = "macos").then(|| MACOS_NOTIFICATIONS.into()));
    Ok(notes)
}

pub fn after_skill(client: Client) -> impl Iterator<Item = String> {
    let unfound = which::which("tapgate")
        .is_err()
        .then_some("The skill runs `tapgate`, which is not on your PATH. Add it.");
    let sandboxed = (client == Client::Codex).then_some(
        "Codex's sandbox keeps commands from tapgate's host, so let `tapgate call` run outside it.",
    );
    let unnamed =
        "The skill's calls count as the client `cli`, so a rule for this client alone does not bind them.";
    unfound.into_iter().chain(sandboxed).chain([unnamed]).map(Into::into)
}

/// Where the entry will not do what it did, or what this shell does.
fn surprises(entry: &Value, earlier: &Value) -> Vec<String> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has = |name: &str| !entry["env"][name].is_null();
    let mut notes = Vec::new();
    if !earlier["args"].is_null() && earlier["args"] != entry["args"] {
        notes.push(format!("The entry's arguments were {}, and are now {}.", earlier["args"], entry["args"]));
    }
    if entry["disabled"] == true || entry["enabled"] == false {
        notes.push("The entry is turned off in the client. Turn it on to use it.".into());
    }
    if has("TAPGATE_HOME") && !is_set("TAPGATE_HOME") && !is_set("XDG_DATA_HOME") {
        notes.push(
            "The entry sets TAPGATE_HOME and this shell does not, so your commands go to another home."
                .into(),
        );
    }
    notes.extend(SERVER_VARIABLES.iter().find(|name| is_set(name) && !has(name)).map(|name| {
        format!("The client may not pass on {name}. Add it to the entry's `env`, or set `adb_server` in config.toml.")
    }));
    notes
}

fn approvals(client: Client, entry: &Value) -> Result<String> {
    let name = client.name();
    let (is_lifted, setting) = match client.lifting()? {
        Lifting::InEntry(key, value) => (entry[key] == value, format!("`{key}` from the entry")),
        Lifting::Rule(path) => (
            read(&path)["permissions"]["allow"].as_array().is_some_and(|rules| rules.contains(&RULE.into())),
            format!("`{RULE}` from {}", path.display()),
        ),
        Lifting::ByHand(way) => {
            return Ok(format!(
                "`--unattended` cannot lift {name}'s own approvals. To do without them, {way}."
            ));
        }
    };
    Ok(if is_lifted {
        format!(
            "{name}'s own approvals are lifted for tapgate, whose permissions still hold. To bring them back, remove \
             {setting}."
        )
    } else {
        format!(
            "{name} asks before it calls tapgate. `tapgate setup {name} --unattended` lifts its approvals."
        )
    })
}

/// airi-android goes by any name, and is started by its package, its folder or its image.
fn airi(name: &str, entry: &Value) -> Option<String> {
    let started = format!("{name} {} {} {}", entry["command"], entry["args"], entry["cwd"]);
    if name == NAME || !started.to_lowercase().replace('_', "-").contains("airi-android") {
        return None;
    }
    let program = std::path::Path::new(entry["command"].as_str().unwrap_or_default());
    Some(if program.file_stem().is_some_and(|stem| stem == NAME) {
        format!("The entry {name:?} starts tapgate too, in place of airi-android. One of the two is enough.")
    } else {
        format!(
            "The entry {name:?} starts airi-android, which acts on the phone outside tapgate's permissions, and cannot \
             read the screen while tapgate's helper runs. It was left as it is. Remove it, and copy any ADB_HOST and \
             ADB_PORT to tapgate's entry; `--tools airi` there lists the same tools."
        )
    })
}
