//! From the pack's exports to its tool functions.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::manifest::ToolManifest;
use crate::{Error, Phone, Reply, Result};

/// Exports these `#[tool]` functions as a pack, and defines `manifest()`.
#[macro_export]
macro_rules! pack {
    (name: $name:literal, tools: [$($tool:path),* $(,)?] $(,)?) => {
        const TOOLS: &[$crate::Tool] = &[$(<$tool>::TOOL),*];

        /// What this pack offers.
        pub fn manifest() -> $crate::manifest::Manifest {
            $crate::manifest::Manifest {
                name: $name.into(),
                version: env!("CARGO_PKG_VERSION").into(),
                description: env!("CARGO_PKG_DESCRIPTION").into(),
                tools: TOOLS.iter().map(|tool| (tool.describe)()).collect(),
            }
        }

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "generated bindings")]
        const _: () = {
            struct Pack;

            impl $crate::bindings::exports::tapgate::host::provider::Guest for Pack {
                fn describe() -> String {
                    manifest().to_json()
                }

                fn call_tool(name: String, arguments: String) -> $crate::Reply {
                    $crate::call_tool(TOOLS, &name, &arguments)
                }
            }

            $crate::bindings::export!(Pack);
        };
    };
}

/// What `#[tool]` makes of a function.
#[doc(hidden)]
pub struct Tool {
    pub name: &'static str,
    pub describe: fn() -> ToolManifest,
    pub run: fn(&Phone, &str) -> Result<Reply>,
}

#[doc(hidden)]
#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

#[doc(hidden)]
pub fn call_tool(tools: &[Tool], name: &str, arguments: &str) -> Reply {
    tools
        .iter()
        .find(|tool| tool.name == name)
        .ok_or_else(|| Error::invalid(format!("This pack has no tool named {name}.")))
        .and_then(|tool| (tool.run)(&Phone(()), arguments))
        .unwrap_or_else(Reply::from)
}

#[doc(hidden)]
pub fn parse_arguments<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| Error::invalid(format!("Bad argument {error}. Correct it and call again.")))
}
