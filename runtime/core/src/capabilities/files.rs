//! The `files` capability: the phone's shared storage, within the folders that a tool names.

use async_trait::async_trait;
use tapgate_android::{Existing, FileEntry, FileKind, Files};
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::files::Entry;
use tapgate_sandbox::wit::library::{Item, Source};
use tapgate_shared::manifest::Capability;

use super::library::describe;
use super::{About, Capabilities, Deed};
use crate::call::Place;
use crate::library::{ItemKind, NewItem, Shows, Sight, Usage};
use crate::text::quoted;
use crate::undo::{Fingerprint, PushedFile};
use crate::{Effect, Error, Result};

const ROOT: &str = "/sdcard";

#[async_trait]
impl tapgate_sandbox::Files for Capabilities {
    async fn list_folder(&mut self, path: String) -> Answer<Vec<Entry>> {
        let (files, path, _) = self.reach(&path).await?;
        let entries = self.heed(files.list(&path).await)?.into_iter();
        let seen = entries.filter(|entry| {
            owner_of(&format!("{path}/{}", entry.name)).is_none_or(|app| self.may_see_files_of(app))
        });
        let entry = |entry: FileEntry| Entry {
            is_folder: entry.kind == FileKind::Folder,
            modified: jiff::Timestamp::from_second(entry.modified).unwrap_or_default().to_string(),
            name: entry.name,
            size: entry.size,
        };
        Ok(seen.map(entry).collect())
    }

    async fn pull(&mut self, path: String) -> Answer<Item> {
        let (library, _) = self.library_to_read().await?;
        let (files, path, found) = self.reach(&path).await?;
        let size = found.map(|entry| entry.size);
        library.check_room(Usage::of(size)).await?;
        let new = self.capture_of(ItemKind::File, path.rsplit('/').next().unwrap_or_default(), Vec::new());
        let mut incoming = library.begin(NewItem {
            shows: Shows::only(owner_of(&path).map(Into::into)),
            text: path.clone(),
            ..new
        })?;
        let pulled = files.pull(&path, &mut incoming.file, self.progress_in_bytes("pulled", size)).await;
        self.heed(pulled)?;
        let item = library.add_one(incoming.finish().await?).await?;
        Ok(describe(library.item(item.id, Sight::Owner).await?))
    }

    async fn push(&mut self, source: Source, path: String) -> Answer<String> {
        self.check(Capability::Files, Effect::Write, Place::PENDING)?;
        let offered = self.offered(source).await?;
        let [(name, file)] = &offered.files[..] else {
            return Err(Error::invalid(format!(
                "{} is not one file. Push them one by one.",
                offered.description
            ))
            .into());
        };
        let named = if path.ends_with('/') { format!("{path}{name}") } else { path.clone() };
        let (files, mut target, mut found) = self.reach(&named).await?;
        if named == path && found.as_ref().is_some_and(|found| found.kind == FileKind::Folder) {
            (_, target, found) = self.reach(&format!("{target}/{name}")).await?;
        }
        if found.is_some() {
            return Err(Error::failed(format!(
                "{} exists already, and was left as it is. Choose another name.",
                quoted(&target)
            ))
            .into());
        }
        let app = owner_of(&target);
        let action = format!(
            "push {} ({}) to {}",
            offered.description,
            Usage::of([file.size]).in_words(),
            quoted(&target)
        );
        let link = self
            .cleared_link(Capability::Files, &Deed::new(app.map_or(About::Phone, About::App), action))
            .await?;
        self.lease.release();
        let pushing = async {
            let progress = self.progress_in_bytes("pushed", Some(file.size));
            let pushed = files.push(file.open()?, &target, Existing::Keep, progress).await;
            self.heed(pushed)
        };
        let entry = pushing.await.inspect_err(|_| self.call.note_nothing_lasts())?;
        // The file is there, so failing to read it back costs only the undo.
        if let Ok(fingerprint) = Fingerprint::of(&files, &target, &entry).await {
            let pushed = PushedFile {
                device: link.known.id.clone(),
                app: app.map(Into::into),
                path: target.clone(),
                fingerprint,
            };
            self.call.push_undo(&format!("Pushed '{target}'"), pushed).await;
        }
        Ok(target)
    }
}

impl Capabilities {
    /// The path with no link in it, and what is there, once it is known to be the tool's to read.
    async fn reach(&mut self, path: &str) -> Result<(Files, String, Option<FileEntry>)> {
        let open = async |link: &mut crate::devices::Link| Ok(link.service(Files::new));
        let files = self.reading(Capability::Files, About::Phone, open).await?;
        let (path, found) = self.heed(files.locate(path).await)?;
        let scopes = self.tool.manifest.scope(Capability::Files);
        if !scopes.iter().any(|scope| is_within(&path, scope)) {
            let scopes = scopes.join(", ");
            return Err(self.refuse(format!(
                "{} is outside the folders that it declared ({scopes}). Use a path in those.",
                quoted(&path)
            )));
        }
        if let Some(app) = owner_of(&path) {
            if !self.may_see_files_of(app) {
                return Err(self.refuse(crate::policy::Refusal::BlockedApp));
            }
            // For the rules that are narrowed to that app.
            self.reading(Capability::Files, About::App(app), async |_| Ok(())).await?;
        }
        Ok((files, path, found))
    }

    /// Shared storage does not tell cases apart.
    fn may_see_files_of(&self, app: &str) -> bool {
        let tables = self.call.runtime().tables();
        self.may_see(Some(app))
            && !tables.policy.blocked_apps.iter().any(|blocked| blocked.to_uppercase() == app.to_uppercase())
    }
}

pub(super) fn check_scope(scope: &str) -> Result<(), String> {
    let is_plain =
        scope.trim_end_matches('/').split('/').skip(1).all(|name| !["", ".", ".."].contains(&name));
    if is_plain && is_within(scope, ROOT) {
        Ok(())
    } else {
        Err(format!("it is not a folder such as {ROOT}/Download"))
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The app whose own folder, such as `Android/data/PACKAGE`, holds this resolved path.
fn owner_of(path: &str) -> Option<&str> {
    let mut names = path.strip_prefix(ROOT)?.split('/').skip(1);
    names.next().filter(|name| name.to_uppercase() == "ANDROID").and(names.nth(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_is_a_whole_folder_of_shared_storage() {
        assert!(["/sdcard", "/sdcard/Download/"].into_iter().all(|scope| check_scope(scope).is_ok()));
        assert!(
            ["/", "Download", "/sdcard2", "/sdcard/../data", "/sdcard//a"]
                .into_iter()
                .all(|scope| check_scope(scope).is_err())
        );
        assert!(
            is_within("/sdcard/Download/a", "/sdcard/Download/")
                && !is_within("/sdcard/Downloads", "/sdcard/Download")
        );
    }
}
