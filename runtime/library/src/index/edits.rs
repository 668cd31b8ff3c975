//! Tagging, bundling and deleting, and taking those back. Each is one transaction with its checks.

use std::collections::BTreeSet;

use rusqlite::{Connection, params};
use serde_json::json;
use tapgate_home::{Error, Result, Step, Stop};
use tapgate_shared::text::counted;

use super::Index;
use super::bundles;
use super::items::item;
use super::words::indexable;
use crate::arrangement::{Edit, Edited, LibraryWrite, bundle_names, retagged};
use crate::item::{BundleId, Item, ItemId};
use crate::viewer::Viewer;

impl Index {
    /// Also gives how to take it back, unless it changed nothing.
    pub async fn edit(&self, edit: Edit, viewer: Viewer) -> Result<(Edited, Option<LibraryWrite>)> {
        self.writer
            .attempt(move |database| {
                let find = |ids: &[ItemId]| -> Step<Vec<Item>> {
                    BTreeSet::from_iter(ids).into_iter().map(|id| item(database, *id, &viewer)).collect()
                };
                match edit {
                    Edit::Tag { items, add, remove } => tag(database, find(&items)?, &add, &remove),
                    Edit::Move { items, bundle } => move_into(database, find(&items)?, bundle.as_deref()),
                    Edit::CreateBundle { name, parent } => create_bundle(database, &name, parent.as_deref()),
                }
            })
            .await
    }

    /// Gives the files that no item has any more, or `None`, with nothing done, if things are not as it left them.
    pub async fn reverse(&self, write: LibraryWrite) -> Result<Option<Vec<String>>> {
        self.writer
            .attempt(move |database| {
                if is_as_left(database, &write)? { reverse(database, write).map(Some) } else { Ok(None) }
            })
            .await
    }

    /// A bundle's items that are not among `items` stay, in no bundle. Gives the files that no item has any more.
    pub async fn delete(&self, items: Vec<ItemId>, bundles: Vec<BundleId>) -> Result<Vec<String>> {
        self.writer.attempt(move |database| delete(database, &items, &bundles)).await
    }
}

type Outcome = Step<(Edited, Option<LibraryWrite>)>;

fn tag(database: &Connection, items: Vec<Item>, add: &[String], remove: &[String]) -> Outcome {
    let mut changes = Vec::new();
    for item in &items {
        let tags = retagged(&item.tags, add, remove)?;
        if tags != item.tags {
            set_tags(database, item.id, &tags)?;
            changes.push((item.id, item.tags.clone(), tags));
        }
    }
    let label = format!("Changed the tags of {}", counted(changes.len(), "item"));
    let links = items.into_iter().map(|item| item.link).collect();
    Ok((Edited { label, links }, (!changes.is_empty()).then_some(LibraryWrite::Tagged(changes))))
}

fn move_into(database: &Connection, items: Vec<Item>, bundle: Option<&str>) -> Outcome {
    let all = bundles::all(database)?;
    let bundle = bundle.map(|bundle| all.find(bundle)).transpose()?;
    let to = bundle.map(|bundle| bundle.id);
    let from: Vec<_> =
        items.iter().filter(|item| item.bundle != to).map(|item| (item.id, item.bundle)).collect();
    for (id, _) in &from {
        set_bundle(database, *id, to)?;
    }
    let place = bundle.map_or("out of any bundle".into(), |bundle| format!("into '{}'", bundle.path));
    let label = format!("Moved {} {place}", counted(from.len(), "item"));
    let links = bundle
        .map(|bundle| bundle.link.clone())
        .into_iter()
        .chain(items.into_iter().map(|item| item.link))
        .collect();
    Ok((Edited { label, links }, (!from.is_empty()).then_some(LibraryWrite::Moved { from, to })))
}

fn create_bundle(database: &Connection, name: &str, parent: Option<&str>) -> Outcome {
    let all = bundles::all(database)?;
    let parent = parent.map(|parent| all.find(parent)).transpose()?;
    let mut names: Vec<String> =
        parent.iter().flat_map(|parent| parent.path.split('/')).map(Into::into).collect();
    names.extend(bundle_names(name)?);
    let (bundle, created) = bundles::create(database, &names)?;
    let label = format!(
        "{} bundle '{}'",
        if created.is_empty() { "There is already a" } else { "Created" },
        bundle.path
    );
    Ok((
        Edited { label, links: vec![bundle.link] },
        (!created.is_empty()).then_some(LibraryWrite::Created(created)),
    ))
}

