//! Taking arguments as models write them. Only what is certain is changed: the rest stays as it came, for the
//! check against the schema to refuse. Normalizing twice changes nothing more.

use serde_json::Value;
use tapgate_policy::Origin;
use tapgate_shared::manifest::Capability;
use tapgate_shared::text::{is_same_name, ref_in};

use crate::{Arguments, Signature};

/// Gemini CLI adds this to every schema for its own scheduling, and passes it on.
const SCHEDULING: &str = "wait_for_previous";

/// Keys that say why a call is made.
const THOUGHTS: [&str; 6] = ["reasoning", "rationale", "explanation", "thought", "toolAction", "toolSummary"];

/// These do too, unless they are meant for another server, which may have been expected to keep them.
const COMMENTS: [&str; 3] = ["reason", "purpose", "comment"];

/// Keys that describe the target. They only comment where something else names it.
const DESCRIPTIONS: [&str; 3] = ["element", "element_description", "description"];

const TARGETS: [&str; 5] = ["ref", "label", "id", "x", "x1"];

/// A parameter, and what else it is called by those who are used to other tools.
const ALIASES: [(&str, &[&str]); 14] = [
    ("label", &["text"]),
    ("id", &["resource_id"]),
    ("app", &["package", "package_name", "app_name", "app_id", "name"]),
    ("package_name", &["package", "app"]),
    ("name", &["tool", "tool_name"]),
    ("tool", &["name", "tool_name"]),
    ("arguments", &["args", "params", "parameters", "input"]),
    ("key", &["keycode"]),
    ("url", &["uri", "link"]),
    ("device", &["serial", "device_id"]),
    ("x1", &["start_x", "from_x"]),
    ("y1", &["start_y", "from_y"]),
    ("x2", &["end_x", "to_x"]),
    ("y2", &["end_y", "to_y"]),
];

/// Keys that hold a point, and the parameters that it becomes.
const POINTS: [(&str, [&str; 2]); 5] = [
    ("coordinate", ["x", "y"]),
    ("coordinates", ["x", "y"]),
    ("start_coordinate", ["x1", "y1"]),
    ("end_coordinate", ["x2", "y2"]),
    ("coordinate", ["x2", "y2"]),
];

/// Each costs a pass over all the keys, and no tool has this many.
const MOST_RENAMED: usize = 100;

/// From here on, a number may have lost digits on its way.
const LEAST_INEXACT: f64 = 1e15;

