//! `tapgate test`, and the tools that came with it. What Maestro's commands mean is tested in `flows`.

mod checking;
mod phones;
mod reports;
mod rules;
mod tools;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{Fixture, Output};

const PLAYGROUND: &str = "dev.tapgate.playground";

/// A folder of tests, beside a phone that has the playground and takes writes.
pub struct Workspace {
    pub fixture: Fixture,
    folder: TempDir,
}

impl Workspace {
    pub fn new() -> Self {
        let fixture = Fixture::writable();
        fixture.phone.reset_with_playground();
        Self { fixture, folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A flow that launches the playground first. Its own commands begin on line 4.
    pub fn flow(&self, name: &str, commands: &str) {
        self.write(name, format!("appId: {PLAYGROUND}\n---\n- launchApp\n{commands}\n"));
    }

    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command =
            self.fixture.home.command(&Vec::from_iter(["test"].into_iter().chain(arguments.split(' '))));
        command.current_dir(self.folder.path());
        command
    }

    /// All that `tapgate test` prints, which has to end with this status.
    #[track_caller]
    pub fn test(&self, arguments: &str, status: i32) -> String {
        let output = Output::of(&mut self.command(arguments));
        assert_eq!(output.status, status, "{output:#?}");
        output.stdout + &output.stderr
    }
}

/// The names of the tests that began, in order.
fn begun(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.split_once("RUN  ")?.1.split(" (").next()).collect()
}
