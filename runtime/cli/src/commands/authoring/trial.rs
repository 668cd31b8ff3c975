//! `pack test`: a pack's tools, run by the real runtime in a temporary home.

use std::fmt::Debug;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use serde_json::Value;
use tapgate_runtime::{
    AdbAccess, Arguments, Compiler, Home, Narrowing, Options, PackSummary, PackUpload, Runtime,
    SessionOptions, ToolSummary, Verdict,
};
use tapgate_virtual_phone::VirtualServer;
use tracing::field::{Field, Visit};
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;

use super::build;
use crate::arguments::{Format, json_object};
use crate::commands::call;
use crate::output::{print, printable};

#[derive(Args)]
pub struct Trial {
    /// A .wasm file, or a folder to build
    #[arg(default_value = ".")]
    pack: PathBuf,
    /// Tools to call in order, the pack's or bundled ones, each followed by its JSON arguments if it has any
    /// [default: each of the pack's tools that needs no argument]
    #[arg(value_name = "TOOL [JSON]")]
    calls: Vec<String>,
    /// Show this `uiautomator dump` in place of the virtual phone's home screen
    #[arg(long, value_name = "FILE")]
    screen: Option<PathBuf>,
}

type Call = (String, Arguments);

impl Trial {
    /// Says whether every call succeeded.
    pub fn run(self) -> Result<bool> {
        let calls = parse_calls(self.calls)?;
        let server = VirtualServer::start().context("Cannot start the virtual phone")?;
        let phone = server.attach("virtual");
        if let Some(path) = &self.screen {
            let shown = std::fs::read(path).and_then(|xml| phone.show_dump(&xml));
            shown.with_context(|| format!("Cannot show {}", path.display()))?;
        }
        let (path, built) = build::component(&self.pack)?;
        // A signature may be of an earlier build.
        let pack =
            PackUpload { wasm: built.wasm, source: path.display().to_string(), signature: None, key: None };
        tracing_subscriber::registry().with(PackLog).init();
        let folder = tempfile::tempdir()?;
        let compiler =
            Compiler::Program { path: std::env::current_exe()?, arguments: vec!["compile-pack".into()] };
        let options = Options { home: Home::open(folder.path())?, compiler, approver: None };
        tokio::runtime::Runtime::new()?.block_on(async {
            let runtime = Runtime::open(options).await?;
            let adb = AdbAccess { server: Some(server.address().to_string()), program: None };
            let succeeded = try_out(&runtime, adb, pack, calls).await;
            runtime.close().await?;
            succeeded
        })
    }
}

async fn try_out(runtime: &Runtime, adb: AdbAccess, pack: PackUpload, mut calls: Vec<Call>) -> Result<bool> {
    let PackSummary { name, digest, observes, .. } = runtime.packs().install(pack).await?;
    runtime.packs().approve(&name, &digest, observes.is_some()).await?;
    runtime.set_writes(true).await?;
    let session = runtime.open_session(SessionOptions { adb: adb.clone(), ..SessionOptions::default() })?;
    let mut tools = session.tools();
    tools.retain(|tool| tool.pack == name);
    for tool in &tools {
        runtime.permit(&adb, &tool.name, Narrowing::default(), Some(Verdict::Allow)).await?;
    }
    if calls.is_empty() {
        calls = default_calls(&tools)?;
    }
    let mut succeeded = true;
    for (tool, arguments) in calls {
        let prefixed = format!("{name}_{tool}");
        let tool = if tools.iter().any(|own| own.name == prefixed) { prefixed } else { tool };
        print(&format!("> {tool} {}", Value::Object(arguments.clone())))?;
        let reply = session.call(&tool, arguments).await;
        succeeded &= call::report(&reply.into(), None, Format { json: false })?;
    }
    Ok(succeeded)
}

fn parse_calls(words: Vec<String>) -> Result<Vec<Call>> {
    let (mut words, mut calls) = (words.into_iter().peekable(), Vec::new());
    while let Some(tool) = words.next() {
        let json = words.next_if(|word| !word.starts_with(char::is_alphabetic));
        let arguments = json_object(json.as_deref().unwrap_or("{}")).map_err(anyhow::Error::msg);
        calls.push((tool.clone(), arguments.with_context(|| format!("Bad arguments for {tool}"))?));
    }
    Ok(calls)
}

fn default_calls(tools: &[ToolSummary]) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    for ToolSummary { name, input_schema, .. } in tools {
        match input_schema.get("required").filter(|required| required.get(0).is_some()) {
            Some(required) => print(&format!("Left out {name}, which needs {required}."))?,
            None => calls.push((name.clone(), Arguments::new())),
        }
    }
    ensure!(
        !calls.is_empty(),
        "No tool runs without arguments. Name one: `tapgate pack test PACK TOOL JSON`."
    );
    Ok(calls)
}

/// Shows on stderr what the sandbox captured of a pack's output.
struct PackLog;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for PackLog {
    fn on_event(&self, event: &tracing::Event, _: Context<S>) {
        event.record(&mut Self);
    }
}

impl Visit for PackLog {
    fn record_str(&mut self, field: &Field, text: &str) {
        if field.name() == "log" {
            text.lines().for_each(|line| eprintln!("log: {}", printable(line)));
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
