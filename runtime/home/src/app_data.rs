//! The home on Windows. It was under AppData, where a packaged app such as Claude Desktop has its children's new files
//! redirected to a private folder, so that a client and a terminal could each see a different home.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::folder::{Home, MOVED_FROM};

impl Home {
    /// `.tapgate` in the `user`'s folder, once an earlier home in `local` AppData has been moved there. While that
    /// cannot be done, the earlier home stays in use. The second value is what the owner should be told.
    pub fn out_of_app_data(user: &Path, local: &Path) -> (PathBuf, Option<String>) {
        let (new, old) = (user.join(".tapgate"), local.join("tapgate"));
        if !Self(new.clone()).is_new() {
            return (new, None);
        }
        let packages = fs::read_dir(local.join("Packages")).into_iter().flatten().flatten();
        let private: Vec<_> =
            packages.map(|package| package.path().join("LocalCache").join("Local")).collect();
        let parts = [old.clone()].into_iter().chain(private.iter().map(|folder| folder.join("tapgate")));
        let mut parts: Vec<_> = parts.filter(|part| part.is_dir()).map(Self).collect();
        parts.sort_by_key(Self::is_new);
        // Someone may have made the new folder by hand, to put a config in.
        parts.extend(new.exists().then(|| Self(new.clone())));
        let is_worth_moving = |(main, _): &(&Self, _)| !main.is_new() || !new.exists();
        let Some((main, others)) = parts.split_first().filter(is_worth_moving) else { return (new, None) };
        // Only a process outside the package sees the parts as they are.
        if is_redirected(local, &private) {
            return (old, None);
        }
        let (from, to) = (main.path().display(), new.display());
        if let Err(error) = gather(main, others, &old, &new) {
            let note = format!(
                "tapgate's home will move from {from} to {to}, but not yet: {error}. Close your clients and run \
                 `tapgate stop`."
            );
            return (main.0.clone(), Some(note));
        }
        let mut note = format!(
            "tapgate's home has moved from {from} to {to}. Run `tapgate setup` again for each client."
        );
        let left = others.iter().map(|other| if other.0 == new { set_aside(&new) } else { other.0.clone() });
        for folder in left.filter(|folder| has_files(folder)) {
            note +=
                &format!(" A second home, or a second copy of some files, is left in {}.", folder.display());
        }
        (new, Some(note))
    }
}

fn is_redirected(local: &Path, private: &[PathBuf]) -> bool {
    let Ok(probe) = tempfile::NamedTempFile::new_in(local) else { return false };
    probe.path().file_name().is_some_and(|name| private.iter().any(|folder| folder.join(name).exists()))
}

/// Every step can be repeated, and the home takes its new name last, in one step.
fn gather(main: &Home, others: &[Home], old: &Path, new: &Path) -> io::Result<()> {
    let turn = File::create(old.with_extension("move.lock"))?;
    turn.lock()?;
    if !Home(new.into()).is_new() {
        return Ok(());
    }
    // The virtual phone's home is inside the other.
    let homes = [(main.0.clone(), old.to_owned()), (main.0.join("virtual"), old.join("virtual"))];
    for (home, first_path) in homes.iter().filter(|(home, _)| home.is_dir()) {
        fs::write(home.join(MOVED_FROM), first_path.display().to_string())?;
    }
    for part in others.iter().chain([main]) {
        if part.is_in_use().map_err(io::Error::other)? {
            return Err(io::Error::other("a host has it open"));
        }
    }
    // A part with no database holds files that the main one's database refers to.
    others.iter().filter(|other| other.is_new()).try_for_each(|other| fill(main.path(), other.path()))?;
    if new.exists() {
        fs::rename(new, set_aside(new))?;
    }
    fs::rename(main.path(), new)?;
    // Clients' entries that were made under uvx start the program from there.
    if new.join("bin").exists() {
        let _ = fs::create_dir_all(old).and_then(|()| fs::rename(new.join("bin"), old.join("bin")));
    }
    Ok(())
}

fn set_aside(folder: &Path) -> PathBuf {
    folder.with_added_extension("unused")
}

fn has_files(folder: &Path) -> bool {
    let is_kept = |path: PathBuf| {
        if path.is_dir() { has_files(&path) } else { path.extension() != Some("lock".as_ref()) }
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).any(is_kept)
}

