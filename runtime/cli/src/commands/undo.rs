//! `tapgate undo`.

use anyhow::Result;
use clap::Args;
use tapgate_owner::operations::{
    ForgetChange, ForgetLatestChange, ListChanges, UndoChange, UndoLatestChange,
};
use tapgate_runtime::UndoEntry;

use super::listings::local_time;
use crate::arguments::Format;
use crate::host::Host;
use crate::output::{show, table};

#[derive(Args)]
pub struct Undo {
    /// An earlier entry, in place of the latest
    id: Option<u32>,
    /// Show what can be undone, the latest first
    #[arg(long, conflicts_with_all = ["id", "forget"])]
    list: bool,
    /// Take the entry off the stack, and leave its change as it is
    #[arg(long)]
    forget: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(host: &Host, Undo { id, list, forget, format }: Undo) -> Result<()> {
    if list {
        return show(format, &*host.ask(ListChanges {})?, stack);
    }
    let entry = match (forget, id) {
        (true, Some(id)) => host.ask(ForgetChange { id }),
        (true, None) => host.ask(ForgetLatestChange {}),
        (false, Some(id)) => host.ask(UndoChange { id }),
        (false, None) => host.ask(UndoLatestChange {}),
    };
    show(format, &entry?, |entry| format!("{} {}", if forget { "Forgot" } else { "Undid" }, entry.label))
}

fn stack(entries: &[UndoEntry]) -> String {
    if entries.is_empty() {
        return "There is nothing to undo.".into();
    }
    let rows = entries.iter().map(|entry| {
        [entry.id.to_string(), local_time(entry.time), entry.client.clone(), entry.label.clone()]
    });
    table(["ID", "TIME", "CLIENT", "CHANGE"], rows)
}