impl Signature<'_> {
    pub fn normalize(&self, mut arguments: Arguments) -> Arguments {
        // Models write null for what they mean to leave out.
        arguments.retain(|name, value| !value.is_null() || self.takes_null(name));
        self.normalize_object(&self.manifest.input_schema, &mut arguments);
        arguments
    }

    /// Another server's names need not mean what ours do.
    fn shares_our_names(&self) -> bool {
        *self.origin != Origin::External
    }

    fn normalize_object(&self, schema: &Arguments, given: &mut Arguments) {
        let Some(known) = schema.get("properties").and_then(Value::as_object) else {
            return self.normalize_members(schema, given);
        };
        let others = schema.get("additionalProperties");
        // Elsewhere, the tool may well read a key that it does not name.
        let takes_no_others = others
            .map_or(self.shares_our_names() && known.keys().any(|name| name != "device"), |others| {
                *others == false
            });
        if !known.contains_key(SCHEDULING) {
            given.shift_remove(SCHEDULING);
        }
        given.retain(|name, value| match known.get(name) {
            Some(property) => !self.is_unused(schema, name, property, value),
            None => !(takes_no_others && is_empty(value)),
        });
        if takes_no_others {
            self.rename_keys(known, given);
        }
        if self.shares_our_names() {
            self.take_target(known, given);
        }
        if takes_no_others {
            self.drop_comments(known, given);
        }
        self.normalize_members(schema, given);
    }

    fn normalize_members(&self, schema: &Arguments, given: &mut Arguments) {
        for (name, value) in given {
            let named = schema.get("properties").and_then(|known| known.get(name));
            if let Some(property) = named.or(schema.get("additionalProperties")) {
                self.normalize_value(property, value);
            }
        }
    }

    fn normalize_value(&self, schema: &Value, value: &mut Value) {
        if let Some(whole) = value.as_f64().filter(|_| value.is_f64()).and_then(whole) {
            *value = whole.into();
        }
        let choices = choices(schema);
        let as_it_is = choices.iter().find(|choice| has_type(choice, value)).map(|choice| (*choice, None));
        // Version 1.10 is not version 1.1.
        let may_convert = self.shares_our_names() || !value.is_f64();
        let converted = || {
            choices
                .iter()
                .filter(|_| may_convert)
                .find_map(|choice| Some((*choice, Some(converted(choice, value)?))))
        };
        let Some((choice, converted)) = as_it_is.or_else(converted) else { return };
        if let Some(converted) = converted {
            *value = converted;
        }
        match (value, choice) {
            (Value::Object(members), Value::Object(schema)) => self.normalize_object(schema, members),
            (Value::Array(items), _) => {
                items.iter_mut().for_each(|item| self.normalize_value(&choice["items"], item));
            }
            (Value::String(text), _) if choices.iter().all(|choice| refuses_word(choice, text)) => {
                let words = choices.iter().filter_map(|choice| choice["enum"].as_array()).flatten();
                if let Some(word) =
                    only(words.filter_map(Value::as_str).filter(|word| is_same_name(word, text)))
                {
                    *text = word.into();
                }
            }
            _ => {}
        }
    }

    /// Some models fill in every parameter, with `""` where they have nothing to say.
    fn is_unused(&self, schema: &Arguments, name: &str, property: &Value, value: &Value) -> bool {
        let required = schema.get("required").and_then(Value::as_array);
        let is_optional = required.is_none_or(|required| required.iter().all(|other| other != name));
        // Typing nothing in place of a field's text empties it.
        let may_mean_something = value.is_null()
            || !self.shares_our_names()
            || property["writeOnly"] == true
            || property.get("default").is_some_and(|default| default != "");
        let takes_it =
            |choice: &&Value| has_type(choice, value) && (value.is_null() || !refuses_word(choice, ""));
        is_optional && is_empty(value) && !(may_mean_something && choices(property).iter().any(takes_it))
    }

    fn rename_keys(&self, known: &Arguments, given: &mut Arguments) {
        let unknown: Vec<String> =
            given.keys().filter(|key| !known.contains_key(*key)).take(MOST_RENAMED).cloned().collect();
        for key in unknown {
            let respelt = only(known.keys().map(String::as_str).filter(|name| is_same_name(name, &key)));
            let aliased = ALIASES.iter().filter(|(name, aliases)| {
                self.shares_our_names()
                    && known.contains_key(*name)
                    && aliases.iter().any(|alias| is_same_name(alias, &key))
            });
            if let Some(name) = respelt.or_else(|| only(aliased.map(|(name, _)| *name))) {
                let value = given[&key].clone();
                replace(given, &key, [(name, value)]);
            }
        }
    }

    fn drop_comments(&self, known: &Arguments, given: &mut Arguments) {
        let names_target = |arguments: &Arguments| TARGETS.iter().any(|name| arguments.contains_key(*name));
        let (has_target, takes_target) = (names_target(given), names_target(known));
        given.retain(|key, value| {
            let is_among = |names: &[&str]| names.iter().any(|name| is_same_name(name, key));
            let only_comments = |text: &str| {
                let is_redundant = if takes_target {
                    has_target
                } else {
                    key == "element" || *self.origin == Origin::Bundled
                };
                let describes = is_among(&DESCRIPTIONS) && is_redundant && ref_in(text).is_none();
                is_among(&THOUGHTS) || (self.shares_our_names() && (is_among(&COMMENTS) || describes))
            };
            known.contains_key(key) || !value.as_str().is_some_and(only_comments)
        });
    }

    /// A ref, a point or a secret, in the forms that other tools have taught.
    fn take_target(&self, known: &Arguments, given: &mut Arguments) {
        for (key, [x, y]) in POINTS {
            let fits = !known.contains_key(key) && known.contains_key(x) && known.contains_key(y);
            // Alone, a stroke's `coordinate` could be either end.
            let is_clear = (key, x) != ("coordinate", "x2") || given.contains_key("x1");
            if let Some([across, down]) = given.get(key).filter(|_| fits && is_clear).and_then(point) {
                replace(given, key, [(x, across), (y, down)]);
            }
        }
        if known.get("ref").is_some_and(|property| property["type"] == "string") {
            let is_about_screen =
                known.contains_key("label") || self.manifest.uses.contains(&Capability::Screen);
            if let Some(value) = given.get_mut("ref") {
                let text = as_text(value).unwrap_or_default().to_lowercase();
                let numbered = || ref_in(&format!("e{}", text.trim())).filter(|_| is_about_screen);
                if let Some(plain) = ref_in(&text).or_else(numbered) {
                    *value = plain.into();
                }
            }
            let element = given.get("element").filter(|_| !known.contains_key("element"));
            if let Some(plain) = element.and_then(Value::as_str).and_then(ref_in) {
                replace(given, "element", [("ref", plain.into())]);
            }
        }
        if known.contains_key("secret")
            && given.contains_key("secret")
            && given.get("text").is_some_and(|text| text == "")
            && *self.origin == Origin::Bundled
        {
            given.shift_remove("text");
        }
    }
}

