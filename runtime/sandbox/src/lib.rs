//! Loads, limits and calls packs. Knows no ADB or MCP: what a capability does is up to the caller.

mod cache;
mod capabilities;
mod limits;
mod log;
mod pack;
mod pool;
mod reply;
mod ticker;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "pack",
        imports: { default: async | trappable },
        exports: { default: async },
    });
}

/// The types of `wit/`, by interface.
pub use bindings::tapgate::host as wit;
pub use cache::{Cache, digest};
pub use capabilities::*;
pub use limits::{MOST_MEMORY_BYTES, MOST_REPLY_BYTES};
pub use pack::{Fault, Pack, Sandbox};
