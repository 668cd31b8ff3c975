//! What follows from a tool's schema and description: taking arguments as models write them, checking them, listing the
//! schema for clients, and finding the tool by a query. Pure. Knows no calls.

mod checking;
pub mod listing;
mod normalizing;
mod ranking;

use std::sync::OnceLock;

use tapgate_home::Result;
use tapgate_policy::Origin;
use tapgate_shared::manifest::Entry;

pub use checking::validator;
pub use ranking::rank;

/// A tool's arguments.
pub type Arguments = serde_json::Map<String, serde_json::Value>;

/// Compiled at a tool's first call.
pub type Validator = OnceLock<Result<jsonschema::Validator>>;

/// All of a tool that its arguments depend on.
pub struct Signature<'a> {
    pub manifest: &'a Entry,
    pub origin: &'a Origin,
    pub validator: &'a Validator,
}
