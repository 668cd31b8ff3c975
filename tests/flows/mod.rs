//! `tapgate test` against the record of what Maestro's own engine did with the same flows.

mod suite;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use tapgate_virtual_phone::VirtualServer;

use crate::support::{Home, Output};

/// Most of a flow's time is waiting.
const AT_ONCE: usize = 8;

#[test]
fn flows_give_maestros_verdicts_and_touch_the_same_elements() {
    let folder = tempfile::tempdir().unwrap();
    suite::copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/flows"), folder.path()).unwrap();
    let expected = suite::expected(&fs::read_to_string(folder.path().join(suite::RECORD)).unwrap());
    let names = suite::names(folder.path()).unwrap();
    assert!(
        expected.keys().eq(&names),
        "The record is of other flows. Run `cargo xtask slow maestro-record`."
    );

    let (server, echo) = (VirtualServer::start().unwrap(), suite::Echo::start().unwrap());
    let phones: HashMap<_, _> = names.iter().map(|name| (name, server.attach_playground(name))).collect();
    let home = Home::new(server.address());
    home.succeeds(&["writes", "on"]);
    let found = suite::side_by_side(&names, AT_ONCE, |name| {
        let mut command = home.command(&echo.test_command(name, &format!("{name}.yaml")));
        let output = Output::of(command.current_dir(folder.path()));
        assert!(matches!(output.status, 0 | 1), "{name}: {output:#?}");
        (suite::outcome(output.status == 0, &phones[name]), output.stdout + &output.stderr)
    });
    let differences = suite::differences(&expected, &found);
    assert!(differences.is_empty(), "{} flows differ:\n{}", differences.len(), differences.join("\n"));
}
