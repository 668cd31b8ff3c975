//! What a test may do unasked, and what it may not.

use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::json;

use super::{PLAYGROUND, Workspace};
use crate::support::assert_mentions;

const SIGN_IN: &str = "dev.tapgate.signin";
const CAMERA: &str = "android.permission.CAMERA";
const PAYING: &str = "- tapOn: Shop\n- tapOn: Pay";

fn impatient() -> Workspace {
    let workspace = Workspace::new();
    workspace.fixture.home.configure_quietly("ask_seconds = 1");
    workspace
}

#[test]
fn only_the_app_under_test_is_cleared_granted_and_paid_in_unasked() {
    let workspace = impatient();
    let phone = &workspace.fixture.phone;
    workspace.flow("own.yaml", &format!("- launchApp: {{clearState: true}}\n{PAYING}"));
    workspace.test("own.yaml", 0);
    assert!(phone.is_granted(PLAYGROUND, CAMERA));
    assert_eq!(phone.take_touches(), ["tap Shop", "tap Pay"]);

    workspace.flow("other.yaml", &format!("- clearState: {SIGN_IN}"));
    assert_mentions(
        &workspace.test(&format!("other.yaml --under-test {SIGN_IN}"), 1),
        &["clear_app was refused"],
    );
    workspace
        .write("visitor.yaml", format!("appId: dev.tapgate.notes\n---\n- launchApp: {PLAYGROUND}\n{PAYING}"));
    assert_mentions(&workspace.test("visitor.yaml", 1), &["it may spend money"]);
    assert_eq!(phone.take_touches(), ["tap Shop"]);

    let released =
        |commands: &str| workspace.write("released.yaml", format!("appId: {SIGN_IN}\n---\n{commands}"));
    released("- launchApp");
    assert_mentions(&workspace.test("released.yaml", 0), &["were left as they are"]);
    released("- launchApp: {permissions: {camera: allow}}");
    assert_mentions(
        &workspace.test("released.yaml", 1),
        &["the rule for grant_permission is to ask", "--under-test"],
    );
    assert!(!phone.is_granted(SIGN_IN, CAMERA));
    workspace.test(&format!("released.yaml --under-test {SIGN_IN}"), 0);
    assert!(phone.is_granted(SIGN_IN, CAMERA));
}

#[test]
fn the_owners_switches_blocks_and_rules_hold_even_for_an_optional_step() {
    let workspace = impatient();
    let home = &workspace.fixture.home;
    workspace.flow(
        "flow.yaml",
        "- clearState: {optional: true}\n- launchApp\n- tapOn: {text: Counter, optional: true}",
    );
    let restrictions: [(&[&str], &[&str], &str); 5] = [
        (&["writes", "off"], &["writes", "on"], "write tools are off"),
        (&["pause"], &["resume"], "paused"),
        (&["app", "block", PLAYGROUND], &["app", "unblock", PLAYGROUND], "blocked"),
        (&["permit", "clear_app", "deny"], &["permit", "clear_app", "allow"], "clear_app was refused"),
        (&["permit", "tap", "deny"], &["permit", "tap", "allow"], "was refused"),
    ];
    for (restrict, lift, said) in restrictions {
        home.succeeds(restrict);
        assert_mentions(&workspace.test("flow.yaml", 1), &[said]);
        assert_eq!(workspace.fixture.phone.take_touches(), [""; 0]);
        home.succeeds(lift);
    }
    workspace.test("flow.yaml", 0);
}

