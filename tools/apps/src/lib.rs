//! The `apps` pack: finding, starting and stopping apps, and opening links.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tapgate_host_api::host::launcher::Argument;
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Observe, Phone, Reply, Result, host, naming, pack, tool, tools};

pack!(name: "apps", tools: [list_apps, launch_app, stop_app, open_url]);

#[derive(Deserialize, JsonSchema)]
struct ListApps {
    /// Only the apps that match this name or package
    app: Option<String>,
    /// Include packages that the launcher does not offer
    #[serde(default)]
    all: bool,
}

/// List the apps.
#[tool(read, uses(info), lists = "", keywords = "installed, packages, applications, available")]
fn list_apps(_: &Phone, ListApps { app, all }: ListApps) -> Result<Reply> {
    let installed = host::info::installed_apps()?;
    let name = app.unwrap_or_default();
    let matching =
        || installed.iter().filter(|app| name.trim().is_empty() || naming::fit(app, &name).is_some());
    let mut listed: Vec<_> = matching().filter(|app| all || app.launcher_activity.is_some()).collect();
    if listed.is_empty() {
        listed.extend(matching());
    }
    if listed.is_empty() {
        return Ok(Reply::text(format!(
            "No app matches {}. Leave out `app` to list them all.",
            quoted(&name)
        )));
    }
    Ok(Reply::text(listed.into_iter().map(naming::line).collect::<Vec<_>>().join("\n")))
}

#[derive(Deserialize, JsonSchema)]
struct OneApp {
    /// A package, or a name that matches one
    app: String,
    #[serde(default)]
    observe: Observe,
}

#[derive(Deserialize, JsonSchema)]
struct LaunchApp {
    #[serde(flatten)]
    which: OneApp,
    /// Stop it first
    #[serde(default)]
    restart: bool,
    /// Extras for its intent: texts, numbers, true or false
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    arguments: Map<String, Value>,
    /// To set first, as for grant_permission
    permissions: Option<BTreeMap<String, bool>>,
}

/// Open an app.
#[tool(
    write,
    uses(apps, info, screen, tools),
    lists = "restart",
    keywords = "start, run, application, restart, switch to"
)]
fn launch_app(
    phone: &Phone,
    LaunchApp { which: OneApp { app, observe }, restart, arguments, permissions }: LaunchApp,
) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    let arguments: Vec<Argument> = arguments.into_iter().map(Argument::from).collect();
    if let Some(permissions) = permissions {
        tools::call("grant_permission", &json!({"app": package, "permissions": permissions}))?;
    }
    phone.act_starting(&package, observe, || {
        if restart {
            host::apps::stop(&package)?;
        }
        host::launcher::launch_with(&package, &arguments)?;
        Ok(format!("{} {package}.", if restart { "Restarted" } else { "Launched" }))
    })
}

/// Force an app to stop.
#[tool(
    write,
    uses(apps, info, screen),
    lists = "",
    keywords = "kill, quit, close, terminate, exit, application"
)]
fn stop_app(phone: &Phone, OneApp { app, observe }: OneApp) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    phone.act(observe, || host::apps::stop(&package).map(|()| format!("Stopped {package}.")))
}

#[derive(Deserialize, JsonSchema)]
struct OpenUrl {
    /// http or https, unless the owner allows more
    url: String,
    /// Open it in this app and no other
    app: Option<String>,
    #[serde(default)]
    observe: Observe,
}

/// Open a link.
#[tool(
    write,
    uses(apps, info, screen),
    lists = "",
    keywords = "deep link, browser, web, site, address, intent, uri, website, visit, browse"
)]
fn open_url(phone: &Phone, OpenUrl { url, app, observe }: OpenUrl) -> Result<Reply> {
    let Some(app) = app else {
        return phone.act(observe, || host::apps::open_link(url.trim()).map(|()| "Opened the link.".into()));
    };
    let package = naming::package_of(&app)?;
    phone.act_starting(&package, observe, || {
        host::links::open_in(url.trim(), &package).map(|()| format!("Opened the link in {package}."))
    })
}
