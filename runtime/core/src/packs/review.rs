//! A pack in plain words, for its owner to decide on.

use serde::{Deserialize, Serialize};

use tapgate_home::Version;
use tapgate_shared::manifest::{Entry, Manifest};

use super::{Packs, entries_of, public_name};
use crate::call::Kind;
use crate::capabilities::{powers, warnings};
use crate::policy::{Origin, Policy};
use crate::text::quoted;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackSummary {
    pub name: String,
    /// Of the version that serves, or else of the one that waits.
    pub version: String,
    pub digest: String,
    pub description: String,
    pub state: PackState,
    pub enabled: bool,
    /// The version of an upgrade that waits for approval.
    pub upgrade: Option<String>,
    /// The minisign key that the name is bound to.
    pub publisher: Option<String>,
    /// Whether it is told of every action, if it has an observer.
    pub observes: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackState {
    Bundled,
    Approved,
    Waiting,
}

/// The version that waits, or else the one that serves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackReview {
    pub summary: PackSummary,
    pub version: String,
    pub digest: String,
    pub description: String,
    pub source: String,
    pub publisher: String,
    pub has_observer: bool,
    pub items: Vec<ReviewItem>,
    pub warnings: Vec<String>,
    /// How it differs from the version that was approved before, if one was.
    pub changes: Option<Vec<String>>,
    /// The version that a rollback would bring back.
    pub previous: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewItem {
    /// Such as `write tool notes_add (deny until you permit it)`.
    pub heading: String,
    pub description: String,
    /// Its arguments' schema, all of which a model reads.
    pub arguments: Vec<String>,
    pub may: Vec<String>,
}

impl Packs {
    pub fn list(&self) -> Vec<PackSummary> {
        let tables = self.tables();
        let bundled = self.bundled.iter().map(|pack| &pack.manifest.name);
        let installed = tables.packs.keys().filter(|name| self.bundled(name).is_none());
        bundled.chain(installed).filter_map(|name| self.summary(name).ok()).collect()
    }

    pub(super) fn summary(&self, name: &str) -> Result<PackSummary> {
        let row = self.row(name)?;
        let (manifest, origin, digest) =
            self.code_of(name, row.approved.as_ref().or(row.waiting.as_ref()))?;
        Ok(PackSummary {
            name: name.into(),
            version: manifest.version.clone(),
            digest,
            description: manifest.description.clone(),
            state: match (origin, &row.approved) {
                (Origin::Bundled, _) => PackState::Bundled,
                (_, Some(_)) => PackState::Approved,
                (_, None) => PackState::Waiting,
            },
            enabled: row.enabled,
            upgrade: row
                .approved
                .as_ref()
                .and(row.waiting.as_ref())
                .map(|version| version.manifest.version.clone()),
            publisher: row.publisher.clone(),
            observes: manifest.observer.as_ref().map(|_| row.observes),
        })
    }

    pub fn review(&self, name: &str) -> Result<PackReview> {
        let row = self.row(name)?;
        let shown = row.waiting.as_ref().or(row.approved.as_ref());
        let (manifest, origin, digest) = self.code_of(name, shown)?;
        let earlier =
            row.approved.as_ref().or(row.previous.as_ref()).filter(|earlier| earlier.digest != digest);
        Ok(PackReview {
            summary: self.summary(name)?,
            version: manifest.version.clone(),
            description: manifest.description.clone(),
            source: shown.map_or("bundled with tapgate".into(), |version| quoted(&version.source)),
            publisher: match (shown, &row.publisher) {
                (None, _) => "tapgate".into(),
                (Some(version), Some(key)) if version.signed => {
                    format!("the holder of the minisign key {key}")
                }
                _ => "unknown: it is not signed".into(),
            },
            has_observer: manifest.observer.is_some(),
            items: entries_of(manifest).map(|(kind, entry)| item(&origin, name, kind, entry)).collect(),
            warnings: warnings(&Vec::from_iter(entries_of(manifest).map(|(_, entry)| entry))),
            changes: earlier.map(|earlier| changes(&origin, &earlier.manifest, manifest)),
            previous: row
                .approved
                .as_ref()
                .and(row.previous.as_ref())
                .map(|old| old.manifest.version.clone()),
            digest,
        })
    }

    /// The manifest, origin and digest of the bundled pack of that name, or else of `version`.
    fn code_of<'a>(
        &'a self,
        name: &str,
        version: Option<&'a Version>,
    ) -> Result<(&'a Manifest, Origin, String)> {
        match (self.bundled(name), version) {
            (Some(pack), _) => Ok((&pack.manifest, Origin::Bundled, pack.digest())),
            (None, Some(Version { manifest, digest, .. })) => {
                Ok((manifest, Origin::ThirdParty { digest: digest.clone() }, digest.clone()))
            }
            (None, None) => Err(Error::invalid(format!("This tapgate no longer bundles {name}."))),
        }
    }
}

