//! Runs a command line. Nothing here takes real time, so each command of a pipeline ends before the next starts.

mod android;
mod dump;
mod logcat;
mod parse;
mod services;
mod staging;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashMap;
use std::time::Duration;

use crate::model::System;
use crate::phone::State;
use crate::{Fault, costs};
use parse::{Command, Condition, Part, Pipeline, Redirection, Script, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Raw,
    /// Has a `/dev/tty`, and mixes stderr into stdout.
    Terminal,
}

pub struct Outcome {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub ending: Ending,
    /// How long it would have taken a phone with modelled costs.
    pub cost: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exit(u8),
    /// The helper with this number has started, and takes over the stream.
    Helper(u32),
}

pub fn run(state: &mut State, line: &str, mode: Mode, stdin: Vec<u8>) -> Outcome {
    let mut shell = Shell {
        state,
        mode,
        variables: HashMap::from([("EPOCHREALTIME".to_owned(), System::now())]),
        pipes: vec![stdin, Vec::new(), Vec::new()],
        status: 0,
        ending: None,
        cost: Duration::ZERO,
    };
    let streams = [0, 1, if mode == Mode::Terminal { 1 } else { 2 }].map(Stream::Pipe);
    match parse::parse(line) {
        Ok(script) => shell.script(&script, &streams),
        Err(error) => shell.finish(Reply::error(1, format!("/system/bin/sh: {error}")), &streams),
    }
    let ending = shell.ending.unwrap_or(Ending::Exit(shell.status));
    Outcome {
        stdout: shell.read(&streams[1]),
        stderr: shell.read(&streams[2]),
        ending,
        cost: shell.cost.max(costs::COMMAND),
    }
}

/// What one command did.
#[derive(Default)]
struct Reply {
    status: u8,
    stdout: Vec<u8>,
    stderr: String,
}

impl Reply {
    fn output(stdout: impl Into<Vec<u8>>) -> Self {
        Self { stdout: stdout.into(), ..Self::default() }
    }

    fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::output(lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect::<String>())
    }

    /// As a service reports one to `cmd`.
    fn exception(command: &str, text: &str) -> Self {
        Self::error(255, format!("\nException occurred while executing '{command}':\n{text}"))
    }

    fn error(status: u8, line: impl Into<String>) -> Self {
        Self { status, stdout: Vec::new(), stderr: line.into() + "\n" }
    }
}

#[derive(Clone)]
enum Stream {
    /// A place in [`Shell::pipes`].
    Pipe(usize),
    File(String),
    Null,
}

/// Stdin, stdout and stderr.
type Streams = [Stream; 3];

struct Shell<'a> {
    state: &'a mut State,
    mode: Mode,
    variables: HashMap<String, String>,
    pipes: Vec<Vec<u8>>,
    status: u8,
    ending: Option<Ending>,
    cost: Duration,
}

