//! Bundles, which are few enough to be read whole.

use rusqlite::{Connection, params};
use tapgate_home::{Error, Result, Step};

use super::Index;
use crate::arrangement::{Bundle, Bundles};
use crate::item::BundleId;

/// Every search reads them all.
const MOST_BUNDLES: usize = 2000;
/// An export makes a folder for each level.
const DEEPEST: usize = 8;

impl Index {
    pub async fn bundles(&self) -> Result<Bundles> {
        self.reader.transact(|database| all(database)).await
    }
}

pub(super) fn all(database: &Connection) -> rusqlite::Result<Bundles> {
    let mut query = database.prepare_cached(
        "WITH RECURSIVE paths (id, path) AS (
             SELECT id, name FROM bundles WHERE parent IS NULL
             UNION ALL SELECT bundles.id, path || '/' || name FROM paths JOIN bundles ON parent = paths.id
         ) SELECT id, path FROM paths ORDER BY path",
    )?;
    let bundles = query.query_map([], |row| {
        let id = BundleId(row.get(0)?);
        Ok(Bundle { id, link: id.link(), path: row.get(1)? })
    })?;
    bundles.collect::<rusqlite::Result<_>>().map(Bundles)
}

/// Makes whichever levels are missing. Gives the last level, and the new ones from the outermost.
pub(super) fn create(database: &Connection, names: &[String]) -> Step<(Bundle, Vec<BundleId>)> {
    let bundles = all(database)?;
    let (mut parent, mut created) = (None, Vec::new());
    for depth in 1..=names.len() {
        parent = Some(match bundles.find(&names[..depth].join("/")) {
            Ok(bundle) => bundle.id.0,
            Err(_) => {
                let insert = "INSERT INTO bundles VALUES (NULL, ?, ?) RETURNING id";
                let id = database.query_one(insert, params![parent, names[depth - 1]], |row| row.get(0))?;
                created.push(BundleId(id));
                id
            }
        });
    }
    if names.len() > DEEPEST || bundles.0.len() + created.len() > MOST_BUNDLES {
        let limits = format!(
            "The library takes {MOST_BUNDLES} bundles, nested up to {DEEPEST} deep. Use one that it has."
        );
        return Err(Error::invalid(limits).into());
    }
    Ok((all(database)?.find(&names.join("/"))?.clone(), created))
}
