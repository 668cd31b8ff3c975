//! The tapgate runtime. [`Runtime`] is the one API behind MCP and the command line: it owns the home, the
//! phones and the permissions, and runs each call of a [`Session`] in a sandboxed pack. Knows no MCP or HTTP.

mod actors;
mod admin;
mod call;
mod capabilities;
mod config;
mod devices;
mod error;
mod home;
mod host_tools;
mod packs;
mod policy;
mod runtime;
mod session;
mod store;
mod tools;

pub use admin::{Permissions, ToolPermission};
pub use call::JOB_AFTER;
pub use devices::{AdbAccess, DeviceReport, DriverReport, NO_PHONE};
pub use error::{Error, Result};
pub use home::Home;
pub use packs::{Compiler, compile_pack};
pub use policy::Verdict;
pub use runtime::{Options, Runtime};
pub use session::{Session, SessionOptions};
pub use store::{Activity, Outcome};
pub use tapgate_android::{Examination, ExaminedStep, Identity};
pub use tapgate_host_api::manifest::Effect;
pub use tapgate_host_api::text;
pub use tapgate_sandbox::wit::types::{Content, Reply};
pub use tools::ToolSummary;

/// A tool's arguments.
pub type Arguments = serde_json::Map<String, serde_json::Value>;

/// What a [`Content`] holds.
pub mod content {
    pub use tapgate_sandbox::wit::types::{BinaryResource, Link, Media, TextResource};
}
