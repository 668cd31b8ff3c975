//! `tapgate ocr`: getting the text recogniser's models, and trying it on files. Neither needs a host.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Subcommand;
use serde_json::json;
use tapgate_ocr::{Line, MAX_PICTURE_BYTES, ModelFile, Models, Reader};
use tapgate_runtime::Home;

use crate::arguments::Format;
use crate::output::{confirm, print, printable, progress_bar, table};

/// RapidOCR's release of PaddleOCR's models.
const HUB: &str = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6";
const OFFER: &str = "`tapgate ocr install` (31 MB) lets tools read games and other screens that have no tree";

#[derive(Subcommand)]
pub enum Command {
    /// Download the two models (31 MB) into the home, and check their digests
    Install {
        /// Take them from this folder, and download nothing
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
        /// Download them from this mirror, which has the folders det and rec
        #[arg(long, value_name = "URL", conflicts_with = "from")]
        hub: Option<String>,
    },
    /// Print the lines of text in JPEG or PNG pictures, with their bounds in pixels
    Read {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
}

/// Whether all went well.
pub fn run(home: &Home, command: Command) -> Result<bool> {
    match command {
        Command::Install { from: Some(folder), .. } => install(home, |file| copy(file, &folder))?,
        Command::Install { hub, .. } => install(home, |file| download(file, hub.as_deref().unwrap_or(HUB)))?,
        Command::Read { files, format } => return read(home, &files, format),
    }
    Ok(true)
}

/// For `setup` where nobody can be asked.
pub fn mention(home: &Home) -> Result<()> {
    if is_wanting(home) { print(&format!("{OFFER}.")) } else { Ok(()) }
}

/// For `setup` on a terminal. The set-up is done by now, so a failed download does not fail it.
pub fn offer(home: &Home) -> Result<()> {
    let question =
        "Download 31 MB of models from modelscope.cn, to read games and other screens that have no tree?";
    if is_wanting(home)
        && confirm(question)?
        && let Err(error) = install(home, |file| download(file, HUB))
    {
        eprintln!("{}", printable(&format!("{error:#}")));
    }
    mention(home)
}

/// For `doctor`. Having no models is no problem, but having broken ones is.
pub fn check(home: &Home) -> Result<String, String> {
    if is_wanting(home) {
        return Ok(format!("not installed; {OFFER}"));
    }
    let models = find(home).map_err(|error| error.to_string())?;
    models.check().map_err(|error| error.to_string())?;
    Ok(format!("the models in {} are whole", models.folder().display()))
}

fn is_wanting(home: &Home) -> bool {
    Models::named_folder().is_none() && Models::find(home.path()).is_none()
}

fn find(home: &Home) -> Result<Models> {
    Models::find(home.path()).with_context(|| match Models::named_folder() {
        Some(folder) => format!(
            "{} names {}, which does not hold both {}. Correct it, or unset it and run `tapgate ocr install`.",
            Models::VARIABLE,
            folder.display(),
            Models::FILES.map(|file| file.name).join(" and "),
        ),
        None => "The models that read text are not installed. Run `tapgate ocr install`.".into(),
    })
}

/// Each file appears whole or not at all, and one that is already whole is not fetched again.
fn install(home: &Home, fetch: impl Fn(&ModelFile) -> Result<Vec<u8>>) -> Result<()> {
    let folder = Models::home_folder(home.path());
    for file in Models::FILES.iter().filter(|file| file.read(&folder).is_err()) {
        let content = fetch(file)?;
        let write = || -> Result<()> {
            fs::create_dir_all(&folder)?;
            let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
            partial.write_all(&content)?;
            partial.as_file().sync_all()?;
            Ok(partial.persist(folder.join(file.name)).map(drop)?)
        };
        write().with_context(|| format!("Cannot write {} in {}", file.name, folder.display()))?;
    }
    print(&format!("The models are in {}, and their digests match.", folder.display()))?;
    if Models::named_folder().is_some() {
        print(&format!("They are not used while {} is set.", Models::VARIABLE))?;
    }
    Ok(())
}

fn copy(file: &ModelFile, folder: &Path) -> Result<Vec<u8>> {
    file.read(folder).map_err(|error| {
        let (name, folder, kind) = (file.name, folder.display(), file.kind);
        anyhow!("Cannot take {name} from {folder}: {error}. The file to put there is {HUB}/{kind}/{name}")
    })
}

fn download(file: &ModelFile, hub: &str) -> Result<Vec<u8>> {
    let url = format!("{}/{}/{}", hub.trim_end_matches('/'), file.kind, file.name);
    let bar = progress_bar(file.name)?;
    bar.set_length(file.size);
    let fetch = || {
        let content = tapgate_distribution::get(&url, file.size, &mut |done, _| bar.set_position(done))?;
        ensure!(file.matches(&content), "What the server sent for {} has the wrong digest.", file.name);
        Ok(content)
    };
    fetch().map_err(|error| {
        let cause = format!("{error:#}");
        anyhow!(
            "{}. Try again, or fetch the models another way and run `tapgate ocr install --from FOLDER`.",
            cause.trim_end_matches('.')
        )
    })
}

/// A file that cannot be read does not stop the rest.
fn read(home: &Home, files: &[PathBuf], format: Format) -> Result<bool> {
    let reader = Reader::load(&find(home)?)?;
    let mut are_all_read = true;
    for path in files {
        let name = path.display().to_string();
        match read_file(&reader, path) {
            Ok(lines) if format.json => print(&json!({"file": name, "lines": lines}).to_string())?,
            Ok(lines) if lines.is_empty() => print(&format!("{name}: no text"))?,
            Ok(lines) => {
                let rows = lines.into_iter().map(|Line { text, bounds }| [format!("{bounds:?}"), text]);
                print(&format!("{name}:\n{}", table(["BOUNDS", "TEXT"], rows)))?;
            }
            Err(error) => {
                eprintln!("{}", printable(&format!("{name}: {error:#}")));
                are_all_read = false;
            }
        }
    }
    Ok(are_all_read)
}

fn read_file(reader: &Reader, path: &Path) -> Result<Vec<Line>> {
    let mut content = Vec::new();
    // One byte more than the reader takes, so that it refuses a longer file.
    File::open(path)?.take(MAX_PICTURE_BYTES as u64 + 1).read_to_end(&mut content)?;
    Ok(reader.read(&content)?)
}