fn is_as_left(database: &Connection, write: &LibraryWrite) -> Step<bool> {
    let holds = |id: &ItemId, condition: &dyn Fn(Item) -> bool| match item(database, *id, &Viewer::Owner) {
        Err(Stop::Refused(_)) => Ok(false),
        found => found.map(condition),
    };
    let exists = |query: &str, id: u32| database.prepare_cached(query)?.exists([id]);
    let mut is_as_left = true;
    match write {
        LibraryWrite::Tagged(changes) => {
            for (id, _, after) in changes {
                is_as_left &= holds(id, &|item| item.tags == *after)?;
            }
        }
        LibraryWrite::Moved { from, to } => {
            for (id, before) in from {
                is_as_left &= holds(id, &|item| item.bundle == *to)?
                    && before
                        .map_or(Ok(true), |before| exists("SELECT 1 FROM bundles WHERE id = ?", before.0))?;
            }
        }
        LibraryWrite::Created(created) => {
            let all = bundles::all(database)?;
            is_as_left = all.find(&created[0].to_string()).is_ok_and(|outermost| {
                all.within(outermost).map(|bundle| bundle.id).eq(created.iter().copied())
            });
            for bundle in created {
                is_as_left &= !exists("SELECT 1 FROM items WHERE bundle = ?", bundle.0)?;
            }
        }
        LibraryWrite::Imported { items, bundle } => {
            for id in items {
                is_as_left &= holds(id, &|item| item.tags.is_empty() && item.bundle == *bundle)?
                    && !exists("SELECT 1 FROM needs WHERE needed = ?", id.0)?;
            }
        }
    }
    Ok(is_as_left)
}

fn reverse(database: &Connection, write: LibraryWrite) -> Step<Vec<String>> {
    match write {
        LibraryWrite::Tagged(changes) => {
            changes.iter().try_for_each(|(id, before, _)| set_tags(database, *id, before))?
        }
        LibraryWrite::Moved { from, .. } => {
            from.into_iter().try_for_each(|(id, before)| set_bundle(database, id, before))?
        }
        LibraryWrite::Created(created) => return delete(database, &[], &created),
        LibraryWrite::Imported { items, .. } => return delete(database, &items, &[]),
    }
    Ok(Vec::new())
}

fn delete(database: &Connection, items: &[ItemId], bundles: &[BundleId]) -> Step<Vec<String>> {
    let mut doomed = BTreeSet::from_iter(items.iter().copied());
    let mut trees = database
        .prepare("SELECT id FROM needs JOIN items ON id = needed WHERE item = ? AND kind = 'tree'")?;
    for id in items {
        doomed.extend(
            trees.query_map([id.0], |row| row.get(0).map(ItemId))?.collect::<rusqlite::Result<Vec<_>>>()?,
        );
    }
    let mut dependants = database.prepare("SELECT item FROM needs WHERE needed = ?")?;
    let mut files = Vec::new();
    for id in &doomed {
        for dependant in dependants.query_map([id.0], |row| row.get(0).map(ItemId))? {
            let dependant = dependant?;
            if !doomed.contains(&dependant) {
                return Err(Error::invalid(format!(
                    "Nothing was deleted: {dependant} needs {id}. Delete both, or neither."
                ))
                .into());
            }
        }
        files.push(item(database, *id, &Viewer::Owner)?.file);
        database.prepare_cached("DELETE FROM items WHERE id = ?")?.execute([id.0])?;
        database.prepare_cached("DELETE FROM words WHERE rowid = ?")?.execute([id.0])?;
    }
    let bundles = json!(bundles.iter().map(|bundle| bundle.0).collect::<Vec<_>>()).to_string();
    database.execute(
        "UPDATE items SET bundle = NULL WHERE bundle IN (SELECT value FROM json_each(?))",
        [&bundles],
    )?;
    database.execute("DELETE FROM bundles WHERE id IN (SELECT value FROM json_each(?))", [&bundles])?;
    Ok(files)
}

fn set_tags(database: &Connection, id: ItemId, tags: &BTreeSet<String>) -> rusqlite::Result<()> {
    let tags = json!(tags).to_string();
    database.prepare_cached("UPDATE items SET tags = ? WHERE id = ?")?.execute(params![tags, id.0])?;
    database
        .prepare_cached("UPDATE words SET tags = ? WHERE rowid = ?")?
        .execute(params![indexable(&tags), id.0])
        .map(drop)
}

fn set_bundle(database: &Connection, id: ItemId, bundle: Option<BundleId>) -> rusqlite::Result<()> {
    let mut update = database.prepare_cached("UPDATE items SET bundle = ? WHERE id = ?")?;
    update.execute(params![bundle.map(|bundle| bundle.0), id.0]).map(drop)
}
