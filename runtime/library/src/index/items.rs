//! Adding items to the index, and reading them.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use serde_json::json;
use tapgate_home::{Error, Result, Step, named, time};

use super::Index;
use super::words::indexable;
use crate::Usage;
use crate::item::{BundleId, Item, ItemId, ItemKind, NewItem};
use crate::viewer::Viewer;

pub(super) const COLUMNS: &str =
    "items.id, items.name, kind, file, size, created_ms, device, shows, items.tags, bundle,
    (SELECT json_group_array('i' || needed) FROM needs WHERE item = items.id)";

impl Index {
    /// Adds all of them or none, each with its file's name and size. Each needs any tree that comes before it.
    pub async fn add(&self, items: Vec<(NewItem, String, u64)>, limit: Usage) -> Result<Vec<Item>> {
        self.writer
            .attempt(move |database| {
                let (mut added, mut tree) = (Vec::new(), None);
                for (mut new, file, size) in items {
                    new.needs.extend(tree);
                    let id = insert(database, &new, &file, size)?;
                    tree = tree.or((new.kind == ItemKind::Tree).then_some(id));
                    added.push(item(database, id, &Viewer::Owner)?);
                }
                usage(database)?.check_within(limit)?;
                Ok(added)
            })
            .await
    }

    pub async fn items(&self, ids: Vec<ItemId>, viewer: Viewer) -> Result<Vec<Item>> {
        self.reader
            .attempt(move |database| ids.into_iter().map(|id| item(database, id, &viewer)).collect())
            .await
    }

    pub async fn usage(&self) -> Result<Usage> {
        self.reader.transact(|database| usage(database)).await
    }

    pub async fn has_file(&self, file: String) -> Result<bool> {
        self.reader
            .transact(|database| {
                database.prepare_cached("SELECT 1 FROM items WHERE file = ?")?.exists([file])
            })
            .await
    }
}

/// An item that is out of sight is answered for as one that does not exist.
pub(super) fn item(database: &Connection, id: ItemId, viewer: &Viewer) -> Step<Item> {
    let mut query = database.prepare_cached(&format!("SELECT {COLUMNS} FROM items WHERE id = ?"))?;
    let found = query.query_one([id.0], read).optional()?.filter(|item| viewer.sees(item));
    Ok(found.ok_or_else(|| {
        Error::invalid(format!("The library has no item {id}. Search it to see what it has."))
    })?)
}

pub(super) fn read(row: &Row) -> rusqlite::Result<Item> {
    let id = ItemId(row.get(0)?);
    Ok(Item {
        id,
        link: id.link(),
        name: row.get(1)?,
        kind: named(row, 2)?,
        file: row.get(3)?,
        size: row.get::<_, i64>(4)?.cast_unsigned(),
        created: time(row, 5)?,
        device: row.get(6)?,
        shows: parsed(row, 7)?,
        tags: parsed(row, 8)?,
        bundle: row.get::<_, Option<u32>>(9)?.map(BundleId),
        needs: parsed(row, 10)?,
    })
}

fn insert(database: &Connection, new: &NewItem, file: &str, size: u64) -> rusqlite::Result<ItemId> {
    let NewItem { name, kind, device, shows, text, needs, bundle } = new;
    let id = database
        .prepare_cached("INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '[]', ?) RETURNING id")?
        .query_one(
            params![
                name,
                kind.to_string(),
                file,
                size.cast_signed(),
                Timestamp::now().as_millisecond(),
                device,
                json!(shows).to_string(),
                bundle.map(|bundle| bundle.0)
            ],
            |row| row.get(0),
        )?;
    // A tree is found through its screenshot.
    if *kind != ItemKind::Tree {
        database
            .prepare_cached("INSERT INTO words (rowid, name, tags, app, text) VALUES (?, ?, '', ?, ?)")?
            .execute(params![id, indexable(&format!("{name} {kind}")), shows.app(), indexable(text)])?;
    }
    for needed in needs {
        database.prepare_cached("INSERT OR IGNORE INTO needs VALUES (?, ?)")?.execute([id, needed.0])?;
    }
    Ok(ItemId(id))
}

fn usage(database: &Connection) -> rusqlite::Result<Usage> {
    database
        .prepare_cached("SELECT count(*), ifnull(sum(size), 0) FROM items")?
        .query_one([], |row| Ok(Usage { items: row.get(0)?, bytes: row.get::<_, i64>(1)?.cast_unsigned() }))
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}
