//! Reading a set of labelled dumps as `tapgate learned identify` does.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tapgate_recognition::Signature;

pub struct App {
    pub name: String,
    /// The captures of each screen.
    pub screens: Vec<Vec<Signature>>,
}

impl App {
    /// Each with the number of its screen.
    pub fn captures(&self) -> Vec<(usize, &Signature)> {
        let screens = self.screens.iter().enumerate();
        screens.flat_map(|(screen, captures)| captures.iter().map(move |capture| (screen, capture))).collect()
    }
}

pub fn read(set: &Path) -> Result<Vec<App>> {
    let screen = |folder: &PathBuf| {
        let dumps = sorted(folder, |path| path.extension().is_some_and(|kind| kind == "xml"))?;
        dumps
            .iter()
            .map(|dump| sign(dump).with_context(|| format!("cannot use {}", dump.display())))
            .collect()
    };
    let app = |folder: &PathBuf| {
        let mut screens: Vec<Vec<Signature>> =
            sorted(folder, Path::is_dir)?.iter().map(screen).collect::<Result<_>>()?;
        screens.retain(|captures| !captures.is_empty());
        Ok(App { name: folder.file_name().unwrap_or_default().display().to_string(), screens })
    };
    sorted(set, Path::is_dir)?.iter().map(app).collect()
}

fn sign(dump: &Path) -> Result<Signature> {
    let saved = tapgate_devices::read_saved_dump(&std::fs::read(dump)?)?;
    Signature::of_saved(serde_json::from_value(saved)?).context("it shows nothing")
}

fn sorted(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| is_wanted(path));
    paths.sort();
    Ok(paths)
}
