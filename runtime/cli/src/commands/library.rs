//! `tapgate library` and `tapgate open`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use tapgate_owner::operations::*;
use tapgate_runtime::text::{counted, size_in_words};
use tapgate_runtime::{BundleId, Edit, Edited, Exported, Found, ItemId, Query};

use super::console;
use super::listings::local_time;
use crate::arguments::Format;
use crate::host::Host;
use crate::output::{confirm, print, show, table};

#[derive(Args)]
pub struct Library {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List the latest items, or those that hold all of these words
    #[command(visible_alias = "list")]
    Search {
        words: Vec<String>,
        /// Only in this bundle: its id, link or path
        #[arg(long)]
        bundle: Option<String>,
        /// How many items
        #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
        limit: u32,
    },
    /// List the bundles
    Bundles,
    /// Show how full the library is
    Usage,
    /// Add tags to items, or take tags away
    #[command(group = clap::ArgGroup::new("tags").required(true).multiple(true))]
    Tag {
        #[arg(required = true)]
        items: Vec<ItemId>,
        #[arg(long, value_name = "TAG", value_delimiter = ',', group = "tags")]
        add: Vec<String>,
        #[arg(long, value_name = "TAG", value_delimiter = ',', group = "tags")]
        remove: Vec<String>,
    },
    /// Create a bundle, such as "Release 4/Crashes"
    CreateBundle { path: String },
    /// Move items into a bundle, or out of theirs
    Move {
        #[arg(required = true)]
        items: Vec<ItemId>,
        #[arg(long)]
        bundle: Option<String>,
    },
    /// Copy a file, or all of a folder's, into the library
    Import {
        path: PathBuf,
        #[arg(long)]
        bundle: Option<String>,
    },
    /// Copy items and bundles, by id or link, into a folder
    Export {
        #[arg(required = true)]
        items: Vec<String>,
        /// [default: `exports` in the home]
        #[arg(long)]
        folder: Option<PathBuf>,
    },
    /// Delete items, and bundles with all that is in them, for good
    Delete {
        /// Ids or links
        #[arg(required = true)]
        items: Vec<String>,
        /// Do not ask on a terminal
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Open {
    /// A tapgate:// link, or an id
    link: String,
    /// Only print the path of an item's file, or a bundle's items
    #[arg(long)]
    print: bool,
}

pub fn run(host: &Host, Library { command, json }: Library) -> Result<()> {
    let format = Format { json };
    let changed =
        |edited| show(format, &edited, |Edited { label, links }| format!("{label}.\n{}", links.join("\n")));
    let edit = |edit| changed(host.ask(EditLibrary { edit })?);
    match command {
        Command::Search { words, bundle, limit } => {
            search(host, Query { words: words.join(" "), bundle, before: None, limit }, format)
        }
        Command::Bundles => show(format, &host.ask(ListBundles {})?, |bundles| {
            table(["LINK", "BUNDLE"], bundles.iter().map(|bundle| [bundle.link.clone(), bundle.path.clone()]))
        }),
        Command::Usage => show(format, &host.ask(GetUsage {})?, |(used, limit)| {
            let (bytes, most_bytes) = (size_in_words(used.bytes), size_in_words(limit.bytes));
            format!("{} of {} items, {bytes} of {most_bytes}.", used.items, limit.items)
        }),
        Command::Tag { items, add, remove } => edit(Edit::Tag { items, add, remove }),
        Command::CreateBundle { path } => edit(Edit::CreateBundle { name: path, parent: None }),
        Command::Move { items, bundle } => edit(Edit::Move { items, bundle }),
        Command::Import { path, bundle } => changed(host.ask(ImportFiles { path: whole(&path)?, bundle })?),
        Command::Export { items, folder } => {
            let folder = folder.as_deref().map(whole).transpose()?;
            show(format, &host.ask(ExportItems { items, folder })?, exported)
        }
        Command::Delete { items, yes } => {
            let question = format!("Delete {} for good, with all that a bundle holds?", items.join(" "));
            ensure!(yes || !io::stdin().is_terminal() || confirm(&question)?, "Nothing was deleted.");
            show(format, &host.ask(DeleteItems { items })?, |count| {
                format!("Deleted {}.", counted(*count, "item"))
            })
        }
    }
}

/// Shows an item or a bundle in the console.
pub fn open(host: &Host, Open { link, print: only_prints }: Open) -> Result<()> {
    let in_console = |id: String| console::open(host, &format!("{}/library/{id}", host.console_link()?));
    if let Ok(bundle) = link.parse::<BundleId>() {
        if !only_prints {
            return in_console(bundle.to_string());
        }
        return search(
            host,
            Query { bundle: Some(link), limit: u32::MAX, ..Query::default() },
            Format { json: false },
        );
    }
    let (found, path) = host.ask(GetItem { id: link.parse()? })?;
    if only_prints { print(&path.to_string_lossy()) } else { in_console(found.item.id.to_string()) }
}

fn search(host: &Host, query: Query, format: Format) -> Result<()> {
    show(format, &host.ask(SearchLibrary { query })?, |found| {
        if found.is_empty() {
            return "No item was found.".into();
        }
        let rows = found.iter().map(|Found { item, bundle_path, .. }| {
            [
                item.link.clone(),
                local_time(item.created),
                item.kind.to_string(),
                size_in_words(item.size),
                item.name.clone(),
                item.shows.app().unwrap_or_default().into(),
                bundle_path.clone().unwrap_or_default(),
                item.tags.iter().cloned().collect::<Vec<_>>().join(", "),
            ]
        });
        table(["LINK", "TIME", "KIND", "SIZE", "NAME", "APP", "BUNDLE", "TAGS"], rows)
    })
}

fn exported(Exported { folder, files }: &Exported) -> String {
    let rows = files.iter().map(|file| {
        let outcome = if file.skipped { "skipped: that file exists" } else { "exported" };
        [file.link.clone(), folder.join(&file.path).display().to_string(), outcome.into()]
    });
    table(["LINK", "FILE", "OUTCOME"], rows)
}

fn whole(path: &Path) -> Result<PathBuf> {
    let whole = absolute(path).with_context(|| format!("Cannot use {}", path.display()))?;
    // The host's messages are JSON.
    ensure!(whole.to_str().is_some(), "{} is not valid Unicode. Rename it.", whole.display());
    Ok(whole)
}
