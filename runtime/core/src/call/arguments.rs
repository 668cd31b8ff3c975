//! Checking arguments against a tool's schema. No message repeats a value, which might be a password.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::tool::Tool;
use crate::policy::Origin;
use crate::text::quoted;
use crate::{Arguments, Error, Result};

const PROBLEMS_SHOWN: usize = 4;
const SCHEDULING: &str = "wait_for_previous";

/// Patterns run in linear time, so that a pack's schema cannot stall the host.
pub(crate) fn validator(schema: &Arguments) -> Result<jsonschema::Validator, ValidationError<'static>> {
    let options =
        jsonschema::draft202012::options().with_pattern_options(jsonschema::PatternOptions::regex());
    options.build(&Value::Object(schema.clone()))
}

impl Tool {
    /// The arguments as the tool should get them.
    pub fn check_arguments(&self, mut arguments: Arguments) -> Result<Arguments> {
        let validator = self.validator.get_or_init(|| {
            validator(&self.manifest.input_schema).map_err(|error| {
                Error::failed(format!("{} has a broken schema: {error}. Tell its author.", self.name()))
            })
        });
        // Gemini CLI adds this to every schema for its own scheduling, and passes it on.
        if self.manifest.input_schema.get("properties").is_none_or(|known| known.get(SCHEDULING).is_none()) {
            arguments.shift_remove(SCHEDULING);
        }
        // Models write null for what they mean to leave out, and 2.0 for 2.
        arguments.retain(|name, value| !value.is_null() || self.takes_null(name, validator.as_ref().ok()));
        for value in arguments.values_mut() {
            if let Some(whole) =
                value.as_f64().filter(|number| value.is_f64() && number.fract() == 0.0 && number.abs() < 1e15)
            {
                *value = (whole as i64).into();
            }
        }
        let validator = match validator {
            // Another server checks its own arguments, by a schema that may need more than this one reads.
            Err(_) if self.origin == Origin::External => return Ok(arguments),
            validator => validator.as_ref().map_err(Clone::clone)?,
        };
        let instance = Value::Object(arguments);
        let problems: Vec<String> =
            validator.iter_errors(&instance).take(PROBLEMS_SHOWN).map(|error| self.explain(&error)).collect();
        match instance {
            Value::Object(arguments) if problems.is_empty() => Ok(arguments),
            _ => Err(Error::invalid(format!(
                "{} was not run: {}. Correct that and call again.",
                self.name(),
                problems.join("; ")
            ))),
        }
    }

    /// To another server a null may mean something, such as clearing a field.
    fn takes_null(&self, name: &str, validator: Option<&jsonschema::Validator>) -> bool {
        let alone = serde_json::json!({name: null});
        self.origin == Origin::External
            && self.manifest.input_schema.get("properties").is_some_and(|known| known.get(name).is_some())
            && validator.is_none_or(|validator| {
                validator.iter_errors(&alone).all(|error| error.instance_path().as_str().is_empty())
            })
    }

    fn explain(&self, error: &ValidationError) -> String {
        let path = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
        let within = |name: &str| {
            let name = quoted(&name.chars().take(64).collect::<String>());
            format!("`{path}{}{}`", if path.is_empty() { "" } else { "." }, name.trim_matches('"'))
        };
        match error.kind() {
            ValidationErrorKind::Required { property } => {
                format!("{} is missing", within(property.as_str().unwrap_or_default()))
            }
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let names: Vec<String> =
                    unexpected.iter().take(PROBLEMS_SHOWN).map(|name| within(name)).collect();
                let known = self.schema_beside(error, "properties").and_then(Value::as_object);
                let known: Vec<&str> =
                    known.into_iter().flat_map(|known| known.keys()).map(String::as_str).collect();
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                format!("there is no argument {} (it takes {known})", names.join(" or "))
            }
            ValidationErrorKind::Enum { options } => format!("`{path}` must be one of {options}"),
            ValidationErrorKind::AnyOf { .. } => {
                let choices =
                    self.schema_beside(error, "anyOf").and_then(Value::as_array).into_iter().flatten();
                let kinds: Vec<&str> = choices.filter_map(|choice| choice["type"].as_str()).collect();
                format!(
                    "`{path}` is not a valid {}",
                    if kinds.is_empty() { "value".into() } else { kinds.join(" or ") }
                )
            }
            _ => error.masked_with(format!("`{path}`")).to_string(),
        }
    }

    /// A keyword of the schema that the error's own keyword stands in.
    fn schema_beside(&self, error: &ValidationError, keyword: &str) -> Option<&Value> {
        let (schema, _) = error.schema_path().as_str().rsplit_once('/')?;
        let path = format!("{schema}/{keyword}");
        let (first, rest) = path[1..]
            .split_once('/')
            .map_or((&path[1..], String::new()), |(first, rest)| (first, format!("/{rest}")));
        self.manifest.input_schema.get(first)?.pointer(&rest)
    }
}
