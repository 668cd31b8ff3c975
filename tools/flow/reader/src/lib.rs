//! Reads Maestro's flows and workspaces as Maestro does, and says what is wrong with them by file and line. It does no
//! I/O, so the command line checks a suite with the same code that the flow pack runs it with.

mod commands;
mod export;
mod fields;
mod flow;
mod gestures;
pub mod journal;
mod model;
pub mod paths;
mod selector;
mod unsupported;
mod workspace;
mod yaml;

pub use export::{from_routine, routine_app};
pub use flow::{Files, Findings, Problem, read};
pub use model::*;
pub use unsupported::FAKER;
pub use workspace::Workspace;
