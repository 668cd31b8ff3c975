//! The `settings` capability.

use async_trait::async_trait;
use tapgate_sandbox::Answer;
use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, Deed, at_most, check_package};
use crate::call::Place;
use crate::devices::{Link, Setting};
use crate::text::quoted;
use crate::undo::SettingWrite;
use crate::{Effect, Error, Result};

/// The owner may have to read it.
const LONGEST_VALUE: usize = 1000;

#[async_trait]
impl tapgate_sandbox::Settings for Capabilities {
    async fn get(&mut self, key: String, package: Option<String>) -> Answer<Option<String>> {
        let (setting, about) = self.declared(&key, package.as_deref(), Effect::Read)?;
        let hidden = self.hidden(Capability::Settings, about).await?;
        let value = self.reading(Capability::Settings, about, async |link| setting.read(link).await).await?;
        if value.as_ref().is_some_and(|value| hidden.is_named_in(value)) {
            return Err(self.refuse(format!("the value of {key} names a blocked app.")).into());
        }
        Ok(value.map(|value| hidden.masked(value)))
    }

    async fn put(&mut self, key: String, package: Option<String>, value: Option<String>) -> Answer<()> {
        let (setting, about) = self.declared(&key, package.as_deref(), Effect::Write)?;
        let value = value.as_deref();
        at_most("The length of `value`", value.map_or(0, str::len), LONGEST_VALUE)?;
        let change = &setting.change_to(value).map_err(Error::invalid)?;
        let link = self.allowed_link(Capability::Settings, Effect::Write).await?;
        let mut action =
            value.map_or(format!("unset {key}"), |value| format!("set {key} to {}", quoted(value)));
        let sensitive = change.may_cut(&link);
        if sensitive {
            action.push_str(", which may cut the link to the phone");
        }
        let deed = Deed { sensitive, ..Deed::new(about, action) };
        let write = |link: Link| async move {
            let before = setting.read(&link).await?;
            change.apply(&link).await?;
            // Android may spell the value its own way. A phone that may be gone by now is not asked.
            let read_back = if sensitive { None } else { setting.read(&link).await.ok() };
            Ok((before, read_back.unwrap_or(value.map(Into::into))))
        };
        let (before, after) = self.writing(Capability::Settings, deed, write).await?;
        let whose = package.as_ref().map(|package| format!(" of {package}")).unwrap_or_default();
        let label =
            value.map_or(format!("Unset {key}{whose}"), |value| format!("Set {key}{whose} to '{value}'"));
        let device = link.known.id.clone();
        let undoable = SettingWrite { device, key: key.clone(), package: package.clone(), before, after };
        self.call.push_undo(&label, undoable).await;
        Ok(())
    }
}

impl Capabilities {
    fn declared<'a>(
        &self,
        key: &'a str,
        package: Option<&'a str>,
        effect: Effect,
    ) -> Result<(Setting<'a>, About<'a>)> {
        self.check(Capability::Settings, effect, Place::PENDING)?;
        self.check_declared(Capability::Settings, "setting", key)?;
        let about = package.map(check_package).transpose()?.map_or(About::Phone, About::App);
        Ok((Setting::parse(key, package).map_err(Error::invalid)?, about))
    }
}
