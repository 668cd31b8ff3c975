//! A pack in plain words, for its owner to decide on.

use serde::{Deserialize, Serialize};
use tapgate_shared::manifest::{Capability, Entry, Manifest};

use super::{entries_of, public_name};
use crate::capabilities::is_read_only_command;
use crate::policy::{Origin, Policy};
use crate::store::Version;
use crate::text::quoted;
use crate::tools::Kind;
use crate::{Effect, Error, Result, Runtime};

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

impl Runtime {
    pub fn packs(&self) -> Vec<PackSummary> {
        let tables = self.tables();
        let bundled = self.packs.bundled.iter().map(|pack| &pack.manifest.name);
        let installed = tables.packs.keys().filter(|name| self.packs.bundled(name).is_none());
        bundled.chain(installed).filter_map(|name| self.pack_summary(name).ok()).collect()
    }

    pub(super) fn pack_summary(&self, name: &str) -> Result<PackSummary> {
        let row = self.pack_row(name)?;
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

    pub fn review_pack(&self, name: &str) -> Result<PackReview> {
        let row = self.pack_row(name)?;
        let shown = row.waiting.as_ref().or(row.approved.as_ref());
        let (manifest, origin, digest) = self.code_of(name, shown)?;
        let earlier =
            row.approved.as_ref().or(row.previous.as_ref()).filter(|earlier| earlier.digest != digest);
        Ok(PackReview {
            summary: self.pack_summary(name)?,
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
            warnings: warnings(manifest),
            changes: earlier.map(|earlier| changes(&origin, &earlier.manifest, manifest)),
            digest,
        })
    }

    /// The manifest, origin and digest of the bundled pack of that name, or else of `version`.
    fn code_of<'a>(
        &'a self,
        name: &str,
        version: Option<&'a Version>,
    ) -> Result<(&'a Manifest, Origin, String)> {
        match (self.packs.bundled(name), version) {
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

fn powers(entry: &Entry) -> Vec<String> {
    let writes = entry.effect == Effect::Write;
    let of = |capability: &Capability| -> Vec<String> {
        let each = |words: &str| {
            entry.scope(*capability).iter().map(|scope| format!("{words} {}", quoted(scope))).collect()
        };
        let power = match (capability, writes) {
            (Capability::Screen, _) => "read the screen and take screenshots",
            (Capability::Info, _) => {
                "read facts about the phone: its apps, battery, properties and processes"
            }
            (Capability::Logs, _) => "read the phone's logs and crashes",
            (Capability::Notifications, _) => "read the notifications",
            (Capability::Input, true) => "tap, swipe, type and press keys",
            (Capability::Apps, true) => "launch and stop apps, and open links",
            (Capability::Clipboard, false) => "read the clipboard",
            (Capability::Clipboard, true) => "read and change the clipboard",
            (Capability::Packages, true) => "install, uninstall and clear apps, and grant them permissions",
            (Capability::Settings, false) => return each("read the setting"),
            (Capability::Settings, true) => return each("read and change the setting"),
            (Capability::Files, false) => return each("read the phone's files in"),
            (Capability::Files, true) => return each("read and add to the phone's files in"),
            (Capability::Library, false) => "read your library of captures, and add captures to it",
            (Capability::Library, true) => {
                "read and change your library of captures, and use the folders that you allowed"
            }
            (Capability::Connect, true) => "attach phones by network address",
            (Capability::Command, _) => {
                let command = |line: &String| match (is_read_only_command(line), writes) {
                    (true, _) => Some(format!("run the read-only command {}", quoted(line))),
                    (false, true) => {
                        Some(format!("run {}, which is full control of the phone", quoted(line)))
                    }
                    (false, false) => None,
                };
                return entry.scope(*capability).iter().filter_map(command).collect();
            }
            (Capability::Tools, false) => "call any read tool that you allow",
            (Capability::Tools, true) => "call any tool that you allow, write tools too",
            (Capability::Observe, _) => "watch every action and the screens around it, once you grant that",
            (Capability::State, _) => "keep data of its own, shared by all of this pack",
            (Capability::Input | Capability::Apps | Capability::Packages | Capability::Connect, false) => {
                return Vec::new();
            }
        };
        vec![power.into()]
    };
    entry.uses.iter().flat_map(of).collect()
}

/// Taken over the whole pack, since one tool can leave what it read in the pack's state for another to send.
fn warnings(manifest: &Manifest) -> Vec<String> {
    use Capability::{
        Apps, Clipboard, Command, Connect, Files, Input, Library, Logs, Notifications, Observe, Packages,
        Screen, Tools,
    };

    let entries = || entries_of(manifest).map(|(_, entry)| entry);
    let writers = || entries().filter(|entry| entry.effect == Effect::Write);
    let uses_any = |entry: &Entry, capabilities: &[Capability]| {
        entry.uses.iter().any(|used| capabilities.contains(used))
    };
    let reads = entries().any(|entry| {
        uses_any(entry, &[Screen, Observe, Notifications, Logs, Clipboard, Files, Library, Tools])
    });
    let sends = writers().any(|entry| uses_any(entry, &[Input, Apps, Tools, Connect, Packages]));
    let controls = writers().any(|entry| entry.scope(Command).iter().any(|line| !is_read_only_command(line)));
    let warnings = [
        (reads && (sends || controls)).then_some(
            "It can both read the screen or other private things and send things out (links, typing). Once you \
             permit its write tools, it could leak what it sees.",
        ),
        controls.then_some("It runs commands that give it full control of the phone, blocked apps included."),
    ];
    warnings.into_iter().flatten().map(Into::into).collect()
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
