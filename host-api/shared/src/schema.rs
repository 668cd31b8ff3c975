//! Argument schemas in the subset of JSON Schema that every MCP client accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// The parameters of a point, and of a stroke's two ends.
pub const COORDINATES: [&str; 6] = ["x", "y", "x1", "y1", "x2", "y2"];

/// The schema of `T`, with no references, type arrays or formats, and closed to unknown properties.
pub fn of<T: JsonSchema>() -> Map<String, Value> {
    let mut schema = SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        })
        .with_transform(RecursiveTransform(make_portable))
        .into_generator()
        .into_root_schema_for::<T>();
    let mut root = std::mem::take(schema.ensure_object());
    root.shift_remove("title");
    root.shift_remove("description");
    root.entry("properties").or_insert_with(|| json!({}));
    root.insert("additionalProperties".into(), false.into());
    root
}

fn make_portable(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.shift_remove("format");
    if schema.get("default").is_some_and(|default| default.is_null() || *default == false) {
        schema.shift_remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An optional argument is left out, never null.
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(kind) = schema.get_mut("type")
        && let Some(named) = kind.as_array().and_then(|kinds| kinds.iter().find(|kind| *kind != "null"))
    {
        *kind = named.clone();
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
    if schema.contains_key("properties") {
        schema.insert("additionalProperties".into(), false.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_enums_and_nested_types_are_inlined() {
        #[derive(JsonSchema)]
        #[serde(rename_all = "lowercase")]
        #[expect(dead_code, reason = "only its schema is used")]
        enum Way {
            Up,
            Down,
        }

        #[derive(JsonSchema)]
        #[expect(dead_code, reason = "only its schema is used")]
        struct Arguments {
            /// How
            /// many
            count: Option<u32>,
            way: Option<Way>,
            names: Vec<String>,
        }

        assert_eq!(
            Value::Object(of::<Arguments>()),
            json!({
                "type": "object",
                "properties": {
                    "count": {"description": "How many", "type": "integer", "minimum": 0},
                    "way": {"type": "string", "enum": ["up", "down"]},
                    "names": {"type": "array", "items": {"type": "string"}},
                },
                "required": ["names"],
                "additionalProperties": false,
            })
        );
    }
}
