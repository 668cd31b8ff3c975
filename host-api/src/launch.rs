//! The arguments with which an app is launched.

use serde_json::Value;

use crate::host::launcher::{Argument, Kind};

impl From<(String, Value)> for Argument {
    /// A whole number is an `int` where it fits, and whatever Android has no type for is its JSON.
    fn from((name, value): (String, Value)) -> Self {
        let kind = match (&value, value.as_i64()) {
            (Value::Bool(_), _) => Kind::Boolean,
            (_, Some(whole)) if i32::try_from(whole).is_ok() => Kind::Integer,
            (_, Some(_)) => Kind::Long,
            (Value::Number(_), _) => Kind::Double,
            _ => Kind::Text,
        };
        Self { name, kind, value: value.as_str().map_or_else(|| value.to_string(), Into::into) }
    }
}
