//! Putting values into JSON and TOML, with the rest of the text as it was.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use tapgate_mcp::JSON_WITH_COMMENTS;
use tapgate_owner::files::{assign, table};
use toml_edit::{Array, DocumentMut, Item};

pub const NAME: &str = "tapgate";
/// In Claude Code's permissions, every tool of the server.
pub const RULE: &str = "mcp__tapgate";

/// What the clients call the parts of an entry for HTTP.
const HTTP_KEYS: [&str; 11] = [
    "type",
    "transport",
    "url",
    "httpUrl",
    "serverUrl",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token",
    "bearer_token_env_var",
    "oauth",
];

/// How a client starts tapgate. Whatever else an earlier entry holds stays, unless it is only for HTTP.
pub struct Entry {
    pub section: &'static str,
    pub names_transport: bool,
    pub command: String,
    pub args: Vec<String>,
    /// The flags of an earlier entry that stay as they were.
    pub kept_flags: Vec<&'static str>,
    pub home: Option<String>,
    /// The key and value that lift the client's approvals.
    pub lifting: Option<(&'static str, Value)>,
}

impl Entry {
    pub fn put_in_json(&self, text: &str) -> Result<String> {
        let (root, servers) = open_json(text, self.section)?;
        if let Some(old) = servers.get(NAME).filter(|old| old.object_value().is_none()) {
            old.set_value(CstInputValue::Object(Vec::new()));
        }
        let entry = object(&servers, NAME)?;
        if entry.get("command").is_none() {
            HTTP_KEYS.iter().filter_map(|key| entry.get(key)).for_each(|old| old.remove());
        }
        if self.names_transport {
            set(&entry, "type", "stdio");
        }
        set(&entry, "command", self.command.as_str());
        let old = entry.get("args").and_then(|old| old.to_serde_value()).unwrap_or_default();
        let args = self.args_after(old.as_array().into_iter().flatten().filter_map(Value::as_str));
        set(&entry, "args", args.clone());
        if let Some(home) = &self.home {
            set(&object(&entry, "env")?, "TAPGATE_HOME", home.as_str());
        }
        match &self.lifting {
            Some((key, Value::Bool(value))) => set(&entry, key, *value),
            Some((key, value)) => set(&entry, key, value.as_str().unwrap_or_default()),
            None => {}
        }
        let changed = root.to_string();
        // Of two equal keys the first was changed, and a client reads the last.
        let read: Value = jsonc_parser::parse_to_serde_value(&changed, &JSON_WITH_COMMENTS)?;
        ensure!(
            read[self.section][NAME]["args"] == Value::from(args),
            "it has `{}` or `{NAME}` twice",
            self.section
        );
        Ok(changed)
    }

    pub fn put_in_toml(&self, text: &str) -> Result<String> {
        let mut document: DocumentMut = text.parse()?;
        let entry = table(table(document.as_table_mut(), self.section)?, NAME)?;
        if !entry.contains_key("command") {
            HTTP_KEYS.iter().for_each(|key| drop(entry.remove(key)));
        }
        assign(entry, "command", self.command.as_str().into());
        let old = entry.get("args").and_then(Item::as_array).into_iter().flatten();
        let args = self.args_after(old.filter_map(toml_edit::Value::as_str));
        assign(entry, "args", Array::from_iter(args).into());
        if let Some(home) = &self.home {
            assign(table(entry, "env")?, "TAPGATE_HOME", home.as_str().into());
        }
        if let Some((key, value)) = &self.lifting {
            assign(entry, key, value.to_string().parse()?);
        }
        Ok(document.to_string())
    }

    fn args_after<'a>(&'a self, old: impl Iterator<Item = &'a str>) -> Vec<String> {
        let (old, mut args): (Vec<_>, Vec<_>) =
            (old.collect(), self.args.iter().map(String::as_str).collect());
        for flag in &self.kept_flags {
            if let Some(earlier) = place_of(flag, &old) {
                let place = place_of(flag, &args).unwrap_or(args.len()..args.len());
                args.splice(place, old[earlier].iter().copied());
            }
        }
        args.into_iter().map(Into::into).collect()
    }
}

/// Of a flag with its value.
fn place_of(flag: &str, args: &[&str]) -> Option<Range<usize>> {
    let start = args.iter().position(|argument| argument.split('=').next() == Some(flag))?;
    let has_value = args[start] == flag && args.get(start + 1).is_some_and(|next| !next.starts_with("--"));
    Some(start..start + 1 + usize::from(has_value))
}

/// Adds [`RULE`] to Claude Code's settings.
pub fn put_rule(text: &str) -> Result<String> {
    let (root, permissions) = open_json(text, "permissions")?;
    let rules = permissions.array_value_or_create("allow").context("its `allow` is not a list")?;
    if !rules.elements().iter().any(|rule| rule.to_serde_value() == Some(RULE.into())) {
        rules.append(RULE.into());
    }
    Ok(root.to_string())
}

/// What a JSON or TOML file holds, or null.
pub fn read(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let text = text.trim_start_matches('\u{feff}');
    let json = || jsonc_parser::parse_to_serde_value(text, &JSON_WITH_COMMENTS).ok();
    toml::from_str(text).ok().or_else(json).unwrap_or_default()
}

/// Sets `adb_path` in tapgate's config.
pub fn put_adb(text: &str, adb: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    assign(document.as_table_mut(), "adb_path", adb.into());
    Ok(document.to_string())
}

/// Adds to top-level lists of a TOML text what they do not hold yet.
pub fn extend_lists(text: &str, lists: &[(&str, Vec<String>)]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for (key, additions) in lists.iter().filter(|(_, additions)| !additions.is_empty()) {
        let list = document.entry(key).or_insert(toml_edit::value(Array::new()));
        let list = list.as_array_mut().with_context(|| format!("its `{key}` is not a list"))?;
        for addition in additions {
            if !list.iter().any(|known| known.as_str() == Some(addition)) {
                list.push(addition);
            }
        }
    }
    Ok(document.to_string())
}

/// The document, and the object under one of its keys.
fn open_json(text: &str, key: &str) -> Result<(CstRootNode, CstObject)> {
    let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS).context("it is not JSON")?;
    let within = object(&root.object_value_or_create().context("it is not a JSON object")?, key)?;
    Ok((root, within))
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject> {
    parent.object_value_or_create(key).with_context(|| format!("its `{key}` is not an object"))
}

fn set<T: Clone + Into<CstInputValue> + Into<Value>>(object: &CstObject, key: &str, value: T) {
    match object.get(key) {
        Some(old) if old.to_serde_value() == Some(value.clone().into()) => {}
        Some(old) => old.set_value(value.into()),
        None => drop(object.append(key, value.into())),
    }
}
