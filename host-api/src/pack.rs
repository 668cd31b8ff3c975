//! From the pack's exports to its tool functions.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::manifest::Entry;
use crate::{Error, Phone, Reply, Result};

/// Exports these `#[tool]`, `#[prompt]`, `#[resource]` and `#[observer]` functions as a pack, and defines
/// `manifest()`. All but `name` may be left out.
#[macro_export]
macro_rules! pack {
    (
        name: $name:literal
        $(, tools: [$($tool:path),* $(,)?])?
        $(, prompts: [$($prompt:path),* $(,)?])?
        $(, resources: [$($resource:path),* $(,)?])?
        $(, observer: $observer:path)?
        $(, owner_tools: [$($owner_tool:path),* $(,)?])?
        $(,)?
    ) => {
        /// What this pack offers.
        pub fn manifest() -> $crate::manifest::Manifest {
            $crate::manifest::Manifest {
                name: $name.into(),
                version: env!("CARGO_PKG_VERSION").into(),
                description: env!("CARGO_PKG_DESCRIPTION").into(),
                tools: vec![$($((<$tool>::EXPORT.describe)()),*)?],
                prompts: vec![$($((<$prompt>::EXPORT.describe)()),*)?],
                resources: vec![$($((<$resource>::EXPORT.describe)()),*)?],
                observer: [$((<$observer>::EXPORT.describe)())?].into_iter().next(),
                owner_tools: vec![$($((<$owner_tool>::EXPORT.describe)()),*)?],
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

                fn call(name: String, arguments: String) -> $crate::Reply {
                    const EXPORTS: &[$crate::Export] = &[
                        $($(<$tool>::EXPORT,)*)?
                        $($(<$prompt>::EXPORT,)*)?
                        $($(<$resource>::EXPORT,)*)?
                        $(<$observer>::EXPORT,)?
                        $($(<$owner_tool>::EXPORT,)*)?
                    ];
                    $crate::call(EXPORTS, &name, &arguments)
                }
            }

            $crate::bindings::export!(Pack);
        };
    };
}

/// What `#[tool]` makes of a function.
#[doc(hidden)]
pub struct Export {
    pub name: &'static str,
    pub describe: fn() -> Entry,
    pub run: fn(&Phone, &str) -> Result<Reply>,
}

#[doc(hidden)]
#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

#[doc(hidden)]
pub fn call(exports: &[Export], name: &str, arguments: &str) -> Reply {
    exports
        .iter()
        .find(|export| export.name == name)
        .ok_or_else(|| Error::invalid(format!("This pack has nothing named {name}.")))
        .and_then(|export| (export.run)(&Phone::new(), arguments))
        .unwrap_or_else(Reply::from)
}

#[doc(hidden)]
pub fn parse_arguments<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| Error::invalid(format!("Bad argument {error}. Correct it and call again.")))
}
