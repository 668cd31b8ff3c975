//! Keeping what is private from observers and out of the activity log.
//!
//! An observer sees the screens, so it is only denied what they hide: passwords and PINs. The log lasts, and so
//! keeps nothing that was entered, wherever that went.

use serde_json::Value;
use tapgate_devices::{is_key_label, only_digit};
use tapgate_home::Tables;
use tapgate_shared::manifest::Capability;
use tapgate_shared::private::{HIDDEN, bare_link, without_private, without_queries};

use super::record::Notes;
use super::tool::Tool;
use crate::policy::Origin;
use crate::text::{folded, quoted};
use crate::{Arguments, Effect};

/// These keep an entry to a few kilobytes, whatever was sent.
const LONGEST_TEXT: usize = 300;
const LARGEST_NESTED_VALUE: usize = 1000;
const MOST_ARGUMENTS: usize = 24;

/// Arguments that name a thing on the phone, and are never typed.
const TARGET_NAMES: [&str; 6] = ["ref", "label", "id", "near", "app", "device"];
/// Arguments that say where a finger goes, by a place or by a handle, and not what is there.
const COORDINATES: [&str; 6] = ["x", "y", "x1", "y1", "x2", "y2"];
const HANDLES: [&str; 3] = ["ref", "id", "index"];
/// Arguments whose digits are a name or an address, and no code.
const NUMBERED_NAMES: [&str; 12] =
    ["ref", "id", "app", "device", "host", "path", "folder", "to", "item", "items", "bundle", "since"];

/// Parts of the names under which links and arguments carry credentials.
const SECRET_WORDS: [&str; 6] = ["pass", "pwd", "secret", "token", "key", "auth"];

/// Shorter text turns up in any label.
pub(super) const SHORTEST_TELLING_TEXT: usize = 3;

/// One call that has ended.
pub(super) struct Ended<'a> {
    /// Without one, nothing is known about the arguments.
    pub tool: Option<&'a Tool>,
    pub notes: &'a Notes,
    pub arguments: &'a Arguments,
    pub tables: &'a Tables,
}

impl Ended<'_> {
    /// `passwords` is what the session has typed in secret, folded.
    pub fn for_observers(&self, passwords: &[String]) -> Arguments {
        self.redacted(|tool, name, value| match value {
            // Under this name only, so that an observer can tell that it was typed.
            Value::String(text) if self.notes.typed_openly.contains(text) => {
                (name == "text").then(|| value.clone())
            }
            _ if self.is_secret(tool, name, value) => None,
            Value::String(text) if tool.manifest.effect == Effect::Read && repeats(text, passwords) => None,
            Value::String(text) => Some(without_credentials(text).into()),
            _ => Some(value.clone()),
        })
    }

    /// The arguments and the first line of the message. `typed` is what the session has typed, folded.
    pub fn for_log(&self, message: Option<String>, typed: &[String]) -> (Arguments, Option<String>) {
        let kept = self.redacted(|tool, name, value| {
            let is_kept = !self.is_secret(tool, name, value) && !self.is_entered(tool, name, value);
            is_kept.then(|| scrubbed(name, value, typed))
        });
        let message = message.filter(|_| !self.notes.entered_secret);
        let message = message.map(|message| self.message_for_log(message, &kept, typed));
        (kept, message)
    }

    /// `keep` gives what stays of an argument, if anything does.
    fn redacted(&self, keep: impl Fn(&Tool, &str, &Value) -> Option<Value>) -> Arguments {
        let redact = |name: &str, value: &Value| {
            let tool = self.tool.filter(|_| !self.notes.entered_secret)?;
            Some(match if value == "" { value.clone() } else { keep(tool, name, value)? } {
                Value::String(text) => cut(&text).into(),
                nested if nested.to_string().len() > LARGEST_NESTED_VALUE => cut(&nested.to_string()).into(),
                other => other,
            })
        };
        let arguments = self.arguments.iter().take(MOST_ARGUMENTS);
        arguments.map(|(name, value)| (cut(name), redact(name, value).unwrap_or(HIDDEN.into()))).collect()
    }

    fn is_secret(&self, tool: &Tool, name: &str, value: &Value) -> bool {
        let is_part_of_one = match name {
            // Only a key that reached the host is known to be no part of a password.
            "key" | "keycode" => !self.notes.pressed_plain_key,
            // A model may give the password itself in place of its name.
            "secret" => value.as_str().is_none_or(|name| !self.tables.secrets.contains_key(name)),
            _ => COORDINATES.contains(&name) && self.notes.pressed_unknown,
        };
        (is_part_of_one && gives_input(tool))
            || may_be_secret(tool, name, value)
            || self.notes.typed_secretly.iter().any(|typed| holds(&text_of(value), typed))
    }

    /// Whether it is, or may spell out, something that the call entered or meant to.
    fn is_entered(&self, tool: &Tool, name: &str, value: &Value) -> bool {
        let reached_phone = self.notes.trace.is_some() || self.notes.needless.is_some();
        let is_input = match name {
            // A picker's value, and a pattern that may unlock an app.
            "value" | "paths" => true,
            "label" => !reached_phone && value.as_str().and_then(only_digit).is_some(),
            _ if COORDINATES.contains(&name) || HANDLES.contains(&name) => {
                self.notes.pressed_unknown || !reached_phone
            }
            _ => false,
        };
        (is_input && gives_input(tool))
            || value.as_str().is_some_and(|text| is_key_label(text) && !is_choice(tool, name))
            || (value.is_number() && is_opaque(tool))
            || self.notes.typed_openly.contains(&text_of(value))
    }

    /// A message may quote a screen or an argument. Only an argument that is kept stays in it.
    fn message_for_log(&self, message: String, kept: &Arguments, typed: &[String]) -> String {
        let line = message.lines().next().unwrap_or_default();
        let line = without_quotations(
            line,
            &kept.values().filter_map(Value::as_str).map(quoted).collect::<Vec<_>>(),
        );
        let hidden = self.arguments.iter().filter(|(name, value)| kept.get(*name) != Some(value));
        let mut hidden = hidden.filter_map(|(_, value)| value.as_str());
        let mentions = |text: &str| text.chars().count() > SHORTEST_TELLING_TEXT && holds(&line, text);
        if hidden.any(mentions) || repeats(&line, typed) {
            HIDDEN.into()
        } else {
            cut(&without_private(&line))
        }
    }
}

