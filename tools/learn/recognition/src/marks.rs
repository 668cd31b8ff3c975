//! Sets of hashes that are too short to give a label back.

use std::collections::BTreeSet;

use tapgate_host_api::Node;
use tapgate_host_api::text::folded;

use crate::page::{without_badge, without_count};

/// Keeping the smallest hashes samples two large sets alike, and bounds what is stored.
const MOST_MARKS: usize = 48;

/// Sorted.
pub(crate) type Marks = Vec<u16>;

/// FNV-1a. What is stored depends on it, so it cannot be the standard library's, which may change.
pub fn hash(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(0xcbf2_9ce4_8422_2325, step)
}

pub(crate) fn mark(text: &str) -> u16 {
    mark_with(text, &[])
}

/// Multiplied once more, since the last bytes reach few of the bits of a hash.
pub(crate) fn mark_with(text: &str, numbers: &[i32]) -> u16 {
    let all = numbers.iter().fold(hash(text), |hash, number| step(hash, number.cast_unsigned().into()));
    (all.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16
}

/// The mark of version 0.1.0.
pub(crate) fn first_mark(text: &str) -> u16 {
    (hash(text) >> 24) as u16
}

/// A label without its numbers, which are content.
pub(crate) fn words(label: &str) -> Option<u16> {
    let letters: String = without_count(label).chars().filter(|sign| sign.is_alphabetic()).collect();
    (!letters.is_empty()).then(|| mark(&folded(&letters)))
}

pub(crate) fn tab_mark(label: &str) -> Option<u16> {
    words(without_badge(label))
}

pub(crate) fn sample(marks: impl IntoIterator<Item = u16>) -> Marks {
    BTreeSet::from_iter(marks).into_iter().take(MOST_MARKS).collect()
}

/// How many of `marks` are in none of `others`.
pub(crate) fn outside(marks: &[u16], others: &[&[u16]]) -> usize {
    marks.iter().filter(|mark| others.iter().all(|other| other.binary_search(mark).is_err())).count()
}

/// The part of all their members that two sets share.
pub(crate) fn shared(a: &[u16], b: &[u16]) -> f64 {
    let only_a = outside(a, &[b]);
    if a.is_empty() && b.is_empty() { 1.0 } else { (a.len() - only_a) as f64 / (b.len() + only_a) as f64 }
}

/// The ids outside lists, and the classes of controls that have none.
pub(crate) fn layout<'a>(nodes: impl Iterator<Item = &'a Node>) -> Marks {
    sample(nodes.filter_map(|node| match node.short_id() {
        "" if node.takes_touches() => Some(first_mark(&node.class)),
        _ => plain_id(node).as_deref().map(first_mark),
    }))
}

/// Without its digits, which number rows. The backgrounds of the system's bars differ between drivers.
pub(crate) fn plain_id(node: &Node) -> Option<String> {
    let id = node.short_id();
    (!["", "statusBarBackground", "navigationBarBackground"].contains(&id))
        .then(|| id.replace(char::is_numeric, ""))
}

fn step(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(0x100_0000_01b3)
}
