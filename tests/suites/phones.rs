//! Several phones on one queue.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tapgate_virtual_phone::VirtualServer;

use super::Workspace;
use crate::support::{SERIAL, assert_mentions};

#[test]
fn a_phone_that_drops_gives_its_test_to_one_on_another_server() {
    let (workspace, lab) = (Workspace::new(), VirtualServer::start().unwrap());
    lab.attach_playground("far");
    workspace.fixture.home.configure_quietly(&format!("[adb_servers]\nlab = \"{}\"", lab.address()));
    // Only the far phone can finish either, and it waits until the near one has taken the other.
    let wait = format!(
        "- runFlow:\n    when: {{true: \"${{MAESTRO_DEVICE_UDID == '{SERIAL}'}}\"}}\n    commands:\n      - extendedWaitUntil: {{visible: Never, timeout: 600000}}"
    );
    for name in ["a.yaml", "b.yaml"] {
        workspace.flow(name, &wait);
    }
    assert_mentions(&workspace.test(".", 1), &["2 phones are attached", "--devices all"]);
    assert_mentions(&workspace.test(". --devices gone", 1), &["No phone is called \"gone\""]);

    let mut run =
        workspace.command(". --devices all --junit out.xml").stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = String::new();
    for line in BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap) {
        // Progress is live: this comes while the test waits.
        if line.starts_with(&format!("[{SERIAL}]")) && line.contains("ok   launchApp") {
            workspace.fixture.server.detach(SERIAL);
        }
        printed += &(line + "\n");
    }
    assert!(run.wait().unwrap().success(), "{printed}");
    assert_mentions(&printed, &["This phone is gone.", "2 passed (1 only when run again), 0 failed"]);
    assert_eq!(workspace.read("out.xml").matches(r#"<property name="device" value="lab/far"/>"#).count(), 2);
}
