//! Changing a text file that is someone else's.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tapgate_runtime::Error;
use toml_edit::{Item, Table, TableLike};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A change that has been worked out, and not yet written.
pub struct FileEdit {
    path: PathBuf,
    before: String,
    after: String,
}

impl FileEdit {
    /// `change` sees no byte-order mark and plain line ends, and an empty text if there is no file.
    pub fn prepare(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let prepare = || {
            let bytes = match fs::read(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
                read => read?,
            };
            let before = String::from_utf8(bytes).ok().context("it is not saved as UTF-8")?;
            let (mark, text) =
                before.split_at(if before.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
            let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
            let changed = if is_crlf {
                change(&text.replace("\r\n", "\n"))?.replace('\n', "\r\n")
            } else {
                change(text)?
            };
            let after = format!("{mark}{changed}");
            let is_locked = path.metadata().is_ok_and(|file| file.permissions().readonly());
            ensure!(after == before || !is_locked, "it is read-only");
            Ok(Self { path: path.into(), before, after })
        };
        prepare().map_err(|error: anyhow::Error| {
            anyhow::anyhow!(
                "{} was left as it is: {}.\nCorrect that and try again, or make the change by hand; `--print` shows it.",
                path.display(),
                format!("{error:#}").trim_end()
            )
        })
    }

    /// Copies the file to `NAME.before-tapgate`, if there is one and it is about to change.
    pub fn keep_copy(&self) -> Result<Option<PathBuf>> {
        if self.before.is_empty() || self.after == self.before {
            return Ok(None);
        }
        let copy = self.path.with_added_extension("before-tapgate");
        fs::copy(&self.path, &copy).with_context(|| format!("Cannot write {}", copy.display()))?;
        Ok(Some(copy))
    }

    /// Whether there was anything to change. The file is replaced in one step, so it is never half written.
    pub fn write(self) -> Result<bool> {
        if self.after == self.before {
            return Ok(false);
        }
        let write = || {
            let mut target = self.path.clone();
            for _ in 0..MOST_LINKS {
                let Ok(next) = target.read_link() else { break };
                target = target.with_file_name("").join(next);
            }
            let folder = target.with_file_name("");
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(self.after.as_bytes())?;
            if let Ok(old) = target.metadata() {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may, and it is root that would otherwise take the file from its owner.
                    let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
                }
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            file.persist(target)?;
            io::Result::Ok(true)
        };
        write().with_context(|| format!("Cannot write {}, which was left as it is", self.path.display()))
    }
}

/// What follows the first line is advice for the command line.
pub(crate) fn for_console(error: anyhow::Error) -> Error {
    Error::failed(format!("{error:#}").lines().next().unwrap_or_default())
}

pub fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent
        .get_mut(key)
        .and_then(Item::as_table_like_mut)
        .with_context(|| format!("its `{key}` is not a table"))
}

/// The comments around an old value stay.
pub fn assign(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}
