//! Chromium, through `browser.js`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Home;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Browser {
    /// On a page of this home's console, such as `packs`.
    pub fn at(home: &Home, page: &str) -> Self {
        let mut browser = Self::blank();
        browser.step(&["open", &format!("{}/{page}", super::link(home))]);
        browser
    }

    pub fn blank() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/console/browser.js");
        let mut process =
            Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    #[track_caller]
    pub fn click(&mut self, role: &str, name: &str) {
        self.step(&["click", role, name]);
    }

    /// Waits until the page shows this text.
    #[track_caller]
    pub fn see(&mut self, text: &str) {
        self.step(&["see", text]);
    }

    /// Keeps a picture in each colour scheme, if `CONSOLE_PICTURES` names a folder.
    pub fn picture(&mut self, name: &str) {
        let Ok(folder) = std::env::var("CONSOLE_PICTURES") else { return };
        for scheme in ["dark", "light"] {
            self.step(&["save", &format!("{folder}/{name}-{scheme}.png"), scheme]);
        }
    }

    #[track_caller]
    pub fn step(&mut self, words: &[&str]) -> Value {
        writeln!(self.process.stdin.as_mut().unwrap(), "{}", json!(words)).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let mut outcome: Value = serde_json::from_str(&line).expect("`npm ci` has been run in tests/console");
        if let Some(error) = outcome["error"].as_str() {
            panic!("{words:?}: {error}");
        }
        outcome["result"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes its stdin, at which it ends Chromium.
        let _ = self.process.wait();
    }
}
