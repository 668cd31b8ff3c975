//! What `tapgate learned` calls. No client can.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapgate_host_api::host::screen::{Snapshot, Window, WindowKind};
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Display, Error, Node, Phone, Rect, Reply, Result, Screen, Traits, host, tool};

use crate::map::Place;
use crate::notes::Note;
use crate::routine::Routine;
use crate::signature::Signature;
use crate::store::{self, Change, NOTES, ROUTINES, SCREENS};

/// Keeps a reply, and a write, well within the host's limits.
const PAGE: usize = 500;

#[derive(Deserialize, JsonSchema)]
struct Page {
    after: String,
}

/// JSON, which is kept out of the activity log.
#[derive(Deserialize, JsonSchema)]
struct Document {
    #[schemars(extend("writeOnly" = true))]
    json: String,
}

#[derive(Deserialize)]
struct Learned {
    #[serde(default)]
    screens: Vec<Place>,
    #[serde(default)]
    notes: Vec<Note>,
    #[serde(default)]
    routines: Vec<Routine>,
}

#[derive(Deserialize, JsonSchema)]
struct Forget {
    /// Everything, if it is left out
    what: Option<String>,
}

/// A node of the active window: its parent, its class, id, text, description and hint, its bounds and traits.
type SavedNode = (Option<u32>, [String; 5], [i32; 4], u16);

/// Give a page of what has been learned, as pairs of a key and a value.
#[tool(read, uses(state))]
fn export_entries(_: &Phone, Page { after }: Page) -> Result<Reply> {
    let page = host::state::scan(Scope::Device, "", &after, PAGE as u32)?;
    let entries =
        page.iter().map(|(key, value)| format!("[{},{}]", json!(key), String::from_utf8_lossy(value)));
    Ok(Reply::text(format!("[{}]", entries.collect::<Vec<_>>().join(","))))
}

/// Add screens, notes and routines, in place of any of the same name.
#[tool(read, uses(state))]
fn import_entries(_: &Phone, document: Document) -> Result<Reply> {
    let Learned { screens, notes, routines } = document.parse()?;
    routines.iter().try_for_each(Routine::check)?;
    notes.iter().try_for_each(Note::check)?;
    let changes: Vec<Change> = (screens.iter().map(|place| store::put(store::key(place), place)))
        .chain(notes.iter().map(|note| store::put(note.key(), note)))
        .chain(routines.iter().map(|routine| store::put(Routine::key(&routine.name), routine)))
        .collect();
    apply(&changes, "Imported")
}

/// Forget a routine, a note, a screen, an app or everything.
#[tool(read, uses(state))]
fn forget(_: &Phone, Forget { what }: Forget) -> Result<Reply> {
    let is_meant = |key: &String| match &what {
        None => [SCREENS, NOTES, ROUTINES].iter().any(|prefix| key.starts_with(prefix)),
        Some(what) if key.starts_with(ROUTINES) => *key == Routine::key(what),
        Some(what) => {
            !what.is_empty()
                && [key.split('/').nth(1), key.rsplit_once('/').map(|(_, id)| id)].contains(&Some(what))
        }
    };
    let keys = state::scan::<serde::de::IgnoredAny>(Scope::Device, "")?.into_iter().map(|(key, _)| key);
    let changes: Vec<Change> = keys.filter(is_meant).map(|key| (key, None)).collect();
    match what.filter(|_| changes.is_empty()) {
        Some(what) => Err(Error::invalid(format!(
            "{} is no routine, package, or id of a screen or note. See `tapgate learned list`.",
            quoted(&what)
        ))),
        None => apply(&changes, "Forgot"),
    }
}

/// Give the signature of a saved screen.
#[tool(read)]
fn sign_screen(_: &Phone, document: Document) -> Result<Reply> {
    let (package, bounds, nodes): (String, [i32; 4], Vec<SavedNode>) = document.parse()?;
    let rect = |[left, top, right, bottom]: [i32; 4]| Rect { left, top, right, bottom };
    let nodes = nodes.into_iter().map(|(parent, [class, id, text, description, hint], bounds, traits)| {
        let (bounds, traits) = (rect(bounds), Traits::from_bits_truncate(traits));
        Node { window: 0, parent, ref_: None, class, id, text, description, hint, bounds, traits }
    });
    let bounds = rect(bounds);
    let (width, height) = (bounds.right.unsigned_abs(), bounds.bottom.unsigned_abs());
    let screen = Screen::new(Snapshot {
        display: Display { width, height, rotation: 0, awake: true, locked: false },
        app: None,
        windows: vec![Window {
            kind: WindowKind::Application,
            package,
            title: String::new(),
            bounds,
            active: true,
        }],
        nodes: nodes.collect(),
        toasts: Vec::new(),
        version: 0,
    });
    let signature =
        Signature::of(&screen).ok_or_else(|| Error::invalid("It shows nothing. Dump the screen again."))?;
    Ok(Reply::text(json!(signature).to_string()))
}

/// Give each signature the id that its screen would get if they were seen in this order.
#[tool(read)]
fn group_screens(_: &Phone, document: Document) -> Result<Reply> {
    let signatures: Vec<Signature> = document.parse()?;
    let mut known: Vec<&Signature> = Vec::new();
    let ids = signatures.iter().map(|signature| {
        let first = signature.closest(known.iter().map(|known| (*known, *known)));
        known.extend(first.is_none().then_some(signature));
        first.unwrap_or(signature).id()
    });
    Ok(Reply::text(Value::from_iter(ids).to_string()))
}

/// Take one step of a routine that is not saved.
#[tool(write, uses(tools, screen, info, state), timeout_ms = 1_800_000)]
fn take_step(phone: &Phone, document: Document) -> Result<Reply> {
    let (routine, arguments, index): (Routine, BTreeMap<String, String>, usize) = document.parse()?;
    crate::live::run(phone, &routine, &arguments, index..index + 1)
}

impl Document {
    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).map_err(|error| {
            Error::invalid(format!(
                "That is not what `tapgate learned export` writes: {error}. Export it again."
            ))
        })
    }
}

fn apply(changes: &[Change], verb: &str) -> Result<Reply> {
    changes.chunks(PAGE).try_for_each(|page| host::state::write(Scope::Device, page))?;
    store::tidy()?;
    let count = |prefix: &str| changes.iter().filter(|(key, _)| key.starts_with(prefix)).count();
    let (screens, notes, routines) = (count(SCREENS), count(NOTES), count(ROUTINES));
    Ok(Reply::text(format!("{verb} screens: {screens}, notes: {notes}, routines: {routines}.")))
}
