//! Between the runtime's tools and replies and MCP's.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolResult, ContentBlock, Prompt, PromptArgument, Resource, ResourceContents, Tool, ToolAnnotations,
};
use serde_json::Value;
use tapgate_runtime::content::{BinaryResource, Link, Media, TextResource};
use tapgate_runtime::{Content, Effect, Error, PromptSummary, Reply, Result, ToolSummary};

/// Under this, a result's `_meta` names the job that goes on.
pub(crate) const JOB_KEY: &str = "tapgate/job";

/// Claude Desktop's limit.
const LARGEST_RESULT: usize = 1 << 20;
/// For the message around a result, and the note that it was cut.
const ENVELOPE: usize = 1024;

/// A reply as an MCP client would get it.
pub fn reply_to_json(reply: Reply) -> Value {
    serde_json::json!(result(reply))
}

pub fn reply_from_json(json: Value) -> Result<Reply> {
    reply(
        serde_json::from_value(json)
            .map_err(|error| Error::failed(format!("That is no tool result: {error}.")))?,
    )
}

/// The reply, cut to what a client takes. The tool has run, so that is no error.
pub(crate) fn bounded(Reply { content, structured, is_error }: Reply) -> Reply {
    let size = |piece: &Content| serde_json::json!(block(piece.clone())).to_string().len() + 1;
    let (mut room, mut kept, mut is_cut) = (LARGEST_RESULT - ENVELOPE, Vec::new(), false);
    for mut piece in content {
        let mut needed = size(&piece);
        is_cut |= needed > room;
        while needed > room
            && let Content::Text(text) = &mut piece
            && !text.is_empty()
        {
            // Escapes make a text longer in JSON, so it shrinks in proportion, and a little more.
            text.truncate(
                text.floor_char_boundary((text.len() as f64 * 0.99 * room as f64 / needed as f64) as usize),
            );
            needed = size(&piece);
        }
        if needed <= room {
            room -= needed;
            kept.push(piece);
        }
    }
    let fits = structured.as_ref().is_none_or(|json| json.len() <= room);
    if is_cut || !fits {
        kept.push(Content::Text(
            "(The result is over 1 MiB, and the rest was left out. Ask for less.)".into(),
        ));
    }
    Reply { content: kept, structured: structured.filter(|_| fits), is_error }
}

pub(crate) fn tool(summary: ToolSummary) -> Tool {
    let is_read = summary.effect == Effect::Read;
    let mut annotations = ToolAnnotations::new().read_only(is_read);
    // Any tap can delete or send something. The other hints are true by their defaults, and cost bytes on every turn.
    annotations.destructive_hint = (!is_read).then_some(true);
    Tool::new(summary.name, summary.description, summary.input_schema).with_annotations(annotations)
}

pub(crate) fn prompt(PromptSummary { name, description, input_schema }: PromptSummary) -> Prompt {
    let schema = Value::Object(input_schema);
    let argument = |(name, property): (&String, &Value)| {
        let required =
            schema["required"].as_array().is_some_and(|required| required.iter().any(|other| other == name));
        let mut argument = PromptArgument::new(name).with_required(required);
        argument.description = property["description"].as_str().map(Into::into);
        argument
    };
    Prompt::new(
        name,
        Some(description),
        Some(schema["properties"].as_object().into_iter().flatten().map(argument).collect()),
    )
}

/// What a resource's reply holds, under the URI that was asked for.
pub(crate) fn contents(uri: &str, mime_type: Option<&str>, content: Content) -> ResourceContents {
    let (uri, mime_type) = (uri.to_owned(), Some(mime_type.unwrap_or("text/plain").to_owned()));
    match content {
        Content::Text(text) | Content::Link(Link { uri: text, .. }) => {
            ResourceContents::TextResourceContents { uri, mime_type, text, meta: None }
        }
        Content::Image(Media { mime_type, data }) | Content::Audio(Media { mime_type, data }) => contents(
            &uri,
            None,
            Content::BinaryResource(BinaryResource { uri: uri.clone(), mime_type: Some(mime_type), data }),
        ),
        Content::TextResource(TextResource { uri, mime_type, text }) => {
            ResourceContents::TextResourceContents { uri, mime_type, text, meta: None }
        }
        Content::BinaryResource(BinaryResource { uri, mime_type, data }) => {
            ResourceContents::BlobResourceContents {
                uri,
                mime_type,
                blob: BASE64_STANDARD.encode(data),
                meta: None,
            }
        }
    }
}

