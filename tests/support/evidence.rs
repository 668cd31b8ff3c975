//! For tests of the library: allowing a folder, and reading a link.

use std::fs;

use tempfile::TempDir;

use super::Home;

impl Home {
    /// A new folder with these files, which the config then allows. It replaces the config.
    pub fn allow_folder(&self, files: &[(&str, &[u8])]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.configure_quietly(&format!("allowed_folders = ['{}']", folder.path().display()));
        folder
    }
}

/// The first link in a result.
#[track_caller]
pub fn link_in(text: &str) -> String {
    let link = text.split_whitespace().find(|word| word.starts_with("tapgate://"));
    link.unwrap_or_else(|| panic!("there is no link in:\n{text}")).trim_end_matches(['.', ',']).into()
}
