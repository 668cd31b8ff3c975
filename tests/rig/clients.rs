//! The official MCP clients, unmodified. Their scripts are in `tests/clients`.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::official::{inspect, install, stdio_entry};
use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home, shared};
use crate::support::{DRIVERS, Output, PROGRAM, assert_mentions};

/// From the launcher to the Wi-Fi page: each label, and the bounds of what it must hit.
pub const ROUTE: [(&str, &str); 3] = [
    ("Settings", "[59,1362][218,1644]"),
    ("Network & internet", "[0,737][1080,979]"),
    ("Internet", "[0,558][1080,773]"),
];

#[test]
#[ignore = "needs ../shared, Python 3.15 and Node.js 26"]
fn the_official_clients_reach_the_wifi_page_in_three_calls() {
    for cost in ["none", "typical"] {
        on_rig_with_clients(cost, |folder| {
            let python = folder.join("venv/bin/python");
            let clients: [(&Path, &[&str]); 3] = [
                (&python, &["route.py"]),
                ("node".as_ref(), &["route.js", "sdk"]),
                ("node".as_ref(), &["route.js", "client"]),
            ];
            for driver in DRIVERS {
                let home = rig_home(driver);
                let (served, token) = (home.serve_http(), home.token("client"));
                for (program, script) in clients {
                    for target in [PROGRAM, &served.url] {
                        println!("{driver} {script:?} {target}");
                        let mut client = Command::new(program);
                        client.current_dir(folder).args(script).arg(target).env("MCP_TOKEN", &token);
                        check_route(|labels| {
                            let output = Output::of(home.enter(client.args(labels)));
                            assert_eq!(output.status, 0, "{output:#?}");
                            output.stdout
                        });
                    }
                }
            }
        });
    }
}

#[test]
#[ignore = "needs ../shared, Python 3.15 and Node.js 26"]
fn the_inspector_reaches_the_wifi_page_in_three_calls() {
    on_rig_with_clients("none", |folder| {
        let home = rig_home("helper");
        let served = home.serve_http();
        let headers = json!({"Authorization": format!("Bearer {}", home.token("inspector"))});
        for entry in
            [stdio_entry(&home, &["stdio"]), json!({"type": "http", "url": served.url, "headers": headers})]
        {
            let tap = |label| {
                let label = format!("label={label}");
                let call = ["--method", "tools/call", "--tool-name", "tap", "--tool-arg", &label];
                inspect(folder, &home, &entry, &call).stdout
            };
            check_route(|labels| labels.map(tap).concat());
        }
    });
}

/// The rig has no network, so the clients are installed before it starts.
fn on_rig_with_clients(cost: &str, test: impl FnOnce(&Path)) {
    if shared().is_some() {
        let folder = install();
        on_rig(&["--cost", cost, "--app-process", HELPER], || test(&folder));
    }
}

/// `follow` taps the labels in turn, and gives what the client printed.
fn check_route(follow: impl FnOnce([&'static str; 3]) -> String) {
    let phone = RigPhone::reset(1);
    assert_mentions(&follow(ROUTE.map(|(label, _)| label)), &["Wi-Fi", "Saved networks"]);
    assert_eq!(phone.take_hits(), ROUTE.map(|(_, bounds)| bounds));
    assert_eq!(phone.state()["screen"], "traces/settings-wifi/02");
}
