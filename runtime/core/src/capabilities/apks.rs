//! Finding out which app an install would change.

use tapgate_android::package_of_apk;
use tapgate_library::Listed;

use super::Capabilities;
use crate::Result;

impl Capabilities {
    /// The one package that all of these name, if they do.
    pub(super) async fn package_of(&self, apks: &[Listed]) -> Result<Option<String>> {
        let mut packages = Vec::new();
        for apk in apks {
            let file = apk.open()?.into_std().await;
            packages.push(tokio::task::spawn_blocking(|| package_of_apk(file)).await?);
        }
        packages.dedup();
        let package = packages.pop().flatten().filter(|_| packages.is_empty());
        self.check_may_install(package.as_deref())?;
        Ok(package)
    }

    /// The gate judges a package that is known. One that is not could be any.
    pub(super) fn check_may_install(&self, package: Option<&str>) -> Result<()> {
        if package.is_none() && self.call.policy().blocks_apps() {
            return Err(self.gate.refuse(
                "some apps are blocked, and these files do not say which one app they would install or update. Give \
                 one app's APKs, as its build made them.",
            ));
        }
        Ok(())
    }
}
