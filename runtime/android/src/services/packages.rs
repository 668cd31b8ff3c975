//! Installing and removing apps, their data and their permissions, for the phone's current user.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::install_failures::explain;
use super::{Info, Phone, check_vendor_lock, deadline_for};
use crate::adb::{Command, Output, TRANSFER_BUFFER, unreadable_source};
use crate::apps::{check_package, is_package};
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Packages(Phone);

/// An APK on the host, such as an open file and its length.
pub struct Apk<R> {
    pub content: R,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstallOptions {
    /// Android allows it only for debuggable apps.
    pub allow_downgrade: bool,
    /// Grants every runtime permission that the app asks for.
    pub grant_permissions: bool,
}

/// The phone compiles the app, and may first ask its owner or a verifier on the network.
const COMMIT_TIME: Duration = Duration::from_secs(120);
/// Removing an app's data takes as long as it has files.
const ERASE_TIME: Duration = Duration::from_secs(30);

impl Packages {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// Installs or updates one app, from its APK or its base and splits. `progress` gets the bytes sent so far,
    /// of all files. They go straight to the installer, and dropping the future abandons the install.
    pub async fn install(
        &self,
        apks: Vec<Apk<impl AsyncRead + Unpin>>,
        options: InstallOptions,
        mut progress: impl FnMut(u64),
    ) -> Result<()> {
        if apks.is_empty() || apks.iter().any(|apk| apk.size == 0) {
            return Err(Error::failed(
                "There is nothing to install: a file is missing or empty. Give an APK.",
            ));
        }
        let (deadline, total) = (Deadline::from_now(), apks.iter().map(|apk| apk.size).sum::<u64>());
        // `-t` admits the builds that an IDE makes.
        let create = self.for_user("cmd package install-create -r -t --user", deadline).await?;
        let create = create.with(options.allow_downgrade.then_some("-d"))?;
        let create = create.with(options.grant_permissions.then_some("-g"))?.then("-S").with([total])?;
        let created =
            succeeded(&self.0.transport.run(&create, deadline).await?).map_err(|report| explain(&report))?;
        let session = created.split(['[', ']']).nth(1).ok_or_else(|| explain(&created))?;

        let cleanup = self.0.cleanup(Command::new("cmd package install-abandon").with([session])?);
        let installing = async {
            let mut sent = 0;
            for (place, apk) in apks.into_iter().enumerate() {
                let write = Command::new("cmd package install-write -S").with([apk.size])?;
                let write = write.with([session, &format!("{place}.apk"), "-"])?;
                self.write(&write, apk, |bytes| {
                    sent += bytes;
                    progress(sent);
                })
                .await?;
            }
            let commit = Command::new("cmd package install-commit").with([session])?;
            let output = self.0.transport.run(&commit, deadline_for(total).later_by(COMMIT_TIME)).await?;
            succeeded(&output).map(drop).map_err(|report| explain(&report))
        };
        cleanup.settle(installing.await).await
    }

    pub async fn uninstall(&self, package: &str) -> Result<()> {
        // With `--user`, Android would also take a system app away.
        if self.info().installed(package).await?.system {
            return Err(Error::failed(format!(
                "{package} is part of the system, so it was not uninstalled. Disable it in the phone's Settings."
            )));
        }
        self.erase("cmd package uninstall --user", package).await
    }

    /// Erases the app's data, and takes back its runtime permissions.
    pub async fn clear(&self, package: &str) -> Result<()> {
        self.info().installed(package).await?;
        self.erase("pm clear --user", package).await
    }

    /// `permission` is a full name, such as `android.permission.CAMERA`.
    pub async fn grant(&self, package: &str, permission: &str) -> Result<()> {
        self.change("pm grant --user", package, permission).await
    }

    /// Android stops the app if it is running.
    pub async fn revoke(&self, package: &str, permission: &str) -> Result<()> {
        self.change("pm revoke --user", package, permission).await
    }

