//! From the distances between two signatures to the odds that they are of one screen.

use crate::{PARTS, Signature};

/// What a pair of signatures may lack that would speak for them.
pub const DOUBTS: [&str; 3] =
    ["no title or tab in common", "few labels of the frame in common", "few labels in common"];

/// From 0 to 1. Each part has two: the lesser and the greater of how much has gone and how much is new. Then come
/// the doubts.
pub type Distances = [f32; 2 * PARTS.len() + DOUBTS.len()];

/// A logistic model. No weight is negative, so no difference ever makes two screens more alike.
pub struct Model {
    /// The weighted distance up to which two captures are of one screen.
    pub limit: f32,
    pub weights: Distances,
}

impl Model {
    pub fn weigh(&self, distances: &Distances) -> f32 {
        let pairs = self.weights.iter().zip(distances);
        pairs.map(|(weight, distance)| weight * distance).sum()
    }

    /// How far within the limit `capture` is of the `known` screen. `None` if it shows another.
    pub fn likeness(&self, known: &Signature, capture: &Signature) -> Option<f32> {
        if known.has_no_parts() {
            return known.likeness_as_first_released(capture);
        }
        if known.rules_out(capture) {
            return None;
        }
        Some(self.limit - self.weigh(&known.distances(capture))).filter(|margin| *margin >= 0.0)
    }

    /// The known screen that `capture` shows. One of its own kind goes first, so a store can look at those first.
    pub fn closest<'a, T>(
        &self,
        capture: &Signature,
        known: impl IntoIterator<Item = (T, &'a Signature)>,
    ) -> Option<T> {
        let alike = known.into_iter().filter_map(|(item, known)| {
            Some((known.kind == capture.kind, self.likeness(known, capture)?, item))
        });
        alike.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., item)| item)
    }

    /// For each capture, the id that its screen would get if they were seen in this order.
    pub fn group<'a>(&self, captures: impl IntoIterator<Item = &'a Signature>) -> Vec<String> {
        let mut known: Vec<(String, Signature)> = Vec::new();
        let identify = |capture: &Signature| {
            let found = self.closest(capture, known.iter().map(|(_, screen)| screen).enumerate());
            let place = found.unwrap_or_else(|| {
                known.push((capture.id(), capture.clone()));
                known.len() - 1
            });
            known[place].1.learn(capture);
            known[place].0.clone()
        };
        captures.into_iter().map(identify).collect()
    }
}
