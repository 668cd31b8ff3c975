//! Installing a build.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::installer::Options;
use tapgate_host_api::host::library::Source;
use tapgate_host_api::{Phone, Reply, Result, host, tool};

#[derive(Deserialize, JsonSchema)]
struct InstallApp {
    /// An APK on this computer, or a folder of one app's split APKs, in a folder that the owner allowed
    path: Option<String>,
    /// Or an APK in the library, or a bundle of split APKs: its id or link
    item: Option<String>,
    /// The app's other APKs, named as the first is: paths, or ids or links
    #[serde(default)]
    splits: Vec<String>,
    /// Allow an older version (debuggable apps only)
    #[serde(default)]
    allow_downgrade: bool,
    /// Grant every permission that the app asks for
    #[serde(default)]
    grant_permissions: bool,
}

/// Install or update an app, keeping its data. The owner is asked first.
#[tool(
    write,
    uses(packages, library, info),
    unlisted,
    ask,
    timeout_ms = 30 * 60_000,
    keywords = "apk, sideload, build, deploy, upgrade"
)]
fn install_app(
    _: &Phone,
    InstallApp { path, item, splits, allow_downgrade, grant_permissions }: InstallApp,
) -> Result<Reply> {
    let base = Source::one_of(item, path)?;
    let split = if matches!(base, Source::Item(_)) { Source::Item } else { Source::Path };
    let sources: Vec<Source> = [base].into_iter().chain(splits.into_iter().map(split)).collect();
    let before = host::info::installed_apps()?;
    host::installer::install(&sources, Options { allow_downgrade, grant_permissions })?;
    // Android does not say what it installed. It has, so failing to find out is no error.
    let after = host::info::installed_apps().unwrap_or_default();
    let mut added = after.iter().filter(|app| before.iter().all(|old| old.package != app.package));
    Ok(Reply::text(match (added.next(), added.next()) {
        (Some(app), None) => format!("Installed {}. `launch_app` opens it.", app.package),
        _ => "Installed. If the app was there already, it has kept its data.".into(),
    }))
}
