//! Where things are kept in the phone's part of the pack's state.
//!
//! | Key | Holds |
//! |---|---|
//! | `screen/APP/KIND/ID` | a [`Place`]. Recognising a screen reads only those of its app and kind |
//! | `annotate/APP/HASH` | a note. The host hands these to the observer when it shows that app |
//! | `routine/NAME` | a routine |
//! | `totals` | [`Totals`] |

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::{Result, host};

use crate::map::{Map, Place};
use crate::signature::Signature;

pub const SCREENS: &str = "screen/";
pub const NOTES: &str = "annotate/";
pub const ROUTINES: &str = "routine/";

/// At under 1 KB each, several phones fit in the pack's quota. Past it, the tenth seen longest ago goes.
const MOST_SCREENS: usize = 8000;

/// An untitled feed makes a new screen of each capture. This bounds the cost of recognising one.
const MOST_OF_A_KIND: usize = 64;

const SECONDS_A_DAY: u64 = 86_400;

#[derive(Serialize, Deserialize)]
pub struct Totals {
    screens: usize,
    /// Tells this phone from the session's others, since a pack is not told which phone it is on.
    pub phone: u64,
}

pub type Change = (String, Option<Vec<u8>>);

impl Totals {
    pub fn load() -> Result<Self> {
        if let Some(totals) = state::get(Scope::Device, "totals")? {
            return Ok(totals);
        }
        let totals = Self { screens: 0, phone: now().as_nanos() as u64 };
        state::set(Scope::Device, "totals", &totals).map(|()| totals)
    }
}

pub fn map() -> Result<Map> {
    let places = state::scan::<Place>(Scope::Device, SCREENS)?;
    Ok(Map(places.into_iter().map(|(_, place)| (place.id.clone(), place)).collect()))
}

pub fn key(place: &Place) -> String {
    kind_prefix(&place.signature) + &place.id
}

/// The known screen that this is, which is added to the map if there is none.
pub fn visit(signature: &Signature) -> Result<Place> {
    let today = now().as_secs() / SECONDS_A_DAY;
    let known = state::scan::<Place>(Scope::Device, &kind_prefix(signature))?;
    if let Some(place) = signature.closest(known.iter().map(|(_, place)| (place, &place.signature))) {
        let seen = Place { last_seen: today, ..place.clone() };
        return if seen == *place { Ok(seen) } else { save(&seen).map(|()| seen) };
    }
    let place = Place { last_seen: today, ..Place::new(signature.clone()) };
    let mut totals = Totals::load()?;
    let least_used = known.iter().min_by_key(|(_, place)| (!place.edges.is_empty(), place.last_seen));
    let replaced = least_used.filter(|_| known.len() >= MOST_OF_A_KIND).map(|(key, _)| (key.clone(), None));
    totals.screens += usize::from(replaced.is_none());
    if totals.screens > MOST_SCREENS {
        totals.screens = recount(MOST_SCREENS - MOST_SCREENS / 10)? + 1;
    }
    let changes = replaced.into_iter().chain([put(key(&place), &place), put("totals".into(), &totals)]);
    host::state::write(Scope::Device, &changes.collect::<Vec<_>>())?;
    Ok(place)
}

/// Edits a screen as it is stored now, unless it has been forgotten.
pub fn update(key: &str, edit: impl FnOnce(&mut Place)) -> Result<()> {
    let Some(stored) = state::get::<Place>(Scope::Device, key)? else { return Ok(()) };
    let mut place = stored.clone();
    edit(&mut place);
    if place == stored { Ok(()) } else { save(&place) }
}

/// Brings the count, and the map if it is past its cap, up to date after the owner's changes.
pub fn tidy() -> Result<()> {
    let totals = Totals { screens: recount(MOST_SCREENS)?, ..Totals::load()? };
    state::set(Scope::Device, "totals", &totals)
}

pub fn put(key: String, value: &impl Serialize) -> Change {
    (key, Some(json!(value).to_string().into_bytes()))
}

fn save(place: &Place) -> Result<()> {
    state::set(Scope::Device, &key(place), place)
}

/// Keeps at most the `most` screens seen last, and says how many there are then.
fn recount(most: usize) -> Result<usize> {
    let mut places = state::scan::<Place>(Scope::Device, SCREENS)?;
    places.sort_by_key(|(_, place)| std::cmp::Reverse(place.last_seen));
    let dropped: Vec<Change> = places.iter().skip(most).map(|(key, _)| (key.clone(), None)).collect();
    host::state::write(Scope::Device, &dropped)?;
    Ok(places.len().min(most))
}

fn kind_prefix(signature: &Signature) -> String {
    format!("{SCREENS}{}/{:08x}/", signature.app, signature.kind)
}

fn now() -> std::time::Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