    /// In one command, which passes over those that cannot be changed.
    pub async fn set_permissions(&self, package: &str, changes: &[(String, bool)]) -> Result<()> {
        check_package(package)?;
        let deadline = Deadline::from_now();
        let (user, mut line) = (self.0.current_user(deadline).await?, Command::new("true"));
        for (permission, granted) in changes {
            line = if permission == "android.permission.MANAGE_EXTERNAL_STORAGE" {
                let mode = if *granted { "allow" } else { "deny" };
                line.then("; appops set --uid").with([package, "MANAGE_EXTERNAL_STORAGE", mode])?
            } else {
                let start = if *granted { "; pm grant --user" } else { "; pm revoke --user" };
                line.then(start).with([user])?.with([package, permission])?
            };
        }
        let output = self.0.transport.run(&line, deadline.later_by(ERASE_TIME)).await?;
        check_vendor_lock(&output.report())
    }

    pub async fn is_granted(&self, package: &str, permission: &str) -> Result<bool> {
        Ok(self.granted(package).await?.contains(permission))
    }

    pub async fn granted(&self, package: &str) -> Result<BTreeSet<String>> {
        Ok(self.info().installed(package).await?.granted_permissions)
    }

    async fn write(
        &self,
        command: &Command,
        apk: Apk<impl AsyncRead + Unpin>,
        mut sent: impl FnMut(u64),
    ) -> Result<()> {
        let mut stream = Deadline::from_now().enforce(self.0.transport.start(command)).await?;
        let (mut content, mut buffer) = (apk.content.take(apk.size), vec![0; TRANSFER_BUFFER]);
        while content.limit() > 0 {
            let length = content.read(&mut buffer).await.map_err(unreadable_source)?;
            if length == 0 {
                return Err(Error::failed(
                    "An APK ended before its stated size. Wait for its build to finish.",
                ));
            }
            // A command that has stopped reading says why below.
            if stream.writer.write_patiently(&buffer[..length]).await?.is_err() {
                break;
            }
            sent(length as u64);
        }
        let mut output = Output::default();
        deadline_for(apk.size).enforce(stream.collect(&mut output)).await?;
        succeeded(&output).map(drop).map_err(|report| explain(&report))
    }

    async fn erase(&self, start: &'static str, package: &str) -> Result<()> {
        let deadline = Deadline::from_now();
        let command = self.for_user(start, deadline).await?.with([package])?;
        let output = self.0.transport.run(&command, deadline.later_by(ERASE_TIME)).await?;
        succeeded(&output).map(drop).map_err(|report| {
            Error::failed(format!(
                "Android would not erase {package} ({}). If it is a device administrator or the phone is managed, \
                 lift that in Settings first.",
                gist(&report)
            ))
        })
    }

    async fn change(&self, start: &'static str, package: &str, permission: &str) -> Result<()> {
        check_package(package)?;
        // Recent versions pass over a permission that the app never asked for, in silence.
        if !is_package(permission)
            || !self.info().installed(package).await?.requested_permissions.contains(permission)
        {
            return Err(Error::failed(format!(
                "{package} does not ask for {permission:?}. Give the full name of a permission in its manifest, \
                 such as android.permission.CAMERA."
            )));
        }
        self.0.tell(self.for_user(start, Deadline::from_now()).await?.with([package, permission])?).await
    }

    async fn for_user(&self, start: &'static str, deadline: Deadline) -> Result<Command> {
        Command::new(start).with([self.0.current_user(deadline).await?])
    }

    fn info(&self) -> Info {
        Info(self.0.clone())
    }
}

/// The line that says so, or else the whole report. The exit status differs by version.
pub(super) fn succeeded(output: &Output) -> Result<String, String> {
    output
        .text()
        .lines()
        .find(|line| line.starts_with("Success"))
        .map(str::to_owned)
        .ok_or_else(|| output.report())
}
