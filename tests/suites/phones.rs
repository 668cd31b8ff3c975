//! Several phones on one queue.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tapgate_virtual_phone::VirtualServer;

use super::Workspace;
use crate::support::{Fixture, SERIAL, assert_mentions, eventually};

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
    assert_mentions(&printed, &["This phone is gone", "2 passed, 0 failed"]);
    assert_eq!(workspace.read("out.xml").matches(r#"<property name="device" value="lab/far"/>"#).count(), 2);
}

#[test]
fn a_phone_that_is_paused_leaves_its_tests_to_the_other() {
    let workspace = Workspace::new();
    let Fixture { home, server, .. } = &workspace.fixture;
    server.attach_playground("other");
    ["a.yaml", "b.yaml", "c.yaml"].iter().for_each(|name| workspace.flow(name, ""));
    home.succeeds(&["pause", "--device", SERIAL]);
    assert_mentions(&workspace.test(&format!(". --devices other,{SERIAL}"), 0), &["3 passed, 0 failed"]);
}

#[test]
fn an_interrupted_test_leaves_no_recording_running() {
    let workspace = Workspace::new();
    workspace.flow("a.yaml", "- startRecording: a\n- extendedWaitUntil: {visible: Never, timeout: 600000}");
    let mut run = workspace.command("a.yaml").stdout(Stdio::null()).spawn().unwrap();
    eventually("it records", || workspace.fixture.phone.is_recording());
    run.kill().and_then(|()| run.wait()).unwrap();
    eventually("the recording ends", || !workspace.fixture.phone.is_recording());
}
