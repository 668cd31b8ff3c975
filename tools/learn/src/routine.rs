//! What a routine is, and whether one that a person wrote makes sense.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Error, Result};

/// In a `tap` step, the characters to tap one by one, as on a PIN pad.
pub const KEYS: &str = "keys";

/// The read tools that a routine keeps, since they check something. The observer's `watched_reads` names them too.
const CHECKS: [&str; 3] = ["wait_for", "assert", "compare_screenshot"];

/// The tools whose target replay finds itself, exactly. `wait_for` and others get theirs as written.
const TOUCHING_TOOLS: [&str; 3] = ["tap", "type_text", "swipe"];

/// More would not end within a tool's time limit.
const MOST_STEPS: usize = 200;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    /// Each stands in the steps' texts as `{name}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<String>,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

/// A call of any tool, and where it has to be made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_app: Option<String>,
    /// The screen's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_screen: Option<String>,
    /// It is left out when its screen or its target is not there, as a dialog may not be.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    #[serde(flatten)]
    pub arguments: Map<String, Value>,
    /// Where it is in its file.
    #[serde(skip_serializing)]
    pub line: Option<u32>,
}

impl Routine {
    pub fn key(name: &str) -> String {
        format!("routine/{}", folded(name))
    }

    /// The packages or names that its steps give.
    pub fn apps(&self) -> BTreeSet<&str> {
        self.steps.iter().flat_map(Step::apps).collect()
    }

    pub fn check(&self) -> Result<()> {
        if folded(&self.name).is_empty() || self.name.chars().count() > LONGEST_NAME {
            return Err(Error::invalid(format!("A routine's `name` takes 1 to {LONGEST_NAME} characters.")));
        }
        if !(1..=MOST_STEPS).contains(&self.steps.len()) {
            return Err(Error::invalid(format!(
                "A routine has 1 to {MOST_STEPS} steps. Add one, or split it."
            )));
        }
        if let Some(odd) = self.parameters.iter().find(|name| !is_parameter_name(name)) {
            return Err(Error::invalid(format!(
                "The parameter {} needs a name of letters, digits and `_`.",
                quoted(odd)
            )));
        }
        let blanks = self.parameters.iter().map(|name| (name.clone(), String::new())).collect();
        for (index, step) in self.steps.iter().enumerate() {
            let located = |problem: String| Error::invalid(format!("{}: {problem}", step.heading(index)));
            if step.arguments.contains_key("ref") {
                return Err(located("a `ref` does not outlast its screen. Use `label` or `id`.".into()));
            }
            step.filled(&blanks).map_err(located)?;
        }
        Ok(())
    }

    /// The steps, with the arguments in place of the parameters.
    pub fn filled(&self, arguments: &BTreeMap<String, String>) -> Result<Vec<Step>> {
        self.check()?;
        let missing = self.parameters.iter().find(|name| !arguments.contains_key(*name));
        let extra = arguments.keys().find(|name| !self.parameters.contains(name));
        let problem = missing.map(|name| format!("needs a value for {}", quoted(name)));
        if let Some(problem) = problem.or(extra.map(|name| format!("has no parameter {}", quoted(name)))) {
            return Err(Error::invalid(format!(
                "The routine {problem}. Give exactly its parameters: {self}."
            )));
        }
        self.steps.iter().map(|step| step.filled(arguments).map_err(Error::invalid)).collect()
    }
}

impl std::fmt::Display for Routine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} ({})", quoted(&self.name), self.parameters.join(", "))
    }
}

impl Step {
    pub fn new(tool: &str, arguments: Value) -> Self {
        let arguments = if let Value::Object(arguments) = arguments { arguments } else { Map::new() };
        Self { tool: tool.into(), arguments, ..Self::default() }
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.arguments.get(argument)?.as_str()
    }

    pub fn apps(&self) -> impl Iterator<Item = &str> {
        self.in_app.as_deref().into_iter().chain(self.text("app"))
    }

    pub fn is_check(&self) -> bool {
        CHECKS.contains(&self.tool.as_str())
    }

    pub fn touches(&self) -> bool {
        TOUCHING_TOOLS.contains(&self.tool.as_str())
    }

    pub fn only_scrolls(&self) -> bool {
        let is_upright = matches!(self.text("direction"), Some("up" | "down"));
        self.tool == "scroll_to"
            || (self.tool == "scroll" && is_upright)
            || (self.tool == "swipe" && is_upright && !self.arguments.contains_key("hold_ms"))
    }

    pub fn heading(&self, index: usize) -> String {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        format!("Step {} ({}{line})", index + 1, self.tool.escape_debug())
    }

    /// Every text in which a parameter may stand.
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.arguments.values_mut().flat_map(texts_in).chain(&mut self.on_screen)
    }

    fn filled(&self, arguments: &BTreeMap<String, String>) -> std::result::Result<Self, String> {
        let mut step = self.clone();
        for text in step.texts() {
            *text = fill(text, arguments)?;
        }
        // A number that the caller gave is no count.
        if self.touches() && ["label", "near"].iter().any(|name| step.text(name) != self.text(name)) {
            step.arguments.insert("exact".into(), true.into());
        }
        Ok(step)
    }
}

/// At any depth, as in the arguments of `call_tool`.
pub fn texts_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter_mut().flat_map(texts_in).collect(),
        Value::Object(values) => values.values_mut().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// In one pass, so that a value is never taken for a parameter. `{{` is a brace.
fn fill(text: &str, arguments: &BTreeMap<String, String>) -> std::result::Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        filled.push_str(before);
        let (value, next) = match after.split_once('}').filter(|(name, _)| is_parameter_name(name)) {
            Some((name, next)) => {
                let unknown =
                    || format!("{{{name}}} is not in `parameters`. Add it there, or write {{{{ for a brace.");
                (arguments.get(name).ok_or_else(unknown)?.as_str(), next)
            }
            None => ("{", after.strip_prefix('{').unwrap_or(after)),
        };
        filled.push_str(value);
        rest = next;
    }
    Ok(filled + rest)
}

pub fn is_parameter_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_')
}
