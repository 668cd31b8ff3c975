//! The clients that this home has met.

use std::collections::BTreeSet;

use super::Store;
use crate::error::Result;

/// Any client can make up names, so they are bounded. One that is left out is known from its first call.
const MOST_GREETED: usize = 1000;

impl Store {
    /// Notes a client that has connected, and may have called nothing yet.
    pub fn note_client(&self, name: &str) {
        let mut greeted = self.greeted.lock();
        if greeted.len() < MOST_GREETED {
            greeted.insert(name.into());
        }
    }

    /// Those that have a token, are in the activity log or have connected to this host.
    pub async fn known_clients(&self) -> Result<BTreeSet<String>> {
        let query = "SELECT DISTINCT client FROM activity WHERE tool NOT LIKE 'tapgate %'";
        let (mut known, _): (BTreeSet<String>, _) = self
            .save_activity_and(move |database| {
                database.prepare(query)?.query_map([], |row| row.get(0))?.collect()
            })
            .await?;
        known.extend(self.greeted.lock().iter().chain(self.tables().tokens.keys()).cloned());
        Ok(known)
    }
}
