//! Any server's schema, in the subset that every client takes. What cannot be said in it is dropped, so the
//! result allows at least what the original did, and the server checks the rest.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

/// References can double a schema at each level. Past these, a part allows anything.
const MOST_PARTS: usize = 2000;
const DEEPEST: usize = 16;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
const FORMATS: [&str; 7] = ["date-time", "date", "time", "duration", "email", "uri", "uuid"];

pub fn portable(original: &Value) -> Schema {
    let mut walk = Walk { root: original, open: vec!["#"], parts: 0 };
    let mut schema = walk.convert(original, 0);
    // No client takes a choice at the root, so each alternative's properties become optional ones.
    if let Some(Value::Array(choices)) = schema.shift_remove("anyOf") {
        let mut offered = Map::new();
        for (name, property) in choices.iter().filter_map(|choice| choice["properties"].as_object()).flatten()
        {
            match offered.get_mut(name) {
                Some(known) if known != property => *known = json!({"anyOf": [known.take(), property]}),
                _ => _ = offered.insert(name.clone(), property.clone()),
            }
        }
        merge(&mut schema, Schema::from_iter([("properties".into(), offered.into())]));
    }
    schema.retain(|keyword, _| {
        ["properties", "required", "additionalProperties", "description"].contains(&keyword.as_str())
    });
    schema.shift_insert(0, "type".into(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

struct Walk<'a> {
    root: &'a Value,
    /// The references being written out. One that is met again would never end.
    open: Vec<&'a str>,
    parts: usize,
}

impl<'a> Walk<'a> {
    fn convert(&mut self, original: &'a Value, depth: usize) -> Schema {
        self.parts += 1;
        let mut schema = Schema::new();
        let Some(keywords) = original.as_object().filter(|_| self.parts < MOST_PARTS && depth < DEEPEST)
        else {
            return schema;
        };
        for (keyword, value) in keywords {
            if let Some(value) = self.keyword(original, keyword, value, depth + 1) {
                schema.insert(if keyword == "oneOf" { "anyOf" } else { keyword }.into(), value);
            }
        }
        if let Some(reference) = original["$ref"].as_str().filter(|reference| !self.open.contains(reference))
            && let Some(target) = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer))
        {
            self.open.push(reference);
            merge(&mut schema, self.convert(target, depth + 1));
            self.open.pop();
        }
        for part in original["allOf"].as_array().into_iter().flatten() {
            merge(&mut schema, self.convert(part, depth + 1));
        }
        let mut kinds: Vec<&str> =
            original["type"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if let Some(kind) = original["type"].as_str().filter(|_| original["nullable"] == true) {
            kinds = vec![kind, "null"];
        }
        if !kinds.is_empty() && kinds.iter().all(|kind| TYPES.contains(kind)) {
            schema.shift_remove("type");
            let items = schema.shift_remove("items").unwrap_or_else(|| json!({}));
            let choice = |kind: &&str| {
                if *kind == "array" { json!({"type": kind, "items": items}) } else { json!({"type": kind}) }
            };
            schema.entry("anyOf").or_insert_with(|| kinds.iter().map(choice).collect());
        }
        if schema.get("type").is_some_and(|kind| kind == "array") {
            schema.entry("items").or_insert_with(|| json!({}));
        }
        schema
    }

    /// Its value in the subset, if it has one.
    fn keyword(&mut self, original: &Value, keyword: &str, value: &'a Value, depth: usize) -> Option<Value> {
        let is_kept = match (keyword, value) {
            ("properties", Value::Object(properties)) => {
                let convert = |(name, property): (&String, &'a Value)| {
                    (name.clone(), Value::from(self.convert(property, depth)))
                };
                return Some(properties.iter().map(convert).collect());
            }
            ("anyOf" | "oneOf", Value::Array(choices)) if !choices.is_empty() => {
                return Some(choices.iter().map(|choice| self.convert(choice, depth)).collect());
            }
            // Their meaning depends on a neighbour that is dropped.
            ("items", _) if original.get("prefixItems").is_some() => false,
            ("additionalProperties", _) if original.get("patternProperties").is_some() => false,
            ("items" | "additionalProperties", Value::Object(_)) => {
                return Some(self.convert(value, depth).into());
            }
            ("additionalProperties", Value::Bool(false)) => true,
            ("type", Value::String(kind)) => TYPES.contains(&kind.as_str()),
            ("format", Value::String(format)) => FORMATS.contains(&format.as_str()),
            ("required", Value::Array(names)) => names.iter().all(Value::is_string),
            ("enum", Value::Array(values)) => !values.is_empty(),
            ("description" | "title" | "pattern", Value::String(_))
            | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_))
            | ("default" | "const", _) => true,
            ("minLength" | "maxLength" | "minItems" | "maxItems", count) => count.is_u64(),
            _ => false,
        };
        is_kept.then(|| value.clone())
    }
}

/// Adds what `part` says and `schema` does not.
fn merge(schema: &mut Schema, part: Schema) {
    let joins_properties = schema.contains_key("properties") && part.contains_key("properties");
    for (keyword, value) in part {
        match (keyword.as_str(), schema.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                more.into_iter().for_each(|(name, property)| _ = known.entry(name).or_insert(property));
            }
            ("required", Some(Value::Array(known)), Value::Array(mut more)) => {
                more.retain(|name| !known.contains(name));
                known.append(&mut more);
            }
            (_, None, value) => _ = schema.insert(keyword, value),
            _ => {}
        }
    }
    if joins_properties {
        schema.shift_remove("additionalProperties");
    }
}
