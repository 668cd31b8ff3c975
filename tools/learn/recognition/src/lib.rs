//! Telling which screen a capture shows.
//!
//! A capture becomes a [`Signature`]: sets of short hashes, one for each part of the screen. A [`Model`] weighs how far
//! each part is from that of a known screen. `cargo xtask fit` writes the weights.

mod marks;
mod model;
pub mod page;
mod parts;
mod saved;
mod shape;
mod signature;
mod weights;

pub use marks::hash;
pub use model::{DOUBTS, Distances, Model};
pub use parts::PARTS;
pub use saved::Saved;
pub use shape::Shape;
pub use signature::Signature;
pub use weights::FITTED;
