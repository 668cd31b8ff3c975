//! What has been learned, as tables and as a Mermaid chart.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_runtime::text::quoted;

use super::is_same_name;
use crate::output::table;

/// Each entry is in the pack's own form, which the pack checks on import.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learned {
    pub screens: Vec<Value>,
    pub notes: Vec<Value>,
    pub routines: Vec<Value>,
}

impl Learned {
    pub fn add(&mut self, key: &str, mut value: Value) {
        match key.split('/').next() {
            Some("screen") => self.screens.push(value),
            Some("routine") => self.routines.push(value),
            Some("annotate") => {
                value["id"] = key.rsplit('/').next().into();
                self.notes.push(value);
            }
            _ => {}
        }
    }

    pub fn routine(&self, name: &str) -> Option<&Value> {
        self.routines.iter().find(|routine| is_same_name(&routine["name"], name))
    }

    pub fn list(&self) -> String {
        let screens = self.screens.iter().map(|screen| {
            [&screen["id"], &screen["signature"]["app"], &screen["signature"]["title"]]
                .map(|cell| text(cell).into())
        });
        let notes = self.notes.iter().map(|note| {
            [&note["id"], &note["app"], &note["screen"]["title"], &note["text"]].map(|cell| text(cell).into())
        });
        let routines = self.routines.iter().map(|routine| {
            let parameters: Vec<&str> = items(&routine["parameters"]).iter().map(text).collect();
            [text(&routine["name"]).into(), parameters.join(", "), items(&routine["step"]).len().to_string()]
        });
        let tables = [
            (&self.screens, table(["SCREEN", "APP", "TITLE"], screens)),
            (&self.notes, table(["NOTE", "APP", "SCREEN", "TEXT"], notes)),
            (&self.routines, table(["ROUTINE", "PARAMETERS", "STEPS"], routines)),
        ];
        let tables: Vec<String> =
            tables.into_iter().filter(|(rows, _)| !rows.is_empty()).map(|(_, table)| table).collect();
        if tables.is_empty() {
            "Nothing has been learned about this phone yet.".into()
        } else {
            tables.join("\n\n")
        }
    }

    /// The edges that start or end on the screens that `what` names. A dotted one has failed lately.
    pub fn mermaid(&self, what: Option<&str>) -> Result<String> {
        let numbers: BTreeMap<&str, usize> =
            self.screens.iter().map(|screen| text(&screen["id"])).zip(0..).collect();
        let is_meant = |number: &usize| {
            let screen = &self.screens[*number];
            let names = [&screen["id"], &screen["signature"]["app"], &screen["signature"]["title"]];
            what.is_none_or(|what| names.iter().any(|name| is_same_name(name, what)))
        };
        let mut drawn: BTreeSet<usize> = (0..self.screens.len()).filter(is_meant).collect();
        ensure!(
            what.is_none() || !drawn.is_empty(),
            "{} is no routine, package or screen of this phone. See `tapgate learned list`.",
            quoted(what.unwrap_or_default())
        );
        let mut arrows = String::new();
        for (from, screen) in self.screens.iter().enumerate() {
            for edge in items(&screen["edges"]) {
                let Some(to) = numbers.get(text(&edge["to"])).filter(|to| is_meant(to) || is_meant(&from))
                else {
                    continue;
                };
                drawn.extend([from, *to]);
                let arrow = if edge["failures"] == 0 { "-->" } else { "-.->" };
                arrows += &format!(
                    "\n  s{from} {arrow}{} s{to}",
                    if edge["tap"].is_null() { "|scroll|" } else { "" }
                );
            }
        }
        let mut apps: BTreeMap<&str, String> = BTreeMap::new();
        for number in drawn {
            let screen = &self.screens[number];
            let title = screen["signature"]["title"].as_str().unwrap_or(text(&screen["id"]));
            *apps.entry(text(&screen["signature"]["app"])).or_default() +=
                &format!("\n    s{number}[{}]", label(title));
        }
        let apps = apps.iter().zip(0..).map(|((app, screens), number)| {
            format!("\n  subgraph app{number}[{}]{screens}\n  end", label(app))
        });
        Ok(format!("flowchart LR{}{arrows}", apps.collect::<String>()))
    }
}

/// Mermaid reads markup inside quotes too, so anything but plain words becomes an entity.
fn label(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        plain if plain.is_alphanumeric() || " .,-".contains(plain) => plain.to_string(),
        other => format!("#{};", u32::from(other)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
