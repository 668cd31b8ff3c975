//! Ref numbers. One series serves every phone and outlasts the host, so no old ref ever means a new element.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tapgate_home::{Result, Store};

/// How far ahead of use the stored ceiling is set. A crash skips at most this many numbers.
const RESERVE: u64 = 2000;

pub(crate) struct RefCounter {
    store: Arc<Store>,
    next: AtomicU64,
    ceiling: AtomicU64,
    raising: tokio::sync::Mutex<()>,
}

impl RefCounter {
    pub fn new(store: Arc<Store>) -> Self {
        let (ceiling, raising) = (store.tables().ref_ceiling, tokio::sync::Mutex::default());
        Self { store, next: ceiling.max(1).into(), ceiling: ceiling.into(), raising }
    }

    pub fn next(&self) -> u64 {
        self.next.fetch_add(1, Ordering::SeqCst)
    }

    /// Makes sure that the stored ceiling is above every number given so far.
    pub async fn secure(&self) {
        let is_secure = || self.next.load(Ordering::SeqCst) <= self.ceiling.load(Ordering::SeqCst);
        if is_secure() {
            return;
        }
        let _raising = self.raising.lock().await;
        if !is_secure() {
            let ceiling = self.next.load(Ordering::SeqCst) + RESERVE;
            match self.store.set_ref_ceiling(ceiling).await {
                Ok(()) => self.ceiling.store(ceiling, Ordering::SeqCst),
                // A full disk should not blind the client. The next reading tries again.
                Err(error) => tracing::error!("{error}"),
            }
        }
    }

    /// Gives back the reserve, which keeps refs short.
    pub async fn close(&self) -> Result<()> {
        let _raising = self.raising.lock().await;
        let reserved = self.ceiling.swap(0, Ordering::SeqCst);
        let next = self.next.load(Ordering::SeqCst);
        if next < reserved { self.store.set_ref_ceiling(next).await } else { Ok(()) }
    }
}
