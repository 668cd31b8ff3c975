//! The `airi` pack: the tools of the airi-android server, under its names and with its results.

mod answer;
mod figures;
mod hierarchy;
mod input;
mod utils;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{Phone, Reply, Result, host, pack, tool};

pack!(name: "airi", tools: [
    device_connect,
    device_reset,
    input::input_tap,
    input::input_swipe,
    input::input_text,
    input::input_keyevent,
    input::input_press,
    input::input_roll,
    utils::utils_top_activity,
    utils::utils_top_activities,
    utils::utils_meminfo,
    utils::utils_pid,
    utils::utils_uid,
    utils::utils_tids,
    utils::utils_package_version,
    figures::cpu_times,
    figures::cpu_percent,
    figures::cpu_count,
    figures::cpu_total,
    figures::cpu_process,
    figures::cpu_threads,
    figures::battery_level,
    figures::battery_stats,
    figures::wm_size,
    figures::wm_density,
    hierarchy::ui_get_hierarchy,
]);

#[derive(Deserialize, JsonSchema)]
struct Address {
    host: String,
    #[schemars(range(min = 1))]
    port: u16,
}

/// Attach the phone at a network address, and use it from now on.
#[tool(write, uses(connect), unlisted, ask)]
fn device_connect(_: &Phone, Address { host, port }: Address) -> Result<Reply> {
    host::connect::attach(&format!("{}:{port}", host.trim())).map(|_| answer::nothing())
}

/// Forget which phone was chosen. It stays attached.
#[tool(write, uses(connect), unlisted)]
fn device_reset(_: &Phone) -> Result<Reply> {
    host::connect::forget_choice().map(|()| answer::nothing())
}
