//! The official MCP clients, unmodified. Their scripts are in `tests/clients`.

use std::path::Path;
use std::process::Command;

use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home, shared};
use crate::support::{DRIVERS, Output, PROGRAM, assert_mentions};

const INSTALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/clients/install");

/// From the launcher to the Wi-Fi page: each label, and the bounds of what it must hit.
const ROUTE: [(&str, &str); 3] = [
    ("Settings", "[59,1362][218,1644]"),
    ("Network & internet", "[0,737][1080,979]"),
    ("Internet", "[0,558][1080,773]"),
];

#[test]
#[ignore = "needs ../shared, Python and Node.js"]
fn the_official_clients_reach_the_wifi_page_in_three_calls() {
    if shared().is_none() {
        return;
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clients");
    let installed = Output::of(Command::new(INSTALL).arg(&folder));
    assert_eq!(installed.status, 0, "{installed:#?}");
    let python = folder.join("venv/bin/python");
    let clients: [(&Path, &[&str]); 3] = [
        (&python, &["route.py"]),
        ("node".as_ref(), &["route.js", "sdk"]),
        ("node".as_ref(), &["route.js", "client"]),
    ];
    for cost in ["none", "typical"] {
        on_rig(&["--cost", cost, "--app-process", HELPER], || {
            for (driver, (program, script)) in
                DRIVERS.into_iter().flat_map(|driver| clients.map(|one| (driver, one)))
            {
                let (home, phone) = (rig_home(driver), RigPhone::reset(1));
                let mut client = Command::new(program);
                client.current_dir(&folder).args(script).arg(PROGRAM).args(ROUTE.map(|(label, _)| label));
                let output = Output::of(home.enter(&mut client));
                assert_eq!(output.status, 0, "{driver} {script:?}: {output:#?}");
                assert_mentions(&output.stdout, &["Wi-Fi", "Saved networks"]);
                assert_eq!(phone.take_hits(), ROUTE.map(|(_, bounds)| bounds));
                assert_eq!(phone.state()["screen"], "traces/settings-wifi/02");
            }
        });
    }
}
