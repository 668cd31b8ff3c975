//! The `debug` pack: an app under test, and the evidence of what it did.

mod install;
mod logs;
mod packages;
mod permissions;
mod recording;

tapgate_host_api::pack!(name: "debug", tools: [
    install::install_app,
    packages::uninstall_app,
    packages::clear_app,
    permissions::grant_permission,
    packages::memory,
    logs::logs,
    logs::crashes,
    recording::start_recording,
    recording::stop_recording,
]);
