//! Where things are kept in the phone's part of the pack's state.
//!
//! | Key | Holds |
//! |---|---|
//! | `screen/APP/KIND/ID` | a [`Place`]. Recognising a screen reads those of its kind first |
//! | `introduce/APP` | the lines that the host adds when it first shows that app |
//! | `annotate/APP/HASH` | a note. The host hands these to the observer when it shows that app |
//! | `routine/NAME` | a routine |
//! | `totals` | [`Totals`] |

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::{Result, host};
use tapgate_recognition::{FITTED, Signature};

use crate::map::{Map, Place};
use crate::moves::Places;
use crate::routine::Routine;
use crate::{notes, offer};

pub const SCREENS: &str = "screen/";
pub const NOTES: &str = "annotate/";
pub const OFFERS: &str = "introduce/";
pub const ROUTINES: &str = "routine/";

/// At about 1.5 KB each, two phones fit in the pack's quota. Past it, the tenth seen longest ago goes.
const MOST_SCREENS: usize = 8000;

/// An untitled feed makes a new screen of each capture. This bounds the cost of recognising one.
const MOST_OF_A_KIND: usize = 64;

const SECONDS_A_DAY: u64 = 86_400;

#[derive(Serialize, Deserialize)]
pub struct Totals {
    screens: usize,
    /// Tells this phone from the session's others, since a pack is not told which phone it is on.
    pub phone: u64,
    /// False in a store of version 0.1.0.
    #[serde(default)]
    is_upgraded: bool,
}

/// The map of the phone of this call.
pub struct Stored;

pub type Change = (String, Option<Vec<u8>>);

impl Totals {
    pub fn load() -> Result<Self> {
        let totals = match state::get::<Self>(Scope::Device, "totals")? {
            Some(totals) if totals.is_upgraded => return Ok(totals),
            Some(totals) => {
                host::state::write(
                    Scope::Device,
                    &notes::part_shared_ids(&state::scan(Scope::Device, NOTES)?),
                )?;
                refresh_offers()?;
                Self { is_upgraded: true, ..totals }
            }
            None => Self { screens: 0, phone: now().as_nanos() as u64, is_upgraded: true },
        };
        state::set(Scope::Device, "totals", &totals).map(|()| totals)
    }
}

pub fn map() -> Result<Map> {
    map_under(SCREENS)
}

pub fn map_of(app: &str) -> Result<Map> {
    map_under(&format!("{SCREENS}{app}/"))
}

pub fn key(place: &Place) -> String {
    kind_prefix(&place.signature) + &place.id
}

impl Places for Stored {
    fn visit(&mut self, signature: &Signature, controls: &[u32]) -> Result<(Place, bool)> {
        let known = state::scan::<Place>(Scope::Device, &kind_prefix(signature))?;
        let stored = match FITTED.closest(signature, known.iter().map(|(_, place)| (place, &place.signature)))
        {
            Some(place) => Some(place.clone()),
            None => map_of(&signature.app)?.locate(signature).cloned(),
        };
        let mut place = stored.clone().unwrap_or_else(|| Place::new(signature.clone()));
        place.last_seen = now().as_secs() / SECONDS_A_DAY;
        place.visit(signature, controls);
        if let Some(stored) = stored {
            return if stored == place { Ok(()) } else { save(&place) }.map(|()| (place, false));
        }
        let mut totals = Totals::load()?;
        let least_used = known.iter().min_by_key(|(_, place)| (!place.edges.is_empty(), place.last_seen));
        let replaced =
            least_used.filter(|_| known.len() >= MOST_OF_A_KIND).map(|(key, _)| (key.clone(), None));
        totals.screens += usize::from(replaced.is_none());
        if totals.screens > MOST_SCREENS {
            totals.screens = recount(MOST_SCREENS - MOST_SCREENS / 10)? + 1;
        }
        let changes = replaced.into_iter().chain([put(key(&place), &place), put("totals".into(), &totals)]);
        host::state::write(Scope::Device, &changes.collect::<Vec<_>>())?;
        Ok((place, true))
    }

    fn update(&mut self, key: &str, edit: impl FnOnce(&mut Place)) -> Result<()> {
        update(key, edit)
    }
}

/// Edits a screen as it is stored now, unless it has been forgotten.
pub fn update(key: &str, edit: impl FnOnce(&mut Place)) -> Result<()> {
    let Some(stored) = state::get::<Place>(Scope::Device, key)? else { return Ok(()) };
    let mut place = stored.clone();
    edit(&mut place);
    if place == stored { Ok(()) } else { save(&place) }
}

/// Drops the edges into the screens with these keys, since an edge may keep a label.
pub fn cut_off(keys: &[String]) -> Result<()> {
    let screens = keys.iter().filter(|key| key.starts_with(SCREENS));
    let ids: BTreeSet<&str> = screens.filter_map(|key| key.rsplit('/').next()).collect();
    for mut place in map()?.0.into_values().filter(|place| !ids.contains(place.id.as_str())) {
        if place.edges.extract_if(.., |edge| ids.contains(edge.to.as_str())).count() > 0 {
            save(&place)?;
        }
    }
    Ok(())
}

/// Brings the count, the offers, and the map if it is past its cap, up to date after the owner's changes.
pub fn tidy() -> Result<()> {
    let totals = Totals { screens: recount(MOST_SCREENS)?, ..Totals::load()? };
    refresh_offers()?;
    state::set(Scope::Device, "totals", &totals)
}

pub fn put(key: String, value: &impl Serialize) -> Change {
    (key, Some(json!(value).to_string().into_bytes()))
}

fn map_under(prefix: &str) -> Result<Map> {
    let places = state::scan::<Place>(Scope::Device, prefix)?;
    Ok(Map(places.into_iter().map(|(_, place)| (place.id.clone(), place)).collect()))
}

fn refresh_offers() -> Result<()> {
    let mut apps = BTreeSet::new();
    for prefix in [SCREENS, OFFERS] {
        let entries = state::scan::<IgnoredAny>(Scope::Device, prefix)?;
        apps.extend(entries.iter().filter_map(|(key, _)| key.split('/').nth(1)).map(String::from));
    }
    for (_, routine) in state::scan::<Routine>(Scope::Device, ROUTINES)? {
        apps.extend(routine.apps().into_iter().map(String::from));
    }
    offer::refresh(apps.iter().map(String::as_str))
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
