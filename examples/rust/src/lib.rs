//! The `checkpoint` pack: remembers a screen under a name, and later tells what has changed.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, Phone, Reply, Result, Traits, pack, resource, tool};

pack!(name: "checkpoint", tools: [save, compare], resources: [saved]);

#[derive(Deserialize, JsonSchema)]
struct Checkpoint {
    /// The checkpoint's name
    name: String,
}

/// Remember the screen's labels and switches under a name.
#[tool(read, uses(screen, state))]
fn save(phone: &Phone, Checkpoint { name }: Checkpoint) -> Result<Reply> {
    let lines = lines_on(phone)?;
    state::set(Scope::Device, &name, &lines)?;
    Ok(Reply::text(format!("Saved {} lines as {}.", lines.len(), quoted(&name))))
}

/// Tell how the screen differs from a saved checkpoint.
#[tool(read, uses(screen, state))]
fn compare(phone: &Phone, Checkpoint { name }: Checkpoint) -> Result<Reply> {
    let changes = changes(load(&name)?, lines_on(phone)?);
    Ok(Reply::text(if changes.is_empty() { "Nothing differs.".into() } else { changes.join("\n") }))
}

/// What a checkpoint holds.
#[resource(uri = "checkpoint://saved/{name}", mime_type = "text/plain", uses(state))]
fn saved(_: &Phone, Checkpoint { name }: Checkpoint) -> Result<Reply> {
    Ok(Reply::text(load(&name)?.join("\n")))
}

fn load(name: &str) -> Result<Vec<String>> {
    state::get(Scope::Device, name)?.ok_or_else(|| {
        Error::invalid(format!("No checkpoint is named {}. Make it with checkpoint_save.", quoted(name)))
    })
}

/// One line for each element of the app. The status bar is left out, since its clock moves.
fn lines_on(phone: &Phone) -> Result<Vec<String>> {
    let (screen, mut lines) = (phone.screen()?, Vec::new());
    let nodes = screen.nodes();
    for element in screen.elements().iter().filter(|element| screen.window_of(element.node).active) {
        let labels = element.labelled.iter().flat_map(|&node| nodes[node].labels());
        let mut words: Vec<String> = labels.map(quoted).collect();
        if let Some(switch) = element.switch {
            words.push(if nodes[switch].has(Traits::CHECKED) { "on" } else { "off" }.into());
        }
        if !words.is_empty() {
            lines.push(words.join(" "));
        }
    }
    Ok(lines)
}

/// The lines that went, then those that came. A line that only moved is no change.
fn changes(before: Vec<String>, mut after: Vec<String>) -> Vec<String> {
    let mut changes = Vec::new();
    for line in before {
        match after.iter().position(|other| *other == line) {
            Some(place) => _ = after.remove(place),
            None => changes.push(format!("- {line}")),
        }
    }
    changes.extend(after.iter().map(|line| format!("+ {line}")));
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_line_counts_each_time() {
        let lines = |text: &str| text.split(' ').map(String::from).collect();
        assert_eq!(changes(lines("a a b"), lines("b a c")), ["- a", "+ c"]);
    }
}
