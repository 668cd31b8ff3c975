//! The clock that makes running packs take turns.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use wasmtime::Engine;

/// The longest that a spinning pack keeps a thread from other work.
const TICK: Duration = Duration::from_millis(5);

/// Ticks from a thread of its own, since packs may be spinning on all of tokio's, and only while packs run.
pub(crate) struct Ticker {
    wake: SyncSender<()>,
    running: Arc<()>,
}

impl Ticker {
    pub(crate) fn start(engines: Vec<Engine>) -> io::Result<Self> {
        let (wake, woken) = mpsc::sync_channel(1);
        let running = Arc::new(());
        let calls = Arc::downgrade(&running);
        std::thread::Builder::new().name("pack-ticker".into()).spawn(move || {
            while woken.recv().is_ok() {
                loop {
                    std::thread::sleep(TICK);
                    engines.iter().for_each(Engine::increment_epoch);
                    if calls.strong_count() <= 1 {
                        break;
                    }
                }
            }
        })?;
        Ok(Self { wake, running })
    }

    /// Keeps the clock going until the guard is dropped.
    pub(crate) fn keep_ticking(&self) -> impl Send + use<> {
        let guard = Arc::clone(&self.running);
        // A full channel already holds a wake-up.
        let _ = self.wake.try_send(());
        guard
    }
}
