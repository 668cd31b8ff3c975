//! The `library` pack: finding and arranging evidence, and moving files between the library, the phone and the host.

mod arrange;
mod files;
mod find;
mod media;

use tapgate_host_api::pack;

pack!(
    name: "library",
    tools: [
        find::search_library,
        find::get_thumbnail,
        arrange::tag_items,
        arrange::create_bundle,
        arrange::move_items,
        arrange::export_items,
        arrange::import_files,
        files::list_files,
        files::pull_file,
        files::push_file,
        media::add_media,
    ],
    resources: [find::library_item, find::library_bundle],
);

/// Room for a few gigabytes over Wi-Fi.
const TRANSFER_MS: u32 = 30 * 60_000;

/// A few thousand tokens.
const MOST_LINES: usize = 200;

/// `heading`, then the lines that fit, then how many did not.
fn listing(heading: String, lines: impl IntoIterator<Item = String>) -> String {
    let mut lines = lines.into_iter();
    let mut listed: Vec<String> = [heading].into_iter().chain(lines.by_ref().take(MOST_LINES)).collect();
    listed.extend(Some(lines.count()).filter(|more| *more > 0).map(|more| format!("And {more} more.")));
    listed.join("\n")
}
