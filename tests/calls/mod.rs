//! A first try succeeds: finding a tool, and calling it as a model or a shell writes the call.

mod arguments;
mod finding;
mod shell;

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualPhone};

use crate::packs::{entry, manifest, plain, serve};
use crate::support::Home;

const SETTINGS: &str = "dev.tapgate.settings";
const SIGN_IN: &str = "dev.tapgate.signin";

/// The labels of what has been tapped since the last look.
fn taps(phone: &VirtualPhone) -> Vec<String> {
    let hit = |event| match event {
        Event::Tap { hit, .. } => hit.unwrap_or_default(),
        other => format!("{other:?}"),
    };
    phone.take_events().into_iter().map(hit).collect()
}

/// The arguments of this tool's latest entry in the log.
#[track_caller]
fn logged(home: &Home, tool: &str) -> Value {
    let entries = home.json(&["activity", "-n", "1"]);
    assert_eq!(entries[0]["tool"], tool);
    entries[0]["arguments"].clone()
}

/// Offers a third party's `shop_order`, which does nothing with its arguments.
fn serve_shop(home: &Home) {
    let mut order = entry("order", "read", &[]);
    order["keywords"] = json!(["takeaway"]);
    order["input_schema"] = json!({
        "type": "object",
        "properties": {
            "dish": {"type": "string", "description": "What to eat, $(touch pwned) `touch pwned` 'now'"},
            "how_many": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": null, "title": "Count"},
            "size": {"type": "string", "enum": ["small", "extra_large", "$(touch pwned)"]},
            "hot": {"type": "boolean"},
            "extras": {"type": "array", "items": {"type": "string"}},
            "prices": {"type": "object", "additionalProperties": {"type": "number"}},
            "sauce": {"type": "string", "default": "soy"},
            "ref": {"type": "string"},
            "reason": {"type": "string"},
            "output": {"type": "string"},
            "a;b": {"type": "string"},
        },
        "required": ["dish"],
        "additionalProperties": false,
    });
    serve(home, "shop", &plain(&manifest("shop", "1.0.0", &[order])), &[]);
}
