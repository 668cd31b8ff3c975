//! Serves a tapgate session over MCP, in both protocol eras. The only crate that knows MCP.
//!
//! | To | See |
//! |---|---|
//! | Serve the holders of a token, on a loopback port | [`HttpServer`] |
//! | Serve one client on a pair of streams, such as stdin and stdout | [`serve`] |
//! | Offer other MCP servers' tools under the owner's rules | [`Gateway`] |
//! | Give a reply MCP's shape without serving MCP | [`reply_to_json`] |
//!
//! All of it runs on the caller's tokio runtime.
//!
//! ```no_run
//! use tapgate_mcp::{Gateway, HttpServer, ServerEntry};
//! use tapgate_runtime::{AdbAccess, Compiler, Home, Options, Runtime, SessionOptions};
//!
//! # #[tokio::main]
//! # async fn main() -> anyhow::Result<()> {
//! let home = Home::open("my-home".as_ref())?;
//! let runtime = Runtime::open(Options { home, compiler: Compiler::InProcess, approver: None }).await?;
//!
//! let gateway = Gateway::new(runtime.clone());
//! let notes = ServerEntry::new("notes", serde_json::json!({"command": "notes-server"}))?;
//! println!("notes: {:?}", gateway.add(notes).await.state);
//!
//! let options = SessionOptions { adb: AdbAccess::from_environment()?, ..Default::default() };
//! let server = HttpServer::start(runtime.clone(), 0, options).await?;
//! println!("{} takes the token {}", server.url(), runtime.create_token("assistant").await?);
//!
//! tokio::signal::ctrl_c().await?;
//! server.stop().await;
//! gateway.close().await;
//! runtime.close().await?;
//! # Ok(())
//! # }
//! ```

mod calling;
mod client;
mod content;
mod elicitation;
mod frames;
mod gateway;
mod http;
mod server;
pub mod shim;

pub use client::Client;
pub use content::{reply_from_json, reply_to_json};
pub use gateway::{
    GATEWAY_HOME, Gateway, GatewayConfig, JSON_WITH_COMMENTS, ServerEntry, ServerReport, ServerState,
    ServerTool,
};
pub use http::{HttpServer, HttpSettings, LoopbackListener, bearer_token};
pub use server::{serve, serve_shim};
