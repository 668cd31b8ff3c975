//! The `flow` pack: runs Maestro's flows and routine files as tests, and checks what a screen shows.
//!
//! `pattern`, `select` and `image` call no capability, so they are tested natively.

mod actions;
mod apps;
mod assert;
mod compare;
mod evidence;
mod failure;
mod faker;
mod finding;
mod http;
mod image;
mod pattern;
mod pictures;
mod routine;
mod runner;
mod script;
mod select;
mod start;
mod touching;
mod watch;

tapgate_host_api::pack! {
    name: "flow",
    tools: [start::run_flow, assert::assert, compare::compare_screenshot],
    owner_tools: [start::run_test],
}