/// SQLite's log holds what a killed host had saved last, but would damage a database that was written since.
fn is_stale_log(log: &Path, folder: &Path) -> bool {
    let name = log.file_name().unwrap_or_default().to_string_lossy();
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    name.ends_with("-shm")
        || name.strip_suffix("-wal").is_some_and(|database| modified(log) <= modified(&folder.join(database)))
}

/// Moves in what `folder` lacks.
fn fill(folder: &Path, from: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = folder.join(entry.file_name());
        if target.is_dir() && entry.path().is_dir() {
            fill(&target, &entry.path())?;
        } else if !target.exists() && !is_stale_log(&entry.path(), folder) {
            fs::rename(entry.path(), target)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "AppData/Local/tapgate";
    const PRIVATE: &str = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Local/tapgate";

    /// Each file holds the name of the folder that it was made in.
    fn user_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let user = tempfile::tempdir().unwrap();
        for (folder, file) in files {
            let path = user.path().join(folder).join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, folder).unwrap();
            File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        user
    }

    fn settle(user: &Path) -> (PathBuf, String) {
        let (home, note) = Home::out_of_app_data(user, &user.join("AppData/Local"));
        (home, note.unwrap_or_default())
    }

    #[test]
    fn a_split_home_is_put_together_and_keeps_its_name_in_the_keychain() {
        let user = user_with(&[
            (OLD, "tapgate.db"),
            (OLD, "config.toml"),
            (OLD, "library/files/a.jpg"),
            (PRIVATE, "config.toml"),
            (PRIVATE, "tapgate.db-wal"),
            (PRIVATE, "library/files/b.jpg"),
        ]);
        let (home, note) = settle(user.path());
        assert!(home == user.path().join(".tapgate") && note.contains("has moved"), "{note}");
        let read = |file| fs::read_to_string(home.join(file)).unwrap_or_default();
        let files =
            ["tapgate.db", "config.toml", "library/files/a.jpg", "library/files/b.jpg", "tapgate.db-wal"];
        assert_eq!(files.map(read), [OLD, OLD, OLD, PRIVATE, ""]);
        assert_eq!(Path::new(&Home::open(&home).unwrap().first_path()), user.path().join(OLD));
        assert_eq!(settle(user.path()), (home, String::new()));
    }

    #[test]
    fn a_home_that_only_the_app_saw_is_found_and_a_second_one_is_left_whole() {
        let user = user_with(&[(OLD, "host.log"), (PRIVATE, "tapgate.db")]);
        assert_eq!(fs::read_to_string(settle(user.path()).0.join("tapgate.db")).unwrap(), PRIVATE);

        let user = user_with(&[(OLD, "tapgate.db"), (PRIVATE, "tapgate.db"), (PRIVATE, "mcp.json")]);
        let (home, note) = settle(user.path());
        assert_eq!(fs::read_to_string(home.join("tapgate.db")).unwrap(), OLD);
        assert!(note.contains("Claude_") && user.path().join(PRIVATE).join("mcp.json").exists(), "{note}");
    }

    #[test]
    fn a_newer_log_comes_along_the_program_stays_and_a_folder_made_by_hand_hides_nothing() {
        let user = user_with(&[
            (OLD, "tapgate.db"),
            (OLD, "bin/tapgate.exe"),
            (PRIVATE, "a"),
            (".tapgate", "mcp.json"),
        ]);
        fs::write(user.path().join(PRIVATE).join("tapgate.db-wal"), "").unwrap();
        let (home, note) = settle(user.path());
        assert!(
            ["tapgate.db", "tapgate.db-wal", "mcp.json"].iter().all(|file| home.join(file).exists()),
            "{note}"
        );
        assert!(
            user.path().join(OLD).join("bin/tapgate.exe").exists() && !note.contains("left in"),
            "{note}"
        );
    }

    #[test]
    fn a_home_in_use_stays_and_a_new_user_starts_outside_app_data() {
        let user = user_with(&[(OLD, "tapgate.db")]);
        let _lock = Home::open(&user.path().join(OLD)).unwrap().try_lock().unwrap().unwrap();
        let (home, note) = settle(user.path());
        assert!(home == user.path().join(OLD) && note.contains("tapgate stop"), "{note}");

        let user = user_with(&[]);
        assert_eq!(settle(user.path()), (user.path().join(".tapgate"), String::new()));
    }
}
