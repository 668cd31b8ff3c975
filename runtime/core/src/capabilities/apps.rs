//! The `apps` and `info` capabilities.

use async_trait::async_trait;
use tapgate_actions::shown;
use tapgate_android::Extra;
use tapgate_devices::Convert;
use tapgate_home::check_package;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::info::App;
use tapgate_sandbox::wit::launcher::{Argument, Kind};
use tapgate_sandbox::wit::types::ForegroundApp;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::text::quoted;
use crate::{Effect, Error, Result};

/// What browsers and servers commonly take.
const LONGEST_URL: usize = 8000;
/// The owner may have to read them.
const MOST_ARGUMENTS: usize = 100;

#[async_trait]
impl tapgate_sandbox::Info for Capabilities {
    async fn installed_apps(&mut self) -> HostResult<Vec<App>> {
        let phone = self.gate.reader(Capability::Info, About::Phone).await?;
        let apps = phone.labelled_apps().await?;
        let app = |(app, label): (tapgate_android::App, _)| App {
            label,
            package: app.package,
            launcher_activity: app.launcher_activity,
            system: app.system,
        };
        let (listed, blocked): (_, Vec<App>) =
            apps.into_iter().map(app).partition(|app| self.gate.may_see(Some(&app.package)));
        self.call.notes.lock().unlisted_apps =
            blocked.into_iter().flat_map(|app| app.label.into_iter().chain([app.package])).collect();
        Ok(listed)
    }

    async fn foreground(&mut self) -> HostResult<Option<ForegroundApp>> {
        Ok(self.gate.reader(Capability::Info, About::Front).await?.foreground().await?.map(Convert::convert))
    }
}

#[async_trait]
impl tapgate_sandbox::Apps for Capabilities {
    async fn launch(&mut self, package: String) -> HostResult<()> {
        tapgate_sandbox::Launcher::launch_with(self, package, Vec::new()).await
    }

    async fn stop(&mut self, package: String) -> HostResult<()> {
        let intent = Intent::new(About::App(check_package(&package)?), "stop the app").like("stop_app");
        Ok(self.gate.writer(Capability::Apps, &intent).await?.stop(&package).await?)
    }

    async fn open_link(&mut self, url: String) -> HostResult<()> {
        Ok(self.open(&url, None).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Launcher for Capabilities {
    async fn launch_with(&mut self, package: String, arguments: Vec<Argument>) -> HostResult<()> {
        at_most("The number of `arguments`", arguments.len(), MOST_ARGUMENTS)?;
        let (mut action, mut extras) = ("launch the app".to_owned(), Vec::new());
        for Argument { name, kind, value } in arguments {
            action += &format!(
                "{} {} = {}",
                if extras.is_empty() { " with" } else { "," },
                shown(&name),
                shown(&value)
            );
            let option = match kind {
                Kind::Text => "--es",
                Kind::Boolean => "--ez",
                Kind::Integer => "--ei",
                Kind::Long => "--el",
                Kind::Double => "--ed",
            };
            extras.push(Extra { option, name, value });
        }
        let intent = Intent::new(About::App(check_package(&package)?), action).like("launch_app");
        let phone = self.gate.writer(Capability::Apps, &intent).await?;
        phone.wake().await?;
        self.call.notes.lock().launched = true;
        Ok(phone.launch(&package, &extras).await?)
    }

    async fn kill(&mut self, package: String) -> HostResult<()> {
        let intent =
            Intent::new(About::App(check_package(&package)?), "end the app's process").like("stop_app");
        Ok(self.gate.writer(Capability::Apps, &intent).await?.kill(&package).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Links for Capabilities {
    async fn open_in(&mut self, url: String, package: String) -> HostResult<()> {
        Ok(self.open(&url, Some(check_package(&package)?)).await?)
    }
}

impl Capabilities {
    async fn open(&mut self, url: &str, package: Option<&str>) -> Result<()> {
        self.gate.check(Capability::Apps, Effect::Write, Place::PENDING)?;
        let url = &self.check_link(url, package)?;
        let handler = match package {
            Some(package) => Some(package.to_owned()),
            None => self.link_handler(url).await?,
        };
        let mut intent =
            Intent::new(About::of(handler.as_deref()), format!("open {}", shown(url))).like("open_url");
        intent.like.extend(handler.is_some().then_some("launch_app"));
        let phone = self.gate.writer(Capability::Apps, &intent).await?;
        phone.wake().await?;
        phone.open_link(url, package).await
    }

    /// The app that would take the link, where a rule or a block turns on that. Android may offer the choice
    /// among several, so none of them may be blocked or denied.
    async fn link_handler(&mut self, url: &str) -> Result<Option<String>> {
        let policy = self.call.policy();
        if !policy.blocks_apps() && policy.rules.iter().all(|rule| rule.narrowing.app.is_none()) {
            return Ok(None);
        }
        let handlers = self.gate.link_handlers(url).await?;
        if handlers.is_empty() {
            self.gate.check_app(None)?;
        }
        let handlers: Vec<&str> = handlers.iter().map(String::as_str).collect();
        Ok(self
            .gate
            .choose_app(Capability::Apps, Effect::Write, &handlers, Some("open_url"))
            .await?
            .map(Into::into))
    }

    /// The link with its scheme in lower case, the only form that Android's apps answer to.
    fn check_link(&self, url: &str, package: Option<&str>) -> Result<String> {
        at_most("The length of `url`", url.len(), LONGEST_URL)?;
        let is_scheme = |scheme: &str| {
            !scheme.is_empty()
                && scheme
                    .chars()
                    .all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character))
        };
        let Some((scheme, rest)) =
            url.split_once(':').filter(|(scheme, _)| is_scheme(scheme) && !url.contains(char::is_control))
        else {
            return Err(Error::invalid("`url` is not a link. Write it whole, such as https://example.com/."));
        };
        let scheme = scheme.to_ascii_lowercase();
        if !["http", "https"].contains(&scheme.as_str())
            && !self.call.config()?.link_schemes.contains(&scheme)
            && package.is_none_or(|package| self.call.session.under_test() != Some(package))
        {
            return Err(self.gate.refuse(format!(
                "`url` has the scheme {}, and only http and https are allowed. The phone's owner can add it to \
                 `link_schemes` in config.toml.",
                quoted(&scheme)
            )));
        }
        Ok(format!("{scheme}:{rest}"))
    }
}
