//! Keeping passwords out of the activity log. Text is hidden unless it is known to be harmless.

use serde_json::Value;
use tapgate_shared::manifest::Capability;

use super::record::Notes;
use super::tool::Tool;
use crate::policy::Origin;
use crate::text::quoted;
use crate::{Arguments, Effect};

const HIDDEN: &str = "(hidden)";

/// These keep an entry to a few kilobytes, whatever was sent.
const LONGEST_TEXT: usize = 300;
const LARGEST_NESTED_VALUE: usize = 1000;
const MOST_ARGUMENTS: usize = 24;

/// Arguments that name a thing on the phone, and are never typed.
const TARGET_NAMES: [&str; 6] = ["ref", "label", "id", "near", "app", "device"];

/// Parts of the names under which links and arguments carry credentials.
const SECRET_WORDS: [&str; 6] = ["pass", "pwd", "secret", "token", "key", "auth"];

/// The arguments and the first line of the message, as the log may keep them. Without a `tool`, nothing is
/// known about the arguments.
pub(super) fn for_log(
    tool: Option<&Tool>,
    notes: &Notes,
    arguments: Arguments,
    message: Option<String>,
) -> (Arguments, Option<String>) {
    let mut hidden: Vec<String> = notes.typed_secretly.clone();
    let mut redact = |name: &str, value: Value| -> Value {
        let Some(tool) = tool.filter(|_| !notes.entered_secret) else { return HIDDEN.into() };
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // Only a key that reached the host is known to be no part of a password.
        let unsent_key =
            name == "key" && tool.manifest.uses.contains(&Capability::Input) && notes.trace.is_none();
        let secret = unsent_key
            || may_be_secret(tool, name, &value)
            || notes.typed_secretly.iter().any(|typed| holds(&text, typed));
        match value {
            Value::String(text) if text.is_empty() || notes.typed_openly.contains(&text) => cut(&text).into(),
            _ if secret => {
                hidden.push(text);
                HIDDEN.into()
            }
            Value::String(text) => cut(&without_credentials(&text)).into(),
            _ if text.len() > LARGEST_NESTED_VALUE => cut(&text).into(),
            other => other,
        }
    };
    let kept =
        arguments.into_iter().take(MOST_ARGUMENTS).map(|(name, value)| (cut(&name), redact(&name, value)));
    let kept = kept.collect();
    let message = message.filter(|_| !notes.entered_secret).map(|message| {
        let line = message.lines().next().unwrap_or_default();
        if hidden.iter().any(|secret| mentions(line, secret)) { HIDDEN.into() } else { cut(line) }
    });
    (kept, message)
}

/// A stranger's tool that can type, or another server's, cannot be relied on to mark what it types.
fn may_be_secret(tool: &Tool, name: &str, value: &Value) -> bool {
    let can_type = [Capability::Input, Capability::Clipboard, Capability::Tools, Capability::Command]
        .iter()
        .any(|capability| tool.manifest.uses.contains(capability));
    let is_opaque = match tool.origin {
        Origin::Bundled => return is_write_only(tool, name),
        Origin::ThirdParty { .. } => can_type && tool.manifest.effect == Effect::Write,
        Origin::External => tool.manifest.effect == Effect::Write,
    };
    let is_choice = property(tool, name).is_some_and(|schema| schema.get("enum").is_some());
    let is_free_text =
        !(value.is_number() || value.is_boolean() || is_choice || TARGET_NAMES.contains(&name));
    is_write_only(tool, name) || is_named_like_a_secret(name) || (is_opaque && is_free_text)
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

fn holds(text: &str, secret: &str) -> bool {
    !secret.is_empty() && (text.contains(secret) || text.contains(quoted(secret).trim_matches('"')))
}

/// A letter or two turn up in any sentence, so those count only in quotes.
fn mentions(message: &str, secret: &str) -> bool {
    if secret.chars().count() < 4 { message.contains(&quoted(secret)) } else { holds(message, secret) }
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
