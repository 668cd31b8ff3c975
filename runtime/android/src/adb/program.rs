//! The `adb` program, which is needed only to start a server.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{Error, Result, ServerAddress};

/// Where the SDK's installers put it, under the folder that a variable names.
const SDK_FOLDERS: [(&str, &str); 6] = [
    ("ANDROID_HOME", ""),
    ("ANDROID_SDK_ROOT", ""),
    ("HOME", "Android/Sdk"),
    ("HOME", "Library/Android/sdk"),
    ("LOCALAPPDATA", "Android/Sdk"),
    ("ProgramFiles(x86)", "Android/android-sdk"),
];

/// Where package managers put it. Desktop apps start their children with a `PATH` that lacks these.
const PACKAGE_FOLDERS: [&str; 4] = [
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/lib/android-sdk/platform-tools",
    "/opt/android-sdk/platform-tools",
];

/// Looks on `PATH`, then in the Android SDK's usual folders.
pub fn find_adb() -> Option<PathBuf> {
    let in_sdks = SDK_FOLDERS.iter().filter_map(|(variable, folder)| {
        Some(PathBuf::from(env::var_os(variable)?).join(folder).join("platform-tools"))
    });
    let folders = in_sdks.chain(PACKAGE_FOLDERS.map(PathBuf::from)).filter(|folder| folder.is_absolute());
    // By its whole name, since desktop clients leave out `PATHEXT`.
    let name = PathBuf::from(format!("adb{}", env::consts::EXE_SUFFIX));
    let mut candidates = std::iter::once(name.clone()).chain(folders.map(|folder| folder.join(&name)));
    candidates.find_map(|candidate| which::which(candidate).ok())
}

/// Starts a server on this machine, and returns once it listens.
pub(super) async fn start_server(adb: &Path, address: &ServerAddress) -> Result<()> {
    let port = address.port.to_string();
    let mut command = tokio::process::Command::new(adb);
    // The server outlives this process, so it must hold none of its streams.
    command
        .args(["-P", &port, "start-server"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.env_remove("ADB_SERVER_SOCKET").env_remove("ANDROID_ADB_SERVER_ADDRESS");
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    let cause = match command.status().await {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Err(Error::unreachable(format!(
                "The adb server could not be started: there is no {}. Correct or remove `adb_path` in config.toml, \
                 or run `tapgate setup` again.",
                adb.display()
            )));
        }
        Err(error) => error.to_string(),
    };
    Err(Error::unreachable(format!(
        "The adb server could not be started ({cause}). Run `{} -P {port} start-server` to see why.",
        adb.display()
    )))
}
