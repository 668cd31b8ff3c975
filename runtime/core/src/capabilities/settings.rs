//! The `settings` capability.

use async_trait::async_trait;
use tapgate_actions::shown;
use tapgate_devices::Setting;
use tapgate_home::check_package;
use tapgate_sandbox::HostResult;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::undo::{Undoable, push_undo};
use crate::{Effect, Error, Result};

/// The owner may have to read it.
const LONGEST_VALUE: usize = 1000;

#[async_trait]
impl tapgate_sandbox::Settings for Capabilities {
    async fn get(&mut self, key: String, package: Option<String>) -> HostResult<Option<String>> {
        let (setting, about) = self.declared(&key, package.as_deref(), Effect::Read)?;
        let hidden = self.gate.hidden(Capability::Settings, about).await?;
        let value = self.gate.reader(Capability::Settings, about).await?.setting(setting).await?;
        if value.as_ref().is_some_and(|value| hidden.is_named_in(value)) {
            return Err(self.gate.refuse(format!("the value of {key} names a blocked app.")).into());
        }
        Ok(value.map(|value| hidden.masked(value)))
    }

    async fn put(&mut self, key: String, package: Option<String>, value: Option<String>) -> HostResult<()> {
        let (setting, about) = self.declared(&key, package.as_deref(), Effect::Write)?;
        let value = value.as_deref();
        at_most("The length of `value`", value.map_or(0, str::len), LONGEST_VALUE)?;
        let change = &setting.change_to(value).map_err(Error::invalid)?;

        let may_cut_link = change.may_cut(self.gate.is_wireless(Capability::Settings, Effect::Write).await?);
        let mut intent = Intent { may_cut_link, ..Intent::new(about, "").like("set_setting") };
        let mut shown_before = None;
        if self.gate.would_ask(Capability::Settings, &intent).await? {
            let old = self.gate.reader(Capability::Settings, about).await?.setting(setting).await?;
            shown_before = Some(old);
        }
        let words = |value: Option<&str>| value.map_or("not set".into(), shown);
        let from =
            shown_before.as_ref().map(|old| format!(" from {}", words(old.as_deref()))).unwrap_or_default();
        let warning = if may_cut_link { ", which may cut the link to the phone" } else { "" };
        intent.action = Some(format!("change the setting {key}{from} to {}{warning}", words(value)));
        let phone = self.gate.writer(Capability::Settings, &intent).await?;
        let before = phone.setting(setting).await?;
        if shown_before.is_some_and(|old| old != before) {
            self.call.note_nothing_lasts();
            let why =
                format!("{key} changed while the owner was asked, so it was left as it is. Call again.");
            return Err(self.gate.refuse(why).into());
        }
        phone.change(change).await?;
        // Android may spell the value its own way. A phone that may be gone by now is not asked.
        let read_back = if may_cut_link { None } else { phone.setting(setting).await.ok() };
        let after = read_back.unwrap_or(value.map(Into::into));
        let whose = package.as_ref().map(|package| format!(" of {package}")).unwrap_or_default();
        let label =
            value.map_or(format!("Unset {key}{whose}"), |value| format!("Set {key}{whose} to '{value}'"));
        let undoable = Undoable::Setting { device: phone.id().clone(), key, package, before, after };
        push_undo(&self.call, &label, undoable).await;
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
        self.gate.check(Capability::Settings, effect, Place::PENDING)?;
        self.check_declared(Capability::Settings, "setting", key)?;
        let about = About::of(package.map(check_package).transpose()?);
        Ok((Setting::parse(key, package).map_err(Error::invalid)?, about))
    }
}
