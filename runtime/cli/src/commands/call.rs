//! A tool's result on a terminal.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tapgate_owner::McpReply;
use tapgate_runtime::{Content, Reply};

use crate::arguments::Format;
use crate::output::{print, show};

/// Prints an MCP result, and says whether the tool succeeded.
pub fn report(result: &McpReply, picture_file: Option<&Path>, format: Format) -> Result<bool> {
    let reply = result.to_reply()?;
    show(format, result, |_| describe(&reply, picture_file.is_some()))?;
    if let Some(path) = picture_file.filter(|_| !reply.is_error) {
        save_picture(&reply, path)?;
        if !format.json {
            print(&format!("Saved {}", path.display()))?;
        }
    }
    Ok(!reply.is_error)
}

/// Saves the reply's last picture.
pub fn save_picture(reply: &Reply, path: &Path) -> Result<()> {
    let mut pictures = reply.content.iter().filter_map(|content| match content {
        Content::Image(media) => Some(&media.data),
        _ => None,
    });
    let picture = pictures.next_back();
    ensure!(picture.is_some(), "The result has no picture to save. Leave out `--output`.");
    picture
        .map_or(Ok(()), |data| std::fs::write(path, data))
        .with_context(|| format!("Cannot write {}", path.display()))
}

fn describe(reply: &Reply, saves_picture: bool) -> String {
    let lines = reply.content.iter().filter_map(|content| {
        Some(match content {
            Content::Text(text) => text.clone(),
            Content::Image(_) if saves_picture => return None,
            Content::Image(media) => {
                format!("({}, {} KB; `--output FILE` saves it)", media.mime_type, media.data.len() / 1000)
            }
            Content::Audio(media) => format!("({}; `--json` prints it)", media.mime_type),
            Content::Link(link) => format!("{}: {}", link.name, link.uri),
            Content::TextResource(resource) => format!("{}:\n{}", resource.uri, resource.text),
            Content::BinaryResource(resource) => format!("({}; `--json` prints it)", resource.uri),
        })
    });
    lines.collect::<Vec<_>>().join("\n")
}
