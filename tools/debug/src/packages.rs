//! One app: its data, its permissions and its memory.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::{packages, processes};
use tapgate_host_api::text::{closest, quoted};
use tapgate_host_api::{Error, Phone, Reply, Result, host, naming, tool};

#[derive(Deserialize, JsonSchema)]
struct Erase {
    /// A package, or the app's whole name
    app: String,
}

/// Uninstall an app and erase its data. It cannot be undone.
#[tool(write, uses(packages, info), unlisted, deny, keywords = "delete, remove, package")]
fn uninstall_app(_: &Phone, Erase { app }: Erase) -> Result<Reply> {
    let package = surely(&app)?;
    packages::uninstall(&package).map(|()| Reply::text(format!("Uninstalled {package}.")))
}

/// Erase an app's data and permissions, as if it were newly installed. It cannot be undone.
#[tool(write, uses(packages, info), unlisted, deny, keywords = "wipe, reset, cache, storage")]
fn clear_app(_: &Phone, Erase { app }: Erase) -> Result<Reply> {
    let package = surely(&app)?;
    packages::clear(&package).map(|()| Reply::text(format!("Erased the data of {package}.")))
}

#[derive(Deserialize, JsonSchema)]
struct Grant {
    /// A package, or a name that matches one
    app: String,
    /// Such as CAMERA or android.permission.CAMERA
    permission: String,
    /// Take it away instead, which stops the app
    #[serde(default)]
    revoke: bool,
}

/// Grant an app a runtime permission that it asks for, or revoke one.
#[tool(
    write,
    uses(packages, info),
    unlisted,
    ask,
    keywords = "allow, deny, access, location, microphone, contacts"
)]
fn grant_permission(_: &Phone, Grant { app, permission, revoke }: Grant) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    let requested = processes::details(&package)?.map(|app| app.requested_permissions).unwrap_or_default();
    let androids = format!("android.permission.{}", permission.trim().to_uppercase().replace(' ', "_"));
    let Some(name) = requested.iter().find(|name| *name == permission.trim() || **name == androids) else {
        let short = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
        let like = closest(&short(&permission), requested.iter().map(|name| (short(name), quoted(name))), 3);
        let like = if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) };
        return Err(Error::invalid(format!(
            "{package} does not ask for the `permission` {}. Give one that is in its manifest.{like}",
            quoted(&permission)
        )));
    };
    Ok(Reply::text(if revoke {
        packages::revoke(&package, name).map(|()| format!("Revoked {name} from {package}."))?
    } else {
        packages::grant(&package, name).map(|()| format!("Granted {name} to {package}."))?
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Measure {
    /// A package, or a name that matches one
    app: String,
}

/// Measure the memory that an app's main process uses.
#[tool(read, uses(info), unlisted, keywords = "ram, heap, leak, pss")]
fn memory(_: &Phone, Measure { app }: Measure) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    let memory = processes::get_memory(&package)?
        .ok_or_else(|| Error::failed(format!("{package} is not running. Start it with `launch_app`.")))?;
    let size = |kilobytes: u64| format!("{:.1} MB", kilobytes as f64 / 1024.0);
    Ok(Reply::text(format!(
        "{package} uses {} (PSS): {} private dirty, {} private clean, {} swapped. Heap: {} allocated of {}.",
        size(memory.pss),
        size(memory.private_dirty),
        size(memory.private_clean),
        size(memory.swapped_dirty),
        size(memory.heap_alloc),
        size(memory.heap_size),
    )))
}

/// Part of a name is too little to erase an app's data on.
fn surely(name: &str) -> Result<String> {
    let apps = host::info::installed_apps()?;
    let package = naming::choose(&apps, name)?;
    let is_sure = |app: &host::info::App| {
        app.package == package && naming::fit(app, name) >= Some(naming::Fit::PackageEnding)
    };
    if apps.iter().any(is_sure) {
        return Ok(package);
    }
    Err(Error::invalid(format!(
        "`app` {} is only part of a name, and this cannot be undone. If {package} is meant, give that.",
        quoted(name)
    )))
}
