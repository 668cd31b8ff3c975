//! The requests that wait for the owner, how the owner and the waiting client hear of them, and the yeses that hold
//! for a session. It does not know what is asked about, or why.

mod approvals;
mod grants;
mod notifier;
mod tracker;

pub use approvals::{Answer, Approvals, Approver, Request};
pub use grants::{Grant, Grants, Scope};
pub use notifier::problem as notifier_problem;
pub use tracker::{Progress, Status, Tracker};