/// Puts `members` in place of `key`, unless one of them is there already with another value.
fn replace<const COUNT: usize>(given: &mut Arguments, key: &str, members: [(&str, Value); COUNT]) {
    if members.iter().all(|(name, value)| given.get(*name).is_none_or(|other| other == value)) {
        given.shift_remove(key);
        given.extend(members.map(|(name, value)| (name.to_owned(), value)));
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// The schemas of which a value has to fit one.
fn choices(schema: &Value) -> Vec<&Value> {
    match schema.get("anyOf").or(schema.get("oneOf")).and_then(Value::as_array) {
        Some(inner) if schema.get("type").is_none() => inner.iter().flat_map(choices).collect(),
        _ => vec![schema],
    }
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let kind = &schema["type"];
    kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn has_type(schema: &Value, value: &Value) -> bool {
    types(schema).next().is_none() || types(schema).any(|kind| is_of(kind, value))
}

fn is_of(kind: &str, value: &Value) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

fn refuses_word(schema: &Value, text: &str) -> bool {
    let refuses = |words: &Vec<Value>| words.iter().all(|word| word != text);
    !has_type(schema, &"".into()) || schema["enum"].as_array().is_some_and(refuses)
}

/// The same value in one of the schema's types.
fn converted(schema: &Value, value: &Value) -> Option<Value> {
    let text = value.as_str().map(str::trim);
    let parsed = text.and_then(|text| serde_json::from_str::<Value>(text).ok());
    let parsed = parsed.map(|parsed| parsed.as_f64().and_then(whole).map_or(parsed, Value::from));
    types(schema).find_map(|kind| match kind {
        "string" => as_text(value).map(Value::from),
        "boolean" => match text?.to_lowercase().as_str() {
            "true" | "on" | "yes" => Some(true.into()),
            "false" | "off" | "no" => Some(false.into()),
            _ => None,
        },
        // One item stands for a list of one, unless it is a list that was written badly.
        "array" if !text.is_some_and(|text| text.is_empty() || text.starts_with('[')) => {
            let fits = |item: &&Value| !item.is_null() && has_type(&schema["items"], item);
            [value].into_iter().chain(&parsed).find(fits).map(|item| vec![item.clone()].into())
        }
        "null" => None,
        _ => parsed.clone().filter(|parsed| is_of(kind, parsed)),
    })
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => value.as_f64().filter(|number| is_exact(*number)).map(|number| number.to_string()),
    }
}

/// Models write 2.0 for 2.
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && is_exact(number)).then_some(number as i64)
}

fn is_exact(number: f64) -> bool {
    number.abs() < LEAST_INEXACT
}

/// `[x, y]` or `{x, y}`, also in a string, where an outline's `411,479` will do too.
fn point(value: &Value) -> Option<[Value; 2]> {
    match value {
        Value::Array(pair) => pair.clone().try_into().ok(),
        Value::Object(pair) if pair.len() == 2 => Some([pair.get("x")?.clone(), pair.get("y")?.clone()]),
        Value::String(text) => {
            let listed = || serde_json::from_str(&format!("[{}]", text.trim().trim_matches(['(', ')'])));
            point(
                &serde_json::from_str(text)
                    .or_else(|_| listed())
                    .ok()
                    .filter(|inner: &Value| !inner.is_string())?,
            )
        }
        _ => None,
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
