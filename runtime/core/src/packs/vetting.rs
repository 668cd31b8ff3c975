//! Whether what a pack says of itself is fit to show an owner and to list to a client.

use std::collections::HashSet;

use serde_json::Value;
use tapgate_schemas::validator;
use tapgate_shared::manifest::{Capability, Entry, Manifest};

use super::{entries_of, public_name};
use crate::call::{Kind, is_invisible, is_portable_name};
use crate::capabilities::check_scope;
use crate::policy::Origin;
use crate::text::quoted;
use crate::{Effect, Result};

/// The owner has to read all of it.
const MOST_ENTRIES: usize = 64;
const LONGEST_DESCRIPTION: usize = 2000;
const MOST_SCOPES: usize = 64;
const LARGEST_SCHEMA: usize = 16 << 10;

const LONGEST_PACK_NAME: usize = 24;
const LONGEST_VERSION: usize = 40;

/// Room for a large install over a slow link.
const LONGEST_TIMEOUT_MS: u32 = 30 * 60_000;

/// The manifest, or what is wrong with it.
pub(super) fn vet(described: &str, origin: &Origin) -> Result<Manifest, String> {
    let manifest: Manifest = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(
        described,
    ))
    .map_err(|error| {
        format!("its manifest is malformed, or is for a newer tapgate: {}", quoted(&error.to_string()))
    })?;
    let Manifest { name, version, description, .. } = &manifest;
    if !is_portable_name(name) || name.contains('_') || name.len() > LONGEST_PACK_NAME {
        return Err(format!(
            "its `name` is not up to {LONGEST_PACK_NAME} lower-case letters and digits, starting with a letter"
        ));
    }
    let is_version = |character: char| character.is_ascii_alphanumeric() || ".+-".contains(character);
    if version.is_empty() || version.len() > LONGEST_VERSION || !version.chars().all(is_version) {
        return Err("its `version` is not like 1.2.0".into());
    }
    check_text("its `description`", description)?;
    if entries_of(&manifest).count() > MOST_ENTRIES {
        return Err(format!("it has more than {MOST_ENTRIES} tools, prompts and resources"));
    }
    let mut names = HashSet::new();
    for (kind, entry) in entries_of(&manifest) {
        if !is_portable_name(&entry.name)
            || !is_portable_name(&public_name(origin, name, entry))
            || entry.name.contains("__")
        {
            let entry = quoted(&entry.name.chars().take(64).collect::<String>());
            return Err(format!(
                "{entry} is not a name of a-z, 0-9 and single `_`, of at most 48 with the pack's"
            ));
        }
        if !names.insert(&entry.name) {
            return Err(format!("it has two things named {}", entry.name));
        }
        let scheme = if *origin == Origin::Bundled { "tapgate" } else { name };
        check_entry(kind, entry, scheme).map_err(|problem| format!("{}: {problem}", entry.name))?;
    }
    Ok(manifest)
}

fn check_entry(kind: Kind, entry: &Entry, scheme: &str) -> Result<(), String> {
    if entry.description.trim().is_empty() {
        return Err("it has no `description`".into());
    }
    check_text("its `description`", &entry.description)?;
    if entry.effect == Effect::Write && !matches!(kind, Kind::Tool | Kind::OwnerTool) {
        return Err("only a tool can write".into());
    }
    if !(1..=LONGEST_TIMEOUT_MS).contains(&entry.timeout_ms) {
        return Err(format!("`timeout_ms` is not between 1 and {LONGEST_TIMEOUT_MS}"));
    }
    if entry.uses.contains(&Capability::Observe) != (kind == Kind::Observer) {
        return Err("the observer has to use `observe`, and nothing else can".into());
    }
    if entry.uses.len() > HashSet::<String>::from_iter(entry.uses.iter().map(ToString::to_string)).len() {
        return Err("`uses` names a capability twice".into());
    }
    for (capability, scopes) in &entry.scopes {
        if !entry.uses.contains(capability) || scopes.len() > MOST_SCOPES {
            return Err(format!(
                "`scopes.{capability}` needs that capability in `uses`, and at most {MOST_SCOPES} items"
            ));
        }
        for scope in scopes {
            check_text("a scope", scope)?;
            check_scope(*capability, scope)
                .map_err(|problem| format!("`scopes.{capability}` has {}: {problem}", quoted(scope)))?;
        }
    }
    let is_plain = |text: &String| text.len() <= 200 && text.bytes().all(|byte| byte.is_ascii_graphic());
    let is_own_uri =
        |uri: &String| is_plain(uri) && uri.strip_prefix(scheme).is_some_and(|rest| rest.starts_with("://"));
    if (kind == Kind::Resource) != entry.uri.is_some()
        || !entry.uri.iter().all(is_own_uri)
        || !entry.mime_type.iter().all(is_plain)
    {
        return Err(format!(
            "a resource, and nothing else, has a `uri`, which starts with {scheme}:// and holds no spaces"
        ));
    }
    let schema = Value::Object(entry.input_schema.clone());
    let combines = ["anyOf", "oneOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some());
    if schema["type"] != "object"
        || combines
        || schema.get("properties").is_some_and(|properties| !properties.is_object())
    {
        return Err(
            "`input_schema` must be a plain schema of `type: object`, which every client takes".into()
        );
    }
    if schema.to_string().len() > LARGEST_SCHEMA {
        return Err(format!("`input_schema` is over {} KB", LARGEST_SCHEMA >> 10));
    }
    check_schema(&schema)?;
    validator(&entry.input_schema)
        .map(drop)
        .map_err(|error| format!("`input_schema` is no JSON Schema: {}", quoted(&error.to_string())))
}

/// A model reads every word of a schema, so none may hide anything either.
fn check_schema(value: &Value) -> Result<(), String> {
    match value {
        Value::String(text) => check_text("`input_schema`", text),
        Value::Array(items) => items.iter().try_for_each(check_schema),
        Value::Object(members) => members.iter().try_for_each(|(key, member)| {
            if ["$ref", "$dynamicRef", "$recursiveRef", "$id", "$anchor"].contains(&key.as_str()) {
                return Err(format!(
                    "`input_schema` uses `{key}`, and references are never followed; write the schema out"
                ));
            }
            check_text("`input_schema`", key).and_then(|()| check_schema(member))
        }),
        _ => Ok(()),
    }
}

fn check_text(what: &str, text: &str) -> Result<(), String> {
    match text.chars().find(|character| is_invisible(*character)) {
        Some(character) => {
            Err(format!("{what} holds a hidden or control character, U+{:04X}", u32::from(character)))
        }
        None if text.chars().count() > LONGEST_DESCRIPTION => {
            Err(format!("{what} has a text of over {LONGEST_DESCRIPTION} characters"))
        }
        None => Ok(()),
    }
}
