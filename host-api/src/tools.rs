//! Calling other tools. Needs `uses(tools)`.

use serde::Serialize;

use crate::{Content, Error, Result, host};

/// The text of the tool's reply. Its refusal or failure is the error.
pub fn call(name: &str, arguments: &impl Serialize) -> Result<String> {
    let arguments = serde_json::to_string(arguments)
        .map_err(|error| Error::invalid(format!("Bad arguments for {name}: {error}.")))?;
    let reply = host::tools::call(name, &arguments)?;
    let texts = reply.content.into_iter().filter_map(|content| match content {
        Content::Text(text) => Some(text),
        _ => None,
    });
    let text = texts.collect::<Vec<_>>().join("\n");
    if reply.is_error { Err(Error::failed(text)) } else { Ok(text) }
}
