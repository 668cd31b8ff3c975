//! The names under which the map's places are offered and asked for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tapgate_host_api::text::{closest, folded, quoted};
use tapgate_host_api::{Error, Result};

use crate::control::label_hash;
use crate::map::{Map, Place};

const CANDIDATES_SHOWN: usize = 8;

type Test<'a> = &'a dyn Fn(&Place) -> bool;

/// Screens of one app, any of which will do.
pub struct Destination<'a> {
    pub places: Vec<&'a Place>,
    /// What is wanted is a control on them, and this is the hash of its label.
    pub control: Option<u32>,
}

impl Map {
    /// What a caller means: a screen by its id or title, else by the label that leads there, else a control, else a
    /// screen by a part of its title. Of several apps, only the one in front is chosen without being named.
    pub fn named(
        &self,
        destination: &str,
        app: Option<&str>,
        front: Option<&str>,
    ) -> Result<Destination<'_>> {
        let (wanted, hash) = (folded(destination), label_hash(destination));
        let places = || self.0.values().filter(|place| app.is_none_or(|app| place.signature.app == app));
        let edges = self.0.values().flat_map(|place| &place.edges);
        let labelled =
            edges.filter(|edge| edge.failures == 0 && edge.tap.is_some_and(|tap| tap.is_labelled(&wanted)));
        let led_to: BTreeSet<&String> = labelled.map(|edge| &edge.to).collect();
        let title_has = |place: &Place| {
            place.signature.title.as_ref().is_some_and(|title| folded(title).contains(&wanted))
        };
        let ways: [(Test, Option<u32>); 4] = [
            (&|place| place.id == wanted || place.signature.is_titled(&wanted), None),
            (&|place| led_to.contains(&place.id), None),
            (&|place| place.controls.contains(&hash), Some(hash)),
            (&title_has, None),
        ];
        let Some((fits, control)) = ways.into_iter().find(|(fits, _)| places().any(fits)) else {
            let titles = places().filter_map(|place| Some((place.signature.title.as_deref()?, place)));
            let like = list(&closest(destination, titles, 3));
            return Err(Error::failed(format!(
                "No known screen or control is called {}. Go there once by tapping, and it is learned. `guide` lists \
                 the known screens.{}{like}",
                quoted(destination),
                if like.is_empty() { "" } else { " Closest:" }
            )));
        };
        let mut found: Vec<&Place> = places().filter(|place| fits(place)).collect();
        if found.iter().any(|place| Some(place.signature.app.as_str()) == front) {
            found.retain(|place| Some(place.signature.app.as_str()) == front);
        }
        let differ = |pair: &[&Place]| {
            let (a, b) = (&pair[0].signature, &pair[1].signature);
            a.app != b.app || (control.is_none() && a.title != b.title)
        };
        if found.windows(2).any(differ) {
            return Err(Error::failed(format!(
                "{} screens match {}. Add `app`, or give one's id as `destination`:{}",
                found.len(),
                quoted(destination),
                list(&found)
            )));
        }
        Ok(Destination { places: found, control })
    }

    /// Its title if that names nothing else, and otherwise its id.
    pub fn sole_name<'a>(&self, place: &'a Place) -> &'a str {
        let is_sole = |title: &&str| {
            self.named(title, Some(&place.signature.app), None).is_ok_and(|found| found.places.len() == 1)
        };
        place.signature.title.as_deref().filter(is_sole).unwrap_or(&place.id)
    }

    /// For each app, its titles and tabs. Those that `go_to` reaches by itself come first, and then the latest.
    pub fn names(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut ways_in: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for place in self.0.values() {
            let within_app = place.edges.iter().filter(|edge| {
                self.0.get(&edge.to).is_some_and(|to| to.signature.app == place.signature.app)
            });
            within_app.for_each(|edge| ways_in.entry(&edge.to).or_default().push(edge));
        }
        let ways_to = |place: &Place| ways_in.get(place.id.as_str()).map_or(&[][..], Vec::as_slice);
        let mut places: Vec<&Place> = self.0.values().collect();
        places.sort_by_key(|place| {
            let needs_help = !ways_to(place).is_empty() && ways_to(place).iter().all(|edge| edge.by_hand);
            (needs_help || place.dismissal.is_some(), Reverse((place.last_seen, place.edges.len())))
        });
        let (mut names, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for place in places {
            let (app, plain) =
                (place.signature.app.as_str(), ways_to(place).iter().filter(|edge| !edge.by_hand));
            let labels = plain.filter_map(|edge| edge.name.as_ref()?.label.as_deref());
            for name in place.signature.title.as_deref().into_iter().chain(labels) {
                if seen.insert((app, folded(name))) {
                    names.entry(app).or_default().push(name);
                }
            }
        }
        names
    }
}

fn list(places: &[&Place]) -> String {
    let lines = places.iter().take(CANDIDATES_SHOWN);
    lines.map(|place| format!("\n{} {} in {}", place.id, place.name(), place.signature.app)).collect()
}
