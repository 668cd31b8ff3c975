//! The tapgate runtime. [`Runtime`] is the one API behind MCP, the command line and a program that embeds tapgate:
//! it owns the home, the phones and the permissions, and runs each call of a [`Session`] in a sandboxed pack.
//! Knows no MCP or HTTP; `tapgate-mcp` adds those.
//!
//! # Embedding
//!
//! Open it inside your own tokio runtime, on a [`Home`] that nothing else has open.
//!
//! ```
//! use std::sync::Arc;
//!
//! use tapgate_runtime::{
//!     Arguments, Compiler, Effect, ExternalTool, Home, Options, Reply, Result, Runtime, SessionOptions,
//!     ToolCall, ToolHandler,
//! };
//!
//! struct Ring;
//!
//! #[async_trait::async_trait]
//! impl ToolHandler for Ring {
//!     async fn call(&self, call: ToolCall, _: Arguments) -> Result<Reply> {
//!         Ok(Reply::from_text(format!("Rang for {}.", call.client())))
//!     }
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let home = Home::open(folder.path())?;
//! let runtime = Runtime::open(Options { home, compiler: Compiler::InProcess, approver: None }).await?;
//! let ring = ExternalTool {
//!     name: "ring".into(),
//!     alias: None,
//!     description: "Ring the doorbell.".into(),
//!     effect: Effect::Write,
//!     input_schema: serde_json::from_str(r#"{"type": "object", "properties": {}}"#)?,
//!     handler: Arc::new(Ring),
//! };
//! runtime.offer_tools("house", vec![ring]).into_iter().try_for_each(Err)?;
//! let session = runtime.open_session(SessionOptions { client: Some("me".into()), ..Default::default() })?;
//!
//! // Writes are off in a new home, and a refusal is a reply.
//! assert!(session.call("ring", Arguments::new()).await.is_error);
//! runtime.set_writes(true).await?;
//! assert_eq!(session.call("ring", Arguments::new()).await.text(), "Rang for me.");
//!
//! runtime.close().await?;
//! # Ok(())
//! # }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Find phones as the command line does | [`AdbAccess::from_environment`], for [`SessionOptions::adb`] |
//! | Call tools | [`Session::call`], or [`Session::begin`] to follow a call's progress |
//! | Add tools | [`Runtime::offer_tools`], and [`ToolCall::call_tool`] to reach the phone from one |
//! | Ask the owner your own way | [`Approver`] |
//! | Act as the owner | [`Runtime::set_writes`], [`Runtime::permit`], [`Runtime::pause`], [`Runtime::create_token`] |
//! | Follow what happens | [`Runtime::subscribe`], [`Runtime::activity`] |
//! | Compile other people's packs safely | [`Compiler::Program`] |
//!
//! Whoever holds a [`Runtime`] or a [`Session`] is the owner. Let a client reach only a session's tools, prompts
//! and resources.

mod call;
mod capabilities;
mod gate;
mod host_tools;
mod packs;
mod runtime;
mod session;
mod undo;

pub use call::{
    ExternalTool, JOB_AFTER, Presence, PromptSummary, ResourceSummary, Running, ToolCall, ToolHandler,
    ToolSummary, Turn,
};
pub use packs::{LARGEST_PACK, PackReview, PackState, PackSummary, PackUpload, Packs};
pub use runtime::{
    AppStanding, Choices, Options, Permissions, Runtime, SecretSummary, Session, TokenSummary,
    ToolPermission, bundled_tools,
};
pub use session::{Note, SessionOptions, Trial};
pub use tapgate_android::{Examination, ExaminedStep, Identity};
pub use tapgate_devices::{
    AdbAccess, Control, DeviceReport, DriverReport, InstalledApp, Mark, NO_PHONE, OwnerInput, Phones, Tap,
    View, Watcher, read_saved_dump,
};
pub use tapgate_home::{
    Activity, ActivityPage, ActivityQuery, Compiler, Error, Event, FileIdentity, FoundActivity, Home,
    Narrowing, Outcome, Result, Rule, UndoEntry, compile_pack, link_scheme, web_host,
};
pub use tapgate_library::{
    Bundle, BundleId, Edit, Edited, Exported, ExportedFile, Found, Item, ItemId, ItemKind, Query, Shows,
    Usage, resolved,
};
use tapgate_policy as policy;
pub use tapgate_requests::{Answer, Approver, Grant, Progress, Request};
pub use tapgate_sandbox::wit::types::{Content, Reply};
pub use tapgate_schemas::Arguments;
pub use tapgate_shared::manifest::{Effect, Verdict};
pub use tapgate_shared::schema::COORDINATES;
pub use tapgate_shared::text;
pub use undo::{PhoneChange, Via};

/// What a [`Content`] holds.
pub mod content {
    pub use tapgate_sandbox::wit::types::{BinaryResource, Link, Media, TextResource};
}
