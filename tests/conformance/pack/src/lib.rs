//! The tools, prompts and resources that the MCP conformance suite expects a server to have.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::report;
use tapgate_host_api::host::types::{BinaryResource, Media, TextResource};
use tapgate_host_api::{Content, Error, Phone, Reply, Result, pack, prompt, resource, tool};

pack!(
    name: "test",
    tools: [
        simple_text, image_content, audio_content, embedded_resource, multiple_content_types, error_handling,
        tool_with_progress, logging_tool, elicitation, streaming_elicitation, input_required_result_elicitation,
        input_required_result_request_state, input_required_result_tampered_state,
    ],
    prompts: [simple_prompt, prompt_with_arguments, prompt_with_embedded_resource, prompt_with_image],
    resources: [static_text, static_binary, template],
);

/// One red pixel.
const PNG: &[u8] = include_bytes!("pixel.png");

/// A moment of silence.
const WAV: &[u8] = include_bytes!("silence.wav");

/// Answer with text.
#[tool(read)]
fn simple_text(_: &Phone) -> Result<Reply> {
    Ok(Reply::text("This is a simple text response for testing."))
}

/// Answer with a picture.
#[tool(read)]
fn image_content(_: &Phone) -> Result<Reply> {
    reply([image()])
}

/// Answer with a sound.
#[tool(read)]
fn audio_content(_: &Phone) -> Result<Reply> {
    reply([Content::Audio(Media { mime_type: "audio/wav".into(), data: WAV.into() })])
}

/// Answer with a resource.
#[tool(read)]
fn embedded_resource(_: &Phone) -> Result<Reply> {
    reply([embedded("test://embedded-resource")])
}

/// Answer with text, a picture and a resource.
#[tool(read)]
fn multiple_content_types(_: &Phone) -> Result<Reply> {
    reply([Content::Text("Three kinds:".into()), image(), embedded("test://mixed-content-resource")])
}

/// Fail.
#[tool(read)]
fn error_handling(_: &Phone) -> Result<Reply> {
    Err(Error::failed("This tool always fails."))
}

/// Report progress three times.
#[tool(read)]
fn tool_with_progress(_: &Phone) -> Result<Reply> {
    for done in [0, 50, 100] {
        report::progress(done, Some(100), "");
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(Reply::text("Done."))
}

/// Write to the pack's log, which no client sees.
#[tool(read)]
fn logging_tool(_: &Phone) -> Result<Reply> {
    eprintln!("A line for the log.");
    Ok(Reply::text("Logged."))
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    message: String,
}

/// Repeat a message, once the owner has said yes.
#[tool(read)]
fn elicitation(_: &Phone, Message { message }: Message) -> Result<Reply> {
    Ok(Reply::text(message))
}

/// The only question that tapgate puts to a client is for the owner's leave, so the test gives these the rule `ask`.
macro_rules! asking {
    ($($name:ident),*) => {$(
        /// ToolResult, once the owner has said yes.
        #[tool(read)]
        fn $name(_: &Phone) -> Result<Reply> {
            Ok(Reply::text("Allowed."))
        }
    )*};
}

asking!(
    streaming_elicitation,
    input_required_result_elicitation,
    input_required_result_request_state,
    input_required_result_tampered_state
);

/// A prompt with no arguments.
#[prompt]
fn simple_prompt(_: &Phone) -> Result<Reply> {
    Ok(Reply::text("This is a simple prompt for testing."))
}

#[derive(Deserialize, JsonSchema)]
struct Pair {
    /// The first argument
    arg1: String,
    /// The second argument
    arg2: String,
}

/// A prompt that repeats its arguments.
#[prompt]
fn prompt_with_arguments(_: &Phone, Pair { arg1, arg2 }: Pair) -> Result<Reply> {
    Ok(Reply::text(format!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'")))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Embed {
    /// The address to give the resource
    resource_uri: String,
}

/// A prompt that holds a resource.
#[prompt]
fn prompt_with_embedded_resource(_: &Phone, Embed { resource_uri }: Embed) -> Result<Reply> {
    reply([embedded(&resource_uri), Content::Text("Summarise the resource.".into())])
}

/// A prompt that holds a picture.
#[prompt]
fn prompt_with_image(_: &Phone) -> Result<Reply> {
    reply([image(), Content::Text("Describe the picture.".into())])
}

/// A text.
#[resource(uri = "test://static-text", mime_type = "text/plain")]
fn static_text(_: &Phone) -> Result<Reply> {
    Ok(Reply::text("This is the content of the static text resource."))
}

/// A picture.
#[resource(uri = "test://static-binary", mime_type = "image/png")]
fn static_binary(_: &Phone) -> Result<Reply> {
    let (uri, mime_type) = ("test://static-binary".into(), Some("image/png".into()));
    reply([Content::BinaryResource(BinaryResource { uri, mime_type, data: PNG.into() })])
}

#[derive(Deserialize, JsonSchema)]
struct Record {
    id: String,
}

/// A text for any id.
#[resource(uri = "test://template/{id}/data", mime_type = "text/plain")]
fn template(_: &Phone, Record { id }: Record) -> Result<Reply> {
    Ok(Reply::text(format!("Data for ID: {id}")))
}

fn reply(content: impl Into<Vec<Content>>) -> Result<Reply> {
    Ok(Reply { content: content.into(), structured: None, is_error: false })
}

fn image() -> Content {
    Content::Image(Media { mime_type: "image/png".into(), data: PNG.into() })
}

fn embedded(uri: &str) -> Content {
    let (mime_type, text) = (Some("text/plain".into()), "An embedded text.".into());
    Content::TextResource(TextResource { uri: uri.into(), mime_type, text })
}
