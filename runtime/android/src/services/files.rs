//! Files in the phone's shared storage, and nowhere else.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::io::{AsyncRead, AsyncWrite};

use super::{Phone, deadline_for, unique};
use crate::adb::{Command, FileEntry, FileKind, FileSync};
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

/// A path is under `/sdcard`, under one of its other names, or relative to it.
#[derive(Clone, Debug)]
pub struct Files(Phone);

/// What a push does about a file that has its name already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

const ROOT: &str = "/sdcard";
const ROOT_NAMES: [&[&str]; 3] =
    [&["sdcard"], &["storage", "emulated", "0"], &["storage", "self", "primary"]];
/// The sync protocol allows 1024 bytes, some of which a push needs for its temporary name.
const MAX_PATH: usize = 960;
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Files {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// The path as `/sdcard/…`, with no `..` or link in it. It need not exist. Every other method does this
    /// itself; a caller that allows only some folders checks this form.
    pub async fn resolve(&self, path: &str) -> Result<String> {
        let names = names_below_root(path)?;
        let ancestors = (0..=names.len()).map(|depth| join(&names[..depth]));
        // The shell has a `realpath` of its own, which takes only one path.
        let command = Command::new("env realpath").with(ancestors)?;
        // There is a line for each ancestor down to the first that does not exist.
        let output = self.0.transport.run(&command, Deadline::from_now()).await?;
        read_real_path(&output.text(), &names, path)
    }

    /// A folder's entries, sorted by name.
    pub async fn list(&self, path: &str) -> Result<Vec<FileEntry>> {
        let (path, mut sync, _) = self.find(path, FileKind::Folder).await?;
        let mut entries = sync.list(&path).await?;
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(entries)
    }

    /// `None` if nothing is there.
    pub async fn stat(&self, path: &str) -> Result<Option<FileEntry>> {
        Ok(self.look(path).await?.2)
    }

    /// [`Self::resolve`] and [`Self::stat`] for the cost of one, since each starts a process on the phone.
    pub async fn locate(&self, path: &str) -> Result<(String, Option<FileEntry>)> {
        self.look(path).await.map(|(path, _, found)| (path, found))
    }

    /// Gives the file's size. `progress` gets the bytes so far. After a failure `sink` holds only a part.
    pub async fn pull(
        &self,
        path: &str,
        sink: impl AsyncWrite + Unpin,
        progress: impl FnMut(u64),
    ) -> Result<u64> {
        let (path, sync, _) = self.find(path, FileKind::File).await?;
        sync.receive(&path, sink, progress).await
    }

    /// Makes any missing folders, and gives the new file's entry. The file gets its name only once it is whole.
    pub async fn push(
        &self,
        source: impl AsyncRead + Unpin,
        path: &str,
        existing: Existing,
        progress: impl FnMut(u64),
    ) -> Result<FileEntry> {
        let (path, sync, found) = self.look(path).await?;
        let taken =
            || Error::failed(format!("{path} exists already, and was left as it is. Choose another name."));
        if found.is_some_and(|found| existing == Existing::Keep || found.kind != FileKind::File) {
            return Err(taken());
        }
        let folder = path.rsplit_once('/').map_or(ROOT, |(folder, _)| folder);
        let partial = format!("{folder}/.tapgate-{}.part", unique());
        let cleanup = self.0.cleanup(Command::new("rm -f").with([&partial])?);
        let pushing = async {
            sync.send(source, &partial, progress).await?;
            let rename = Command::new(if existing == Existing::Keep { "mv -n" } else { "mv -f" });
            let ((), mut sync) =
                tokio::try_join!(self.change(rename.with([&partial, &path])?, &path), self.sync())?;
            // `mv -n` is silent when a file has taken the name meanwhile.
            if sync.stat(&partial).await?.is_some() {
                return Err(taken());
            }
            let gone =
                || Error::failed(format!("{path} was removed as soon as it arrived. Use another folder."));
            sync.stat(&path).await?.ok_or_else(gone)
        };
        let entry = cleanup.settle(pushing.await).await?;
        self.announce(&path).await;
        Ok(entry)
    }

    /// Tells whether a file has changed: `sha256:` and hex digits, or `md5:` on Android 7, which lacks the other.
    pub async fn digest(&self, path: &str) -> Result<String> {
        let (path, _, file) = self.find(path, FileKind::File).await?;
        let (name, program) = if self.0.api >= 26 { ("sha256", "sha256sum <") } else { ("md5", "md5sum <") };
        let answer = self.0.ask(Command::new(program).with([&path])?, deadline_for(file.size)).await?;
        Ok(format!("{name}:{}", answer.split(' ').next().unwrap_or_default()))
    }

    /// Removes one file, never a folder.
    pub async fn remove(&self, path: &str) -> Result<()> {
        let (path, ..) = self.find(path, FileKind::File).await?;
        self.change(Command::new("rm -f").with([&path])?, &path).await?;
        self.announce(&path).await;
        Ok(())
    }

    /// Galleries and pickers show what MediaStore has scanned, and not what is on disk. The file has changed
    /// either way, so a failure here is not the caller's.
    async fn announce(&self, path: &str) {
        let uri = format!("file://{}", utf8_percent_encode(path, ESCAPED_IN_URI));
        let scan = Command::new("am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d");
        if let Err(error) = async { self.0.ask(scan.with([uri])?, Deadline::from_now()).await }.await {
            tracing::warn!(%error, "the phone's gallery was not told of a file");
        }
    }

    async fn sync(&self) -> Result<FileSync> {
        FileSync::open(&self.0.transport, self.0.api).await
    }

    async fn look(&self, path: &str) -> Result<(String, FileSync, Option<FileEntry>)> {
        let (path, mut sync) = tokio::try_join!(self.resolve(path), self.sync())?;
        // The root itself is a link, which the slash follows.
        let found = sync.stat(if path == ROOT { "/sdcard/" } else { &path }).await?;
        Ok((path, sync, found))
    }

    async fn find(&self, path: &str, kind: FileKind) -> Result<(String, FileSync, FileEntry)> {
        let (path, sync, found) = self.look(path).await?;
        let problem = match found {
            Some(found) if found.kind == kind => return Ok((path, sync, found)),
            Some(_) if kind == FileKind::Folder => "is not a folder",
            Some(_) => "is not a file",
            None => "does not exist",
        };
        Err(Error::failed(format!("{path} {problem}. List the folder above it to see what is there.")))
    }

    async fn change(&self, command: Command, path: &str) -> Result<()> {
        let output = self.0.transport.run(&command, Deadline::from_now()).await?;
        if output.succeeded() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "{path} could not be changed ({}). Use a plain name in a folder such as Download.",
            gist(&output.report())
        )))
    }
}

