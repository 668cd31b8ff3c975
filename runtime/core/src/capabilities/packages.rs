//! The `packages` capability, apart from installing.

use async_trait::async_trait;
use tapgate_home::{DeviceId, check_package};
use tapgate_sandbox::HostResult;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::gate::{About, Intent};
use crate::undo::{Undoable, push_undo};
use crate::{Error, Result};

/// More than any app asks for.
const MOST_PERMISSIONS: usize = 200;

#[async_trait]
impl tapgate_sandbox::Packages for Capabilities {
    async fn uninstall(&mut self, package: String) -> HostResult<()> {
        let intent =
            Intent::new(About::App(check_package(&package)?), "uninstall the app and erase its data")
                .like("uninstall_app");
        Ok(self.gate.writer(Capability::Packages, &intent).await?.uninstall(&package).await?)
    }

    async fn clear(&mut self, package: String) -> HostResult<()> {
        let intent =
            Intent::new(About::App(check_package(&package)?), "erase the app's data").like("clear_app");
        Ok(self.gate.writer(Capability::Packages, &intent).await?.clear(&package).await?)
    }

    async fn grant(&mut self, package: String, permission: String) -> HostResult<()> {
        Ok(self.set_permission(&package, &permission, true).await?)
    }

    async fn revoke(&mut self, package: String, permission: String) -> HostResult<()> {
        Ok(self.set_permission(&package, &permission, false).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Permissions for Capabilities {
    async fn set(&mut self, package: String, changes: Vec<(String, bool)>) -> HostResult<()> {
        at_most("The number of `permissions`", changes.len(), MOST_PERMISSIONS)?;
        let words = changes.iter().map(|(permission, granted)| words_for(permission, *granted));
        let intent =
            Intent::new(About::App(check_package(&package)?), words.collect::<Result<Vec<_>>>()?.join(", "));
        let phone = self.gate.writer(Capability::Packages, &intent.like("grant_permission")).await?;
        // A test sets them at each launch, which would push all else off the undo stack.
        if self.call.session.under_test() == Some(&package) {
            return Ok(phone.set_permissions(&package, &changes).await?);
        }
        let before = phone.granted(&package).await?;
        phone.set_permissions(&package, &changes).await?;
        for permission in before.symmetric_difference(&phone.granted(&package).await?) {
            let was_granted = before.contains(permission);
            self.note_change(phone.id(), &package, permission, [was_granted, !was_granted]).await;
        }
        Ok(())
    }
}

impl Capabilities {
    async fn set_permission(&mut self, package: &str, permission: &str, granted: bool) -> Result<()> {
        check_package(package)?;
        let intent =
            Intent::new(About::App(package), words_for(permission, granted)?).like("grant_permission");
        let phone = self.gate.writer(Capability::Packages, &intent).await?;
        let was_granted = phone.is_granted(package, permission).await?;
        if granted {
            phone.grant(package, permission).await?
        } else {
            phone.revoke(package, permission).await?
        }
        self.note_change(phone.id(), package, permission, [was_granted, granted]).await;
        Ok(())
    }

    async fn note_change(
        &self,
        device: &DeviceId,
        package: &str,
        permission: &str,
        [was_granted, granted]: [bool; 2],
    ) {
        let label = if granted {
            format!("Granted {permission} to {package}")
        } else {
            format!("Revoked {permission} from {package}")
        };
        let (device, package, permission) = (device.clone(), package.into(), permission.into());
        let undoable = Undoable::Permission { device, package, permission, was_granted, is_granted: granted };
        push_undo(&self.call, &label, undoable).await;
    }
}

fn words_for(permission: &str, granted: bool) -> Result<String> {
    // A permission is named as a package is, and the owner is about to be shown it.
    check_package(permission).map_err(|_| {
        Error::invalid("`permission` is not a permission's name. Give one such as android.permission.CAMERA.")
    })?;
    Ok(format!("{} {permission}", if granted { "grant" } else { "revoke" }))
}