/// Without links' queries, and without the lines that repeat what was typed.
pub(super) fn without_typed(text: &str, typed: &[String]) -> String {
    let line = |line: &str| if repeats(line, typed) { HIDDEN.into() } else { without_queries(line) };
    let kept = text.split('\n').map(line).collect::<Vec<String>>().join("\n");
    // Typed text may span lines.
    if repeats(&kept, typed) { HIDDEN.into() } else { kept }
}

/// At any depth, without links' queries, codes, and text that repeats what was typed.
fn scrubbed(name: &str, value: &Value, typed: &[String]) -> Value {
    match value {
        Value::String(text) if repeats(text, typed) => HIDDEN.into(),
        Value::String(link) if name == "url" => without_private(&bare_link(link)).into(),
        Value::String(text) if NUMBERED_NAMES.contains(&name) => without_queries(text).into(),
        Value::String(text) => without_private(text).into(),
        Value::Array(values) => values.iter().map(|value| scrubbed(name, value, typed)).collect(),
        Value::Object(values) => {
            values.iter().map(|(name, value)| (name.clone(), scrubbed(name, value, typed))).collect()
        }
        other => other.clone(),
    }
}

/// Hides all from the first quotation that is not `known` to the last quote, so that a stray quote shows nothing.
fn without_quotations(line: &str, known: &[String]) -> String {
    let mut from = 0;
    while let Some(start) = line[from..].find('"').map(|start| from + start) {
        let Some(quotation) = known.iter().find(|known| line[start..].starts_with(*known)) else {
            let rest = line[start + 1..].rsplit_once('"').map_or("", |(_, rest)| rest);
            return format!("{}{HIDDEN}{rest}", &line[..start]);
        };
        from = start + quotation.len();
    }
    line.into()
}

fn repeats(text: &str, typed: &[String]) -> bool {
    !typed.is_empty() && {
        let text = folded(text);
        typed.iter().any(|typed| text.contains(typed))
    }
}

fn may_be_secret(tool: &Tool, name: &str, value: &Value) -> bool {
    let is_free_text =
        !(value.is_number() || value.is_boolean() || is_choice(tool, name) || TARGET_NAMES.contains(&name));
    is_write_only(tool, name)
        || (tool.origin != Origin::Bundled && is_named_like_a_secret(name))
        || (is_opaque(tool) && is_free_text)
}

/// A stranger's tool that can type, or another server's, cannot be relied on to mark what it types.
fn is_opaque(tool: &Tool) -> bool {
    let can_type = [Capability::Input, Capability::Clipboard, Capability::Tools, Capability::Command]
        .iter()
        .any(|capability| tool.manifest.uses.contains(capability));
    match tool.origin {
        Origin::Bundled => false,
        Origin::ThirdParty { .. } => can_type && tool.manifest.effect == Effect::Write,
        Origin::External => tool.manifest.effect == Effect::Write,
    }
}

fn gives_input(tool: &Tool) -> bool {
    tool.manifest.uses.contains(&Capability::Input)
}

fn is_choice(tool: &Tool, name: &str) -> bool {
    property(tool, name).is_some_and(|schema| schema.get("enum").is_some())
}

fn is_write_only(tool: &Tool, name: &str) -> bool {
    property(tool, name).is_some_and(|schema| schema["writeOnly"] == true)
}

fn property<'a>(tool: &'a Tool, name: &str) -> Option<&'a Value> {
    tool.manifest.input_schema.get("properties")?.get(name)
}

fn is_named_like_a_secret(name: &str) -> bool {
    SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word))
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn holds(text: &str, secret: &str) -> bool {
    !secret.is_empty() && (text.contains(secret) || text.contains(quoted(secret).trim_matches('"')))
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// A link without its `user:password@`, or the values of parameters that are named like secrets.
fn without_credentials(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.into() };
    let authority = rest.find(['/', '?', '#']).unwrap_or(rest.len());
    let (user, rest) = rest[..authority].rfind('@').map_or(("", rest), |at| (HIDDEN, &rest[at..]));
    let parts = rest.split_inclusive(['?', '&', '#']).map(|part| match part.split_once('=') {
        Some((name, value)) if is_named_like_a_secret(name) => {
            let separator = &value[value.trim_end_matches(['?', '&', '#']).len()..];
            format!("{name}={HIDDEN}{separator}")
        }
        _ => part.into(),
    });
    format!("{scheme}://{user}{}", parts.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_lose_their_credentials_and_keep_the_rest() {
        assert_eq!(
            without_credentials("https://ada:p@ss@example.com/a@b?q=1&Password=x&n=2#access_token=y"),
            "https://(hidden)@example.com/a@b?q=1&Password=(hidden)&n=2#access_token=(hidden)"
        );
        assert_eq!(without_credentials("Pay 5=5"), "Pay 5=5");
    }
}
