//! The known screens, and the taps that lead between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use serde::{Deserialize, Serialize};
use tapgate_host_api::text::quoted;
use tapgate_recognition::{FITTED, Signature};

use crate::control::{Name, Trace};
use crate::dialogs::Dismissal;

/// A menu has about this many rows. More are the items of a feed.
const MOST_EDGES: usize = 40;

/// An edge that fails this often in a row is dropped. Until then, a detour of a few taps is preferred to it.
const MOST_FAILURES: u32 = 3;
const TAPS_A_FAILURE_COSTS: u32 = 4;

/// Any way that can be taken unasked is preferred to one that cannot.
const TAPS_A_STOP_COSTS: u32 = 1000;

/// A long page of settings has about this many rows.
const MOST_CONTROLS: usize = 96;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: String,
    pub signature: Signature,
    pub edges: Vec<Edge>,
    /// Days since 1970.
    pub last_seen: u64,
    /// Hashes of the labels of its steady controls, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub to: String,
    /// Absent where the two are one page, scrolled.
    pub tap: Option<Trace>,
    pub failures: u32,
    /// Nothing showed that the tap only navigates, so it is left to the caller.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// The tap left a screen that had just been typed on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub submits: bool,
    /// Kept for a button or a tab, whose words are the app's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
}

/// Each edge, with the screen that it starts on.
pub type Route<'a> = Vec<(&'a Place, &'a Edge)>;

/// By id.
#[derive(Default)]
pub struct Map(pub BTreeMap<String, Place>);

impl Place {
    pub fn new(signature: Signature) -> Self {
        Self {
            id: signature.id(),
            signature,
            edges: Vec::new(),
            last_seen: 0,
            controls: Vec::new(),
            dismissal: None,
        }
    }

    pub fn name(&self) -> String {
        self.signature.title.as_deref().map_or_else(|| format!("the untitled screen {}", self.id), quoted)
    }

    pub fn visit(&mut self, capture: &Signature, controls: &[u32]) {
        self.signature.learn(capture);
        for control in controls {
            if !self.controls.contains(control) {
                self.controls.push(*control);
            }
        }
        self.controls.drain(..self.controls.len().saturating_sub(MOST_CONTROLS));
    }

    /// The tap has just led along this edge, and so not to wherever else it once did.
    pub fn learn(&mut self, edge: Edge) {
        let known = self.edges.extract_if(.., |known| (known.tap, &known.to) == (edge.tap, &edge.to)).last();
        if let Some(tap) = edge.tap {
            self.demote(tap);
        }
        // A row that has led there without any typing does not need it.
        let edge = known.filter(|_| edge.submits).map_or(edge, |known| Edge { failures: 0, ..known });
        if edge.to != self.id {
            self.edges.insert(0, edge);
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
        FITTED.closest(signature, self.0.values().map(|place| (place, &place.signature)))
    }

    /// The cheapest way to any of `goals`.
    pub fn route<'a>(&'a self, from: &'a Place, goals: &[&Place]) -> Option<Route<'a>> {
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
                    let price = 1
                        + edge.failures.min(MOST_FAILURES) * TAPS_A_FAILURE_COSTS
                        + u32::from(edge.by_hand) * TAPS_A_STOP_COSTS;
                    waiting.push(Reverse((cost + price, reached.len())));
                    reached.push((next, Some((index, edge))));
                }
            }
        }
        None
    }
}