fn names_below_root(path: &str) -> Result<Vec<&str>> {
    if path.len() > MAX_PATH || path.contains(char::is_control) {
        return Err(Error::failed(format!(
            "A path on the phone has at most {MAX_PATH} bytes and no control characters. Use another."
        )));
    }
    let mut names = if path.starts_with('/') { Vec::new() } else { ROOT_NAMES[0].to_vec() };
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    ROOT_NAMES
        .iter()
        .find_map(|root| names.strip_prefix(*root))
        .map(<[_]>::to_vec)
        .ok_or_else(|| outside(path))
}

/// From what `realpath` says of the root and of each further one of `names`, which are those of `path`.
pub(super) fn read_real_path(answer: &str, names: &[&str], path: &str) -> Result<String> {
    let lines: Vec<_> = answer.lines().collect();
    let (Some(root), Some(deepest)) = (lines.first(), lines.last()) else {
        return Err(Error::failed("The phone's shared storage cannot be read. Unlock the phone once."));
    };
    let inside = deepest.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let (inside, missing) = inside.zip(names.get(lines.len() - 1..)).ok_or_else(|| outside(path))?;
    Ok(join(&inside.split('/').skip(1).chain(missing.iter().copied()).collect::<Vec<_>>()))
}

fn join(names: &[&str]) -> String {
    [&[ROOT], names].concat().join("/")
}

fn outside(path: &str) -> Error {
    Error::failed(format!(
        "{path} is outside the phone's shared storage. Use a path such as /sdcard/Download."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_below_the_root() {
        for path in ["a/b", "/sdcard//a/./b/", "/storage/emulated/0/a/c/../b", "/data/../sdcard/a/b"] {
            assert_eq!(names_below_root(path).unwrap(), ["a", "b"], "{path}");
        }
        for path in ["..", "/", "/sdcard/../data", "/sdcard2/a", "/storage/emulated/10/a", "a\nb"] {
            assert!(names_below_root(path).is_err(), "{path}");
        }
    }
}
