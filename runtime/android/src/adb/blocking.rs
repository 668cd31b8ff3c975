//! What `adb_client`, which blocks and knows only IPv4, needs in order to be called from async code.

use std::net::{SocketAddr, SocketAddrV4};

use adb_client::RustADBError;
use tokio::sync::oneshot;

use crate::complaint::gist;
use crate::{Error, Result, ServerAddress};

pub(super) async fn resolve(address: &ServerAddress) -> Result<SocketAddrV4> {
    let host = address.host.as_str();
    let mut found = tokio::net::lookup_host((host, address.port)).await.map_err(|error| {
        Error::unreachable(format!("The name {host} cannot be resolved ({error}). Use an IP address."))
    })?;
    let first = found.find_map(|found| match found {
        SocketAddr::V4(found) => Some(found),
        SocketAddr::V6(_) => None,
    });
    first.ok_or_else(|| {
        Error::unsupported(format!("This needs an IPv4 address, and {host} has none. Use one."))
    })
}

/// Fails with a short reason. The call cannot be cancelled, so it gets a thread of its own: one of tokio's
/// would keep the runtime from shutting down.
pub(super) async fn call(
    work: impl FnOnce() -> adb_client::Result<()> + Send + 'static,
) -> Result<(), String> {
    let (sender, receiver) = oneshot::channel();
    let thread = std::thread::Builder::new().name("adb".to_owned());
    thread.spawn(move || sender.send(work()).is_ok()).map_err(|error| error.to_string())?;
    receiver.await.map_err(|error| error.to_string())?.map_err(|error| match error {
        RustADBError::ADBRequestFailed(reason) => gist(&reason),
        // adb reports a failed pairing with a second status word, which the library takes for a length.
        RustADBError::ParseIntError(_) => "adb says that it failed".to_owned(),
        error => gist(&error.to_string()),
    })
}
