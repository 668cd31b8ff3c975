//! Whether what the owner names in a block, a rule or a secret is there. One that matches nothing protects nothing.

use std::collections::BTreeSet;

use tapgate_devices::{AdbAccess, InstalledApp};
use tapgate_home::{Narrowing, Rule, check_package};

use super::Runtime;
use crate::text::{closest, normalized, quoted};
use crate::{Error, Result};

const SUGGESTIONS: usize = 3;

/// The labels of `tapgate call` and of the console.
const OWNERS_CLIENTS: [&str; 3] = ["cli", "console", "test"];

impl Runtime {
    /// The package of the app that an attached phone has under this name or package. With `force`, a package is
    /// taken as it is written, and no phone is asked.
    pub async fn find_app(&self, adb: &AdbAccess, name: &str, force: bool) -> Result<String> {
        let name = name.trim();
        if force && name.contains('.') && check_package(name).is_ok() {
            return Ok(name.into());
        }
        let (apps, failures) = self.phones(adb).installed_apps().await;
        if apps.iter().any(|app| app.package == name) {
            return Ok(name.into());
        }
        let named = distinct(apps.iter().filter(|app| is_called(app, name)));
        let shown = quoted(&name.chars().take(80).collect::<String>());
        let cause = match &named[..] {
            [app] => return Ok(app.package.clone()),
            [] if apps.is_empty() => format!("No phone is there to say whether {shown} is one of its apps."),
            [] => format!("No installed app is called {shown}.{}", closest_apps(&apps, name)),
            several => {
                let (count, apps) = (several.len(), described(several));
                return Err(Error::invalid(format!(
                    "{count} apps are called {shown}: {apps}. Give the package."
                )));
            }
        };
        let failures: String = failures.iter().map(|failure| format!(" {failure}")).collect();
        Err(Error::invalid(format!(
            "{cause}{failures} Nothing was changed. For an app that is not installed yet, or whose phone is away, \
             give its exact package with `--force`."
        )))
    }

    /// Refuses a name under which no client has a token, has called or has connected.
    pub async fn check_client(&self, name: &str) -> Result<()> {
        let known = self.known_clients().await?;
        if known.contains(name) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "No client called {} has connected or has a token.{} Nothing was changed. For a client that has yet to \
             connect, add `--force`.",
            quoted(name),
            closest_clients(&known, name)
        )))
    }

    /// Each block, rule and secret that matches nothing, with the remedy. Apps are judged only while a phone answers.
    pub async fn unmatched(&self, adb: &AdbAccess) -> Result<Vec<String>> {
        let (tables, catalog) = (self.tables(), self.host.catalog());
        let policy = &tables.policy;
        let names_apps = policy.blocks_apps()
            || !tables.secrets.is_empty()
            || policy.rules.iter().any(|rule| rule.narrowing.app.is_some());
        let apps = if names_apps { self.phones(adb).installed_apps().await.0 } else { Vec::new() };
        let clients = self.known_clients().await?;
        let no_app = |package: &str, device: Option<&str>| {
            let mut there =
                apps.iter().filter(|app| device.is_none_or(|device| *app.device == *device)).peekable();
            let is_missing = there.peek().is_some() && there.all(|app| app.package != package);
            is_missing
                .then(|| format!("no attached phone has the app {package}.{}", closest_apps(&apps, package)))
        };
        let finding = |what: String, cause: Option<String>, undoing: String| {
            Some(format!("{what} matches nothing: {} `tapgate {undoing}` removes it.", cause?))
        };

        let blocked = policy.blocked_apps.iter().map(|app| (app, "The block", "unblock"));
        let allowed = policy.allowed_apps.iter().map(|app| (app, "An entry of the allow-list", "disallow"));
        let listed = blocked
            .chain(allowed)
            .map(|(app, what, verb)| finding(what.into(), no_app(app, None), format!("app {verb} {app}")));
        let secrets = tables.secrets.iter().map(|(name, secret)| {
            finding(format!("The secret {name}"), no_app(&secret.app, None), format!("secret remove {name}"))
        });
        let rules = policy.rules.iter().map(|Rule { tool, narrowing, .. }| {
            let Narrowing { client, device, app } = narrowing;
            let no_tool = (!catalog.has(tool) && catalog.why_withheld(&tables, tool).is_none())
                .then(|| "no pack or server offers that tool.".to_owned());
            let no_client = client.as_ref().filter(|client| !clients.contains(*client)).map(|client| {
                format!(
                    "no client called {} has connected.{}",
                    quoted(client),
                    closest_clients(&clients, client)
                )
            });
            let cause = no_tool.or(no_client).or_else(|| no_app(app.as_ref()?, device.as_deref()));
            let flags = [("client", client), ("device", device), ("app", app)].into_iter();
            let flags: String = flags
                .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(value.as_ref()?))))
                .collect();
            finding(format!("A rule for {tool}"), cause, format!("permit {tool} default{flags}"))
        });
        Ok(listed.chain(secrets).chain(rules).flatten().collect())
    }

    /// Those that have a token, have called or have connected.
    pub async fn known_clients(&self) -> Result<BTreeSet<String>> {
        let mut known = self.host.store.known_clients().await?;
        known.extend(OWNERS_CLIENTS.map(Into::into));
        Ok(known)
    }
}

/// By its whole label or, where the driver gives none, by the whole last word of its package.
fn is_called(app: &InstalledApp, name: &str) -> bool {
    match &app.label {
        Some(label) => normalized(label) == normalized(name),
        None => app.has_icon && last_word(&app.package).eq_ignore_ascii_case(&name.replace(' ', "")),
    }
}

fn last_word(package: &str) -> &str {
    package.rsplit('.').next().unwrap_or(package)
}

/// Several phones may have one app.
fn distinct<'a>(apps: impl Iterator<Item = &'a InstalledApp>) -> Vec<&'a InstalledApp> {
    let mut seen = BTreeSet::new();
    apps.filter(|app| seen.insert(&app.package)).collect()
}

fn described(apps: &[&InstalledApp]) -> String {
    let describe = |app: &&InstalledApp| match &app.label {
        Some(label) => format!("{} ({})", app.package, quoted(label)),
        None => app.package.clone(),
    };
    apps.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn closest_apps(apps: &[InstalledApp], name: &str) -> String {
    let names = apps.iter().flat_map(|app| {
        let short = app.has_icon.then(|| last_word(&app.package));
        [Some(app.package.as_str()), app.label.as_deref(), short]
            .into_iter()
            .flatten()
            .map(move |name| (name, app))
    });
    let mut like = distinct(closest(name, names, usize::MAX).into_iter());
    like.truncate(SUGGESTIONS);
    if like.is_empty() { String::new() } else { format!(" Closest: {}.", described(&like)) }
}

fn closest_clients(known: &BTreeSet<String>, name: &str) -> String {
    let like = closest(name, known.iter().map(|client| (client, quoted(client))), SUGGESTIONS);
    if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) }
}

/// A client chooses its own name, and the owner may paste the remedy into a shell.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|sign| sign.is_alphanumeric() || "._-:/".contains(sign));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
