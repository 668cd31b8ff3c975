//! What is generated from the code: the pages in docs/reference, the man page and the completions.
//!
//! To rewrite the pages: `REWRITE_REFERENCES=1 cargo test --workspace --test end_to_end references`

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Fixture, assert_mentions};

const TOOLS_HEAD: &str = "\
# Tools

<!-- Generated from the code; tests/references.rs says how. -->

Each tool shows its effect and its default [rule](../permissions.md). An unlisted one is reached through `call_tool`, or
listed by `tapgate stdio --tools`. `tapgate tools --json` gives the whole schemas.
";

/// A parameter that this many tools have, word for word, is described once.
const COMMON: usize = 5;

#[test]
fn the_command_line_reference_is_current() {
    check("cli.md", &Fixture::new().home.succeeds(&["manual", "markdown"]));
}

#[test]
fn the_tool_reference_is_current() {
    let home = &Fixture::new().home;
    let (tools, permissions) = (home.json(&["tools"]), home.json(&["permissions"]));
    check("tools.md", &tools_page(list(&tools), list(&permissions["tools"])));
}

#[test]
fn the_man_page_and_the_completions_reach_nested_commands() {
    let home = &Fixture::new().home;
    let page = home.succeeds(&["manual", "man"]);
    assert_mentions(&page, &[".TH TAPGATE 1", ".SS \"tapgate pack approve\"", r"\-\-observe"]);
    assert!(!page.contains(r"compile\-pack") && !page.contains(r"on\-demand"));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_mentions(&home.succeeds(&["completions", shell]), &["approve", "observe"]);
    }
}

#[track_caller]
fn check(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference").join(name);
    if std::env::var_os("REWRITE_REFERENCES").is_some() {
        fs::write(&path, generated).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == generated,
        "docs/reference/{name} is out of date. Run \
         `REWRITE_REFERENCES=1 cargo test --workspace --test end_to_end references`"
    );
}

fn tools_page(tools: &[Value], rules: &[Value]) -> String {
    let mut uses = BTreeMap::<(String, String), usize>::new();
    for parameter in tools.iter().flat_map(parameters) {
        *uses.entry(parameter).or_default() += 1;
    }
    // Only the commonest meaning of a name, so that the name alone says which is meant.
    let mut ranked = Vec::from_iter(uses.into_iter().filter(|(_, count)| *count >= COMMON));
    ranked.sort_by_key(|(_, count)| *count);
    let common: BTreeMap<String, String> = ranked.into_iter().map(|(parameter, _)| parameter).collect();

    let mut page = format!("{TOOLS_HEAD}\n## Common parameters\n\n");
    page.extend(common.iter().map(|(name, meaning)| format!("- `{name}` {meaning}\n")));
    let mut packs = BTreeMap::<_, Vec<_>>::new();
    for tool in tools {
        packs.entry(text(&tool["pack"])).or_default().push(tool);
    }
    for (pack, tools) in packs {
        page += &format!("\n## {pack}\n");
        for tool in tools {
            let rule = rules.iter().find(|rule| rule["tool"] == tool["name"]);
            let mut facts = vec![text(&tool["effect"])];
            facts.extend(rule.map(|rule| text(&rule["rule"])));
            facts.extend((tool["listed"] == false).then(|| "unlisted".into()));
            let (name, description) = (text(&tool["name"]), text(&tool["description"]));
            page += &format!("\n### {name}\n\n*{}.* {}\n", facts.join(", "), escaped(&description));
            let (shared, own): (Vec<_>, Vec<_>) =
                parameters(tool).into_iter().partition(|(name, meaning)| common.get(name) == Some(meaning));
            let mut lines = Vec::from_iter(own.iter().map(|(name, meaning)| format!("- `{name}` {meaning}")));
            let shared = Vec::from_iter(shared.iter().map(|(name, _)| format!("`{name}`")));
            lines.extend((!shared.is_empty()).then(|| format!("- Common: {}", shared.join(", "))));
            page.extend((!lines.is_empty()).then(|| format!("\n{}\n", lines.join("\n"))));
        }
    }
    page
}

/// Each one's name, and what is said after it.
fn parameters(tool: &Value) -> Vec<(String, String)> {
    let schema = &tool["input_schema"];
    let describe = |(name, parameter): (&String, &Value)| {
        let mut facts = vec![kind(parameter)];
        for (key, word) in [("minimum", "from"), ("maximum", "up to"), ("default", "default")] {
            let is_telling =
                |value: &&Value| !["0", "\"\"", "[]", "{}"].contains(&value.to_string().as_str());
            facts.extend(parameter.get(key).filter(is_telling).map(|value| format!("{word} {value}")));
        }
        facts.extend(list(&schema["required"]).contains(&name.as_str().into()).then(|| "required".into()));
        let description = parameter.get("description").or(parameter["anyOf"][0].get("description"));
        let description = description.map(|description| format!(": {}", escaped(&text(description))));
        (name.clone(), format!("({}){}", facts.join(", "), description.unwrap_or_default()))
    };
    schema["properties"].as_object().into_iter().flatten().map(describe).collect()
}

fn kind(schema: &Value) -> String {
    let either = |values: &Value, word: fn(&Value) -> String| Vec::from_iter(list(values).iter().map(word));
    if schema["enum"].is_array() {
        either(&schema["enum"], |value| format!("`{}`", text(value))).join(" | ")
    } else if schema["anyOf"].is_array() {
        either(&schema["anyOf"], kind).join(" or ")
    } else if schema["type"].is_array() {
        either(&schema["type"], text).join(" or ")
    } else if let Some(items) = schema.get("items") {
        format!("list of {}", kind(items))
    } else if let Some(fields) = schema["properties"].as_object() {
        format!("`{{{}}}`", Vec::from_iter(fields.keys().cloned()).join(", "))
    } else {
        schema.get("type").map_or("any".into(), text)
    }
}

/// Markdown would take `<name>` for a tag.
fn escaped(text: &str) -> String {
    text.replace('<', "&lt;").replace('\n', " ")
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
