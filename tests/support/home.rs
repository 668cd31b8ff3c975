//! A temporary home, and commands that run in it.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Client, Era, pack_cache};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tapgate");

/// Dropping it stops its hosts and removes it.
pub struct Home {
    folder: TempDir,
    adb: SocketAddr,
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// Its commands reach the adb server at this address, and no other.
    pub fn new(adb: SocketAddr) -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap(), adb };
        home.prepare();
        home
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Saves the home of `--virtual` from compiling the packs.
    pub fn prepare_virtual(&self) {
        pack_cache::copy_into(&self.path().join("virtual"));
    }

    /// Makes it a new home again, after something has been mounted over it.
    pub fn prepare(&self) {
        pack_cache::copy_into(self.path());
        self.configure_quietly("");
    }

    /// Replaces `config.toml` with exactly this.
    pub fn configure(&self, toml: &str) {
        fs::write(self.path().join("config.toml"), toml).unwrap();
    }

    /// As [`Self::configure`], still leaving the developer's keychain and desktop alone, as a new home does.
    pub fn configure_quietly(&self, toml: &str) {
        self.configure(&format!("keychain = false\ndesktop_notifications = false\n{toml}"));
    }

    /// `tapgate` with these arguments.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        self.enter(command.args(arguments));
        command
    }

    /// Gives any program this home and its adb server, in place of the developer's.
    pub fn enter<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars_os() {
            if ["ADB_", "ANDROID_", "TAPGATE_"].iter().any(|start| name.to_string_lossy().starts_with(start))
            {
                command.env_remove(name);
            }
        }
        // Should a test start a real adb server, that must find no real phone.
        command.envs([("ADB_USB", "0"), ("ADB_MDNS", "0"), ("ADB_EMU", "0")]);
        command.env("TAPGATE_HOME", self.path()).env("ADB_SERVER_SOCKET", format!("tcp:{}", self.adb))
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// The stdout of a command that must end with status 0.
    #[track_caller]
    pub fn succeeds(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status, 0, "{arguments:?}: {output:#?}");
        output.stdout
    }

    /// All that a command prints, which must end with status 1.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status, 1, "{arguments:?}: {output:#?}");
        output.stdout + &output.stderr
    }

    /// What a listing prints under `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.succeeds(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// A client of `tapgate stdio`. For other flags, variables or eras, see [`Client::start`].
    pub fn client(&self) -> Client {
        Client::start(&mut self.command(&["stdio"]), Era::Sessions)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // A second panic would hide the test's own.
        let _ = self.command(&["stop"]).output();
        if self.path().join("virtual").exists() {
            let _ = self.command(&["stop", "--virtual"]).output();
        }
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("a signal ended the command"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
