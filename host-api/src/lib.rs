//! What a tapgate pack links.
//!
//! ```
//! use schemars::JsonSchema;
//! use serde::Deserialize;
//! use tapgate_host_api::{Observe, Phone, Reply, Result, host, pack, tool};
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct GoBack {
//!     #[serde(default)]
//!     observe: Observe,
//! }
//!
//! /// Press the back key.
//! #[tool(write, uses(input, screen))]
//! fn go_back(phone: &Phone, GoBack { observe }: GoBack) -> Result<Reply> {
//!     phone.act(observe, || {
//!         host::input::key(4, 0)?;
//!         Ok("Went back.".into())
//!     })
//! }
//!
//! pack!(name: "example", tools: [go_back]);
//! # fn main() { assert_eq!(manifest().tools[0].description, "Press the back key."); }
//! ```

mod captions;
mod changes;
mod crashes;
mod elements;
mod geometry;
mod launch;
mod library;
mod lists;
mod matching;
pub mod naming;
mod node;
mod outline;
mod pack;
mod phone;
mod reply;
mod screen;
mod settle;
mod settle_drawn;
pub mod state;
mod targeting;
#[cfg(test)]
mod testing;
pub mod tools;
mod touch;

#[doc(hidden)]
#[allow(unsafe_code, missing_docs, unused_qualifications, clippy::all, reason = "generated bindings")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "pack",
        pub_export_macro: true,
        default_bindings_module: "::tapgate_host_api::bindings",
        additional_derives: [PartialEq, Eq, Hash],
        // These hold floats.
        additional_derives_ignore: ["range", "detail", "extras", "reading"],
    });
}

/// The host's capabilities, as `wit/` defines them.
pub use bindings::tapgate::host;
pub use crashes::CrashWatch;
pub use elements::Element;
pub use geometry::{DEFAULT_PICTURE_SIDE, Space};
pub use host::screen::{Node, Traits};
pub use host::types::{Content, Display, Failure as Error, FailureKind as ErrorKind, Point, Rect, Reply};
pub use lists::List;
pub use matching::{Pattern, Strictness};
pub use outline::Detail;
pub use pack::{Export, NoArguments, call, parse_arguments};
pub use phone::{Observe, Phone};
pub use reply::Result;
pub use screen::Screen;
pub use tapgate_host_api_macros::{observer, prompt, resource, tool};
pub use tapgate_shared::{keys, manifest, private, schema, text};
pub use targeting::{Target, Wanted};
