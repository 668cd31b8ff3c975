//! The screenshots and recordings that flows save.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tapgate_flows::paths;
use tapgate_owner::operations::GetItem;
use tapgate_runtime::resolved;
use tapgate_runtime::text::quoted;

use super::suite::text_of;
use crate::host::Host;

pub struct Outputs<'a> {
    pub host: &'a Host,
    /// Where a relative path starts.
    pub folder: PathBuf,
    /// The current folder. A suite may be a stranger's, so it writes only in these two.
    pub here: PathBuf,
}

impl Outputs<'_> {
    pub fn save(&self, written: &str, content: &[u8]) -> Result<()> {
        let path = PathBuf::from(paths::beside(&(text_of(&self.folder)? + "/"), written));
        let is_inside = |folder: &PathBuf| resolved(&path).starts_with(resolved(folder));
        ensure!(
            [&self.folder, &self.here].into_iter().any(is_inside),
            "{} was not saved, since it is outside the current and output folders. Use a relative path.",
            quoted(written)
        );
        super::write(&path, content)
    }

    /// Saves one of the library's items.
    pub fn copy(&self, written: &str, item: &str) -> Result<()> {
        let (_, file) = self.host.ask(GetItem { id: item.parse()? })?;
        self.save(written, &std::fs::read(&file).with_context(|| format!("Cannot read {}", file.display()))?)
    }
}
