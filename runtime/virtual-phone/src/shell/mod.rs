//! Runs a command line. Nothing takes real time, so each command of a pipeline ends before the next starts.

mod android;
mod dump;
mod parse;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashMap;

use crate::Fault;
use crate::phone::State;
use parse::{Body, Command, Condition, Part, Pipeline, Redirection, Script, Word};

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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Exit(u8),
    /// The helper has started as this process, and takes over the stream.
    Helper(u32),
}

pub fn run(state: &mut State, line: &str, mode: Mode) -> Outcome {
    let variables = HashMap::from([("$".to_owned(), state.new_process().to_string())]);
    let mut shell = Shell { state, mode, variables, pipes: vec![Vec::new(); 3], status: 0, ending: None };
    let streams = [0, 1, if mode == Mode::Terminal { 1 } else { 2 }].map(Stream::Pipe);
    match parse::parse(line) {
        Ok(script) => shell.script(&script, &streams),
        Err(error) => shell.finish(Reply::error(1, format!("/system/bin/sh: {error}")), &streams),
    }
    let ending = shell.ending.unwrap_or(Ending::Exit(shell.status));
    Outcome { stdout: shell.read(&streams[1]), stderr: shell.read(&streams[2]), ending }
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
        for redirection in &command.redirections {
            if let Err(reason) = self.redirect(redirection, &mut streams) {
                return self.finish(Reply::error(1, format!("/system/bin/sh: {reason}")), &streams);
            }
        }
        let words = match &command.body {
            Body::Group(script) => return self.script(script, &streams),
            Body::Words(words) => words,
        };
        let mut arguments = Vec::new();
        for word in words {
            if arguments.is_empty() && is_assignment(word) {
                let assignment = self.expand(word, &streams).join(" ");
                self.variables
                    .extend(assignment.split_once('=').map(|(name, value)| (name.into(), value.into())));
            } else {
                arguments.extend(self.expand(word, &streams));
            }
        }
        let reply = self.call(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), &streams);
        self.finish(reply, &streams);
    }

    fn call(&mut self, words: &[&str], streams: &Streams) -> Reply {
        match words {
            [] => Reply::default(),
            ["exit", status @ ..] => {
                let status = status.first().map_or(self.status, |status| status.parse().unwrap_or(1));
                self.ending = Some(Ending::Exit(status));
                Reply::default()
            }
            ["exec", command @ ..] => {
                let reply = self.call(command, streams);
                self.ending.get_or_insert(Ending::Exit(reply.status));
                reply
            }
            ["uiautomator", "dump", arguments @ ..] => dump::run(self.state, arguments, self.mode),
            ["app_process", ..] => self.start_helper(),
            _ => android::run(self.state, words)
                .or_else(|| {
                    let stdin = self.read(&streams[0]);
                    tools::run(self.state, words, stdin)
                })
                .unwrap_or_else(|| {
                    Reply::error(127, format!("/system/bin/sh: {}: inaccessible or not found", words[0]))
                }),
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
        self.state.helper = Some(self.state.new_process());
        self.ending = self.state.helper.map(Ending::Helper);
        Reply::default()
    }

    fn redirect(&mut self, redirection: &Redirection, streams: &mut Streams) -> Result<(), String> {
        let target = self.expand(&redirection.target, streams).join(" ");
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

    /// One word may give any number of arguments: what is expanded outside quotes is split at blanks.
    fn expand(&mut self, word: &Word, [stdin, _, stderr]: &Streams) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut current: Option<String> = None;
        for part in word {
            let (text, quoted) = match part {
                Part::Text(text) => (text.clone(), true),
                Part::Variable { name, quoted } if name == "?" => (self.status.to_string(), *quoted),
                Part::Variable { name, quoted } => {
                    (self.variables.get(name).cloned().unwrap_or_default(), *quoted)
                }
                Part::Output { script, quoted } => {
                    let pipe = self.new_pipe();
                    self.script(script, &[stdin.clone(), pipe.clone(), stderr.clone()]);
                    (String::from_utf8_lossy(&self.read(&pipe)).trim_end_matches('\n').to_owned(), *quoted)
                }
            };
            if quoted {
                current.get_or_insert_default().push_str(&text);
                continue;
            }
            for character in text.chars() {
                if character.is_ascii_whitespace() {
                    arguments.extend(current.take());
                } else {
                    current.get_or_insert_default().push(character);
                }
            }
        }
        arguments.extend(current);
        arguments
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

fn is_assignment(word: &Word) -> bool {
    let start: String = word
        .iter()
        .map_while(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None })
        .collect();
    let length = parse::name_length(&start);
    length > 0 && start[length..].starts_with('=')
}
