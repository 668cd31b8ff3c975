//! The `files` capability: the phone's shared storage, within the folders that a tool names.

use async_trait::async_trait;
use tapgate_actions::shown;
use tapgate_android::{FileEntry, FileKind};
use tapgate_devices::Reader;
use tapgate_library::{ItemKind, NewItem, Shows, Usage, Viewer};
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::files::Entry;
use tapgate_sandbox::wit::library::{Item, Source};
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use super::library::describe;
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::text::quoted;
use crate::undo::{Fingerprint, Undoable, push_undo};
use crate::{Effect, Error, Result};

const ROOT: &str = "/sdcard";

#[async_trait]
impl tapgate_sandbox::Files for Capabilities {
    async fn list_folder(&mut self, path: String) -> HostResult<Vec<Entry>> {
        let (phone, path, _) = self.reach(&path).await?;
        let entries = phone.list_folder(&path).await?.into_iter();
        let policy = self.call.policy();
        let seen = entries.filter(|entry| {
            owner_of(&format!("{path}/{}", entry.name)).is_none_or(|app| policy.check_files_of(app).is_ok())
        });
        let entry = |entry: FileEntry| Entry {
            is_folder: entry.kind == FileKind::Folder,
            modified: jiff::Timestamp::from_second(entry.modified).unwrap_or_default().to_string(),
            name: entry.name,
            size: entry.size,
        };
        Ok(seen.map(entry).collect())
    }

    async fn pull(&mut self, path: String) -> HostResult<Item> {
        let (library, _) = self.library_to_read().await?;
        let (phone, path, found) = self.reach(&path).await?;
        let size = found.map(|entry| entry.size);
        library.check_room(Usage::of(size)).await?;
        let new = self.capture_of(ItemKind::File, path.rsplit('/').next().unwrap_or_default(), Vec::new());
        let mut incoming = library.begin(NewItem {
            shows: Shows::only(owner_of(&path).map(Into::into)),
            text: path.clone(),
            ..new
        })?;
        phone.pull(&path, &mut incoming.file, self.progress_in_bytes("pulled", size)).await?;
        let item = library.add_one(incoming.finish().await?).await?;
        Ok(describe(library.item(item.id, Viewer::Owner).await?))
    }

    async fn push(&mut self, source: Source, path: String) -> HostResult<String> {
        self.gate.check(Capability::Files, Effect::Write, Place::PENDING)?;
        let offered = self.offered(source).await?;
        let [(name, file)] = &offered.files[..] else {
            return Err(Error::invalid(format!(
                "{} is not one file. Push them one by one.",
                offered.description
            ))
            .into());
        };
        let named = if path.ends_with('/') { format!("{path}{name}") } else { path.clone() };
        let (_, mut target, mut found) = self.reach(&named).await?;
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
        let phone = self
            .gate
            .writer(Capability::Files, &Intent::new(About::of(app), action).like("push_file"))
            .await?;
        self.gate.lease().release();
        let progress = self.progress_in_bytes("pushed", Some(file.size));
        let pushing = async { phone.push(file.open()?, &target, progress).await };
        let entry = pushing.await.inspect_err(|_| self.call.note_nothing_lasts())?;
        // The file is there, so failing to read it back costs only the undo.
        if let Ok(fingerprint) = Fingerprint::of(&phone, &target, &entry).await {
            let (device, app) = (phone.id().clone(), app.map(Into::into));
            let pushed = Undoable::PushedFile { device, app, path: target.clone(), fingerprint };
            push_undo(&self.call, &format!("Pushed '{target}'"), pushed).await;
        }
        Ok(target)
    }
}

impl Capabilities {
    /// The path with no link in it, and what is there, once it is known to be the tool's to read.
    async fn reach(&mut self, path: &str) -> Result<(Reader, String, Option<FileEntry>)> {
        let reading = |about| Intent::new(about, format!("read {} from the phone's files", shown(path)));
        let phone = self.gate.reader_to(Capability::Files, &reading(About::Phone)).await?;
        let (path, found) = phone.locate(path).await?;
        let scopes = self.tool.manifest.scope(Capability::Files);
        if !scopes.iter().any(|scope| is_within(&path, scope)) {
            let scopes = scopes.join(", ");
            return Err(self.gate.refuse(format!(
                "{} is outside the folders that it declared ({scopes}). Use a path in those.",
                quoted(&path)
            )));
        }
        if let Some(app) = owner_of(&path) {
            self.call.policy().check_files_of(app).map_err(|refusal| self.gate.refuse(refusal))?;
            // For the rules that are narrowed to that app.
            self.gate
                .reader_to(Capability::Files, &Intent { about: About::App(app), ..reading(About::Phone) })
                .await?;
        }
        Ok((phone, path, found))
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
