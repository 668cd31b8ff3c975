//! What is sent to a phone from the host, and installing it.

use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use tapgate_android::{Apk, InstallOptions};
use tapgate_home::expanded;
use tapgate_library::{HostPath, Listed, Usage};
use tapgate_requests::Progress;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::installer::Options;
use tapgate_sandbox::wit::library::Source;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::text::{quoted, size_in_words};
use crate::{Effect, Error, Result};

/// Often enough to look alive, and seldom enough to cost a transfer nothing.
const PROGRESS_PAUSE: Duration = Duration::from_millis(200);

/// An app bundle has a split for each language, density and processor.
const MOST_APKS: usize = 200;

/// The files that a source stands for.
pub(super) struct Offered {
    /// As the owner is shown it.
    pub description: String,
    /// Each with its name.
    pub files: Vec<(String, Listed)>,
}

#[async_trait]
impl tapgate_sandbox::Installer for Capabilities {
    async fn install(
        &mut self,
        sources: Vec<Source>,
        Options { allow_downgrade, grant_permissions }: Options,
    ) -> HostResult<()> {
        self.gate.check(Capability::Packages, Effect::Write, Place::PENDING)?;
        at_most("The number of APKs", sources.len(), MOST_APKS)?;
        let (mut descriptions, mut files) = (Vec::new(), Vec::new());
        for source in sources {
            let offered = self.offered(source).await?;
            let apks = offered.files.into_iter().filter(|(name, _)| name.to_lowercase().ends_with(".apk"));
            let before = files.len();
            files.extend(apks.map(|(_, file)| file));
            if files.len() == before {
                let what = offered.description;
                return Err(Error::invalid(format!(
                    "{what} has no .apk file. Unzip an .apks or .xapk, and give its folder."
                ))
                .into());
            }
            descriptions.push(offered.description);
        }
        at_most("The number of APKs", files.len(), MOST_APKS)?;
        let amount = Usage::of(files.iter().map(|file| file.size));
        let action = format!(
            "install {} ({}){}{}",
            descriptions.join(" and "),
            amount.in_words(),
            if allow_downgrade { ", even over a later version" } else { "" },
            if grant_permissions { ", with every permission that it asks for" } else { "" }
        );
        let package = self.package_of(&files).await?;
        let mut intent = Intent::new(About::of(package.as_deref()), action).like("install_app");
        intent.like.extend(grant_permissions.then_some("grant_permission"));
        let phone = self.gate.writer(Capability::Packages, &intent).await?;
        // The owner may have blocked an app while they were asked.
        self.check_may_install(package.as_deref()).inspect_err(|_| self.call.note_nothing_lasts())?;
        // The screen is no concern of a transfer's, so others need not wait for it.
        self.gate.lease().release();
        let apks = files
            .iter()
            .map(|file| Ok(Apk { content: file.open()?, size: file.size }))
            .collect::<Result<Vec<_>>>();
        let apks = apks.inspect_err(|_| self.call.note_nothing_lasts())?;

        let progress = self.progress_in_bytes("sent", Some(amount.bytes));
        Ok(phone.install(apks, InstallOptions { allow_downgrade, grant_permissions }, progress).await?)
    }
}

impl Capabilities {
    /// Without the `folders` capability, only a tool that may change the library may use the owner's folders.
    pub(super) fn allowed_path(&self, path: &str) -> Result<HostPath> {
        self.gate.check(Capability::Library, Effect::Write, Place::PENDING)?;
        self.host_path(path)
    }

    pub(super) fn host_path(&self, path: &str) -> Result<HostPath> {
        let mut folders = self.call.config()?.allowed_folders.clone();
        folders.extend(self.call.session.trial.iter().flat_map(|trial| trial.plan.folders.clone()));
        let path = self.call.folder.as_ref().map_or_else(|| path.into(), |folder| started_at(folder, path));
        let path = HostPath::allowed(&self.call.host.home, &folders, &path);
        path.inspect_err(|_| self.call.notes.lock().refused = true)
    }

    pub(super) async fn offered(&self, source: Source) -> Result<Offered> {
        match source {
            Source::Path(path) => {
                let path = self.allowed_path(&path)?;
                let files = path.files().await?.into_iter().map(|file| (file.path.name(), file));
                Ok(Offered { description: path.quoted(), files: files.collect() })
            }
            Source::Item(wanted) => {
                let (library, viewer) = self.library_to_read().await?;
                let items = library.gather(std::slice::from_ref(&wanted), &viewer).await?;
                at_most("The number of items", items.len(), MOST_APKS)?;
                let mut files = Vec::new();
                for (_, item) in items {
                    files.push((item.name.clone(), library.stored(&item)?.files().await?.remove(0)));
                }
                let names: Vec<String> = files.iter().map(|(name, _)| quoted(name)).collect();
                Ok(Offered {
                    description: format!("{} from the library [{}]", quoted(wanted.trim()), names.join(", ")),
                    files,
                })
            }
        }
    }

    /// Takes the bytes so far, and reports them now and then.
    pub(super) fn progress_in_bytes(
        &self,
        verb: &'static str,
        total: Option<u64>,
    ) -> impl FnMut(u64) + Send + use<> {
        let (call, mut next) = (self.call.clone(), Instant::now());
        move |done| {
            if Instant::now() >= next || Some(done) == total {
                next = Instant::now() + PROGRESS_PAUSE;
                let whole = total.map(|total| format!(" of {}", size_in_words(total))).unwrap_or_default();
                let message = format!("{verb} {}{whole}", size_in_words(done));
                call.report(Progress { done: done as f64, total: total.map(|total| total as f64), message });
            }
        }
    }
}

/// A relative path as a shell in `folder` would mean it. An empty one still stands for the default.
fn started_at(mut folder: &Path, written: &str) -> String {
    let path = expanded(Path::new(written.trim()));
    if path.as_os_str().is_empty() {
        return written.into();
    }
    let mut rest = path.strip_prefix(".").unwrap_or(&path);
    // A current folder has no link in it, so its parent is plain to see.
    while let (Ok(inner), Some(parent)) = (rest.strip_prefix(".."), folder.parent()) {
        (folder, rest) = (parent, inner);
    }
    folder.join(rest).to_string_lossy().into_owned()
}
