//! What is said on the local socket, as JSON lines: the host's [`Greeting`], one [`Envelope`], and its answer,
//! a `Result` with a message for its error. After [`Request::Mcp`], the stream is that client's. After the answer to
//! [`Request::Owner`] comes a warning for the owner, or `null`.

use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use tapgate_owner::operations::AnyOperation;
use tapgate_owner::{McpReply, RunTest};
use tapgate_runtime::{AdbAccess, Choices, SessionOptions};

/// Goes up when what a released shim says or hears changes shape. The greeting and `Stop` never do.
pub const PROTOCOL: u32 = 1;

/// The same for the owner's operations. It is counted apart, so that clients that are running outlive an upgrade.
pub const OPERATIONS: u32 = 1;

pub const OTHER_VERSION: &str =
    "The running host is another version of tapgate. Run `tapgate stop`, and restart your MCP clients.";

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub protocol: u32,
    #[serde(default)]
    pub operations: u32,
    pub build: Build,
    pub on_demand: bool,
}

/// Later is newer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    version: Vec<u32>,
    /// Tells apart two builds of one version, as `cargo install --git` makes them.
    built_ms: u128,
}

#[derive(Serialize, Deserialize)]
pub struct Envelope {
    /// Or what is wrong with the caller's variables.
    pub adb: Result<AdbAccess, String>,
    pub request: Request,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// With what the session had chosen on an earlier host.
    Mcp(SessionOptions, Option<Choices>),
    Stop,
    /// For a link to the console, which listens only once it has been asked for.
    Console,
    Owner(AnyOperation),
    /// Answered by any number of [`TestLine::Note`], and then [`TestLine::Done`].
    Test(RunTest),
}

#[derive(Serialize, Deserialize)]
pub enum TestLine {
    /// With its attachment in base64.
    Note(String, String),
    Done(McpReply),
}

impl Build {
    pub fn of(program: &Path) -> Self {
        let modified = program.metadata().and_then(|metadata| metadata.modified()).ok();
        Self {
            version: env!("CARGO_PKG_VERSION").split('.').filter_map(|part| part.parse().ok()).collect(),
            built_ms: modified
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
                .map_or(0, |age| age.as_millis()),
        }
    }
}

pub fn line(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
