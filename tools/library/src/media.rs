//! Putting a picture, a video or a sound where the phone's pickers find it.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::files;
use tapgate_host_api::host::library::{self, Source};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, Phone, Reply, Result, tool};

use crate::TRANSFER_MS;

const PICTURES: &str = "/sdcard/Pictures";
const MOVIES: &str = "/sdcard/Movies";
const MUSIC: &str = "/sdcard/Music";

#[derive(Deserialize, JsonSchema)]
struct AddMedia {
    /// An item in the library: its id or link
    item: Option<String>,
    /// Or a file on this computer, in a folder that the owner allowed
    path: Option<String>,
}

/// Add a picture, a video or a sound to the phone's gallery, as its newest. The owner is asked first.
#[tool(
    write,
    uses(files(PICTURES, MOVIES, MUSIC), library),
    unlisted,
    ask,
    timeout_ms = TRANSFER_MS,
    keywords = "gallery, camera roll, picker, image"
)]
fn add_media(_: &Phone, AddMedia { item, path }: AddMedia) -> Result<Reply> {
    let source = Source::one_of(item, path)?;
    let name = match &source {
        Source::Item(item) => library::get_item(item)?.name,
        Source::Path(path) => path.rsplit(['/', '\\']).next().unwrap_or_default().into(),
    };
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    let folder = match ending.to_lowercase().as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "heic" => PICTURES,
        "mp4" | "webm" | "mov" => MOVIES,
        "mp3" | "m4a" | "ogg" | "wav" => MUSIC,
        _ => {
            return Err(Error::invalid(format!(
                "{} does not end as a picture, a video or a sound does. Use `push_file` for it.",
                quoted(&name)
            )));
        }
    };
    // A folder that is not there yet has no names. Pushing says what else may be wrong with it.
    let taken = files::list_folder(folder).unwrap_or_default();
    let mut names = [name.clone()].into_iter().chain((1..).map(|copy| format!("{stem} ({copy}).{ending}")));
    let is_free = |name: &String| taken.iter().all(|entry| entry.name.to_lowercase() != name.to_lowercase());
    let name = names.find(is_free).unwrap_or_default();
    Ok(Reply::text(format!("Added {}.", quoted(&files::push(&source, &format!("{folder}/{name}"))?))))
}
