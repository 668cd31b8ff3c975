//! The host's folders that tools may use, reached through cap-std so that no link leads out of them.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use tapgate_home::{Error, Home, Result, expanded};
use tapgate_shared::text::quoted;
use tokio::fs::File;

const EXPORTS: &str = "exports";

/// An import is one transaction and one entry of the undo stack.
const MOST_FILES: usize = 1000;
/// Bounds the walk of a tree that is mostly folders.
const MOST_ENTRIES: usize = 20 * MOST_FILES;

/// A path in a folder that may be used. It need not exist.
#[derive(Clone)]
pub struct HostPath {
    /// Absolute, and with no link in it.
    pub real: PathBuf,
    root: Arc<Dir>,
    inside: PathBuf,
    /// The home, which a walk must not enter.
    avoided: Option<PathBuf>,
}

/// A plain file as it was when it was listed, which is what the owner says yes to.
pub struct Listed {
    pub path: HostPath,
    pub size: u64,
    stamp: Stamp,
}

#[derive(PartialEq)]
struct Stamp {
    modified: Option<cap_std::time::SystemTime>,
    /// The inode and when it last changed, which no program can set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl HostPath {
    /// A tool's path: in `exports` if it is relative, and otherwise in that or one of `folders`.
    pub fn allowed(home: &Home, folders: &[PathBuf], written: &str) -> Result<HostPath> {
        let exports = home.folder(EXPORTS)?;
        let path = expanded(Path::new(written.trim()));
        let path = exports.join(path.strip_prefix(EXPORTS).unwrap_or(&path));
        let (real, home, exports) = (resolved(&path), resolved(home.path()), resolved(&exports));
        let is_exported = real.starts_with(&exports);

        let allowed = folders.iter().map(|folder| resolved(folder));
        let roots: Vec<PathBuf> = [exports].into_iter().chain(allowed).collect();
        let is_plain = !path.components().any(|part| part == Component::ParentDir);
        match roots.iter().find(|root| real.starts_with(root)) {
            Some(root) if is_plain && (is_exported || !real.starts_with(&home)) => {
                // A test may be allowed a single file.
                let folder = root.parent().filter(|_| root.is_file()).unwrap_or(root);
                Ok(Self { avoided: Some(home), ..Self::open(folder, &real)? })
            }
            _ => Err(Error::refused(format!(
                "{} is not in a folder that the owner allowed, or leaves it by `..` or a link. Use a path in {}, or \
                 they can add its folder to `allowed_folders` in config.toml.",
                quoted(&written.chars().take(300).collect::<String>()),
                Vec::from_iter(roots.iter().map(|root| dunce::simplified(root).to_string_lossy()))
                    .join(" or ")
            ))),
        }
    }

    /// Any path, for the owner.
    pub fn anywhere(path: &Path) -> Result<Self> {
        let real = resolved(path);
        Self::open(real.ancestors().find(|folder| folder.is_dir()).unwrap_or(&real), &real)
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { real: self.real.join(&name), inside: self.inside.join(&name), ..self.clone() }
    }

    pub fn name(&self) -> String {
        crate::name_of(&self.real)
    }

    /// Without the `\\?\` that Windows puts before a resolved path, and that few programs take.
    pub fn shown(&self) -> &Path {
        dunce::simplified(&self.real)
    }

    pub fn quoted(&self) -> String {
        quoted(&self.shown().to_string_lossy())
    }

    /// The folder, created if need be.
    pub fn folder(&self) -> io::Result<Dir> {
        self.root.create_dir_all(&self.inside)?;
        self.root.open_dir(&self.inside)
    }

    /// The file, or every file in the folder and below it, apart from links and names that start with a dot.
    pub async fn files(&self) -> Result<Vec<Listed>> {
        let start = self.clone();
        let files = tokio::task::spawn_blocking(move || start.walk())
            .await?
            .map_err(|error| self.unreadable(&error))?;
        if files.is_empty() {
            return Err(Error::invalid(format!(
                "{} holds no plain file. Give a file, or a folder of them.",
                self.quoted()
            )));
        }
        Ok(files)
    }

    pub fn unreadable(&self, error: &io::Error) -> Error {
        Error::failed(format!("Cannot read {}: {error}. Check the path.", self.quoted()))
    }

    fn open(root: &Path, real: &Path) -> Result<Self> {
        let folder = Dir::open_ambient_dir(root, ambient_authority()).map_err(|error| {
            Error::failed(format!("Cannot open {}: {error}. Check that the folder exists.", root.display()))
        })?;
        let inside = Path::new(".").join(real.strip_prefix(root).unwrap_or(real));
        Ok(Self {
            real: real.into(),
            root: Arc::new(folder),
            inside: inside.components().collect(),
            avoided: None,
        })
    }

    fn walk(self) -> io::Result<Vec<Listed>> {
        let (mut files, mut waiting, mut entries) = (Vec::new(), vec![self], 0);
        while let Some(path) = waiting.pop() {
            let metadata = path.root.symlink_metadata(&path.inside)?;
            if metadata.is_file() {
                files.push(Listed { path, size: metadata.len(), stamp: Stamp::of(&metadata) });
            } else if metadata.is_dir() && path.avoided.as_ref() != Some(&path.real) {
                for entry in path.root.read_dir(&path.inside)?.take(MOST_ENTRIES + 1) {
                    let name = entry?.file_name();
                    entries += 1;
                    waiting.extend((!name.as_encoded_bytes().starts_with(b".")).then(|| path.join(name)));
                }
            }
            if files.len() > MOST_FILES || entries > MOST_ENTRIES {
                return Err(io::Error::other(format!(
                    "it holds too much; the most at once is {MOST_FILES} files"
                )));
            }
        }
        files.sort_by(|one, other| one.path.real.cmp(&other.path.real));
        Ok(files)
    }
}

impl Listed {
    /// Refuses a file that is no longer the one that was listed.
    pub fn open(&self) -> Result<File> {
        let Self { path, size, stamp } = self;
        let is_same = |metadata: Metadata| {
            metadata.is_file() && metadata.len() == *size && Stamp::of(&metadata) == *stamp
        };
        let open = || {
            // Opening a pipe that has taken its place would wait for ever.
            if !is_same(path.root.symlink_metadata(&path.inside)?) {
                return Ok(None);
            }
            let file = path.root.open(&path.inside)?;
            Ok(is_same(file.metadata()?).then(|| file.into_std().into()))
        };
        open().map_err(|error| path.unreadable(&error))?.ok_or_else(|| {
            Error::refused(format!(
                "{} changed meanwhile, so it was not used. Call again once it is finished.",
                path.quoted()
            ))
        })
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use cap_std::fs::MetadataExt;
        Self {
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// With no link in the part that exists.
pub fn resolved(path: &Path) -> PathBuf {
    let found = path
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    found.as_deref().unwrap_or(path).components().collect()
}
