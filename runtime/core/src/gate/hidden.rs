//! Keeping blocked apps and the owner's secrets out of the phone's reports: logs, lists and figures.

use std::sync::Arc;

use tapgate_shared::manifest::Capability;

use super::{About, Gate};
use crate::call::{Host, Place};
use crate::policy::Fact;
use crate::{Effect, Result};

/// The kernel keeps the last this many bytes of an app's name, and logs and figures repeat those.
const PROCESS_NAME_LENGTH: usize = 15;

/// What one report has to leave out.
#[derive(Clone)]
pub(crate) struct Hidden {
    host: Arc<Host>,
    packages: Vec<String>,
}

impl Gate {
    /// The blocked apps, and those in which a rule denies this tool.
    pub(crate) async fn hidden(&mut self, capability: Capability, about: About<'_>) -> Result<Hidden> {
        let device = self.check_on_phone(capability, Effect::Read).await?;
        let host = Arc::clone(&self.call.host);
        let tables = host.store.tables();
        let mut packages: Vec<String> = tables.policy.blocked_apps.iter().cloned().collect();
        if !tables.policy.allowed_apps.is_empty() {
            let installed = self.reader(capability, about).await?.apps().await?;
            let others = installed.into_iter().map(|app| app.package);
            packages.extend(others.filter(|package| !tables.policy.allowed_apps.contains(package)));
        }
        let is_denied = |app: &&String| {
            let place = Place::on(&device, Fact::Is(app));
            // The capabilities `logs` and `notifications` have the names of the tools whose rules bind them.
            self.check(capability, Effect::Read, place).is_err()
                || self
                    .call
                    .policy()
                    .check_like(self.call.subject(&self.tool, place), &capability.to_string())
                    .is_err()
        };
        let ruled = tables.policy.rules.iter().filter_map(|rule| rule.narrowing.app.as_ref());
        packages.extend(ruled.filter(is_denied).cloned());
        for secret in tables.secrets.values() {
            host.secrets.recall(&secret.app).await;
        }
        Ok(Hidden { host, packages })
    }
}

impl Hidden {
    pub fn has_apps(&self) -> bool {
        !self.packages.is_empty()
    }

    pub fn has(&self, package: &str) -> bool {
        self.packages.iter().any(|hidden| hidden == package)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        // The one package without a dot is `android`, which would match nearly everything.
        self.packages.iter().filter(|package| package.contains('.')).any(|package| {
            text.contains(package.get(package.len().saturating_sub(PROCESS_NAME_LENGTH)..).unwrap_or(package))
        })
    }

    /// With bullets for the owner's secrets.
    pub fn masked(&self, mut text: String) -> String {
        self.host.secrets.mask(&mut text);
        text
    }

    /// As [`Self::masked`], and without the lines that name a hidden app.
    pub fn lines(&self, text: &str) -> String {
        self.masked(text.split_inclusive('\n').filter(|line| !self.is_named_in(line)).collect())
    }
}