/// Whether anything in `new` may do what its namesake in `old` could not. Something new counts when it may do
/// what nothing in `old` could.
pub(super) fn asks_for_more(old: &Manifest, new: &Manifest) -> bool {
    entries_of(new).any(|(kind, entry)| {
        let namesake = entries_of(old).find(|(old_kind, old)| *old_kind == kind && old.name == entry.name);
        let before: Vec<String> = match namesake {
            Some((_, old)) if entry.effect > old.effect => return true,
            Some((_, old)) => powers(old),
            None => entries_of(old).flat_map(|(_, old)| powers(old)).collect(),
        };
        powers(entry).iter().any(|power| !before.contains(power))
    })
}

fn item(origin: &Origin, pack: &str, kind: Kind, entry: &Entry) -> ReviewItem {
    let (name, effect) = (public_name(origin, pack, entry), entry.effect);
    let heading = match kind {
        Kind::Tool => format!(
            "{effect} tool {name} (rule: {} until you set one)",
            Policy::default_verdict(origin, entry)
        ),
        Kind::Prompt => format!("prompt {name}"),
        Kind::Resource => format!("resource {}", entry.uri.as_deref().unwrap_or_default()),
        Kind::Observer => format!("observer {name}"),
        Kind::OwnerTool => format!("{effect} tool {name}, for you alone"),
    };
    let mut rest = entry.input_schema.clone();
    let properties =
        rest.shift_remove("properties").and_then(|properties| serde_json::from_value(properties).ok());
    let properties: crate::Arguments = properties.unwrap_or_default();
    rest.retain(|key, value| !(["type", "required"].contains(&key.as_str()) || value.is_boolean()));
    let arguments = properties
        .iter()
        .chain(&rest)
        .map(|(name, schema)| format!("{}: {schema}", quoted(name).trim_matches('"')));
    ReviewItem {
        heading,
        description: entry.description.clone(),
        arguments: arguments.collect(),
        may: powers(entry),
    }
}

fn changes(origin: &Origin, old: &Manifest, new: &Manifest) -> Vec<String> {
    let items = |manifest: &Manifest| -> Vec<(String, ReviewItem)> {
        entries_of(manifest)
            .map(|(kind, entry)| {
                (public_name(origin, &new.name, entry), item(origin, &new.name, kind, entry))
            })
            .collect()
    };
    let (before, after) = (items(old), items(new));
    let mut changes = vec![format!("version {} becomes {}, with other code", old.version, new.version)];
    changes.extend(
        before
            .iter()
            .filter(|(name, _)| !after.iter().any(|(other, _)| other == name))
            .map(|(name, _)| format!("{name} is gone")),
    );
    for (name, item) in &after {
        let Some((_, earlier)) = before.iter().find(|(other, _)| other == name) else {
            changes.push(format!("{name} is new"));
            continue;
        };
        changes
            .extend((earlier.heading != item.heading).then(|| format!("{name} was a {}", earlier.heading)));
        changes.extend(
            item.may
                .iter()
                .filter(|power| !earlier.may.contains(power))
                .map(|power| format!("{name} may now also {power}")),
        );
        changes.extend(
            earlier
                .may
                .iter()
                .filter(|power| !item.may.contains(power))
                .map(|power| format!("{name} may no longer {power}")),
        );
        changes.extend(
            (earlier.description != item.description)
                .then(|| format!("{name} has a new description; it was {}", quoted(&earlier.description))),
        );
        changes
            .extend((earlier.arguments != item.arguments).then(|| format!("{name} takes other arguments")));
    }
    changes.extend(
        asks_for_more(old, new)
            .then(|| "It asks for more than before, so what you permitted it is reset".into()),
    );
    changes
}
