//! The runtime's top-level modules depend on each other one way only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

type Sources = BTreeMap<String, String>;

#[test]
fn the_runtimes_modules_form_no_cycle() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src")).unwrap();
    let module = |path: &Path| (path.file_stem().unwrap().to_string_lossy().into(), source(path));
    let tangled = tangled(entries.map(|entry| module(&entry.unwrap().path())).collect());
    assert!(tangled.is_empty(), "these are in a cycle, or depend on one: {tangled:?}");
}

#[test]
fn a_cycle_is_seen_through_a_re_export_and_an_impl_block() {
    let finds_cycle = |low: &str, high: &str| {
        let sources = [("lib", "pub use high::{High, Other};"), ("low", low), ("high", high)];
        !tangled(sources.map(|(name, text)| (name.into(), text.into())).into()).is_empty()
    };
    assert!(!finds_cycle("pub struct Low;", "use crate::low::Low;"));
    assert!(finds_cycle("use crate::{Error, High};", "use crate::low::Low;"));
    assert!(finds_cycle("pub struct Low;", "use crate::low::Low;\nimpl Low {}"));
}

/// What is left, with what it uses, once every module that needs none of the others has been taken away.
fn tangled(mut sources: Sources) -> BTreeMap<String, BTreeSet<String>> {
    let root = sources.remove("lib").unwrap();
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, text) in &sources {
        let paths = captures(r"(?:crate|super::super)::(\{[^;]*|\w+|\*)", text).join(" ");
        let (named, extended) =
            (captures(r"(\w+|\*)", &paths), captures(r"(?m)^impl(?:<.*?>)? (\w+)(?:<.*>)? \{", text));
        for (other, its_text) in sources.iter().filter(|(other, _)| *other != module) {
            let exported = captures(&format!(r"use {other}::([^;]*)"), &root).join(" ");
            let exported = captures(r"(\w+)", &exported);
            if named.iter().any(|name| name == other || *name == "*" || exported.contains(name)) {
                uses.entry(module.clone()).or_default().insert(other.clone());
            }
            // Whoever has a type can call its methods, wherever they are written.
            let is_defined = |name: &str, text| captures(r"(?:struct|enum) (\w+)", text).contains(&name);
            if extended.iter().any(|name| is_defined(name, its_text) && !is_defined(name, text)) {
                uses.entry(other.clone()).or_default().insert(module.clone());
            }
        }
    }
    while let Some(free) = uses.keys().find(|one| !uses[*one].iter().any(|used| uses.contains_key(used))) {
        uses.remove(&free.clone());
    }
    uses
}

/// Without comments and unit tests.
fn source(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| source(&entry.unwrap().path())).collect();
    }
    let noise = Regex::new(r"(?m)^\s*//.*|(?s)#\[cfg\(test\)\]\s*mod tests \{.*").unwrap();
    noise.replace_all(&fs::read_to_string(path).unwrap(), "").into()
}

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}
