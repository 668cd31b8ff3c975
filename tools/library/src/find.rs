//! Searching the library, and reading what it holds.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::library::{self, Bundle, Query};
use tapgate_host_api::host::types::BinaryResource;
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Content, Error, Phone, Reply, Result, resource, tool};

use crate::listing;

const DEFAULT_RESULTS: u32 = 20;
const MOST_RESULTS: u32 = 100;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words that all have to be there; leave out for the latest items
    #[serde(default)]
    query: String,
    /// Only in this bundle: its id, link or path
    bundle: Option<String>,
    /// Only items older than this one, for the next page
    before: Option<String>,
    /// Default 20
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
}

/// Search the saved screenshots, recordings, logs and files by name, tag, app and the text that was on screen.
/// Gives text only, the latest first, each with a tapgate:// link.
#[tool(read, uses(library), unlisted, keywords = "find, earlier, history, captures")]
fn search_library(_: &Phone, Search { query, bundle, before, limit }: Search) -> Result<Reply> {
    let mut lines = Vec::new();
    if bundle.is_none() && before.is_none() {
        let wanted = folded(&query);
        let is_match = |bundle: &&Bundle| wanted.split(' ').all(|word| folded(&bundle.path).contains(word));
        lines.extend(library::bundles()?.iter().filter(is_match).take(DEFAULT_RESULTS as usize).map(line));
    }
    lines.extend(page(Query {
        words: query.clone(),
        bundle,
        before,
        limit: limit.unwrap_or(DEFAULT_RESULTS),
    })?);
    Ok(Reply::text(match (lines.is_empty(), query.trim()) {
        (true, "") => "There are no items. `screenshot {save: true}` adds one.".into(),
        (true, query) => {
            format!("Nothing matches {}. Use fewer words, or none for the latest items.", quoted(query))
        }
        (false, _) => lines.join("\n"),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct OneItem {
    /// Its id (i12) or link
    item: String,
}

/// Get a picture of at most 256 px of a saved screenshot or JPEG file.
#[tool(read, uses(library), unlisted, keywords = "preview, image")]
fn get_thumbnail(_: &Phone, OneItem { item }: OneItem) -> Result<Reply> {
    Ok(Reply::text(library::get_item(&item)?.to_string()).with_jpeg(library::thumbnail(&item)?))
}

#[derive(Deserialize, JsonSchema)]
struct Linked {
    id: String,
}

/// A screenshot, recording, log or file in the library.
#[resource(uri = "tapgate://items/{id}", uses(library))]
fn library_item(_: &Phone, Linked { id }: Linked) -> Result<Reply> {
    let (item, data) = (library::get_item(&id)?, library::read_item(&id)?);
    let is_whole = data.len() as u64 == item.size;
    let too_large = format!("{item}\nIt is too large to read whole. `export_items` copies it to a folder.");
    let mime_type = match item.name.to_lowercase().rsplit('.').next() {
        _ if ["log", "crash", "tree"].contains(&item.kind.as_str()) => None,
        Some("txt" | "log" | "json" | "xml" | "md" | "csv") => None,
        Some("jpg" | "jpeg") => Some("image/jpeg".into()),
        Some("png") => Some("image/png".into()),
        Some("mp4") => Some("video/mp4".into()),
        _ => Some("application/octet-stream".into()),
    };
    Ok(match mime_type {
        None if is_whole => Reply::text(String::from_utf8_lossy(&data)),
        None => Reply::text(format!("{too_large} It begins:\n{}", String::from_utf8_lossy(&data))),
        Some(_) if !is_whole => Reply::text(too_large),
        Some(_) => Reply {
            content: vec![Content::BinaryResource(BinaryResource { uri: item.link, mime_type, data })],
            ..Reply::text("")
        },
    })
}

/// A bundle in the library, with the bundles and items in it.
#[resource(uri = "tapgate://bundles/{id}", mime_type = "text/plain", uses(library))]
fn library_bundle(_: &Phone, Linked { id }: Linked) -> Result<Reply> {
    let (bundles, link) = (library::bundles()?, format!("tapgate://bundles/{id}"));
    let bundle = bundles.iter().find(|bundle| bundle.link == link).ok_or_else(|| {
        Error::invalid(format!("The library has no bundle {}. `search_library` lists them.", quoted(&id)))
    })?;
    let inner = bundles.iter().filter(|inner| inner.path.starts_with(&format!("{}/", bundle.path)));
    let items = page(Query { words: String::new(), bundle: Some(link), before: None, limit: MOST_RESULTS })?;
    Ok(Reply::text(listing(line(bundle), inner.map(line).chain(items))))
}

/// A line for each item, and one that says how to get more if there are.
fn page(query: Query) -> Result<Vec<String>> {
    let limit = query.limit as usize;
    let items = library::search(&Query { limit: query.limit + 1, ..query })?;
    let mut lines: Vec<String> = items.iter().take(limit).map(ToString::to_string).collect();
    if items.len() > limit {
        lines.push(format!(
            "There are more: call `search_library` with `before` {}.",
            quoted(&items[limit - 1].link)
        ));
    }
    Ok(lines)
}

fn line(bundle: &Bundle) -> String {
    format!("{} bundle {}", bundle.link, quoted(&bundle.path))
}
