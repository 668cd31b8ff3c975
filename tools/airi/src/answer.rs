//! Results as airi-android's MCP library lays them out: a block of text for each value, and none for no value.

use serde_json::Value;
use tapgate_host_api::{Content, Reply};

pub fn nothing() -> Reply {
    Reply { content: Vec::new(), structured: None, is_error: false }
}

/// For a list, or for a value that may be absent.
pub fn each(values: impl IntoIterator<Item = impl ToString>) -> Reply {
    Reply { content: values.into_iter().map(|value| Content::Text(value.to_string())).collect(), ..nothing() }
}

/// Adds the declared fields by name, for a result whose text is not JSON.
pub fn with_fields(reply: Reply, fields: &Value) -> Reply {
    Reply { structured: Some(fields.to_string()), ..reply }
}

/// As `name: value, name: value`.
pub fn record(fields: &Value) -> Reply {
    let pair = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {text}"),
        number => format!("{name}: {number}"),
    };
    let pairs: Vec<String> = fields.as_object().into_iter().flatten().map(pair).collect();
    with_fields(Reply::text(pairs.join(", ")), fields)
}
