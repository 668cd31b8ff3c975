//! Packs that take too much time, memory or room.

use std::fs;

use serde_json::{Value, json};

use super::components::Handwritten;
use super::{assert_not_installed, assert_unharmed, entry, host_id, manifest, puppet, script, serve};
#[cfg(target_os = "linux")]
use crate::support::eventually;
use crate::support::{Fixture, assert_mentions};

const FOREVER: &str = "(loop $again (br $again))";
const GROW_MEMORY: &str = "(loop $again (drop (memory.grow (i32.const 1000))) (br $again))";

fn pack_with_limit(name: &str, timeout_ms: u32) -> Value {
    let mut tool = entry("run", "read", &["state"]);
    tool["timeout_ms"] = timeout_ms.into();
    manifest(name, "1.0.0", &[tool])
}

#[test]
fn a_call_that_runs_wild_is_stopped() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    let answer_of = |bytes: u32| {
        format!("(drop (memory.grow (i32.const 400))) (i32.store (i32.const 72) (i32.const {bytes}))")
    };
    for (name, module, call, cause) in [
        ("spin", "", FOREVER, "time limit of 2s"),
        ("memory", "", GROW_MEMORY, "more than 256 MiB of memory"),
        (
            "table",
            "(table 1 funcref)",
            "(drop (table.grow (ref.null func) (i32.const 100000000)))",
            "256 MiB",
        ),
        ("stack", "(func $down (call $down) (call $down))", "(call $down)", "overflowed its stack"),
        ("large", "", &answer_of(2 << 20), "more than 1 MiB of output"),
        ("huge", "", &answer_of(20 << 20), "more than 1 MiB of output"),
        ("stray", "", &answer_of(200 << 20), "its pack"),
        ("trap", "", "(unreachable)", "crashed"),
    ] {
        let limit = if name == "spin" { 2000 } else { 60_000 };
        serve(
            home,
            name,
            &Handwritten { module, call, ..Default::default() }.with(&pack_with_limit(name, limit)),
            &[],
        );
        assert_mentions(&client.fails(&format!("{name}_run"), json!({})), &["was stopped", cause]);
    }
    assert_unharmed(fixture, &host);
}

#[test]
fn more_endless_loops_than_there_are_cores_stall_no_other_call() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    serve(
        home,
        "spin",
        &Handwritten { call: FOREVER, ..Default::default() }.with(&pack_with_limit("spin", 600_000)),
        &[],
    );
    // Also more than the sandbox's pool holds.
    for _ in 0..(std::thread::available_parallelism().unwrap().get() + 1).clamp(10, 60) {
        client.begin_call("spin_run", json!({}));
    }
    client.tools();
    assert_unharmed(fixture, &host);
}

#[test]
fn a_pack_that_runs_wild_while_it_is_checked_is_not_installed() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (_client, host) = (home.client(), host_id(home));
    for (module, describe, cause) in [
        ("", FOREVER, "time limit of 5s"),
        ("", GROW_MEMORY, "256 MiB"),
        ("(memory 60000)", "", "256 MiB"),
        ("(table 100000000 funcref)", "", ""),
        ("(func $start (unreachable)) (start $start)", "", "crashed"),
        (r#"(func (export "\1b[2J") (export "\1b[2J"))"#, "", "duplicate export"),
    ] {
        let wasm =
            Handwritten { module, describe, ..Default::default() }.with(&pack_with_limit("wild", 1000));
        assert_not_installed(home, &wasm, &[cause]);
    }
    assert_unharmed(fixture, &host);
}

/// Each component instantiates the one before it twice, which the compiler has to unroll.
fn compile_bomb() -> Vec<u8> {
    let level = |level: u32| {
        let inner = level - 1;
        format!("(component $c{level} (instance (instantiate $c{inner})) (instance (instantiate $c{inner})))")
    };
    let component =
        format!("(component $c0) {} (instance (instantiate $c60))", (1..=60).map(level).collect::<String>());
    Handwritten { component: &component, ..Default::default() }.with(&pack_with_limit("bomb", 1000))
}

#[test]
fn a_compile_bomb_is_ended_at_the_time_limit() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (_client, host) = (home.client(), host_id(home));
    home.configure_quietly("compile_seconds = 1");
    assert_not_installed(home, &compile_bomb(), &["could not be compiled", "over 1s", "compile_seconds"]);
    #[cfg(target_os = "linux")]
    eventually("the compiler is gone", || compiler_of(&host).is_none());
    assert_unharmed(fixture, &host);
}

#[test]
#[cfg(target_os = "linux")]
fn the_owner_can_withdraw_permissions_while_a_compile_bomb_runs_in_limited_memory() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    let mut install = home.command(&["pack", "install", &super::save(home, &compile_bomb())]);
    let mut install = install.stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("the compiler runs in limited memory", || {
        let limits = compiler_of(&host).and_then(|id| fs::read_to_string(format!("/proc/{id}/limits")).ok());
        limits.is_some_and(|limits| limits.contains("4000000000"))
    });
    home.succeeds(&["permit", "screen", "deny"]);
    home.succeeds(&["pack", "disable", "apps"]);
    assert_mentions(&client.fails("screen", json!({})), &["denied"]);
    assert!(install.try_wait().unwrap().is_none());
    let compiler = compiler_of(&host).unwrap();
    home.succeeds(&["stop"]);
    assert!(!install.wait().unwrap().success());
    eventually("the compiler is gone", || !is_running(&compiler));
}

/// The id of the host's child process.
#[cfg(target_os = "linux")]
fn compiler_of(host: &Value) -> Option<String> {
    let threads = fs::read_dir(format!("/proc/{host}/task")).unwrap().flatten();
    let children: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    children.split_whitespace().find(|id| is_running(id)).map(Into::into)
}

#[cfg(target_os = "linux")]
fn is_running(id: &str) -> bool {
    fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[test]
fn a_sleep_a_flood_and_a_panic_are_contained() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    let mut pack = pack_with_limit("noisy", 500);
    pack["tools"].as_array_mut().unwrap().push(entry("long", "read", &[]));
    serve(home, "noisy", &puppet(&pack), &[]);
    assert_mentions(&client.fails("noisy_run", script("sleep 4000000000")), &["time limit of 500ms"]);
    assert_mentions(&client.fails("noisy_long", script("panic out of ideas")), &["crashed", "out of ideas"]);

    client.succeeds("noisy_long", script("log 500"));
    assert!(client.fails("noisy_long", script("log 500 then panic")).len() < 1000);
    let logs = fs::read_dir(home.path())
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension() == Some("log".as_ref()));
    assert!(logs.map(|file| file.metadata().unwrap().len()).sum::<u64>() < 100_000);

    // The host notes what a call types, and must not keep all of it.
    client.succeeds("noisy_long", script("insist 150"));
    assert_eq!(home.json(&["activity"]).as_array().unwrap().last().unwrap()["arguments"]["do"], "(hidden)");
    assert_unharmed(fixture, &host);
}

#[test]
fn a_full_state_refuses_writes_and_loses_nothing() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    serve(home, "hoard", &puppet(&pack_with_limit("hoard", 60_000)), &[]);
    client.succeeds("hoard_run", script("put pack early"));
    assert_mentions(
        &home.fails(&["call", "hoard_run", &script("fill 40").to_string()]),
        &["quota of 32 MiB"],
    );
    assert_eq!(
        client.succeeds("hoard_run", script("delete pack 0 then put pack late then get pack early")),
        "early"
    );
    assert_unharmed(fixture, &host);
}
