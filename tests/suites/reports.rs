//! Crashes, routines, and what the reports hold.

use serde_json::json;

use super::{PLAYGROUND, Workspace};
use crate::support::{Output, assert_mentions};

#[test]
fn a_crash_fails_a_flow_and_a_routine_with_its_trace_and_an_earlier_one_does_not() {
    let workspace = Workspace::new();
    let hidden = "- retry:\n    commands:\n      - tapOn: Trouble\n      - tapOn: {text: Crash, optional: true}\n- launchApp";
    workspace.flow("crash.yaml", hidden);
    let steps =
        ["Trouble", "Crash"].map(|label| format!("[[step]]\ntool = 'tap'\nlabel = '{label}'\n")).concat();
    workspace.write(
        "routine.toml",
        format!("[[step]]\ntool = 'launch_app'\napp = '{PLAYGROUND}'\nrestart = true\n{steps}"),
    );
    workspace.flow("then.yaml", "- tapOn: Counter");

    let output = workspace.test(". --junit out.xml", 1);
    assert_mentions(&output, &["1 passed, 2 failed", "crash.yaml:7, tapOn", "routine.toml:8, tap Crash"]);
    assert_eq!(workspace.read("out.xml").matches("FATAL EXCEPTION").count(), 2);

    workspace.fixture.home.succeeds(&["learned", "import", workspace.path("routine.toml").to_str().unwrap()]);
    let failure = workspace.fixture.home.client().fails("run_routine", json!({"name": "routine"}));
    assert_mentions(&failure, &["dev.tapgate.playground crashed", "FATAL EXCEPTION"]);
}

#[test]
fn secrets_stay_out_of_every_output() {
    let workspace = Workspace::new();
    let commands = "- evalScript: ${output.early = 'typed-7731'}\n- tapOn: Form\n- tapOn: {id: pin}\n- inputText: typed-7731\n- inputText: 93\n\
                    - tapOn: {id: user}\n- inputText: ${API_TOKEN}\n- evalScript: ${console.log(API_TOKEN)}\n\
                    - extendedWaitUntil: {visible: '${API_TOKEN}!', timeout: 1}";
    workspace.flow("flow.yaml", commands);
    let printed = workspace.test("flow.yaml -e API_TOKEN=given-5512 --junit out.xml --report out", 1);
    let (page, activity) =
        (workspace.read("out/index.html"), workspace.fixture.home.succeeds(&["activity", "--json"]));
    assert_eq!(workspace.fixture.phone.field("pin").as_deref(), Some("typed-773193"));
    for text in [&page, &workspace.read("out.xml"), &activity] {
        assert!(
            !["typed-7731", "given-5512", "inputText: 93"].iter().any(|secret| text.contains(secret)),
            "{text}"
        );
    }
    assert!(!printed.contains("given-5512") && !printed.contains("inputText: typed"), "{printed}");
    assert_mentions(&page, &["No picture: the screen shows a secret", "inputText: ${API_TOKEN}"]);
}

#[test]
fn a_saved_routine_passes_as_its_own_file_and_as_a_maestro_flow() {
    let workspace = Workspace::new();
    let (home, mut client) = (&workspace.fixture.home, workspace.fixture.home.client());
    client.succeeds("launch_app", json!({"app": PLAYGROUND, "restart": true}));
    client.succeeds("tap", json!({"label": "Form"}));
    client.succeeds("type_text", json!({"id": "user", "text": "Ada"}));
    client.succeeds("type_text", json!({"id": "pin", "text": "1234", "submit": true}));
    client.succeeds("wait_for", json!({"label": "Hello"}));
    client.succeeds("assert", json!({"id": "user", "text": "Ada"}));
    client.succeeds("save_routine", json!({"name": "sign in", "parameters": {"user": "Ada", "pin": "1234"}}));
    for file in ["routine.toml", "flow.yaml"] {
        let mut export = home.command(&["learned", "export", "sign in", "-o"]);
        assert_eq!(Output::of(export.arg(workspace.path(file))).status, 0);
        assert_mentions(&workspace.test(&format!("{file} -e user=A.(b -e pin=1234"), 0), &["1 passed"]);
        assert_eq!(workspace.fixture.phone.field("user").as_deref(), Some("A.(b"));
    }
    assert_mentions(&workspace.read("flow.yaml"), &["- assertVisible:", "Hello"]);
    assert_mentions(&workspace.test("routine.toml -e user=Bo -e pin=9999", 1), &["wait_for Hello"]);
}

#[test]
fn the_app_that_is_launched_is_watched_when_the_head_names_none_that_is_there() {
    let workspace = Workspace::new();
    let crash = "- tapOn: Trouble\n- tapOn: Crash";
    workspace.flow("in/crash.yaml", crash);
    workspace.write("a.yaml", "appId: any\n---\n- runFlow: in/crash.yaml");
    let hook = format!("onFlowStart:\n  - evalScript: \"${{output.app = {{id: '{PLAYGROUND}'}}}}\"");
    workspace.write("b.yaml", format!("appId: ${{output.app.id}}\n{hook}\n---\n- launchApp\n{crash}"));
    workspace
        .write("c.yaml", "appId: ${APP}\ntags: [x, y]\nproperties: {junitId: T-1}\n---\n- assertTrue: true");
    assert_mentions(
        &workspace.test(". --junit out.xml", 1),
        &["1 passed, 2 failed", "a crash would not have been noticed"],
    );
    let report = workspace.read("out.xml");
    assert_eq!(report.matches("FATAL EXCEPTION").count(), 2);
    assert_mentions(&report, &[r#"<testcase id="T-1" "#, r#"<property name="tags" value="x, y"/>"#]);
}

#[test]
fn a_stored_secret_and_one_that_a_script_names_are_masked() {
    let workspace = Workspace::new();
    workspace.write("secret.txt", "stored-8842");
    let mut store = workspace.fixture.home.command(&["secret", "set", "bank", "--app", PLAYGROUND]);
    assert_eq!(Output::of(store.stdin(std::fs::File::open(workspace.path("secret.txt")).unwrap())).status, 0);
    let script = "output.token = 'made-' + 6 * 7; console.log(X, output.token)";
    workspace.flow(
        "flow.yaml",
        &format!("- evalScript: ${{{script}}}\n- assertTrue: ${{(() => {{ throw X }})()}}"),
    );
    let printed = workspace.test("flow.yaml -e X=stored-8842 --junit out.xml --report out", 1);
    for text in [printed, workspace.read("out.xml"), workspace.read("out/index.html")] {
        assert!(text.contains("••") && !text.contains("stored-8842") && !text.contains("made-42"), "{text}");
    }
}
