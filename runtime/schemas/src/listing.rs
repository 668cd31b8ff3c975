//! A schema as clients get it. Calls are checked against the tool's own, which may be stricter.

use std::collections::HashSet;

use serde_json::Value;

use crate::Arguments;

/// The check reports these when they are broken, so they are not worth their bytes on every turn.
const LIMITS: [&str; 4] = ["minimum", "maximum", "minItems", "maxItems"];

/// Of the keys beside a choice, these go only into its first alternative.
const SAID_ONCE: [&str; 3] = ["description", "title", "default"];

/// With no key beside an `anyOf`: Vertex refuses the whole request for one.
pub fn portable(mut schema: Arguments) -> Arguments {
    schema.retain(|keyword, _| !["anyOf", "oneOf"].contains(&keyword.as_str()));
    inner_schemas(&mut schema).for_each(isolate_choices);
    schema
}

/// With only these parameters and the required ones. It is left open, since some clients refuse what a schema
/// does not allow.
pub fn abridge(schema: &mut Arguments, listed: &[String]) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|name, _| listed.contains(name) || required.iter().any(|other| other == name));
    }
    drop_limits(schema);
}

/// Drops each parameter's description that is among `seen`, and adds the others to that.
pub fn drop_repeated_descriptions(schema: &mut Arguments, seen: &mut HashSet<(String, String)>) {
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let Some(description) = property.get("description").and_then(Value::as_str) else { continue };
        if !seen.insert((name.clone(), description.to_owned())) {
            property.as_object_mut().map(|property| property.shift_remove("description"));
        }
    }
}

fn drop_limits(schema: &mut Arguments) {
    schema.retain(|keyword, value| {
        let is_for_the_host = LIMITS.contains(&keyword.as_str()) || keyword == "writeOnly";
        !(is_for_the_host || (keyword == "additionalProperties" && *value == false))
    });
    inner_schemas(schema).for_each(drop_limits);
}

fn isolate_choices(schema: &mut Arguments) {
    inner_schemas(schema).for_each(isolate_choices);
    let choices = [schema.shift_remove("anyOf"), schema.shift_remove("oneOf")];
    let Some(Value::Array(choices)) = choices.into_iter().flatten().next() else { return };
    let flattened =
        choices.into_iter().flat_map(|mut choice| match choice.get_mut("anyOf").map(Value::take) {
            Some(Value::Array(inner)) => inner,
            _ => vec![choice],
        });
    let mut choices: Vec<Arguments> = Vec::new();
    for choice in flattened.filter(|choice| *choice != false) {
        let mut choice = if let Value::Object(choice) = choice { choice } else { Arguments::new() };
        for (keyword, value) in schema.iter() {
            if !SAID_ONCE.contains(&keyword.as_str()) {
                choice.entry(keyword).or_insert_with(|| value.clone());
            } else if choices.is_empty() {
                let said = match (value, choice.get(keyword)) {
                    (Value::String(all), Some(Value::String(own))) if keyword == "description" => {
                        format!("{all} ({own})").into()
                    }
                    _ => value.clone(),
                };
                choice.insert(keyword.clone(), said);
            }
        }
        choices.push(choice);
    }
    match choices.len() {
        0 => {}
        1 => *schema = choices.remove(0),
        _ => *schema = Arguments::from_iter([("anyOf".into(), choices.into())]),
    }
}

fn inner_schemas(schema: &mut Arguments) -> impl Iterator<Item = &mut Arguments> {
    let inner = schema.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "patternProperties" | "$defs", Value::Object(named)) => named.values_mut().collect(),
        ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(several)) => several.iter_mut().collect(),
        ("items" | "additionalProperties" | "not", one) => vec![one],
        _ => Vec::new(),
    });
    inner.filter_map(Value::as_object_mut)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_stood_beside_a_choice_moves_into_it() {
        let (text, none) = (json!({"type": "string"}), json!({"type": "null"}));
        for (written, listed) in [
            // Pydantic's `Optional[str]`.
            (
                json!({"anyOf": [text, none], "default": null, "title": "Base"}),
                json!({"anyOf": [{"type": "string", "default": null, "title": "Base"}, none]}),
            ),
            (
                json!({"anyOf": [{"anyOf": [text, {"type": "array"}], "description": "Names"}], "writeOnly": true}),
                json!({"anyOf": [
                    {"type": "string", "description": "Names", "writeOnly": true},
                    {"type": "array", "writeOnly": true},
                ]}),
            ),
            (
                json!({"items": {"oneOf": [text], "description": "One"}}),
                json!({"items": {"type": "string", "description": "One"}}),
            ),
            // Here it is a parameter's name.
            (
                json!({"properties": {"anyOf": text, "other": text}}),
                json!({"properties": {"anyOf": text, "other": text}}),
            ),
        ] {
            let schema = Arguments::from_iter([("properties".into(), json!({"it": written}))]);
            assert_eq!(portable(schema)["properties"]["it"], listed);
        }
    }
}
