//! The small tables that the runtime keeps a copy of.

use std::collections::BTreeMap;
use std::sync::Arc;

use rusqlite::types::Value as Column;
use rusqlite::{Connection, OptionalExtension, Row, params, params_from_iter};
use tapgate_shared::manifest::Verdict;

use super::Store;
use super::packs::Installed;
use crate::database::named;
use crate::error::Result;
use crate::names::{DeviceId, DeviceName};
use crate::rules::{Narrowing, PolicyTables, Rule, Standing};

/// Begins the name of a setting, which a device's id ends.
const TAKEN_OVER: &str = "taken_over:";

#[derive(Debug, Default)]
pub struct Tables {
    pub policy: Arc<PolicyTables>,
    pub packs: BTreeMap<String, Installed>,
    pub device_names: BTreeMap<DeviceId, DeviceName>,
    /// For each hardware serial or AVD that phones share, the route whose phone has it for its id.
    pub cloned_serials: BTreeMap<String, String>,
    pub wireless: BTreeMap<DeviceId, WirelessPhone>,
    pub secrets: BTreeMap<String, StoredSecret>,
    /// By client.
    pub tokens: BTreeMap<String, StoredToken>,
    /// Other servers' tools that only read, each with the digest of its definition when the owner said so.
    pub read_marks: BTreeMap<String, String>,
    /// No ref at or above this has been given out.
    pub ref_ceiling: u64,
}

#[derive(Clone, Debug)]
pub struct WirelessPhone {
    /// The adb server that it was connected to.
    pub server: String,
    /// Where it was then.
    pub address: String,
    /// Its mDNS name, if adb heard one.
    pub announced_as: Option<String>,
    pub hardware_serial: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StoredSecret {
    pub app: String,
    pub in_keychain: bool,
}

#[derive(Clone, Debug)]
pub struct StoredToken {
    pub sha256: String,
    pub created_ms: i64,
}

/// A change to the tables, for [`Store::change`].
pub struct Change {
    pub(super) statements: Arc<Statements>,
    /// It holds even while it cannot be saved.
    pub(super) restricts: bool,
    pub(super) afterwards: Option<Box<Afterwards>>,
}

/// Run again at each attempt to save a restriction.
pub(super) type Statements = dyn Fn(&Connection) -> rusqlite::Result<usize> + Send + Sync;
type Afterwards = dyn FnOnce(&Tables, &Tables) + Send;

impl Change {
    pub(super) fn new(
        statements: impl Fn(&Connection) -> rusqlite::Result<usize> + Send + Sync + 'static,
    ) -> Self {
        Self { statements: Arc::new(statements), restricts: false, afterwards: None }
    }

    /// Replaces the row that has this key in its first column, or with no `values` for the others deletes it.
    pub(super) fn row(table: &'static str, key: (&'static str, String), values: Option<Vec<Column>>) -> Self {
        let (column, key) = key;
        Self::new(move |database| match &values {
            Some(values) => {
                let replace = format!("REPLACE INTO {table} VALUES (?{})", ", ?".repeat(values.len()));
                database.execute(&replace, params_from_iter([&key.clone().into()].into_iter().chain(values)))
            }
            None => database.execute(&format!("DELETE FROM {table} WHERE {column} = ?"), [&key]),
        })
    }

    /// Both or neither.
    pub fn and(self, next: Change) -> Self {
        Self::new(move |database| (self.statements)(database).and_then(|_| (next.statements)(database)))
    }

    /// Says whether it only takes rights away. Such a change is in force at once, even on a full disk.
    pub fn restricting(self, restricts: bool) -> Self {
        Self { restricts, ..self }
    }

    /// `afterwards` gets the tables before and after the change, and runs before any other change or any listener.
    pub fn then(self, afterwards: impl FnOnce(&Tables, &Tables) + Send + 'static) -> Self {
        Self { afterwards: Some(Box::new(afterwards)), ..self }
    }

    pub fn writes(on: bool) -> Self {
        Self::new(move |database| set(database, "writes", on.into())).restricting(!on)
    }

    pub fn pause(device: String) -> Self {
        Self::new(move |database| database.execute("INSERT OR IGNORE INTO paused VALUES (?)", [&device]))
            .restricting(true)
    }

    /// With no device, every pause ends.
    pub fn resume(device: Option<String>) -> Self {
        Self::new(move |database| {
            database.execute("DELETE FROM paused WHERE device = coalesce(?, device)", [&device])
        })
    }

    /// It is kept apart from a pause, so that handing the phone back ends none.
    pub fn taken_over(device: &str, is_taken: bool) -> Self {
        let name = format!("{TAKEN_OVER}{device}");
        Self::row("settings", ("name", name), is_taken.then(|| vec![1.into()])).restricting(is_taken)
    }

    /// With no verdict, the rule goes.
    pub fn rule(
        pack: String,
        tool: String,
        Narrowing { client, device, app }: Narrowing,
        verdict: Option<Verdict>,
    ) -> Self {
        let [client, device, app] = [client, device, app].map(Option::unwrap_or_default);
        Self::new(move |database| match verdict {
            Some(verdict) => database.execute(
                "REPLACE INTO rules VALUES (?, ?, ?, ?, ?, ?)",
                [&pack, &tool, &client, &device, &app, &verdict.to_string()],
            ),
            None => {
                let delete = "DELETE FROM rules WHERE (pack, tool, client, device, app) = (?, ?, ?, ?, ?)";
                database.execute(delete, [&pack, &tool, &client, &device, &app])
            }
        })
    }

