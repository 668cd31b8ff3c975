//! Apps and their processes.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tapgate_host_api::host::processes::{self, Activity};
use tapgate_host_api::{Error, Phone, Reply, Result, host, tool};

use crate::answer::{each, nothing, with_fields};

#[derive(Deserialize, JsonSchema)]
struct Package {
    package_name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Process {
    pub pid: u32,
}

/// Get the activity in front, as `package/activity - pid`.
#[tool(read, uses(info), unlisted)]
fn utils_top_activity(_: &Phone) -> Result<Reply> {
    let front = host::info::foreground()?.map(|app| app.package);
    let activities = running_activities()?;
    let in_front = activities.iter().find(|activity| Some(&activity.package) == front.as_ref());
    Ok(in_front.or(activities.first()).map_or_else(nothing, |activity| {
        let fields =
            json!({"package": activity.package, "activity": short_class(activity), "pid": activity.pid});
        with_fields(Reply::text(line(activity)), &fields)
    }))
}

/// Get the top activity of each task, as `package/activity - pid`. The one in front is last.
#[tool(read, uses(info), unlisted)]
fn utils_top_activities(_: &Phone) -> Result<Reply> {
    Ok(each(running_activities()?.iter().rev().map(line)))
}

/// Get a running app's use of memory, in kilobytes.
#[tool(read, uses(info), unlisted)]
fn utils_meminfo(_: &Phone, Package { package_name }: Package) -> Result<Reply> {
    let memory = processes::get_memory(&package_name)?
        .ok_or_else(|| Error::failed(format!("{package_name} is not running. Start it first.")))?;
    Ok(each([json!({
        "pss": memory.pss,
        "private_dirty": memory.private_dirty,
        "private_clean": memory.private_clean,
        "swapped_dirty": memory.swapped_dirty,
        "heap_size": memory.heap_size,
        "heap_alloc": memory.heap_alloc,
        "heap_free": memory.heap_free,
    })]))
}

/// Get the id of an app's main process. Empty if it is not running.
#[tool(read, uses(info), unlisted)]
fn utils_pid(_: &Phone, Package { package_name }: Package) -> Result<Reply> {
    processes::pid(&package_name).map(each)
}

/// Get an app's user id. Empty if it is not installed.
#[tool(read, uses(info), unlisted)]
fn utils_uid(_: &Phone, Package { package_name }: Package) -> Result<Reply> {
    Ok(each(processes::details(&package_name)?.map(|app| app.uid)))
}

/// Get the ids of a process's threads.
#[tool(read, uses(info), unlisted)]
fn utils_tids(_: &Phone, Process { pid }: Process) -> Result<Reply> {
    Ok(each(processes::threads(pid)?.iter().map(|thread| thread.id)))
}

/// Get an app's version name. Empty if it is not installed.
#[tool(read, uses(info), unlisted)]
fn utils_package_version(_: &Phone, Package { package_name }: Package) -> Result<Reply> {
    Ok(each(processes::details(&package_name)?.and_then(|app| app.version_name)))
}

fn running_activities() -> Result<Vec<Activity>> {
    Ok(processes::top_activities()?.into_iter().filter(|activity| activity.pid.is_some()).collect())
}

fn line(activity: &Activity) -> String {
    format!("{}/{} - {}", activity.package, short_class(activity), activity.pid.unwrap_or_default())
}

/// As Android prints it: `.Main` for a class inside the app's package.
fn short_class(Activity { package, class, .. }: &Activity) -> &str {
    class.strip_prefix(package.as_str()).filter(|rest| rest.starts_with('.')).unwrap_or(class)
}
