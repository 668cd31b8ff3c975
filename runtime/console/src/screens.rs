//! The phones' screens as they change. One stream carries them all, since a browser allows a site six connections.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{Stream, stream};
use serde_json::{Value, json};
use tapgate_runtime::{AdbAccess, Runtime, View, Watcher};

/// Far more than fit on a page.
const MOST_PHONES: usize = 256;

/// A line of JSON for each picture, or for why there is none.
pub(crate) fn follow(
    runtime: &Runtime,
    adb: &AdbAccess,
    devices: Vec<String>,
) -> impl Stream<Item = String> + use<> {
    stream::select_all(devices.into_iter().take(MOST_PHONES).map(|device| {
        let state = (Watcher::new(&device), device, runtime.clone(), adb.clone());
        Box::pin(stream::unfold(state, |(mut watcher, device, runtime, adb)| async move {
            let mut line = match watcher.next(|| runtime.phones(&adb)).await {
                Ok(view) => frame(&view),
                Err(error) => json!({"problem": error.to_string(), "is_silent": error.is_unreachable()}),
            };
            line["device"] = device.as_str().into();
            Some((format!("{line}\n"), (watcher, device, runtime, adb)))
        }))
    }))
}

/// The marks arrive with their picture.
pub(crate) fn frame(view: &View) -> Value {
    json!({"view": view, "jpeg": BASE64_STANDARD.encode(&view.jpeg)})
}
