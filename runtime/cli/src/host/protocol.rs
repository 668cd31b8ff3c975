//! What is said on the local socket, as JSON lines: the host's [`Greeting`], one [`Envelope`], and its answer,
//! a `Result` with a message for its error. After [`Request::Mcp`], the stream is that client's.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use tapgate_runtime::{
    AdbAccess, Answer, AppStanding, Arguments, Choices, DeviceReport, Narrowing, SessionOptions, Verdict,
};

/// Goes up when a released request or answer changes shape. The greeting and `Stop` never do.
pub const PROTOCOL: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub protocol: u32,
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
    Status,
    Console,
    Call {
        tool: String,
        arguments: Arguments,
        device: Option<String>,
    },
    Tools,
    Devices,
    NameDevice {
        device: String,
        name: Option<String>,
    },
    ReleaseDevice {
        device: String,
    },
    Disconnect {
        device: String,
    },
    Connect {
        address: String,
    },
    Pair {
        address: String,
        code: String,
    },
    HttpPort,
    Examine {
        device: Option<String>,
    },
    Writes(bool),
    Pause {
        device: Option<String>,
    },
    Resume {
        device: Option<String>,
    },
    Permit {
        tool: String,
        narrowing: Narrowing,
        verdict: Option<Verdict>,
    },
    ListApp {
        package: String,
        standing: AppStanding,
    },
    UnlistApp {
        package: String,
        standing: AppStanding,
    },
    Requests,
    Answer {
        id: String,
        answer: Answer,
    },
    Secrets,
    SetSecret {
        name: String,
        app: String,
        value: String,
    },
    RemoveSecret {
        name: String,
    },
    Tokens,
    CreateToken {
        client: String,
    },
    RotateToken {
        client: String,
    },
    RevokeToken {
        client: String,
    },
    Pack(PackRequest),
    Server(super::ServerRequest),
    CallAsOwner {
        pack: String,
        tool: String,
        arguments: Arguments,
        device: Option<String>,
    },
    Permissions,
    Activity {
        limit: u32,
    },
    Library(super::LibraryRequest),
    UndoStack,
    Undo {
        id: Option<u32>,
    },
    ForgetUndo {
        id: Option<u32>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum PackRequest {
    Install { wasm_base64: String, source: String, signature: Option<String>, key: Option<String> },
    List,
    Review { name: String },
    Approve { name: String, digest: String, observes: bool },
    Enable { name: String, enabled: bool },
    Observe { name: String, observes: bool },
    Revoke { name: String },
    Rollback { name: String },
    Remove { name: String },
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub pid: u32,
    pub home: PathBuf,
    pub clients: usize,
    pub jobs: usize,
    pub writes: bool,
    pub paused: Vec<String>,
    pub devices: Vec<DeviceReport>,
    /// Why the phones cannot be listed.
    pub problem: Option<String>,
    pub config_is_valid: bool,
    pub http_url: Option<String>,
    /// Why HTTP is not served, although it is on.
    pub http_problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Examination {
    /// Driver, step, milliseconds and what came of it.
    pub steps: Vec<(String, String, f64, Result<String, String>)>,
    pub disagreements: Vec<String>,
    pub model: String,
    pub android: String,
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
