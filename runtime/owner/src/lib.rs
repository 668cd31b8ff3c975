//! What the owner can ask of a runtime, from the command line or the console. Each [`Operation`] is written once, in
//! [`operations`], with the type of what it gives. Knows neither of the two.

mod calls;
pub mod files;
mod handover;
mod http;
pub mod operations;
mod reports;
mod servers;
mod trials;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tapgate_mcp::Gateway;
use tapgate_runtime::{AdbAccess, Error, Result, Runtime, Session, SessionOptions, Via};

pub use calls::McpReply;
pub use http::{Http, HttpFlags};
pub use reports::{HttpClients, PhoneCheck, Status};
pub use trials::RunTest;

pub trait Operation: DeserializeOwned {
    type Output: Serialize + DeserializeOwned;

    fn run(self, owner: &Owner, caller: &Caller) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// All that operations show and change.
pub struct Owner {
    pub runtime: Runtime,
    pub gateway: Arc<Gateway>,
    pub http: Http,
    /// How many MCP clients are connected over stdio.
    pub clients: AtomicUsize,
    /// `tapgate call`s from the same environment share a session.
    sessions: Mutex<HashMap<SessionOptions, Session>>,
}

pub struct Caller {
    pub via: Via,
    /// Or what is wrong with the caller's variables, which only the operations that need adb report.
    pub adb: Result<AdbAccess, String>,
}

impl Owner {
    pub fn new(runtime: Runtime, gateway: Arc<Gateway>, http: Http) -> Self {
        Self { runtime, gateway, http, clients: AtomicUsize::new(0), sessions: Mutex::default() }
    }
}

impl Caller {
    pub fn adb(&self) -> Result<AdbAccess> {
        self.adb.clone().map_err(Error::invalid)
    }

    /// What holds for every phone needs no adb.
    fn adb_for(&self, device: &Option<String>) -> Result<AdbAccess> {
        if device.is_some() { self.adb() } else { Ok(AdbAccess::default()) }
    }
}

/// Declares an enum of the operations that a transport may reach. It is itself an [`Operation`], which gives the JSON of
/// the one that it holds.
#[macro_export]
macro_rules! any_of {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($variant:ident($operation:ty),)* }) => {
        #[derive(serde::Deserialize)]
        $(#[$meta])*
        $visibility enum $name { $($variant($operation),)* }

        impl $crate::Operation for $name {
            type Output = Box<serde_json::value::RawValue>;

            async fn run(self, owner: &$crate::Owner, caller: &$crate::Caller) -> tapgate_runtime::Result<Self::Output> {
                let json = match self {
                    $(Self::$variant(one) => serde_json::value::to_raw_value(&one.run(owner, caller).await?),)*
                };
                json.map_err(|error| tapgate_runtime::Error::failed(error.to_string()))
            }
        }
    };
}
