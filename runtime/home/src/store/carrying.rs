//! Passing on what is kept for a phone, when it comes to be known by another id.

use rusqlite::Connection;

use super::{Change, Store};
use crate::error::Result;
use crate::names::DeviceId;

/// In these, `?1` is the old id and `?2` the new one. Of two rules for one thing the stricter stays, which is also
/// the later in the alphabet.
const COPY_RESTRICTIONS: [&str; 2] = [
    "INSERT OR IGNORE INTO paused SELECT ?2 FROM paused WHERE device = ?1",
    "INSERT INTO rules SELECT pack, tool, client, ?2, app, verdict FROM rules WHERE device = ?1 AND verdict != 'allow'
     ON CONFLICT DO UPDATE SET verdict = max(verdict, excluded.verdict)",
];

/// What the new id has already stays.
const MOVE: [&str; 6] = [
    "UPDATE OR IGNORE rules SET device = ?2 WHERE device = ?1",
    "UPDATE OR IGNORE device_names SET device = ?2 WHERE device = ?1",
    "UPDATE OR IGNORE wireless SET device = ?2 WHERE device = ?1",
    "UPDATE OR IGNORE state SET scope = 'device:' || ?2 WHERE scope = 'device:' || ?1",
    r#"UPDATE undo SET reversal = replace(reversal, '"device":' || json_quote(?1), '"device":' || json_quote(?2))"#,
    r#"UPDATE undo SET reversal =
       replace(reversal, '"scope":' || json_quote('device:' || ?1), '"scope":' || json_quote('device:' || ?2))"#,
];

const FORGET: [&str; 5] = [
    "DELETE FROM paused WHERE device = ?1",
    "DELETE FROM rules WHERE device = ?1",
    "DELETE FROM device_names WHERE device = ?1",
    "DELETE FROM wireless WHERE device = ?1",
    "DELETE FROM state WHERE scope = 'device:' || ?1",
];

const IS_KNOWN: &str = r#"SELECT EXISTS (
    SELECT 1 FROM device_names WHERE device = ?1
    UNION ALL SELECT 1 FROM wireless WHERE device = ?1
    UNION ALL SELECT 1 FROM state WHERE scope = 'device:' || ?1
    UNION ALL SELECT 1 FROM undo WHERE instr(reversal, '"device":' || json_quote(?1))
)"#;

impl Change {
    /// Gives a phone another's pause, and its rules that ask or deny.
    pub fn copy_restrictions(from: DeviceId, to: DeviceId) -> Self {
        Self::new(move |database| run(database, &COPY_RESTRICTIONS, &[&from, &to]))
    }

    /// Its pause, rules, name and address, what was learned on it, and its entries on the undo stack.
    pub fn move_device(from: DeviceId, to: DeviceId) -> Self {
        Self::copy_restrictions(from.clone(), to.clone()).and(Self::new(move |database| {
            run(database, &MOVE, &[&from, &to])?;
            run(database, &FORGET, &[&from])
        }))
    }
}

impl Store {
    /// Whether anything is kept under this id.
    pub async fn knows_device(&self, id: DeviceId) -> Result<bool> {
        let policy = &self.tables().policy;
        if policy.paused.contains(&id.0)
            || policy.rules.iter().any(|rule| rule.narrowing.device.as_ref() == Some(&id.0))
        {
            return Ok(true);
        }
        self.transact(move |database| database.query_one(IS_KNOWN, [id.0], |row| row.get(0))).await
    }
}

fn run(database: &Connection, statements: &[&str], ids: &[&str]) -> rusqlite::Result<usize> {
    statements.iter().map(|statement| database.execute(statement, rusqlite::params_from_iter(ids))).sum()
}
