//! Chromium, through `browser.js`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, eventually};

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

    /// Twice, as every click of these tests is. A second click that reaches anything fails the step.
    #[track_caller]
    pub fn click(&mut self, role: &str, name: &str) {
        self.step(&["click", role, name]);
    }

    #[track_caller]
    pub fn press(&mut self, button: &str) {
        self.click("button", button);
    }

    /// Presses a button that has to ask first, and gives the question.
    #[track_caller]
    pub fn confirm(&mut self, button: &str, answer: &str) -> String {
        self.step(&["asked"]);
        self.step(&["answer", answer]);
        self.press(button);
        self.step(&["answer", "yes"]);
        let question = self.step(&["asked"]).as_str().unwrap().to_owned();
        assert_eq!(question.lines().count(), 1, "{button} asked {question:?}");
        question
    }

    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.step(&["fill", field, text]);
    }

    /// Waits until a notice has had this text. On a busy machine it may have gone again.
    #[track_caller]
    pub fn told(&mut self, text: &str) {
        eventually(text, || self.read("[...told].join()").as_str().unwrap().contains(text));
    }

    /// Waits until no such text shows.
    #[track_caller]
    pub fn miss(&mut self, text: &str) {
        self.step(&["miss", text]);
    }

    #[track_caller]
    pub fn find(&mut self, selector: &str) {
        self.step(&["find", selector]);
    }

    #[track_caller]
    pub fn count(&mut self, selector: &str) -> Value {
        self.step(&["count", selector])
    }

    /// The value of an expression in the page.
    #[track_caller]
    pub fn read(&mut self, expression: &str) -> Value {
        self.step(&["read", expression])
    }

    #[track_caller]
    pub fn assert_focus_is_kept(&mut self) {
        assert_eq!(self.read("document.activeElement.closest('main') !== null"), true);
    }

    /// Waits until the page shows this text.
    #[track_caller]
    pub fn see(&mut self, text: &str) {
        self.step(&["see", text]);
    }

    /// Checks that the page fits a phone's width. Keeps pictures of both widths in both colour schemes, if
    /// `CONSOLE_PICTURES` names a folder.
    #[track_caller]
    pub fn picture(&mut self, name: &str) {
        for size in ["phone", "desk"] {
            self.step(&["size", size]);
            assert_eq!(
                self.read("document.documentElement.scrollWidth <= innerWidth"),
                true,
                "{name}, {size}"
            );
            let Ok(folder) = std::env::var("CONSOLE_PICTURES") else { continue };
            for scheme in ["dark", "light"] {
                self.step(&["save", &format!("{folder}/{name}-{size}-{scheme}.png"), scheme]);
            }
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
