//! Serves a tapgate session over MCP, in both protocol eras. The only crate that knows MCP.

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
pub use http::HttpServer;
pub use server::serve;
