//! One app: its data and its memory.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::{packages, processes};
use tapgate_host_api::text::quoted;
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