pub(crate) fn result(Reply { content, structured, is_error }: Reply) -> CallToolResult {
    let content = content.into_iter().map(block).collect();
    let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = structured.and_then(|json| serde_json::from_str(&json).ok());
    result
}

/// As [`result`], naming the job that goes on, so that a program need not read the text for it.
pub(crate) fn result_so_far(reply: Reply, job: Option<String>) -> CallToolResult {
    let mut result = result(reply);
    result.meta =
        job.map(|job| rmcp::model::MetaObject([(JOB_KEY.into(), job.into())].into_iter().collect()));
    result
}

pub(crate) fn reply(result: CallToolResult) -> Result<Reply> {
    Ok(Reply {
        content: result.content.into_iter().map(content).collect::<Result<_>>()?,
        structured: result.structured_content.as_ref().map(Value::to_string),
        is_error: result.is_error == Some(true),
    })
}

pub(crate) fn block(content: Content) -> ContentBlock {
    let encode = |data: Vec<u8>| BASE64_STANDARD.encode(data);
    match content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Image(Media { mime_type, data }) => ContentBlock::image(encode(data), mime_type),
        Content::Audio(Media { mime_type, data }) => ContentBlock::audio(encode(data), mime_type),
        Content::Link(Link { uri, name, description, mime_type }) => {
            let mut link = Resource::new(uri, name);
            (link.description, link.mime_type) = (description, mime_type);
            ContentBlock::resource_link(link)
        }
        resource @ (Content::TextResource(_) | Content::BinaryResource(_)) => {
            ContentBlock::resource(contents("", None, resource))
        }
    }
}

fn content(block: ContentBlock) -> Result<Content> {
    let decode = |data: String| {
        BASE64_STANDARD
            .decode(data)
            .map_err(|error| Error::failed(format!("A result holds broken base64: {error}.")))
    };
    let unknown = || Content::Text("(Content of a kind that tapgate does not know.)".into());
    Ok(match block {
        ContentBlock::Text(text) => Content::Text(text.text),
        ContentBlock::Image(image) => {
            Content::Image(Media { mime_type: image.mime_type, data: decode(image.data)? })
        }
        ContentBlock::Audio(audio) => {
            Content::Audio(Media { mime_type: audio.mime_type, data: decode(audio.data)? })
        }
        ContentBlock::ResourceLink(Resource { uri, name, description, mime_type, .. }) => {
            Content::Link(Link { uri, name, description, mime_type })
        }
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, mime_type, text, .. } => {
                Content::TextResource(TextResource { uri, mime_type, text })
            }
            ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
                Content::BinaryResource(BinaryResource { uri, mime_type, data: decode(blob)? })
            }
            _ => unknown(),
        },
        _ => unknown(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_kind_of_content_survives_the_round_trip() {
        let content = json!([
            {"type": "text", "text": "hello"},
            {"type": "image", "data": "AQID", "mimeType": "image/png"},
            {"type": "audio", "data": "BAUG", "mimeType": "audio/wav"},
            {"type": "resource_link", "uri": "tapgate://a", "name": "a", "mimeType": "text/plain"},
            {"type": "resource", "resource": {"uri": "tapgate://b", "text": "b"}},
            {"type": "resource", "resource": {"uri": "tapgate://c", "blob": "Bw=="}},
        ]);
        let result = json!({"content": content, "structuredContent": {"n": 1}, "isError": true});
        let again = reply_to_json(reply_from_json(result.clone()).unwrap());
        for key in ["content", "structuredContent", "isError"] {
            assert_eq!(again[key], result[key]);
        }
    }
}
