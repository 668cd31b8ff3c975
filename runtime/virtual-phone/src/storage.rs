//! Folders, which exist by having files in them, apart from those that every phone has.

use std::collections::BTreeSet;

use crate::Event;
use crate::model::App;
use crate::phone::State;

const STANDARD_FOLDERS: [&str; 3] = ["/sdcard/DCIM/", "/sdcard/Download/", "/sdcard/Pictures/"];
/// A phone with the playground has these too.
const MEDIA_FOLDERS: [&str; 2] = ["/sdcard/Movies/", "/sdcard/Music/"];

impl State {
    /// The names in a folder. `None` if there is no such folder.
    pub fn folder(&self, path: &str) -> Option<BTreeSet<&str>> {
        let prefix = format!("{}/", path.trim_end_matches('/'));
        let media = MEDIA_FOLDERS.into_iter().filter(|_| self.model.ui.installed.contains(&App::Playground));
        let paths = self.files.keys().map(String::as_str).chain(STANDARD_FOLDERS).chain(media);
        let names: BTreeSet<_> =
            paths.filter_map(|path| path.strip_prefix(&prefix)?.split('/').next()).collect();
        (!names.is_empty()).then(|| names.into_iter().filter(|name| !name.is_empty()).collect())
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Option<()> {
        let content = self.files.remove(from)?;
        self.files.insert(to.to_owned(), content);
        self.model.record(Event::FileWritten(to.to_owned()));
        Some(())
    }

    pub fn remove(&mut self, path: &str) {
        // The drivers' own files are no one's concern.
        if self.files.remove(path).is_some() && path.starts_with("/sdcard/") && !path.contains("/.tapgate-") {
            self.model.record(Event::FileRemoved(path.to_owned()));
        }
    }
}
