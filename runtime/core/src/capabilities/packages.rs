//! The `packages` capability, apart from installing.

use async_trait::async_trait;
use tapgate_android::Packages;
use tapgate_sandbox::Answer;
use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, Deed, check_package};
use crate::devices::Link;
use crate::undo::PermissionWrite;
use crate::{Error, Result};

#[async_trait]
impl tapgate_sandbox::Packages for Capabilities {
    async fn uninstall(&mut self, package: String) -> Answer<()> {
        let package = check_package(&package)?;
        let deed = Deed::new(About::App(package), "uninstall the app and erase its data");
        let write = |link: Link| async move { link.service(Packages::new).uninstall(package).await };
        Ok(self.writing(Capability::Packages, deed, write).await?)
    }

    async fn clear(&mut self, package: String) -> Answer<()> {
        let package = check_package(&package)?;
        let deed = Deed::new(About::App(package), "erase the app's data");
        let write = |link: Link| async move { link.service(Packages::new).clear(package).await };
        Ok(self.writing(Capability::Packages, deed, write).await?)
    }

    async fn grant(&mut self, package: String, permission: String) -> Answer<()> {
        Ok(self.set_permission(&package, &permission, true).await?)
    }

    async fn revoke(&mut self, package: String, permission: String) -> Answer<()> {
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
        let deed = Deed::new(
            About::App(package),
            format!("{} {permission}", if granted { "grant" } else { "revoke" }),
        );
        let write = |link: Link| async move {
            let packages = link.service(Packages::new);
            let was_granted = packages.is_granted(package, permission).await?;
            if granted {
                packages.grant(package, permission).await?;
            } else {
                packages.revoke(package, permission).await?;
            }
            Ok(PermissionWrite {
                device: link.known.id.clone(),
                package: package.into(),
                permission: permission.into(),
                was_granted,
                is_granted: granted,
            })
        };
        let undoable = self.writing(Capability::Packages, deed, write).await?;
        let label = if granted {
            format!("Granted {permission} to {package}")
        } else {
            format!("Revoked {permission} from {package}")
        };
        self.call.push_undo(&label, undoable).await;
        Ok(())
    }
}
