//! The path by which a client starts tapgate, which must outlast upgrades and the cleaning of caches.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tapgate_runtime::Home;

pub fn lasting_path(home: &Home) -> Result<PathBuf> {
    let program = std::env::current_exe().context("Cannot find the tapgate program itself")?;
    let real = program.canonicalize().ok();
    if real.as_deref().is_some_and(is_in_uv_cache) {
        let copy = home.folder("bin")?.join(format!("tapgate{}", std::env::consts::EXE_SUFFIX));
        keep_copy(&program, &copy).with_context(|| {
            format!("Cannot write {}. Close its clients, run `tapgate stop` and try again", copy.display())
        })?;
        eprintln!("uv may clean its cache, so the entry starts a copy of tapgate. `setup` renews it.");
        return Ok(copy);
    }
    // By its link on the PATH if it has one, since a package manager moves the file itself at each upgrade.
    let is_this = |found: &PathBuf| found.is_absolute() && found.canonicalize().ok() == real;
    Ok(which::which("tapgate").ok().filter(is_this).unwrap_or(program))
}

/// `uvx` runs it from `CACHE/archive-vN/ID/bin`.
fn is_in_uv_cache(program: &Path) -> bool {
    program.ancestors().any(|folder| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"archive-v"))
            && folder.with_file_name("CACHEDIR.TAG").exists()
    })
}

/// The copy keeps the file's time, so that neither takes the other's host for an older build.
fn keep_copy(program: &Path, copy: &Path) -> io::Result<()> {
    let original = fs::metadata(program)?;
    let modified = original.modified()?;
    if fs::metadata(copy)
        .is_ok_and(|old| old.len() == original.len() && old.modified().ok() == Some(modified))
    {
        return Ok(());
    }
    let mut file = tempfile::NamedTempFile::new_in(copy.with_file_name(""))?;
    io::copy(&mut File::open(program)?, file.as_file_mut())?;
    file.as_file().set_permissions(original.permissions())?;
    file.as_file().set_modified(modified)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path().persist(copy)?)
}
