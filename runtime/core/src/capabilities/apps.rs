//! The `apps` and `info` capabilities.

use async_trait::async_trait;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::info::App;
use tapgate_sandbox::wit::types::ForegroundApp;
use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, Deed, at_most};
use crate::call::Place;
use crate::devices::Convert;
use crate::policy::Fact;
use crate::text::quoted;
use crate::{Effect, Error, Result};

/// What browsers and servers commonly take.
const LONGEST_URL: usize = 8000;

#[async_trait]
impl tapgate_sandbox::Info for Capabilities {
    async fn installed_apps(&mut self) -> Answer<Vec<App>> {
        let listing = self.reading(Capability::Info, About::Phone, async |link| {
            let apps = link.apps.list().await?;
            let launchable: Vec<String> = apps
                .iter()
                .filter(|app| app.launcher_activity.is_some())
                .map(|app| app.package.clone())
                .collect();
            Ok((apps, link.driver.app_labels(&launchable).await?))
        });
        let (apps, labels) = listing.await?;
        let mut labels = labels.into_iter();
        let app = |app: tapgate_android::App| App {
            label: app.launcher_activity.as_ref().and_then(|_| labels.next().flatten()),
            package: app.package,
            launcher_activity: app.launcher_activity,
            system: app.system,
        };
        Ok(apps.into_iter().map(app).filter(|app| self.may_see(Some(&app.package))).collect())
    }

    async fn foreground(&mut self) -> Answer<Option<ForegroundApp>> {
        Ok(self
            .reading(Capability::Info, About::Front, async |link| link.driver.foreground().await)
            .await?
            .map(Convert::convert))
    }
}

#[async_trait]
impl tapgate_sandbox::Apps for Capabilities {
    async fn launch(&mut self, package: String) -> Answer<()> {
        let package = check_package(&package)?;
        let launching = self.writing(
            Capability::Apps,
            Deed::new(About::App(package), "launch the app"),
            |link| async move {
                link.driver.wake().await?;
                link.apps.launch(package).await
            },
        );
        Ok(launching.await?)
    }

    async fn stop(&mut self, package: String) -> Answer<()> {
        let package = check_package(&package)?;
        Ok(self
            .writing(Capability::Apps, Deed::new(About::App(package), "stop the app"), |link| async move {
                link.apps.stop(package).await
            })
            .await?)
    }

    async fn open_link(&mut self, url: String) -> Answer<()> {
        Ok(self.open(&url, None).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Links for Capabilities {
    async fn open_in(&mut self, url: String, package: String) -> Answer<()> {
        Ok(self.open(&url, Some(check_package(&package)?)).await?)
    }
}

impl Capabilities {
    async fn open(&mut self, url: &str, package: Option<&str>) -> Result<()> {
        self.check(Capability::Apps, Effect::Write, Place::PENDING)?;
        let url = &self.check_link(url)?;
        let handler = match package {
            Some(package) => Some(package.to_owned()),
            None => self.link_handler(url).await?,
        };
        let deed =
            Deed::new(handler.as_deref().map_or(About::Phone, About::App), format!("open {}", quoted(url)));
        let opening = self.writing(Capability::Apps, deed, |link| async move {
            link.driver.wake().await?;
            link.apps.open(url, package).await
        });
        opening.await
    }

    /// The app that would take the link, where a rule or a block turns on that. Android may offer the choice
    /// among several, so none of them may be blocked or denied.
    async fn link_handler(&mut self, url: &str) -> Result<Option<String>> {
        let tables = self.call.runtime().tables();
        if !tables.policy.blocks_apps() && tables.policy.rules.iter().all(|rule| rule.narrowing.app.is_none())
        {
            return Ok(None);
        }
        let link = self.allowed_link(Capability::Apps, Effect::Write).await?;
        let handlers = self.heed(link.apps.handlers(url).await)?;
        if handlers.is_empty() {
            self.check_app(None)?;
        }
        let mut asking = None;
        for handler in &handlers {
            self.check_app(Some(handler))?;
            let place = Place { device: Fact::Is(&link.known.id), app: Fact::Is(handler) };
            asking = asking.or(self.check(Capability::Apps, Effect::Write, place)?.map(|_| handler));
        }
        Ok(asking.or(handlers.first()).cloned())
    }

    /// The link with its scheme in lower case, the only form that Android's apps answer to.
    fn check_link(&self, url: &str) -> Result<String> {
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
            && !self.call.runtime().config.current()?.link_schemes.contains(&scheme)
        {
            return Err(self.refuse(format!(
                "`url` has the scheme {}, and only http and https are allowed. The phone's owner can add it to \
                 `link_schemes` in config.toml.",
                quoted(&scheme)
            )));
        }
        Ok(format!("{scheme}:{rest}"))
    }
}

/// Quoting keeps a name from the shell, and this keeps it from being read as an option or a component.
pub(crate) fn check_package(package: &str) -> Result<&str> {
    let allowed = |character: char| character.is_ascii_alphanumeric() || "._".contains(character);
    if package.is_empty() || package.len() > 255 || !package.chars().all(allowed) {
        let package: String = package.chars().take(80).collect();
        return Err(Error::invalid(format!(
            "{} is not a package name. `list_apps` shows them.",
            quoted(&package)
        )));
    }
    Ok(package)
}
