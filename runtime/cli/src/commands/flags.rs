//! A tool's schema as words and flags. Values stay text, which the host converts as it does a model's.

use std::ffi::{OsStr, OsString};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::Value;
use tapgate_runtime::text::{is_same_name, quoted, ref_in};
use tapgate_runtime::{Arguments, COORDINATES};

use crate::arguments::json_object;
use crate::output::printable;

const WORDS: &str = "words";
const LITERAL_WORDS: &str = "words after --";

/// The flags of `call` itself. A parameter of such a name gets `arg-` before it.
const TAKEN: [&str; 4] = ["output", "json", "help", "virtual"];

pub struct Flags<'a> {
    /// In the schema's order.
    parameters: Vec<Parameter<'a>>,
}

struct Parameter<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

impl<'a> Flags<'a> {
    /// A parameter whose name a shell would not leave alone has no flag, and is given in JSON.
    pub fn of(schema: &'a Arguments) -> Self {
        let required = schema.get("required").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let mut parameters: Vec<Parameter> = Vec::new();
        for (name, schema) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
            let parameter =
                Parameter { name, schema, is_required: required.iter().any(|other| other == name) };
            if is_plain(name)
                && name != "device"
                && parameters.iter().all(|other| other.flag() != parameter.flag())
            {
                parameters.push(parameter);
            }
        }
        Self { parameters }
    }

    /// Adds the words and flags to a command that has those of `call`.
    pub fn add_to(&self, command: Command) -> Command {
        let words = Vec::from_iter(self.slots().iter().map(|slot| {
            let name = slot.name.to_uppercase();
            let more = if slot.is_list() { "..." } else { "" };
            if slot.is_required { format!("<{name}>{more}") } else { format!("[{name}]{more}") }
        }));
        let name = command.get_name();
        let usage = [&[format!("tapgate call {name}")], &words[..], &["[OPTIONS]".into()]].concat().join(" ");
        let usage = format!("{usage}\n       tapgate call {name} <JSON> [OPTIONS]");
        let flags = self.parameters.iter().map(|parameter| {
            let mut help = Vec::from_iter(parameter.description().map(str::to_owned));
            help.extend(parameter.is_required.then(|| "[required]".into()));
            let choices = parameter.choices();
            help.extend((!choices.is_empty()).then(|| format!("[one of: {}]", choices.join(", "))));
            parameter.argument().help(printable(&help.join(" "))).help_heading("Parameters")
        });
        let words = Arg::new(WORDS).num_args(1..).action(ArgAction::Append).hide(true);
        let literal = Arg::new(LITERAL_WORDS).num_args(1..).last(true).hide(true);
        command.override_usage(usage).args(flags).arg(words.allow_negative_numbers(true)).arg(literal)
    }

    /// For a completion script, which gets no text that a pack or a server could make a command of.
    pub fn for_completion(&self) -> impl Iterator<Item = Arg> {
        self.parameters.iter().map(|parameter| {
            let choices = parameter.choices().into_iter().filter(|choice| is_plain(choice));
            match Vec::from_iter(choices.map(str::to_owned)) {
                choices if choices.is_empty() => parameter.argument(),
                choices => parameter.argument().value_parser(choices),
            }
        })
    }

    pub fn read(&self, matches: &ArgMatches) -> Result<Arguments, (ErrorKind, String)> {
        let values = |id: &str| Vec::from_iter(matches.get_many::<String>(id).into_iter().flatten().cloned());
        let (mut words, mut arguments) = (values(WORDS), Arguments::new());
        let takes_list = self.slots().first().is_some_and(|slot| slot.is_list());
        let is_json = |word: &String| {
            word.trim_start().starts_with('{')
                || (!takes_list && serde_json::from_str::<Vec<Value>>(word).is_ok())
        };
        let has_json = words.first().is_some_and(is_json);
        if has_json {
            arguments = json_object(&words.remove(0)).map_err(|error| {
                (ErrorKind::ValueValidation, format!("{error}, or put `--` before text."))
            })?;
        }
        for parameter in &self.parameters {
            let given = values(&parameter.id());
            if !given.is_empty() && arguments.insert(parameter.name.into(), parameter.value(given)).is_some()
            {
                let message = format!("`{}` is both in the JSON and a flag. Leave one out.", parameter.name);
                return Err((ErrorKind::ArgumentConflict, message));
            }
        }
        let is_literal = words.is_empty();
        words.extend(values(LITERAL_WORDS));
        self.place(words, is_literal, &mut arguments)?;
        // JSON may have a parameter under another name, so the host judges that alone.
        if !has_json
            && let Some(problem) = self.parameters.iter().find_map(|parameter| parameter.problem(&arguments))
        {
            return Err((ErrorKind::ValueValidation, problem));
        }
        Ok(arguments)
    }

    fn place(
        &self,
        words: Vec<String>,
        is_literal: bool,
        arguments: &mut Arguments,
    ) -> Result<(), (ErrorKind, String)> {
        let is_open = |parameter: &&Parameter| !arguments.contains_key(parameter.name);
        let mut slots = Vec::from_iter(self.slots().into_iter().filter(is_open));
        let point = self.parameters.iter().filter(|parameter| COORDINATES.contains(&parameter.name));
        let point = Vec::from_iter(point.filter(is_open));
        let needed = slots.iter().filter(|slot| slot.is_required).count();
        if needed == 0 && words.len() == point.len() && words.iter().all(|word| word.parse::<f64>().is_ok()) {
            slots = point;
        } else if words.len() <= needed {
            slots.retain(|slot| slot.is_required);
        }
        let mut words = words.into_iter();
        for (place, slot) in slots.iter().enumerate() {
            let count = if slot.is_list() { words.len().saturating_sub(slots.len() - place - 1) } else { 1 };
            let given = Vec::from_iter(words.by_ref().take(count));
            let Some(first) = given.first() else { continue };
            let is_ref = slot.name == "label" && self.named("ref").is_some() && ref_in(first).is_some();
            let name =
                if is_ref && !is_literal && !arguments.contains_key("ref") { "ref" } else { slot.name };
            arguments.insert(name.into(), slot.value(given));
        }
        if let Some(word) = words.next() {
            let message =
                format!("{} is one word too many. Quote text that has spaces, or use a flag.", quoted(&word));
            return Err((ErrorKind::TooManyValues, message));
        }
        Ok(())
    }

    /// What words stand for: the required parameters, and a target's label. With none required, the first text.
    fn slots(&self) -> Vec<&Parameter<'a>> {
        let has_target = self.named("ref").is_some();
        let needs_some = self.parameters.iter().any(|parameter| parameter.is_required);
        let first =
            self.parameters.iter().find(|parameter| parameter.name != "ref" && !parameter.is_switch());
        let is_slot = |parameter: &&Parameter| match needs_some {
            true => parameter.is_required || (has_target && parameter.name == "label"),
            false => first.is_some_and(|first| first.name == parameter.name),
        };
        self.parameters.iter().filter(is_slot).collect()
    }

    fn named(&self, name: &str) -> Option<&Parameter<'a>> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }
}

