//! The `packages` capability, apart from installing.

use async_trait::async_trait;
use tapgate_home::check_package;
use tapgate_sandbox::HostResult;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::gate::{About, Intent};
use crate::undo::{Undoable, push_undo};
use crate::{Error, Result};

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

impl Capabilities {
    async fn set_permission(&mut self, package: &str, permission: &str, granted: bool) -> Result<()> {
        check_package(package)?;
        // A permission is named as a package is, and the owner is about to be shown it.
        check_package(permission).map_err(|_| {
            Error::invalid(
                "`permission` is not a permission's name. Give one such as android.permission.CAMERA.",
            )
        })?;
        let action = format!("{} {permission}", if granted { "grant" } else { "revoke" });
        let intent = Intent::new(About::App(package), action).like("grant_permission");
        let phone = self.gate.writer(Capability::Packages, &intent).await?;
        let was_granted = phone.is_granted(package, permission).await?;
        let label = if granted {
            phone.grant(package, permission).await?;
            format!("Granted {permission} to {package}")
        } else {
            phone.revoke(package, permission).await?;
            format!("Revoked {permission} from {package}")
        };
        let (device, package, permission) = (phone.id().clone(), package.into(), permission.into());
        let undoable = Undoable::Permission { device, package, permission, was_granted, is_granted: granted };
        push_undo(&self.call, &label, undoable).await;
        Ok(())
    }
}
