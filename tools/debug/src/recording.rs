//! Recording the screen.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{Phone, Reply, Result, host, tool};

/// What every version of Android allows.
const DEFAULT_SECONDS: u32 = 180;

#[derive(Deserialize, JsonSchema)]
struct StartRecording {
    /// When the video ends by itself (default 180; at most 180 before Android 14, and 1800 from then)
    #[schemars(range(min = 1))]
    max_seconds: Option<u32>,
}

/// Start recording the screen, without sound. Other tools work meanwhile; `stop_recording` saves the video.
#[tool(
    read,
    uses(screen, library),
    unlisted,
    keywords = "record, video, begin, screencast, film, capture, screen recording"
)]
fn start_recording(_: &Phone, StartRecording { max_seconds }: StartRecording) -> Result<Reply> {
    let seconds = host::recorder::start(max_seconds.unwrap_or(DEFAULT_SECONDS))?;
    Ok(Reply::text(format!("Recording, for up to {seconds} s. `stop_recording` saves the video.")))
}

/// Stop recording the screen, and save the video in the library.
#[tool(
    read,
    uses(screen, library),
    unlisted,
    timeout_ms = 30 * 60_000,
    keywords = "end, video, screencast, finish, screen recording"
)]
fn stop_recording(_: &Phone) -> Result<Reply> {
    Ok(Reply::text(format!("Saved as {}", host::recorder::finish()?)))
}