impl Parameter<'_> {
    /// Apart from the ids of the arguments of `call`.
    fn id(&self) -> String {
        format!("parameter-{}", self.name)
    }

    fn flag(&self) -> String {
        let prefix = if TAKEN.contains(&self.name) { "arg-" } else { "" };
        format!("{prefix}{}", self.name.replace('_', "-"))
    }

    fn argument(&self) -> Arg {
        let flag = Arg::new(self.id()).long(self.flag()).value_name(self.name.to_uppercase());
        let flag = if self.name.contains('_') { flag.alias(self.name.to_owned()) } else { flag };
        match () {
            () if self.is_switch() => {
                flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true")
            }
            () if self.is_list() => flag.action(ArgAction::Append).allow_negative_numbers(true),
            () => flag.allow_negative_numbers(true),
        }
    }

    /// A lone word may be the whole list in JSON, which the host finds out.
    fn value(&self, mut words: Vec<String>) -> Value {
        if words.len() > 1 {
            return words.into();
        }
        let word = words.pop().unwrap_or_default();
        // Where text would do as well, the host would leave it text.
        let is_structure = |json: &Value| {
            (json.is_array() && self.takes("array")) || (json.is_object() && self.takes("object"))
        };
        serde_json::from_str(&word).ok().filter(is_structure).unwrap_or_else(|| word.into())
    }

    /// What is plainly wrong usage. The host checks the rest.
    fn problem(&self, arguments: &Arguments) -> Option<String> {
        let flag = self.flag();
        let Some(value) = arguments.get(self.name) else {
            return self
                .is_required
                .then(|| format!("`{}` is missing. Give it as a word, or as `--{flag}`.", self.name));
        };
        let word = value.as_str().filter(|word| !word.is_empty())?;
        let choices = self.choices();
        let is_choice = || choices.iter().any(|choice| is_same_name(choice, word));
        match self.schema["type"].as_str()? {
            "number" | "integer" if word.parse::<f64>().is_err() => {
                Some(format!("`--{flag}` takes a number."))
            }
            "string" if !choices.is_empty() && !is_choice() => {
                Some(format!("`--{flag}` takes one of {}.", choices.join(", ")))
            }
            _ => None,
        }
    }

    fn alternatives(&self) -> &[Value] {
        self.schema["anyOf"].as_array().map_or(std::slice::from_ref(self.schema), Vec::as_slice)
    }

    fn takes(&self, kind: &str) -> bool {
        let is_it = |named: &Value| {
            named == kind || named.as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
        };
        self.alternatives().iter().any(|schema| is_it(&schema["type"]))
    }

    fn is_switch(&self) -> bool {
        self.takes("boolean") && !["string", "number", "integer"].iter().any(|kind| self.takes(kind))
    }

    fn is_list(&self) -> bool {
        self.takes("array")
    }

    fn description(&self) -> Option<&str> {
        self.alternatives().iter().chain([self.schema]).find_map(|schema| schema["description"].as_str())
    }

    fn choices(&self) -> Vec<&str> {
        let choices = self.alternatives().iter().filter_map(|schema| schema["enum"].as_array()).flatten();
        choices.filter_map(Value::as_str).collect()
    }
}

/// `--checked false` as `--checked=false`. Any other word after a switch is not its value.
pub fn join_switches(command: &Command, words: &[OsString]) -> Vec<OsString> {
    let is_switch = |word: &OsString| {
        let flag = word.to_str().and_then(|word| word.strip_prefix("--")).map(|flag| flag.replace('_', "-"));
        let mut switches = command.get_arguments().filter(|argument| argument.is_require_equals_set());
        switches.any(|switch| switch.get_long() == flag.as_deref())
    };
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        let is_value =
            ["true", "false", "on", "off", "yes", "no"].iter().any(|value| word.eq_ignore_ascii_case(value));
        let is_literal = joined.iter().any(|word| word == "--");
        match joined.last_mut().filter(|last| is_value && !is_literal && is_switch(last)) {
            Some(switch) => switch.extend([OsStr::new("="), word]),
            None => joined.push(word.clone()),
        }
    }
    joined
}

fn is_plain(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
}
