//! Making up for how desktop clients start their servers: with a dozen variables, and on Windows inside their package.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tapgate_owner::files::FileEdit;
use tapgate_runtime::Home;

use crate::output::printable;

const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";
/// What a notification and the keychain need on Linux.
const DESKTOP_VARIABLES: [&str; 5] = [BUS, "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
/// In the home: those of them that `setup` last saw.
const DESKTOP_FILE: &str = "desktop.json";

/// Where the home is, or would be.
pub fn home() -> Result<PathBuf> {
    env::var_os("TAPGATE_HOME")
        .filter(|path| !path.is_empty())
        .map_or_else(usual_home, |path| Ok(path.into()))
}

/// Where the home is without `TAPGATE_HOME`.
fn usual_home() -> Result<PathBuf> {
    let folders = directories::BaseDirs::new().context("There is no home folder. Set TAPGATE_HOME.")?;
    if !cfg!(windows) {
        return Ok(folders.data_local_dir().join("tapgate"));
    }
    let (home, note) = Home::out_of_app_data(folders.home_dir(), folders.data_local_dir());
    note.iter().for_each(|note| eprintln!("{}", printable(note)));
    Ok(home)
}

/// The variables that a host needs, and that this process was not given.
pub fn left_out(home: &Home) -> BTreeMap<String, String> {
    let recorded = std::fs::read(home.path().join(DESKTOP_FILE)).unwrap_or_default();
    let mut variables: BTreeMap<String, String> = serde_json::from_slice(&recorded).unwrap_or_default();
    variables.retain(|name, _| DESKTOP_VARIABLES.contains(&name.as_str()));
    // Unlike a recorded address, this one outlasts a login.
    #[cfg(target_os = "linux")]
    variables.extend(usual_bus().map(|address| (BUS.into(), address)));
    if cfg!(windows) {
        // Without it, `npx` does not lead to `npx.cmd`.
        variables.insert("PATHEXT".into(), ".COM;.EXE;.BAT;.CMD".into());
    }
    variables.retain(|name, _| variable(name).is_none());
    variables
}

/// Keeps the way to this desktop for [`left_out`]. Where there is none, as over SSH, an earlier record stays.
pub fn record_desktop(home: &Home) -> Result<()> {
    let seen: BTreeMap<_, _> =
        DESKTOP_VARIABLES.into_iter().filter_map(|name| Some((name, variable(name)?))).collect();
    if cfg!(target_os = "linux") && (seen.contains_key(BUS) || seen.contains_key("DISPLAY")) {
        FileEdit::prepare(&home.path().join(DESKTOP_FILE), |_| Ok(serde_json::to_string_pretty(&seen)?))?
            .write()?;
    }
    Ok(())
}

/// Where systemd puts the session's bus.
#[cfg(target_os = "linux")]
fn usual_bus() -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    let own = || Some(format!("/run/user/{}", std::fs::metadata("/proc/self").ok()?.uid()));
    let socket = format!("{}/bus", variable("XDG_RUNTIME_DIR").or_else(own)?);
    std::fs::exists(&socket).ok()?.then(|| format!("unix:path={socket}"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
