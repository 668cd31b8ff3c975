//! A routine as a TOML file, which people edit.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toml::{Spanned, Table};

const HEADER: &str = "\
# A tapgate routine. Run it with `tapgate test FILE`.
# Each step calls a tool, once `in_app` and `on_screen` (a title) hold. To check something, add a step
# with tool = \"assert\" and a label.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RoutineFile {
    name: Option<String>,
    #[serde(default)]
    parameters: Vec<String>,
    #[serde(default)]
    step: Vec<Spanned<Table>>,
}

/// The routine as the pack takes it, with each step's line. It is named after its file unless it has a `name`.
pub fn read(text: &str, path: &Path) -> Result<Value> {
    let line_at = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let file: RoutineFile = toml::from_str(text).map_err(|error| {
        let line = line_at(error.span().map_or(0, |span| span.start));
        anyhow!(
            "Line {line}: {}. Write TOML as `tapgate learned export NAME` does, with text in quotes.",
            error.message()
        )
    })?;
    ensure!(!file.step.is_empty(), "It has no steps. Begin each with a line `[[step]]`.");
    let steps = file.step.into_iter().map(|step| {
        let (line, mut step) = (line_at(step.span().start), step.into_inner());
        ensure!(
            step.contains_key("tool"),
            "Line {line}: the step has no `tool`. Add one, such as tool = \"tap\"."
        );
        for (key, value) in &step {
            let is_text = ["tool", "in_app", "on_screen", "label", "id", "near", "text", "keys"]
                .contains(&key.as_str());
            ensure!(
                value.is_str() || !is_text,
                "Line {line}: the step's `{key}` is not text. Put it in quotes."
            );
        }
        step.insert("line".into(), (line as i64).into());
        Ok(step)
    });
    let name = file.name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
    Ok(json!({"name": name, "parameters": file.parameters, "step": steps.collect::<Result<Vec<_>>>()?}))
}

pub fn write(routine: &Value) -> Result<String> {
    Ok(format!("{HEADER}\n{}", toml::to_string(routine)?.trim_end()))
}
