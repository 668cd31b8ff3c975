//! What a finger can reach on a screen. The host's spending guard and the packs' outlines, targets, waits and
//! swipes all ask this one model. `docs/reach.md` gives its rules and their limits.
//!
//! Android gives a touch to the frontmost view under the finger that takes touches, whether or not it can be
//! seen. A tree says where the views are, usually in which order they are drawn, and never whether they are
//! opaque. So there are two questions: what takes a touch, and what hides a label.

mod layout;
mod obstacles;
mod opacity;
mod order;
mod rect;
#[cfg(test)]
mod tests;
mod touch;
mod windows;

pub use layout::{Layout, ViewFacts, takes_touches};
pub use rect::Rect;
pub use touch::Blocked;
pub use windows::{WindowFacts, WindowKind};
