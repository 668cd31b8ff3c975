//! `${NAME}` and its relatives, which clients replace in an entry.

use anyhow::{Result, bail};

pub fn occur_in(text: &str) -> bool {
    text.contains("${")
}

/// A plain `${NAME}` that is not set stays as it is, since it may be meant for a shell.
pub fn expand(text: &str) -> Result<String> {
    replace(text, |name| ["env:", "input:", "workspaceFolder"].iter().any(|start| name.starts_with(start)))
}

/// For a text that no shell will see, where every variable needs a value.
pub fn expand_all(text: &str) -> Result<String> {
    replace(text, |_| true)
}

fn replace(text: &str, needs_value: fn(&str) -> bool) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((variable, after)) = after.split_once('}')
    {
        let (name, default) =
            variable.split_once(":-").map_or((variable, None), |(name, or)| (name, Some(or)));
        let value = match name {
            "userHome" => std::env::home_dir().map(|home| home.display().to_string()),
            _ => std::env::var(name.strip_prefix("env:").unwrap_or(name)).ok(),
        };
        expanded += before;
        match value.as_deref().filter(|value| !value.is_empty() || default.is_none()).or(default) {
            Some(value) => expanded += value,
            None if needs_value(name) => {
                bail!("${{{variable}}} has no value here. Write the value into mcp.json")
            }
            None => expanded += &format!("${{{variable}}}"),
        }
        rest = after;
    }
    Ok(expanded + rest)
}
