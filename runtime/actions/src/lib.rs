//! What an input would do on a screen: whose rules bind it, whether it may spend money, how to say it to the owner,
//! and whether the screen is still the one that they were shown. Pure. Knows no rules, calls or phones.

mod action;
mod buttons;
mod money;
mod plan;
mod step;
#[cfg(test)]
mod tests;
mod unchanged;
mod wording;

pub use action::{Action, Risk};
pub use plan::Plan;
pub use step::Step;
pub use unchanged::is_same_screen;
pub use wording::{described, shown};
