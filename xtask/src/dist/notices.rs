//! The licences of the crates in the binary and its packs, most of which ask to go along with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::stdout;
use crate::command;

/// jpeg-encoder's licence asks for this sentence.
const HEAD: &str = "This software is based in part on the work of the Independent JPEG Group.\n\
    It is built from the crates below, each published in source under the name and version given.\n";

const PREACT: &str = include_str!("../../../runtime/console/page/vendor/LICENSE");

pub fn gather() -> Result<String> {
    let mut tree = command("cargo");
    tree.args(["tree", "--locked", "--edges=normal", "--prefix=none", "--package=tapgate"]);
    let tree = stdout(tree.arg("--package=tapgate-pack-*"))?;
    let used: BTreeSet<&str> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let metadata = stdout(command("cargo").args(["metadata", "--locked", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let mut notices = format!("{HEAD}\n");
    let mut users_of_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |key| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !used.contains(name.as_str()) {
            continue;
        }
        notices += &format!("{name}: {}\n", field("license"));
        // The JavaScript engine's own licence lies with its source.
        let inside = if field("name") == "rquickjs-sys" { "quickjs" } else { "" };
        for text in licence_texts(&Path::new(field("manifest_path")).with_file_name(inside))? {
            users_of_text.entry(text).or_default().push(name.clone());
        }
    }
    // The console's page has it built in.
    users_of_text.entry(PREACT.trim().into()).or_default().push("Preact".into());
    notices
        .extend(users_of_text.iter().map(|(text, users)| format!("\n==== {}\n\n{text}\n", users.join(", "))));
    Ok(notices)
}

fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
            && entry.path().is_file()
        {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(texts)
}
