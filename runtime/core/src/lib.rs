//! The tapgate runtime. [`Runtime`] is the one API behind MCP and the command line: it owns the home, the
//! phones and the permissions, and runs each call of a [`Session`] in a sandboxed pack. Knows no MCP or HTTP.

mod actors;
mod admin;
mod approvals;
mod call;
mod capabilities;
mod config;
mod devices;
mod error;
mod home;
mod host_tools;
mod http_settings;
mod library;
mod packs;
mod policy;
mod runtime;
mod secrets;
mod session;
mod store;
mod tools;
mod undo;

pub use admin::{AppStanding, Permissions, SecretSummary, TokenSummary, ToolPermission};
pub use approvals::{Answer, Approver, Request};
pub use call::{JOB_AFTER, Progress, Running, Turn};
pub use config::link_scheme;
pub use devices::{AdbAccess, DeviceReport, DriverReport, NO_PHONE, read_saved_dump};
pub use error::{Error, Result};
pub use home::Home;
pub use http_settings::HttpSettings;
pub use library::{
    Bundle, BundleId, Edit, Edited, Exported, ExportedFile, Found, Item, ItemId, ItemKind, Query, Shows,
    Usage,
};
pub use packs::{Compiler, LARGEST_PACK, PackReview, PackState, PackSummary, PackUpload, compile_pack};
pub use policy::{Narrowing, Rule};
pub use runtime::{Event, Options, Runtime};
pub use session::{Session, SessionOptions};
pub use store::{Activity, Outcome, UndoEntry};
pub use tapgate_android::{Examination, ExaminedStep, Identity};
pub use tapgate_host_api::manifest::{Effect, Verdict};
pub use tapgate_host_api::text;
pub use tapgate_sandbox::wit::types::{Content, Reply};
pub use tools::{ExternalTool, PromptSummary, ResourceSummary, ToolCall, ToolHandler, ToolSummary};
pub use undo::Via;

/// A tool's arguments.
pub type Arguments = serde_json::Map<String, serde_json::Value>;

/// What a [`Content`] holds.
pub mod content {
    pub use tapgate_sandbox::wit::types::{BinaryResource, Link, Media, TextResource};
}
