//! Bundles, tags and searches, as callers state them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tapgate_home::{Error, Result};
use tapgate_shared::text::{counted, folded, quoted};

use crate::item::{BundleId, Item, ItemId, file_name};

/// With these, a line of a listing stays a line.
const LONGEST_NAME: usize = 60;
const MOST_TAGS: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bundle {
    pub id: BundleId,
    pub link: String,
    /// Its name after those of the bundles around it, such as `Release 4/Crashes`.
    pub path: String,
}

/// In the order of their paths.
pub struct Bundles(pub Vec<Bundle>);

/// A bundle is named by its id, link or path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    Tag {
        items: Vec<ItemId>,
        add: Vec<String>,
        remove: Vec<String>,
    },
    /// With no bundle, out of the ones that they are in.
    Move {
        items: Vec<ItemId>,
        bundle: Option<String>,
    },
    /// `name` may be a path, whose missing levels are made.
    CreateBundle {
        name: String,
        parent: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edited {
    /// Such as `Moved 1 item into 'Rocks'`.
    pub label: String,
    /// Of the bundle and the items concerned.
    pub links: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Query {
    /// Each has to begin a word of an item's name, tags, app or text. With none, every item matches.
    pub words: String,
    /// Only in this bundle and those within it.
    pub bundle: Option<String>,
    /// Only items that are older than this one.
    pub before: Option<ItemId>,
    pub limit: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    #[serde(flatten)]
    pub item: Item,
    pub bundle_path: Option<String>,
    /// Its text around the match.
    pub excerpt: String,
}

/// What it takes to undo a change.
#[derive(Serialize, Deserialize)]
pub enum LibraryWrite {
    /// Each item's tags before and after.
    Tagged(Vec<(ItemId, BTreeSet<String>, BTreeSet<String>)>),
    Moved {
        from: Vec<(ItemId, Option<BundleId>)>,
        to: Option<BundleId>,
    },
    /// At least one, each inside the one before.
    Created(Vec<BundleId>),
    Imported {
        items: Vec<ItemId>,
        bundle: Option<BundleId>,
    },
}

impl Bundles {
    pub fn find(&self, wanted: &str) -> Result<&Bundle> {
        let (id, path) = (wanted.parse().ok(), wanted.trim().trim_matches('/'));
        self.0
            .iter()
            .find(|bundle| Some(bundle.id) == id || bundle.path.eq_ignore_ascii_case(path))
            .ok_or_else(|| {
                let wanted = quoted(&path.chars().take(200).collect::<String>());
                Error::invalid(format!(
                    "The library has no bundle {wanted}. Create it first, or give another's id or path."
                ))
            })
    }

    /// `outer`, and every bundle inside it.
    pub fn within<'a>(&'a self, outer: &'a Bundle) -> impl Iterator<Item = &'a Bundle> {
        self.0.iter().filter(|bundle| {
            bundle.path.strip_prefix(&outer.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    pub fn place(&self, item: Item) -> Found {
        let bundle = self.0.iter().find(|bundle| Some(bundle.id) == item.bundle);
        Found { item, bundle_path: bundle.map(|bundle| bundle.path.clone()), excerpt: String::new() }
    }
}

impl Edit {
    /// As the owner is asked about it.
    pub fn action(&self) -> String {
        match self {
            Self::Tag { items, .. } => format!("change the tags of {}", counted(items.len(), "item")),
            Self::Move { items, bundle } => {
                let place = bundle.as_deref().map_or("no bundle".into(), quoted);
                format!("move {} into {place}", counted(items.len(), "item"))
            }
            Self::CreateBundle { name, .. } => format!("create the bundle {}", quoted(name)),
        }
    }
}

/// Each level of a path. An export makes folders of them.
pub fn bundle_names(path: &str) -> Result<Vec<String>> {
    let name = |name: &str| {
        let name = name.trim();
        if name.chars().count() > LONGEST_NAME || file_name(name) != name || name.parse::<BundleId>().is_ok()
        {
            return Err(Error::invalid(format!(
                "A bundle's name has 1 to {LONGEST_NAME} characters, none of \\ : * ? \" < > |, no dot at either end, \
                 and is unlike an id such as b3 or a device such as NUL. Choose another."
            )));
        }
        Ok(name.into())
    };
    path.trim().trim_matches('/').split('/').map(name).collect()
}

/// Tags are kept in lower case, so that `Crash` and `crash` are one.
pub fn retagged(tags: &BTreeSet<String>, add: &[String], remove: &[String]) -> Result<BTreeSet<String>> {
    let remove: BTreeSet<String> = remove.iter().map(|tag| folded(tag)).collect();
    let kept = tags.iter().filter(|tag| !remove.contains(*tag)).cloned();
    let tags: BTreeSet<String> = kept.chain(add.iter().map(|tag| folded(tag))).collect();
    let is_fit =
        |tag: &String| (1..=LONGEST_NAME).contains(&tag.chars().count()) && !tag.contains(char::is_control);
    if tags.len() > MOST_TAGS || !tags.iter().all(is_fit) {
        return Err(Error::invalid(format!(
            "An item takes {MOST_TAGS} tags of 1 to {LONGEST_NAME} characters, so nothing was changed. Use fewer or shorter ones."
        )));
    }
    Ok(tags)
}
