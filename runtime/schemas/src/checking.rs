//! Checking arguments against a tool's schema. No message repeats a value, which might be a password.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;
use tapgate_home::{Error, Result};
use tapgate_policy::Origin;
use tapgate_shared::manifest::Capability;
use tapgate_shared::schema::COORDINATES;
use tapgate_shared::text::quoted;

use crate::{Arguments, Signature};

const PROBLEMS_SHOWN: usize = 4;

/// Patterns run in linear time, so that a pack's schema cannot stall the host.
pub fn validator(schema: &Arguments) -> Result<jsonschema::Validator, ValidationError<'static>> {
    let options =
        jsonschema::draft202012::options().with_pattern_options(jsonschema::PatternOptions::regex());
    options.build(&Value::Object(schema.clone()))
}

impl Signature<'_> {
    /// The arguments, which have been [normalized](Self::normalize), if they fit.
    pub fn check_arguments(&self, arguments: Arguments) -> Result<Arguments> {
        let validator = match self.validator() {
            // Another server checks its own arguments, by a schema that may need more than this one reads.
            Err(_) if *self.origin == Origin::External => return Ok(arguments),
            validator => validator.as_ref().map_err(Clone::clone)?,
        };
        let takes_pixels = self.manifest.uses.contains(&Capability::Input);
        let properties = self.manifest.input_schema.get("properties").filter(|_| takes_pixels);
        let fraction = properties.and_then(|properties| fraction_among(properties, &arguments)).map(|name| {
            format!("`{name}` looks like a fraction of the screen, but it counts pixels, as `screenshot` shows them")
        });
        let instance = Value::Object(arguments);
        let errors = validator.iter_errors(&instance).map(|error| self.explain(&error));
        let problems: Vec<String> = fraction.into_iter().chain(errors).take(PROBLEMS_SHOWN).collect();
        match instance {
            Value::Object(arguments) if problems.is_empty() => Ok(arguments),
            _ => Err(Error::invalid(format!(
                "{} was not run: {}. Correct that and call again.",
                self.manifest.name,
                problems.join("; ")
            ))),
        }
    }

    /// To another server a null may mean something, such as clearing a field.
    pub fn takes_null(&self, name: &str) -> bool {
        let alone = serde_json::json!({name: null});
        *self.origin == Origin::External
            && self.manifest.input_schema.get("properties").is_some_and(|known| known.get(name).is_some())
            && self.validator().as_ref().ok().is_none_or(|validator| {
                validator.iter_errors(&alone).all(|error| error.instance_path().as_str().is_empty())
            })
    }

    fn validator(&self) -> &Result<jsonschema::Validator> {
        self.validator.get_or_init(|| {
            validator(&self.manifest.input_schema).map_err(|error| {
                Error::failed(format!(
                    "{} has a broken schema: {error}. Tell its author.",
                    self.manifest.name
                ))
            })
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

/// A coordinate between 0 and 1, which would land on the screen's edge, unless its schema asks for just that.
fn fraction_among<'a>(properties: &Value, arguments: &'a Arguments) -> Option<&'a str> {
    fn within<'a>(name: &'a str, schema: &Value, value: &'a Value) -> Option<&'a str> {
        match value {
            Value::Object(members) => fraction_among(&schema["properties"], members),
            Value::Array(items) => items.iter().find_map(|item| within(name, &schema["items"], item)),
            _ => {
                let counts_pixels = COORDINATES.contains(&name)
                    && schema["maximum"].as_f64().is_none_or(|maximum| maximum > 1.0);
                value.as_f64().filter(|number| counts_pixels && *number > 0.0 && *number < 1.0).map(|_| name)
            }
        }
    }
    arguments.iter().find_map(|(name, value)| within(name, properties.get(name)?, value))
}
