//! The owner's console: a web page on 127.0.0.1, with a credential of its own, that acts as the [`Owner`].

mod access;
mod assets;
mod media;
mod operations;
mod routes;
mod screens;

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::serve::Listener;
use tapgate_mcp::LoopbackListener;
use tapgate_owner::Owner;
use tapgate_runtime::{AdbAccess, Error, Result};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use access::Access;
pub use access::LINK_LIFE;

/// Dropping it stops it, and ends every link and token.
pub struct Console {
    site: Arc<Site>,
    _stop: DropGuard,
}

struct Site {
    owner: Arc<Owner>,
    access: Access,
    flags: &'static str,
    /// Counts the open streams of events.
    streams: TaskTracker,
    stopped: CancellationToken,
}

impl Console {
    /// Listens on any free port. `flags` is what a command needs to reach this host, such as `--virtual`.
    pub async fn start(owner: Arc<Owner>, flags: &'static str) -> Result<Self> {
        let cannot =
            |error: io::Error| Error::failed(format!("The console cannot listen on 127.0.0.1: {error}."));
        let listener = LoopbackListener::bind(0).await.map_err(cannot)?;
        let access = Access::new(listener.local_addr().map_err(cannot)?);
        let stopped = CancellationToken::new();
        let site =
            Arc::new(Site { owner, access, flags, streams: TaskTracker::new(), stopped: stopped.clone() });
        let router = Router::new().fallback(routes::answer).with_state(Arc::clone(&site));
        tokio::spawn(listener.serve(router, stopped.clone()));
        Ok(Self { site, _stop: stopped.drop_guard() })
    }

    /// A link that opens the console once, on the phones of this adb server. Text that is added to its end, such
    /// as `/library/i12`, chooses the first page.
    pub fn link(&self, adb: AdbAccess) -> String {
        self.site.access.link(adb)
    }

    /// Whether a page is open.
    pub fn is_in_use(&self) -> bool {
        !self.site.streams.is_empty()
    }
}
