//! The `debug` pack: an app under test, and the evidence of what it did.

mod logs;
mod packages;

tapgate_host_api::pack!(name: "debug", tools: [
    packages::uninstall_app,
    packages::clear_app,
    packages::grant_permission,
    packages::memory,
    logs::logs,
    logs::crashes,
]);
