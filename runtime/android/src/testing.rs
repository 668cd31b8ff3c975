//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::Rect;

/// The same cases on every run, and no files left behind.
pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn rect(left: i32, top: i32, right: i32, bottom: i32) -> Rect {
    Rect { left, top, right, bottom }
}
