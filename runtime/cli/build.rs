//! Gathers the pack SDK and the WIT for `tapgate pack new` to hand out, since neither is on a registry.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use toml::{Table, Value};

const ROOT: &str = "../..";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={ROOT}/Cargo.toml");
    let root: Table = read("Cargo.toml")?.parse()?;
    let mut files = Vec::new();
    for folder in ["host-api", "wit"] {
        println!("cargo::rerun-if-changed={ROOT}/{folder}");
        gather(folder, &root["workspace"], &mut files)?;
    }
    files.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sdk.rs"), format!("&{files:?}"))?)
}

fn gather(folder: &str, workspace: &Value, files: &mut Vec<(String, String)>) -> Result<()> {
    for entry in fs::read_dir(Path::new(ROOT).join(folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if name.starts_with('.') {
            continue;
        } else if entry.file_type()?.is_dir() {
            gather(&path, workspace, files)?;
        } else if name == "Cargo.toml" {
            files.push((path.clone(), stand_alone(read(&path)?.parse()?, folder, workspace)));
        } else {
            files.push((path.clone(), read(&path)?));
        }
    }
    Ok(())
}

/// The manifest with everything that it inherits from the workspace written out.
fn stand_alone(mut manifest: Table, folder: &str, workspace: &Value) -> String {
    manifest.remove("lints");
    for (section, entries) in &mut manifest {
        let inherited = &workspace[if section == "package" { "package" } else { "dependencies" }];
        for (key, value) in entries.as_table_mut().into_iter().flatten() {
            if value.get("workspace").is_some() {
                *value = inherited[key].clone();
            }
            if let Some(Value::String(path)) = value.get_mut("path") {
                path.insert_str(0, &"../".repeat(folder.split('/').count()));
            }
        }
    }
    manifest.to_string()
}

fn read(path: &str) -> Result<String> {
    Ok(fs::read_to_string(Path::new(ROOT).join(path))?)
}
