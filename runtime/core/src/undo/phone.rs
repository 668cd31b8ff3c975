//! Taking back a change of a phone's setting, or of an app's permission.

use serde::{Deserialize, Serialize};
use tapgate_android::Packages;

use super::{Reversal, Reversed, Undoing};
use crate::devices::Setting;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct SettingWrite {
    pub device: String,
    pub key: String,
    pub package: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PermissionWrite {
    pub device: String,
    pub package: String,
    pub permission: String,
    pub was_granted: bool,
    pub is_granted: bool,
}

impl Reversal for SettingWrite {
    async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
        let setting = Setting::parse(&self.key, self.package.as_deref()).map_err(Error::failed)?;
        let change = setting.change_to(self.before.as_deref()).map_err(Error::failed)?;
        let link = undoing.phone(&self.device, self.package.as_deref()).await?;
        if setting.read(&link).await? != self.after {
            return Ok(Reversed::Changed("the setting has changed since".into()));
        }
        // Such a change needs the owner's yes to that very risk, which only the `settings` capability asks for.
        if change.may_cut(&link) {
            return Ok(Reversed::Changed("that could cut the link to the phone, so set it directly".into()));
        }
        change.apply(&link).await?;
        Ok(Reversed::Done)
    }
}

impl Reversal for PermissionWrite {
    async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
        let Self { device, package, permission, was_granted, is_granted } = self;
        let packages = undoing.phone(&device, Some(&package)).await?.service(Packages::new);
        if packages.is_granted(&package, &permission).await? != is_granted {
            return Ok(Reversed::Changed("the permission has changed since".into()));
        }
        match (was_granted, is_granted) {
            (true, false) => packages.grant(&package, &permission).await?,
            (false, true) => packages.revoke(&package, &permission).await?,
            _ => {}
        }
        Ok(Reversed::Done)
    }
}
