//! The owner's console: a web page on 127.0.0.1, with a credential of its own, that calls a [`Runtime`].

mod access;
mod assets;
mod media;
mod operations;
mod routes;
mod servers;

use std::io;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use axum::Router;
use axum::serve::Listener;
use tapgate_mcp::{Gateway, LoopbackListener};
use tapgate_runtime::{AdbAccess, Error, Result, Runtime};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use access::Access;

/// Dropping it stops it, and ends every link and token.
pub struct Console {
    site: Arc<Site>,
    _stop: DropGuard,
}

/// What the console shows and changes.
pub struct Subject {
    pub runtime: Runtime,
    pub gateway: Arc<Gateway>,
    pub hosting: Arc<dyn Hosting>,
}

/// What belongs to whoever hosts the runtime: the listener for MCP over HTTP, and the owner's files.
#[async_trait]
pub trait Hosting: Send + Sync {
    /// `None` while HTTP is off. An error says why it is not served although it is on.
    async fn http_url(&self) -> Result<Option<String>>;

    async fn switch_http(&self, on: bool) -> Result<()>;

    /// With no byte-order mark and plain line ends. Empty if there is no such file.
    fn read_text(&self, file: &Path) -> Result<String>;

    /// Refuses unless the file still reads as `old`.
    fn replace_text(&self, file: &Path, old: &str, new: &str) -> Result<()>;
}

struct Site {
    subject: Subject,
    access: Access,
    /// Counts the open streams of events.
    streams: TaskTracker,
    stopped: CancellationToken,
}

impl Console {
    /// Listens on any free port.
    pub async fn start(subject: Subject) -> Result<Self> {
        let cannot =
            |error: io::Error| Error::failed(format!("The console cannot listen on 127.0.0.1: {error}."));
        let listener = LoopbackListener::bind(0).await.map_err(cannot)?;
        let access = Access::new(listener.local_addr().map_err(cannot)?);
        let stopped = CancellationToken::new();
        let site = Arc::new(Site { subject, access, streams: TaskTracker::new(), stopped: stopped.clone() });
        let router = Router::new().fallback(routes::answer).with_state(Arc::clone(&site));
        let serving = axum::serve(listener, router).with_graceful_shutdown(stopped.clone().cancelled_owned());
        tokio::spawn(serving.into_future());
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