#[test]
fn a_clients_flow_stays_under_its_rules_and_in_the_allowed_folders() {
    let workspace = impatient();
    let mut client = workspace.fixture.home.client();
    let inline = |commands: &str| json!({"yaml": format!("appId: {PLAYGROUND}\n---\n- launchApp\n{commands}"), "env": {"PAGE": "Counter"}});
    let passed =
        client.succeeds("run_flow", inline("- tapOn: ${PAGE}\n- takeScreenshot: a\n- assertScreenshot: a"));
    assert_mentions(&passed, &["passed: 4 steps", "Saved as tapgate://items/", "Count: 0"]);
    assert_mentions(
        &client.fails("run_flow", inline("- clearState")),
        &["flow.yaml:4", "clear_app was refused"],
    );
    assert_mentions(&client.fails("run_flow", inline(PAYING)), &["it may spend money"]);
    assert_mentions(&client.fails("run_flow", inline("- openLink: playground://shop")), &["link_schemes"]);
    assert_mentions(
        &client.fails("call_tool", json!({"name": "learn/take_step", "arguments": {}})),
        &["list_tools"],
    );
    assert!(!workspace.fixture.phone.is_granted(PLAYGROUND, CAMERA));

    workspace.flow("in/flow.yaml", "- runFlow: ../outside.yaml");
    workspace.flow("outside.yaml", "- back");
    let by_path = json!({"path": workspace.path("in/flow.yaml")});
    assert_mentions(&client.fails("run_flow", by_path.clone()), &["allowed_folders"]);
    let allow = |name: &str| {
        workspace
            .fixture
            .home
            .configure_quietly(&format!("allowed_folders = [{}]", json!(workspace.path(name))))
    };
    allow("in");
    assert_mentions(&client.fails("run_flow", by_path.clone()), &["flow.yaml:4", "allowed_folders"]);
    allow("");
    client.succeeds("run_flow", by_path);
}

#[test]
fn a_script_reaches_only_a_named_host_also_after_a_redirect() {
    let workspace = Workspace::new();
    let [named, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [address, elsewhere] = [&named, &other].map(|server| server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in named.incoming().map(Result::unwrap) {
            let mut request = [0; 4096];
            let length = stream.read(&mut request).unwrap();
            let head = match String::from_utf8_lossy(&request[..length]).split(' ').nth(1) {
                Some("/near") => "302 Found\r\nLocation: /end".into(),
                Some("/far") => format!("302 Found\r\nLocation: http://{elsewhere}/"),
                _ => "200 OK".into(),
            };
            write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi").unwrap();
        }
    });
    workspace
        .flow("flow.yaml", &format!("- assertTrue: ${{http.get('http://{address}/' + PAGE).body == 'hi'}}"));
    assert_mentions(&workspace.test("flow.yaml -e PAGE=near", 1), &["not a host that the owner named"]);
    workspace.test(&format!("flow.yaml -e PAGE=near --allow-host {address}"), 0);
    workspace.fixture.home.configure_quietly(&format!("web_hosts = [\"{address}\"]"));
    workspace.test("flow.yaml -e PAGE=near", 0);
    assert_mentions(
        &workspace.test("flow.yaml -e PAGE=far", 1),
        &[&format!("\"{elsewhere}\" is not a host")],
    );
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}

#[test]
fn a_flow_saves_nothing_outside_its_folders_and_a_script_cannot_take_the_host_down() {
    let (workspace, outside) = (Workspace::new(), tempfile::tempdir().unwrap());
    std::fs::write(outside.path().join("any.png"), "").unwrap();
    // Naming a file opens nothing beside it.
    workspace.flow(
        "shot.yaml",
        &format!(
            "- addMedia: [{}]\n- takeScreenshot: shots/in\n- takeScreenshot: {}",
            json!(outside.path().join("any.png")),
            json!(outside.path().join("out"))
        ),
    );
    assert_mentions(&workspace.test("shot.yaml", 1), &["outside the current and output folders"]);
    assert!(workspace.path("shots/in.png").exists() && !outside.path().join("out.png").exists());

    workspace.flow("script.yaml", "- runScript: a.js");
    for (script, said) in [
        ("console.log('first', {a: [1]})\n\nnull.x", "(a.js:3)"),
        ("const f = () => f() + 1; f()", "failed at script.yaml:4, runScript: a.js"),
        ("const all = []; for (;;) all.push('x'.repeat(1 << 24) + all.length)", "FAIL"),
    ] {
        workspace.write("a.js", script);
        assert_mentions(&workspace.test("script.yaml", 1), &[said]);
    }
    workspace.write(
        "a.js",
        "console.log(typeof require, typeof std, faker.number().numberBetween(4, 5), {a: [1]})",
    );
    assert_mentions(&workspace.test("script.yaml", 0), &["undefined undefined 4 {a: [1]}"]);
}