    /// With no definition, the mark goes.
    pub fn read_mark(tool: String, definition: Option<String>) -> Self {
        let goes = definition.is_none();
        Self::row("read_marks", ("tool", tool), definition.map(|definition| vec![definition.into()]))
            .restricting(goes)
    }

    pub fn device_name(device: DeviceId, name: Option<DeviceName>) -> Self {
        Self::row("device_names", ("device", device.0), name.map(|name| vec![name.0.into()]))
    }

    pub fn cloned_serial(serial: String, place: Option<String>) -> Self {
        Self::row("cloned_serials", ("serial", serial), place.map(|place| vec![place.into()]))
    }

    pub fn wireless(device: DeviceId, phone: Option<WirelessPhone>) -> Self {
        let values = |WirelessPhone { server, address, announced_as, hardware_serial }| {
            vec![server.into(), address.into(), announced_as.into(), hardware_serial.into()]
        };
        Self::row("wireless", ("device", device.0), phone.map(values))
    }

    /// Puts an app on the list of blocked ones or on the allow-list, or takes it off both.
    pub fn app(package: String, blocked: Option<bool>) -> Self {
        Self::row("apps", ("package", package), blocked.map(|blocked| vec![blocked.into()]))
            .restricting(blocked == Some(true))
    }

    pub fn secret(name: String, secret: Option<StoredSecret>) -> Self {
        let values = |StoredSecret { app, in_keychain }| vec![app.into(), in_keychain.into()];
        let goes = secret.is_none();
        Self::row("secrets", ("name", name), secret.map(values)).restricting(goes)
    }

    pub fn token(client: String, token: Option<StoredToken>) -> Self {
        let values = |StoredToken { sha256, created_ms }| vec![sha256.into(), created_ms.into()];
        let goes = token.is_none();
        Self::row("tokens", ("client", client), token.map(values)).restricting(goes)
    }
}

impl Store {
    pub async fn set_ref_ceiling(&self, ceiling: u64) -> Result<()> {
        self.transact(move |database| set(database, "ref_ceiling", ceiling.cast_signed()).map(drop)).await
    }
}

impl Tables {
    pub(super) fn read(database: &Connection) -> rusqlite::Result<Self> {
        let setting = |name: &str| {
            let value =
                database.query_one("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0));
            value.optional().map(|value: Option<i64>| value.unwrap_or(0))
        };
        let rule = |row: &Row| {
            let narrowing = Narrowing { client: row.get(2)?, device: row.get(3)?, app: row.get(4)? };
            Ok(Rule { pack: row.get(0)?, tool: row.get(1)?, narrowing, verdict: named(row, 5)? })
        };
        let rules =
            "SELECT pack, tool, nullif(client, ''), nullif(device, ''), nullif(app, ''), verdict FROM rules";
        let packs: BTreeMap<String, Installed> = rows(database, "SELECT * FROM packs", Installed::read)?;
        let standing = |(name, pack): (&String, &Installed)| {
            let approved = pack.approved.as_ref().map(|version| version.digest.clone());
            (name.clone(), Standing { enabled: pack.enabled, approved, observes: pack.observes })
        };
        let secret =
            |row: &Row| Ok((row.get(0)?, StoredSecret { app: row.get(1)?, in_keychain: row.get(2)? }));
        let token =
            |row: &Row| Ok((row.get(0)?, StoredToken { sha256: row.get(1)?, created_ms: row.get(2)? }));
        let wireless = |row: &Row| {
            let (device, server, address, announced_as, hardware_serial) = row.try_into()?;
            Ok((device, WirelessPhone { server, address, announced_as, hardware_serial }))
        };
        let tokens: BTreeMap<String, StoredToken> = rows(database, "SELECT * FROM tokens", token)?;
        let names: Vec<String> = rows(database, "SELECT name FROM settings", |row| row.get(0))?;
        Ok(Self {
            policy: Arc::new(PolicyTables {
                writes: setting("writes")? == 1,
                paused: rows(database, "SELECT device FROM paused", |row| row.get(0))?,
                taken_over: names
                    .iter()
                    .filter_map(|name| Some(name.strip_prefix(TAKEN_OVER)?.into()))
                    .collect(),
                rules: rows(database, rules, rule)?,
                packs: packs.iter().map(standing).collect(),
                blocked_apps: rows(database, "SELECT package FROM apps WHERE blocked", |row| row.get(0))?,
                allowed_apps: rows(database, "SELECT package FROM apps WHERE NOT blocked", |row| row.get(0))?,
                token_holders: tokens.keys().cloned().collect(),
            }),
            packs,
            tokens,
            secrets: rows(database, "SELECT * FROM secrets", secret)?,
            device_names: rows(database, "SELECT device, name FROM device_names", |row| row.try_into())?,
            cloned_serials: rows(database, "SELECT * FROM cloned_serials", |row| row.try_into())?,
            wireless: rows(database, "SELECT * FROM wireless", wireless)?,
            read_marks: rows(database, "SELECT * FROM read_marks", |row| row.try_into())?,
            ref_ceiling: setting("ref_ceiling")?.cast_unsigned(),
        })
    }
}

fn set(database: &Connection, name: &str, value: i64) -> rusqlite::Result<usize> {
    database.execute("REPLACE INTO settings VALUES (?, ?)", params![name, value])
}

fn rows<T, C: FromIterator<T>>(
    database: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<C> {
    database.prepare(query)?.query_map([], read)?.collect()
}
