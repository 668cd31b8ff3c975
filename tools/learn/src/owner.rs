//! What `tapgate learned` calls. No client can.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, Phone, Reply, Result, host, tool};
use tapgate_recognition::{FITTED, Signature};

use crate::map::Place;
use crate::notes::Note;
use crate::routine::Routine;
use crate::store::{self, Change, NOTES, ROUTINES, SCREENS, Totals};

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

/// Give a page of what has been learned, as pairs of a key and a value.
#[tool(read, uses(state))]
fn export_entries(_: &Phone, Page { after }: Page) -> Result<Reply> {
    // An older store may need its notes' ids set apart.
    Totals::load()?;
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
    let stored = state::scan::<Note>(Scope::Device, NOTES)?;
    let changes: Vec<Change> = (screens.iter().map(|place| store::put(store::key(place), place)))
        .chain(notes.iter().map(|note| store::put(note.key_among(&stored), note)))
        .chain(routines.iter().map(|routine| store::put(Routine::key(&routine.name), routine)))
        .collect();
    apply(&changes, "Imported")
}

/// Forget a routine, a note, a screen, an app with its routines, or everything.
#[tool(read, uses(state))]
fn forget(_: &Phone, Forget { what }: Forget) -> Result<Reply> {
    // Notes that share an id get their own first.
    Totals::load()?;
    let mut keys = Vec::new();
    for prefix in [SCREENS, NOTES] {
        let stored = state::scan::<IgnoredAny>(Scope::Device, prefix)?.into_iter().map(|(key, _)| key);
        let names =
            |key: &str, what: &str| [key.split('/').nth(1), key.rsplit('/').next()].contains(&Some(what));
        keys.extend(stored.filter(|key| what.as_ref().is_none_or(|what| names(key, what))));
    }
    for (key, routine) in state::scan::<Routine>(Scope::Device, ROUTINES)? {
        let is_meant = |what: &String| key == Routine::key(what) || routine.apps().contains(what.as_str());
        keys.extend(what.as_ref().is_none_or(is_meant).then_some(key));
    }
    if what.is_some() {
        store::cut_off(&keys)?;
    }
    let changes: Vec<Change> = keys.into_iter().map(|key| (key, None)).collect();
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
    let signature = Signature::of_saved(document.parse()?)
        .ok_or_else(|| Error::invalid("It shows nothing. Dump the screen again."))?;
    Ok(Reply::text(json!(signature).to_string()))
}

/// Give each signature the id that its screen would get if they were seen in this order.
#[tool(read)]
fn group_screens(_: &Phone, document: Document) -> Result<Reply> {
    let signatures: Vec<Signature> = document.parse()?;
    Ok(Reply::text(json!(FITTED.group(&signatures)).to_string()))
}

/// Take one step of a routine that is not saved.
#[tool(write, uses(tools, screen, info, state), timeout_ms = 1_800_000)]
fn take_step(phone: &Phone, document: Document) -> Result<Reply> {
    let (routine, arguments, index): (Routine, BTreeMap<String, String>, usize) = document.parse()?;
    crate::live::run(phone, &routine, &arguments, Some(index))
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
