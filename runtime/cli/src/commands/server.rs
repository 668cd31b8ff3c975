//! `tapgate server`: the other MCP servers behind tapgate.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Subcommand, ValueEnum};
use tapgate_mcp::{GATEWAY_HOME, ServerReport, ServerState};
use tapgate_owner::operations::*;
use tapgate_runtime::Effect;
use tapgate_runtime::text::quoted;

use super::tell;
use crate::arguments::Format;
use crate::host::Host;
use crate::output::{printable, show, table};

#[derive(Subcommand)]
pub enum Command {
    /// List the servers, each with its state
    List(Format),
    /// Start a copy of one server, list its tools, and show its stderr if it fails
    Test {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Apply mcp.json: restart every server, or only one
    Restart {
        name: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Say whether a server's tool only reads; the mark lapses when the tool's definition changes
    Mark {
        #[arg(value_name = "SERVER__TOOL")]
        tool: String,
        effect: Mark,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mark {
    Read,
    Write,
}

/// Whether all went well.
pub fn run(host: &Host, command: Command) -> Result<bool> {
    match command {
        Command::List(format) => {
            let servers = host.ask(ListSettledServers {})?;
            show(format, &servers, |servers| list(host, servers))?;
            if let Some(unapplied) = unapplied(host, &servers)? {
                eprintln!("{}", printable(&unapplied));
            }
        }
        Command::Test { name, format } => {
            let server = host.ask(TestServer { name })?;
            show(format, &server, trial)?;
            return Ok(server.problem.is_none());
        }
        Command::Restart { name, format } => {
            let servers = match name {
                Some(name) => vec![host.ask(RestartServer { name })?],
                None => host.ask(RestartServers {})?,
            };
            show(format, &servers, |servers| list(host, servers))?;
            return Ok(servers.iter().all(|server| server.problem.is_none()));
        }
        Command::Mark { tool, effect } => {
            let (effect, done) = match effect {
                Mark::Read => {
                    (Effect::Read, format!("{tool} counts as a read, until its definition changes."))
                }
                Mark::Write => (Effect::Write, format!("{tool} counts as a write.")),
            };
            tell(host, &done, MarkTool { tool, effect })?;
        }
    }
    Ok(true)
}

/// A config pasted from a client often holds tapgate's own entry.
pub fn refuse_own_gateway(host: &Host) -> Result<()> {
    let gateway = std::env::var_os(GATEWAY_HOME).and_then(|home| Path::new(&home).canonicalize().ok());
    ensure!(
        gateway.is_none() || gateway != host.home.path().canonicalize().ok(),
        "This entry is tapgate itself, which cannot be its own server. Remove it from mcp.json."
    );
    Ok(())
}

/// What to do if `mcp.json` names other servers than those that run. An error if it is broken.
pub fn unapplied(host: &Host, servers: &[ServerReport]) -> Result<Option<String>> {
    let names = host.ask(ListConfiguredServers {})?;
    let agree = names.len() == servers.len() && servers.iter().all(|server| names.contains(&server.name));
    Ok((!agree).then(|| "mcp.json has changed. `tapgate server restart` applies it.".into()))
}

pub fn state(server: &ServerReport) -> &'static str {
    match server.state {
        ServerState::Starting => "starting",
        ServerState::Started => "started",
        ServerState::Failed => "failed",
        ServerState::Skipped => "skipped",
    }
}

/// What is wrong with a server, each with its remedy.
pub fn problems(server: &ServerReport) -> Vec<String> {
    let failure = server.problem.iter().map(|problem| {
        let last_line =
            server.stderr.trim_end().lines().next_back().map(|line| {
                format!(" Its last line: {}.", quoted(&line.chars().take(200).collect::<String>()))
            });
        let name = &server.name;
        format!(
            "{name}: {problem}.{} `tapgate server test {name}` shows more.",
            last_line.unwrap_or_default()
        )
    });
    failure.chain(server.left_out.iter().map(|why| format!("{}: {why}", server.name))).collect()
}

fn list(host: &Host, servers: &[ServerReport]) -> String {
    if servers.is_empty() {
        let file = host.home.path().join("mcp.json");
        return format!("No server runs. Add one to {}, then run `tapgate server restart`.", file.display());
    }
    let rows = servers
        .iter()
        .map(|server| [server.name.clone(), state(server).into(), server.tools.len().to_string()]);
    let table = table(["SERVER", "STATE", "TOOLS"], rows);
    [table].into_iter().chain(servers.iter().flat_map(problems)).collect::<Vec<_>>().join("\n")
}

fn trial(server: &ServerReport) -> String {
    let name = &server.name;
    match &server.problem {
        Some(problem) if server.stderr.is_empty() => format!("{name} failed: {problem}."),
        Some(problem) => format!(
            "{name} failed: {problem}. The end of its stderr:\n{}",
            server.stderr.replace("\r\n", "\n").trim_end()
        ),
        None => {
            let rows = server.tools.iter().map(|tool| {
                [tool.name.clone(), tool.effect.to_string(), tool.description.chars().take(80).collect()]
            });
            let lines = [format!("{name} works."), table(["TOOL", "EFFECT", "DESCRIPTION"], rows)];
            [&lines[..], &server.left_out].concat().join("\n")
        }
    }
}
