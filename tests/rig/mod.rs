//! Tests on real adb and adbd, and on captures from real phones. `cargo test -- --ignored` runs them.

mod agents;
mod blocks;
mod cases;
mod clients;
mod corpus;
mod drawn;
mod field_faults;
mod helper;
mod learn;
mod media;
mod services;
