//! Short tips about a phone, an app or a screen.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tapgate_host_api::host::observe::Shown;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Content, Error, Phone, Reply, Result, Screen, host, naming, tool};
use tapgate_recognition::{Signature, hash};

use crate::observer::Trail;
use crate::store::{self, Change, NOTES};

/// Notes come back unasked, so they have to stay few and short.
const LONGEST_NOTE: usize = 300;
const MOST_NOTES_EACH: usize = 30;

/// Stands for the app in the keys of notes on the whole phone. No package is called this.
const WHOLE_PHONE: &str = "-";

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub text: String,
    pub app: Option<String>,
    pub screen: Option<Signature>,
}

#[derive(Deserialize, JsonSchema)]
struct Remember {
    /// A short tip, with no personal data
    note: String,
    /// Default: the present screen, or `app` if given
    about: Option<About>,
    app: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum About {
    Screen,
    App,
    Device,
}

/// Keep a tip for later sessions. It comes back in guide, and when its screen is reached.
#[tool(
    write,
    uses(state, screen, info),
    unlisted,
    keywords = "note, memory, hint, learn, write down, next time"
)]
fn remember(phone: &Phone, Remember { note, about, app }: Remember) -> Result<Reply> {
    let present = || {
        Trail::load()?.sign(&phone.screen()?).ok_or_else(|| {
            Error::failed("The screen is off, locked or blank. Give `app`, or `about: \"device\"`.")
        })
    };
    let (app, screen) = match (about, app) {
        (None | Some(About::App), Some(app)) => {
            (Some(naming::choose(&host::info::installed_apps()?, &app)?), None)
        }
        (Some(_), Some(_)) => {
            return Err(Error::invalid("`app` goes only with `about: \"app\"`. Leave one out."));
        }
        (Some(About::Device), None) => (None, None),
        (Some(About::App), None) => (Some(present()?.app), None),
        (None | Some(About::Screen), None) => {
            present().map(|screen| (Some(screen.app.clone()), Some(screen)))?
        }
    };
    let note = Note { text: note.trim().into(), app, screen };
    note.check()?;
    let others = state::scan::<Note>(Scope::Device, &prefix(note.app.as_deref()))?;
    let key = note.key_among(&others);
    if others.iter().filter(|(other, _)| *other != key).count() >= MOST_NOTES_EACH {
        return Err(Error::failed(format!(
            "There are {MOST_NOTES_EACH} notes here already. The owner can drop some with `tapgate learned forget`."
        )));
    }
    let done = format!("Added a note on {}", note.subject());
    host::state::write_undoable(Scope::Device, &[store::put(key, &note)], &done)?;
    Ok(Reply::text(done + "."))
}

/// The notes on a screen that is being shown, and on its app.
pub fn about(Shown { screen, entries }: Shown) -> Reply {
    let shown = std::cell::LazyCell::new(|| Signature::of(&Screen::new(screen)));
    let is_shown = |screen: &Signature| shown.as_ref().is_some_and(|shown| screen.fits(shown));
    let notes = entries.iter().filter_map(|entry| serde_json::from_slice::<Note>(entry).ok());
    let content = notes.filter(|note| note.screen.iter().all(is_shown)).map(|note| Content::Text(note.text));
    Reply { content: content.collect(), structured: None, is_error: false }
}

/// What gives each stored note an id of its own. In version 0.1.0, two apps' notes with the same text shared one.
pub fn part_shared_ids(notes: &[(String, Note)]) -> Vec<Change> {
    let mut ids = BTreeSet::new();
    let sharing = notes.iter().filter(|(key, _)| !ids.insert(key.rsplit('/').next()));
    sharing.flat_map(|(key, note)| [(key.clone(), None), store::put(note.key(), note)]).collect()
}

impl Note {
    /// The key of the same note if that is among `stored`, and otherwise a new one.
    pub fn key_among(&self, stored: &[(String, Self)]) -> String {
        let is_same = |(_, other): &&(String, Self)| {
            let screens = other.screen.as_ref().zip(self.screen.as_ref());
            (&other.app, &other.text) == (&self.app, &self.text)
                && (other.screen == self.screen
                    || screens.is_some_and(|(known, capture)| known.fits(capture)))
        };
        stored.iter().find(is_same).map_or_else(|| self.key(), |(key, _)| key.clone())
    }

    fn key(&self) -> String {
        let screen = self.screen.as_ref().map(Signature::id).unwrap_or_default();
        let identity = format!("{}|{screen}|{}", self.text, prefix(self.app.as_deref()));
        format!("{}{:08x}", prefix(self.app.as_deref()), hash(&identity) >> 32)
    }

    pub fn check(&self) -> Result<()> {
        if folded(&self.text).is_empty() || self.text.chars().count() > LONGEST_NOTE {
            return Err(Error::invalid(format!(
                "A `note` takes 1 to {LONGEST_NOTE} characters. Keep to one tip."
            )));
        }
        Ok(())
    }

    pub fn subject(&self) -> String {
        match (&self.app, &self.screen) {
            (None, _) => "this device".into(),
            (Some(app), None) => app.clone(),
            (Some(app), Some(screen)) => {
                format!("{} in {app}", screen.title.as_deref().map_or("an untitled screen".into(), quoted))
            }
        }
    }
}

fn prefix(app: Option<&str>) -> String {
    format!("{NOTES}{}/", app.unwrap_or(WHOLE_PHONE))
}
