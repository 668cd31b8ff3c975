//! The known screens, and the taps that lead between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use serde::{Deserialize, Serialize};
use tapgate_host_api::text::{closest, folded, quoted};
use tapgate_host_api::{Error, Result};

use crate::control::Trace;
use crate::signature::Signature;

/// A menu has about this many rows. More are the items of a feed.
const MOST_EDGES: usize = 40;

/// An edge that fails this often in a row is dropped. Until then, a detour of a few taps is preferred to it.
const MOST_FAILURES: u32 = 3;
const TAPS_A_FAILURE_COSTS: u32 = 4;

const CANDIDATES_SHOWN: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: String,
    pub signature: Signature,
    pub edges: Vec<Edge>,
    /// Days since 1970.
    pub last_seen: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub to: String,
    /// Absent where the two are one page, scrolled.
    pub tap: Option<Trace>,
    pub failures: u32,
}

/// By id.
#[derive(Default)]
pub struct Map(pub BTreeMap<String, Place>);

impl Place {
    pub fn new(signature: Signature) -> Self {
        Self { id: signature.id(), signature, edges: Vec::new(), last_seen: 0 }
    }

    pub fn name(&self) -> String {
        self.signature.title.as_deref().map_or_else(|| format!("the untitled screen {}", self.id), quoted)
    }

    /// The tap has just led to `to`, and so not to wherever else it once did.
    pub fn learn(&mut self, tap: Option<Trace>, to: &str) {
        self.edges.retain(|edge| edge.tap != tap || edge.to != to);
        if let Some(tap) = tap {
            self.demote(tap);
        }
        if to != self.id {
            self.edges.insert(0, Edge { to: to.into(), tap, failures: 0 });
            self.edges.truncate(MOST_EDGES);
        }
    }

    pub fn demote(&mut self, tap: Trace) {
        for edge in self.edges.iter_mut().filter(|edge| edge.tap == Some(tap)) {
            edge.failures = edge.failures.saturating_add(1);
        }
        self.edges.retain(|edge| edge.failures < MOST_FAILURES);
    }
}

impl Map {
    pub fn locate(&self, signature: &Signature) -> Option<&Place> {
        signature.closest(self.0.values().map(|place| (place, &place.signature)))
    }

    /// The screens of one app that a caller means: by id or title, else by the label that leads there, else by
    /// a part of the title. Of several apps, only the one in front is chosen without being named.
    pub fn named(&self, destination: &str, app: Option<&str>, front: Option<&str>) -> Result<Vec<&Place>> {
        let wanted = folded(destination);
        let in_app = |place: &&Place| app.is_none_or(|app| place.signature.app == app);
        let places = || self.0.values().filter(in_app);
        let titles = || places().filter_map(|place| Some((place.signature.title.as_deref()?, place)));
        let mut found: Vec<&Place> =
            places().filter(|place| place.id == wanted || place.signature.is_titled(&wanted)).collect();
        if found.is_empty() {
            let edges = self.0.values().flat_map(|place| &place.edges);
            let labelled = edges
                .filter(|edge| edge.failures == 0 && edge.tap.is_some_and(|tap| tap.is_labelled(&wanted)));
            found.extend(labelled.filter_map(|edge| self.0.get(&edge.to)).filter(in_app));
        }
        if found.is_empty() {
            found.extend(
                titles().filter(|(title, _)| folded(title).contains(&wanted)).map(|(_, place)| place),
            );
        }
        if found.iter().any(|place| Some(place.signature.app.as_str()) == front) {
            found.retain(|place| Some(place.signature.app.as_str()) == front);
        }
        let list = |places: &[&Place]| {
            let lines = places.iter().take(CANDIDATES_SHOWN);
            lines
                .map(|place| format!("\n{} {} in {}", place.id, place.name(), place.signature.app))
                .collect::<String>()
        };
        let Some(first) = found.first().map(|place| &place.signature) else {
            let like = list(&closest(destination, titles(), 3));
            return Err(Error::failed(format!(
                "No known screen is called {}. Go there once by tapping, and it is learned. `guide` lists the \
                 known ones.{}{like}",
                quoted(destination),
                if like.is_empty() { "" } else { " Closest:" }
            )));
        };
        if found
            .iter()
            .any(|place| (&place.signature.app, &place.signature.title) != (&first.app, &first.title))
        {
            return Err(Error::failed(format!(
                "{} screens match {}. Add `app`, or give one's id as `destination`:{}",
                found.len(),
                quoted(destination),
                list(&found)
            )));
        }
        Ok(found)
    }

    /// The cheapest way to any of `goals`, as each edge with the screen that it starts on.
    pub fn route<'a>(&'a self, from: &'a Place, goals: &[&Place]) -> Option<Vec<(&'a Place, &'a Edge)>> {
        let mut reached: Vec<(&Place, Option<(usize, &Edge)>)> = vec![(from, None)];
        let mut waiting = BinaryHeap::from([Reverse((0, 0))]);
        let mut settled = HashSet::new();
        while let Some(Reverse((cost, index))) = waiting.pop() {
            let place = reached[index].0;
            if goals.iter().any(|goal| goal.id == place.id) {
                let back = std::iter::successors(reached[index].1, |(before, _)| reached[*before].1);
                let mut route: Vec<_> = back.map(|(before, edge)| (reached[before].0, edge)).collect();
                route.reverse();
                return Some(route);
            }
            if settled.insert(&place.id) {
                for (edge, next) in place.edges.iter().filter_map(|edge| Some((edge, self.0.get(&edge.to)?)))
                {
                    let price = 1 + edge.failures.min(MOST_FAILURES) * TAPS_A_FAILURE_COSTS;
                    waiting.push(Reverse((cost + price, reached.len())));
                    reached.push((next, Some((index, edge))));
                }
            }
        }
        None
    }
}