impl Shell<'_> {
    fn script(&mut self, script: &Script, streams: &Streams) {
        for (condition, pipeline) in script {
            let runs = match condition {
                Condition::Always => true,
                Condition::Succeeded => self.status == 0,
                Condition::Failed => self.status != 0,
            };
            if runs && self.ending.is_none() {
                self.pipeline(pipeline, streams);
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, [stdin, stdout, stderr]: &Streams) {
        let mut input = stdin.clone();
        for (place, command) in pipeline.iter().enumerate() {
            let output = if place + 1 == pipeline.len() { stdout.clone() } else { self.new_pipe() };
            self.command(command, [input, output.clone(), stderr.clone()]);
            input = output;
        }
    }

    fn command(&mut self, command: &Command, mut streams: Streams) {
        if let Some(case) = &command.case {
            let output = self.new_pipe();
            self.pipeline(&case.subject, &[Stream::Null, output.clone(), streams[2].clone()]);
            let subject = String::from_utf8_lossy(&self.read(&output)).into_owned();
            if case.parts.iter().any(|part| subject.contains(part)) {
                self.pipeline(&case.body, &streams);
            }
            return;
        }
        for redirection in &command.redirections {
            if let Err(reason) = self.redirect(redirection, &mut streams) {
                return self.finish(Reply::error(1, format!("/system/bin/sh: {reason}")), &streams);
            }
        }
        let mut arguments = Vec::new();
        for word in &command.words {
            let text = self.text(word);
            match text.split_once('=') {
                Some((name, value)) if arguments.is_empty() && parse::name_length(name) == name.len() => {
                    self.variables.insert(name.to_owned(), value.to_owned());
                }
                _ => arguments.extend(self.matching_files(word).unwrap_or(vec![text])),
            }
        }
        let reply = self.call(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), &streams);
        self.finish(reply, &streams);
    }

    fn call(&mut self, words: &[&str], streams: &Streams) -> Reply {
        self.cost += costs::of_command(words);
        match words {
            [] | ["true"] | ["trap", "", ..] => Reply::default(),
            ["exit", status] => {
                self.ending = Some(Ending::Exit(status.parse().unwrap_or(1)));
                Reply::default()
            }
            ["exec", command @ ..] => {
                let reply = self.call(command, streams);
                self.ending.get_or_insert(Ending::Exit(reply.status));
                reply
            }
            ["env", command @ ..] => self.call(command, streams),
            ["uiautomator", "dump", arguments @ ..] => dump::run(self.state, arguments, self.mode),
            ["logcat", arguments @ ..] => logcat::run(&self.state.model.system, arguments),
            ["app_process", ..] => self.start_helper(),
            _ => {
                let stdin = self.read(&streams[0]);
                let reply = self.state.step(self.cost, |state| {
                    services::run(&mut state.model, words, &stdin)
                        .or_else(|| staging::run(state, words))
                        .or_else(|| android::run(state, words))
                        .or_else(|| tools::run(state, words, stdin))
                });
                if words.contains(&"-W") && self.state.model.leaving.is_some() {
                    self.cost += costs::TRANSITION;
                }
                reply.unwrap_or_else(|| {
                    Reply::error(127, format!("/system/bin/sh: {}: inaccessible or not found", words[0]))
                })
            }
        }
    }

    fn start_helper(&mut self) -> Reply {
        let pushed = self.variables.get("CLASSPATH").is_some_and(|jar| self.state.files.contains_key(jar));
        if !pushed || self.state.faults.contains(&Fault::NoHelper) {
            return Reply::error(134, "Aborted ");
        }
        if self.state.helper.is_some() {
            return Reply::error(
                1,
                "java.lang.IllegalStateException: UiAutomationService already registered!",
            );
        }
        self.state.helpers_started += 1;
        self.state.helper = Some(self.state.helpers_started);
        self.ending = self.state.helper.map(Ending::Helper);
        Reply::default()
    }

    fn redirect(&mut self, redirection: &Redirection, streams: &mut Streams) -> Result<(), String> {
        let target = self.text(&redirection.target);
        streams[redirection.descriptor] = match redirection.operator {
            ">&" => match target.parse::<usize>() {
                Ok(descriptor @ 0..=2) => streams[descriptor].clone(),
                _ => return Err(format!(">&{target}: bad file descriptor")),
            },
            _ if target == "/dev/null" => Stream::Null,
            "<" if !self.state.files.contains_key(&target) => {
                return Err(format!("can't open {target}: No such file or directory"));
            }
            operator => {
                let content = self.state.files.entry(target.clone()).or_default();
                if operator == ">" {
                    content.clear();
                }
                Stream::File(target)
            }
        };
        Ok(())
    }

    fn text(&self, parts: &[Part]) -> String {
        let pieces = parts.iter().map(|part| match part {
            Part::Text(text) => text,
            Part::Variable(name) => self.variables.get(name).map_or("", String::as_str),
            Part::Wildcard => "*",
        });
        pieces.collect()
    }

    /// What a word with one wildcard stands for, if anything.
    fn matching_files(&self, word: &Word) -> Option<Vec<String>> {
        let wildcard = word.iter().position(|part| matches!(part, Part::Wildcard))?;
        let (start, end) = (self.text(&word[..wildcard]), self.text(&word[wildcard + 1..]));
        let fits = |path: &&String| path.strip_prefix(&start).is_some_and(|rest| rest.ends_with(&end));
        Some(self.state.files.keys().filter(fits).cloned().collect())
            .filter(|paths: &Vec<_>| !paths.is_empty())
    }

    fn finish(&mut self, reply: Reply, [_, stdout, stderr]: &Streams) {
        self.status = reply.status;
        for (stream, mut data) in [(stderr, reply.stderr.into_bytes()), (stdout, reply.stdout)] {
            match stream {
                Stream::Pipe(place) => self.pipes[*place].append(&mut data),
                Stream::File(path) => self.state.files.entry(path.clone()).or_default().append(&mut data),
                Stream::Null => {}
            }
        }
    }

    fn read(&mut self, stream: &Stream) -> Vec<u8> {
        match stream {
            Stream::Pipe(place) => std::mem::take(&mut self.pipes[*place]),
            Stream::File(path) => self.state.files.get(path).cloned().unwrap_or_default(),
            Stream::Null => Vec::new(),
        }
    }

    fn new_pipe(&mut self) -> Stream {
        self.pipes.push(Vec::new());
        Stream::Pipe(self.pipes.len() - 1)
    }
}
