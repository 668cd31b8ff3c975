//! `tapgate learned`: the owner's view of what the `learn` pack keeps.

mod listing;
pub mod routine_file;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapgate_owner::operations::CallOwnerTool;
use tapgate_runtime::text::{folded, quoted};
use tapgate_runtime::{Arguments, Reply, read_saved_dump};

use super::test;
use crate::arguments::{DefaultDevice, Format};
use crate::host::Host;
use crate::input::{read, read_text};
use crate::output::{Unwritable, print, printable, show};
use listing::Learned;

/// A full map takes about half of this.
const LARGEST_FILE: u64 = 32 << 20;

/// Keeps a request well within what a pack may be handed at once.
const ENTRIES_A_REQUEST: usize = 1000;

#[derive(Args)]
#[command(mut_arg("device", |device| device.global(true)))]
pub struct Options {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub device: DefaultDevice,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the phone's known screens, notes and routines
    List(Format),
    /// Print a routine, or draw the map as Mermaid: all of it, an app's, or around one screen
    Show {
        #[arg(value_name = "ROUTINE|PACKAGE|SCREEN")]
        what: Option<String>,
    },
    /// Forget a routine, an app, a screen or a note
    Forget {
        #[arg(value_name = "ROUTINE|PACKAGE|ID", required_unless_present = "all", conflicts_with = "all")]
        what: Option<String>,
        /// Forget everything about this phone
        #[arg(long)]
        all: bool,
    },
    /// Print a routine as TOML, or everything as JSON
    Export {
        routine: Option<String>,
        /// Write it to this file
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Write the routine as a Maestro flow, as a FILE that ends in .yaml does too
        #[arg(long, requires = "routine")]
        maestro: bool,
    },
    /// Add what a file from `export` holds
    Import { file: PathBuf },
    /// Print ID<tab>FILE for saved `uiautomator` dumps; those of one screen share an ID
    Identify {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Run one routine's file as `tapgate test` does, with a JUnit case for each step
    Run {
        file: PathBuf,
        /// A parameter's value
        #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
        values: Vec<(String, String)>,
        /// Write a JUnit report here
        #[arg(long, value_name = "OUT")]
        junit: Option<PathBuf>,
    },
}

struct Pack<'a> {
    host: &'a Host,
    device: Option<String>,
}

/// Says whether it succeeded.
pub fn run(Options { command, device }: Options, virtual_phone: bool) -> Result<bool> {
    let host = &Host::from_environment(virtual_phone)?;
    let pack = Pack { host, device: device.clone().or_from_environment(virtual_phone) };
    let done = match command {
        Command::List(format) => show(format, &pack.learned()?, Learned::list),
        Command::Show { what } => {
            let learned = pack.learned()?;
            match what.as_deref().and_then(|name| learned.routine(name)) {
                Some(routine) => print(&routine_file::write(routine)?),
                None => print(&learned.mermaid(what.as_deref())?),
            }
        }
        Command::Forget { what, .. } => {
            print(&pack.text("forget", what.map_or(json!({}), |what| json!({"what": what})))?)
        }
        Command::Export { routine, output, maestro } => {
            let ending = output.as_deref().and_then(Path::extension).unwrap_or_default();
            let text = pack.export(routine.as_deref(), maestro || ending == "yaml" || ending == "yml")?;
            output.map_or_else(|| print(&text), |path| write(&path, &text))
        }
        Command::Import { file } => {
            pack.import(&file).with_context(|| format!("Cannot import {}", file.display()))
        }
        Command::Identify { files } => pack.identify(&files),
        Command::Run { file, values, junit } => {
            return test::Options::for_routine(file, values, junit, device).run(virtual_phone);
        }
    };
    done.map(|()| true)
}

impl Pack<'_> {
    fn export(&self, routine: Option<&str>, as_flow: bool) -> Result<String> {
        let learned = self.learned()?;
        let Some(name) = routine else { return Ok(serde_json::to_string(&learned)?) };
        let missing = || format!("This phone has no routine {}. See `tapgate learned list`.", quoted(name));
        let routine = learned.routine(name).with_context(missing)?;
        if as_flow {
            tapgate_flows::from_routine(routine).map_err(|cause| anyhow!(cause))
        } else {
            routine_file::write(routine)
        }
    }

    fn import(&self, file: &Path) -> Result<()> {
        let text = read_text(file, LARGEST_FILE)?;
        let learned: Learned = if text.trim_start().starts_with('{') {
            serde_json::from_str(&text).context("It is not what `tapgate learned export` writes")?
        } else {
            Learned { routines: vec![routine_file::read(&text, file)?], ..Learned::default() }
        };
        let parts =
            [("routines", &learned.routines), ("notes", &learned.notes), ("screens", &learned.screens)];
        for (part, entries) in parts {
            for entries in entries.chunks(ENTRIES_A_REQUEST) {
                self.text("import_entries", document(json!({part: entries})))?;
            }
        }
        print(&format!(
            "Imported {}.",
            parts.map(|(part, entries)| format!("{part}: {}", entries.len())).join(", ")
        ))
    }

    /// A file that cannot be read does not keep the others from being identified.
    fn identify(&self, files: &[PathBuf]) -> Result<()> {
        let (mut signed, mut signatures, mut problems) = (Vec::new(), Vec::<Value>::new(), Vec::new());
        for file in files {
            match read(file, LARGEST_FILE)
                .and_then(|dump| self.json("sign_screen", document(read_saved_dump(&dump)?)))
            {
                Ok(signature) => {
                    signed.push(file);
                    signatures.push(signature);
                }
                Err(error) => problems.push(format!("Cannot identify {}: {error:#}", file.display())),
            }
        }
        let ids: Vec<String> = self.json("group_screens", document(json!(signatures)))?;
        for (id, file) in ids.iter().zip(signed) {
            let name = printable(&file.display().to_string()).replace('\n', "\\n");
            writeln!(std::io::stdout(), "{id}\t{name}").map_err(Unwritable)?;
        }
        ensure!(problems.is_empty(), problems.join("\n"));
        Ok(())
    }

    fn learned(&self) -> Result<Learned> {
        let (mut learned, mut after) = (Learned::default(), String::new());
        loop {
            let page: Vec<(String, Value)> = self.json("export_entries", json!({"after": after}))?;
            let Some((last, _)) = page.last() else { return Ok(learned) };
            after = last.clone();
            page.into_iter().for_each(|(key, value)| learned.add(&key, value));
        }
    }

    fn json<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T> {
        Ok(serde_json::from_str(&self.text(tool, arguments)?)?)
    }

    fn text(&self, tool: &str, arguments: Value) -> Result<String> {
        let reply = self.call(tool, arguments)?;
        ensure!(!reply.is_error, reply.text());
        Ok(reply.text())
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Reply> {
        let (arguments, device): (Arguments, _) = (serde_json::from_value(arguments)?, self.device.clone());
        let request = CallOwnerTool { pack: "learn".into(), tool: tool.into(), arguments, device };
        Ok(self.host.ask(request)?.to_reply()?)
    }
}

fn document(value: Value) -> Value {
    json!({"json": value.to_string()})
}

fn write(file: &Path, text: &str) -> Result<()> {
    std::fs::write(file, format!("{text}\n")).with_context(|| format!("Cannot write {}", file.display()))
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

fn is_same_name(value: &Value, name: &str) -> bool {
    value.as_str().is_some_and(|text| folded(text) == folded(name))
}
