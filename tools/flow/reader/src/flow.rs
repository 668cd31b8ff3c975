//! A flow's file, and the files that it names.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use tapgate_shared::text::quoted;

use crate::fields::Fields;
use crate::yaml::{self, Node, Result, Value, mistake};
use crate::{Flow, paths};

/// Flows that run flows are a few deep. The stack has room for this many.
const DEEPEST: usize = 32;

/// Where a flow's text comes from. An error is the cause, in words.
pub trait Files {
    fn text(&mut self, path: &str) -> std::result::Result<String, String>;

    /// For a picture or a video, whose content is not needed yet.
    fn check(&mut self, path: &str) -> std::result::Result<(), String>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: String,
    /// 0 for the file as a whole.
    pub line: usize,
    pub message: String,
}

/// What is said of a flow that Maestro accepts.
#[derive(Debug, Default)]
pub struct Findings {
    /// With any of these, it cannot be run.
    pub unsupported: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

pub(crate) struct Reader<'a> {
    pub files: &'a mut dyn Files,
    findings: Findings,
    /// The files that are being read, the outermost first.
    open: Vec<Rc<str>>,
    /// Each file is read once, however many flows run it.
    done: HashMap<(String, bool), Rc<Flow>>,
    /// What the innermost file that failed has wrong.
    failure: Option<Problem>,
    /// The `appId` of the present file.
    pub app: String,
    /// The present command is under a condition that never holds on Android.
    pub is_elsewhere: bool,
}

/// Reads the flow at `path`, with all that it runs.
pub fn read(path: &str, files: &mut dyn Files) -> std::result::Result<(Rc<Flow>, Findings), Problem> {
    let text = files.text(path).map_err(|message| Problem { path: path.into(), line: 0, message })?;
    let (findings, open, done, failure, app) = Default::default();
    let mut reader = Reader { files, findings, open, done, failure, app, is_elsewhere: false };
    match reader.flow(path, &text) {
        Ok(flow) => Ok((flow, reader.findings)),
        Err(yaml::Mistake { line, message }) => {
            Err(reader.failure.unwrap_or(Problem { path: path.into(), line, message }))
        }
    }
}

impl Reader<'_> {
    pub fn path(&self) -> Rc<str> {
        self.open.last().cloned().unwrap_or_default()
    }

    /// The flow in the file that `node` names.
    pub fn subflow(&mut self, node: &Node) -> Result<Rc<Flow>> {
        let path = paths::beside(&self.path(), &node.text()?);
        if self.open.iter().any(|open| **open == path) || self.open.len() > DEEPEST {
            return mistake(
                node.line,
                format!("{} runs itself, through this line. Use `repeat`.", quoted(paths::name(&path))),
            );
        }
        if let Some(flow) = self.done.get(&(path.clone(), self.is_elsewhere)) {
            return Ok(Rc::clone(flow));
        }
        let text = self.files.text(&path).or_else(|cause| unreadable(node, &cause))?;
        let flow = self.flow(&path, &text)?;
        self.done.insert((path, self.is_elsewhere), Rc::clone(&flow));
        Ok(flow)
    }

    pub fn warn(&mut self, line: usize, message: &str) {
        self.findings.warnings.push(Problem { path: self.path().to_string(), line, message: message.into() });
    }

    pub fn refuse(&mut self, line: usize, what: &str, remedy: &str) {
        self.refuse_in(&self.path(), line, what, remedy);
    }

    /// Names what tapgate cannot run. Where Android would never get to it, that is only a warning.
    pub fn refuse_in(&mut self, path: &str, line: usize, what: &str, remedy: &str) {
        let (list, message) = match self.is_elsewhere {
            true => (
                &mut self.findings.warnings,
                format!("{what} is for another platform, and is never reached."),
            ),
            false => (&mut self.findings.unsupported, format!("{what} is not supported. {remedy}")),
        };
        list.push(Problem { path: path.into(), line, message });
    }

    fn flow(&mut self, path: &str, text: &str) -> Result<Rc<Flow>> {
        let outer_app = std::mem::take(&mut self.app);
        self.open.push(path.into());
        let flow = self.sections(path, text).inspect_err(|yaml::Mistake { line, message }| {
            self.failure.get_or_insert_with(|| Problem {
                path: path.into(),
                line: *line,
                message: message.clone(),
            });
        });
        self.open.pop();
        self.app = outer_app;
        flow.map(Rc::new)
    }

    fn sections(&mut self, path: &str, text: &str) -> Result<Flow> {
        const SHAPE: &str = "A flow is `appId: PACKAGE`, then a line `---`, then a list of commands.";

        let (documents, more) = yaml::documents(text, 2)?;
        let (config, commands) = match &documents[..] {
            [config @ Node { value: Value::Map(_), .. }, commands @ Node { value: Value::List(_), .. }] => {
                (config, commands)
            }
            [Node { value: Value::Map(_), line }, rest @ ..] => {
                return mistake(
                    rest.first().map_or(*line, |node| node.line),
                    format!("The commands are missing. {SHAPE}"),
                );
            }
            _ => return mistake(1, format!("The head is missing. {SHAPE}")),
        };
        more.iter().for_each(|line| {
            self.warn(*line, "Maestro runs nothing after a second `---`, and nor does tapgate.")
        });
        let config = Fields::of("A flow's head", config)?;
        let Some(app) = config.get("url", Node::text)?.or(config.get("appId", Node::text)?) else {
            return mistake(config.line, format!("`appId` is missing. {SHAPE}"));
        };
        self.app.clone_from(&app);
        self.check_head(&config);
        Ok(Flow {
            path: path.into(),
            app,
            name: config.get("name", Node::text)?,
            tags: config
                .get("tags", |tags| {
                    tags.list(|tag| if let Value::Null = tag.value { Ok(String::new()) } else { tag.text() })
                })?
                .unwrap_or_default(),
            properties: config.or("properties", Vec::new(), Node::variables)?,
            env: config.or("env", Vec::new(), Node::variables)?,
            on_start: config.get("onFlowStart", |hook| self.commands(hook))?.unwrap_or_default(),
            on_complete: config.get("onFlowComplete", |hook| self.commands(hook))?.unwrap_or_default(),
            commands: self.commands(commands)?,
        })
    }
}

pub(crate) fn unreadable<T>(node: &Node, cause: &str) -> Result<T> {
    mistake(node.line, format!("{}: {cause} A path starts at the folder of its flow.", quoted(&node.text()?)))
}

impl std::error::Error for Problem {}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = if self.line > 0 { format!(":{}", self.line) } else { String::new() };
        write!(formatter, "{}{line}: {}", self.path, self.message)
    }
}

#[cfg(test)]
#[path = "tests.rs"]
mod tests;
