//! Putting values into JSON and TOML, with the rest of the text as it was.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use tapgate_mcp::JSON_WITH_COMMENTS;
use tapgate_owner::files::{assign, table};
use toml_edit::{Array, DocumentMut, Item};

const NAME: &str = "tapgate";

/// How a client starts tapgate. Whatever else an earlier entry holds stays, unless that was for HTTP.
pub struct Entry {
    pub section: &'static str,
    pub names_transport: bool,
    pub command: String,
    pub args: Vec<String>,
    pub home: Option<String>,
}

impl Entry {
    pub fn put_in_json(&self, text: &str) -> Result<String> {
        let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS).context("it is not JSON")?;
        let object = |parent: &CstObject, key: &str| {
            parent.object_value_or_create(key).with_context(|| format!("its `{key}` is not an object"))
        };
        let servers =
            object(&root.object_value_or_create().context("it is not a JSON object")?, self.section)?;
        if let Some(old) =
            servers.get(NAME).filter(|old| old.object_value().is_none_or(|old| old.get("command").is_none()))
        {
            old.set_value(CstInputValue::Object(Vec::new()));
        }
        let entry = object(&servers, NAME)?;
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
            entry.clear();
        }
        assign(entry, "command", self.command.as_str().into());
        let old = entry.get("args").and_then(Item::as_array).into_iter().flatten();
        let args = self.args_after(old.filter_map(toml_edit::Value::as_str));
        assign(entry, "args", Array::from_iter(args).into());
        if let Some(home) = &self.home {
            assign(table(entry, "env")?, "TAPGATE_HOME", home.as_str().into());
        }
        Ok(document.to_string())
    }

    /// An earlier entry's `--device` stays, or the client would go on with another phone.
    fn args_after<'a>(&self, old: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut old = old.skip_while(|argument| argument.split('=').next() != Some("--device"));
        let flag = old.next();
        let serial = old.next().filter(|_| flag == Some("--device"));
        self.args.iter().map(String::as_str).chain(flag).chain(serial).map(Into::into).collect()
    }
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

fn set<T: Clone + Into<CstInputValue> + Into<Value>>(object: &CstObject, key: &str, value: T) {
    match object.get(key) {
        Some(old) if old.to_serde_value() == Some(value.clone().into()) => {}
        Some(old) => old.set_value(value.into()),
        None => drop(object.append(key, value.into())),
    }
}
