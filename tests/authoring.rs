//! Making, building and trying a pack, and the example packs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{Fixture, Home, Output, assert_mentions};

const SAVED_SCREEN: &str = r#"<hierarchy><node package="a.shop" class="a.Frame" bounds="[0,0][1080,2400]">
    <node package="a.shop" text="Basket" clickable="true" enabled="true" bounds="[0,200][500,400]"/>
    <node package="a.shop" resource-id="close" clickable="true" enabled="true" bounds="[900,200][940,240]"/>
    </node></hierarchy>"#;

#[test]
fn a_new_pack_is_named_after_its_folder_and_replaces_nothing() {
    let home = Fixture::new().home;
    let folder = home.path().join("2 My-Pack_3");
    assert_mentions(&home.succeeds(&["pack", "new", text(&folder)]), &["pack mypack3", "mypack3_hello"]);

    fs::remove_file(folder.join("Cargo.toml")).unwrap();
    fs::write(folder.join("src/lib.rs"), "my work").unwrap();
    assert_mentions(&home.fails(&["pack", "new", text(&folder)]), &["lib.rs already exists"]);
    assert_eq!(fs::read_to_string(folder.join("src/lib.rs")).unwrap(), "my work");
    assert!(!folder.join("Cargo.toml").exists());

    let nameless = home.path().join("工具");
    assert_mentions(&home.fails(&["pack", "new", text(&nameless)]), &["letters"]);
    assert!(!nameless.exists());
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let home = Fixture::new().home;
    let (folder, notes) = (text(home.path()), home.path().join("notes.txt"));
    fs::write(&notes, "not a pack").unwrap();
    for (arguments, cause) in [
        (&["build", folder][..], "pack new"),
        (&["test", text(&notes)], "not WebAssembly"),
        (&["test", folder, "--screen", text(&notes)], "uiautomator dump"),
        (&["test", folder, "hello", "{name}"], "Bad arguments for hello"),
        (&["sign", text(&notes)], "not WebAssembly"),
    ] {
        assert_mentions(&home.fails(&[&["pack"], arguments].concat()), &[cause]);
    }
    assert!(!home.path().join("signing.key").exists());
}

#[test]
#[ignore = "needs the wasm32-wasip2 target"]
fn a_new_pack_builds_and_runs_inside_a_strangers_workspace() {
    let home = Fixture::new().home;
    fs::write(home.path().join("Cargo.toml"), "[workspace]\nmembers = []\n").unwrap();
    let folder = home.path().join("first pack");
    home.succeeds(&["pack", "new", text(&folder)]);
    let component = build(&home, &folder);

    let tested = Output::of(sharing_builds(Command::new("cargo").arg("test").current_dir(&folder)));
    assert_mentions(&tested.stdout, &["greets_by_name ... ok"]);

    let tried = Output::of(sharing_builds(home.command(&["pack", "test"]).current_dir(&folder)));
    assert_eq!(tried.status, 0, "{tried:#?}");
    assert_mentions(&tried.stdout, &["Hello, world!", "Tapped the middle"]);
    assert_mentions(&tried.stderr, &["log: The tree has"]);

    let screen = saved_screen(&home);
    let greeting =
        home.succeeds(&["pack", "test", &component, "hello", r#"{"name": "Ada"}"#, "--screen", &screen]);
    assert_mentions(&greeting, &["Hello, Ada! The screen shows 2 elements."]);
    assert_mentions(&home.fails(&["pack", "test", &component, "hello", r#"{"name": {}}"#]), &["name"]);
    assert!(!home.succeeds(&["pack", "list"]).contains("firstpack"));
}

#[test]
#[ignore = "needs the wasm32-wasip2 target"]
fn the_rust_example_keeps_state_and_offers_a_resource() {
    let fixture = with_example("rust", "checkpoint");
    let mut client = fixture.home.client();
    client.succeeds("launch_app", json!({"app": "Settings"}));
    client.succeeds("checkpoint_save", json!({"name": "before"}));
    assert_eq!(client.succeeds("checkpoint_compare", json!({"name": "before"})), "Nothing differs.");
    client.succeeds("tap", json!({"label": "Bluetooth"}));
    let changes = client.succeeds("checkpoint_compare", json!({"name": "before"}));
    assert_eq!(changes, "- \"Bluetooth\" off\n+ \"Bluetooth\" on");
    assert_mentions(&client.fails("checkpoint_compare", json!({"name": "after"})), &["No checkpoint"]);

    let resource = client.request("resources/read", json!({"uri": "checkpoint://saved/before"}));
    assert_mentions(&resource.to_string(), &[r#"\"Bluetooth\" off"#]);
}

#[test]
#[ignore = "needs `npm ci` in examples/javascript"]
fn the_javascript_example_finds_faults_and_offers_a_prompt() {
    let fixture = with_example("javascript", "audit");
    fixture.phone.show_dump(SAVED_SCREEN.as_bytes()).unwrap();
    let findings = ["Controls: 2. Faults: 2.", "has no label", "40x40 px"];
    assert_mentions(&fixture.home.succeeds(&["call", "audit_check"]), &findings);
    let prompt = fixture.home.client().request("prompts/get", json!({"name": "audit_review"}));
    assert_mentions(&prompt.to_string(), &[&findings[..], &["Review this phone screen"]].concat());
    assert_mentions(
        &fs::read_to_string(fixture.home.path().join("host.log")).unwrap(),
        &["Checking 2 controls"],
    );
}

#[test]
#[ignore = "needs componentize-py"]
fn the_python_example_reads_a_whole_list_and_reports_progress() {
    let fixture = with_example("python", "reader");
    fixture.home.succeeds(&["call", "launch_app", r#"{"app": "Settings"}"#]);
    fixture.home.fails(&["call", "reader_read_all"]);
    fixture.home.succeeds(&["permit", "reader_read_all", "allow"]);

    let list = fixture.home.succeeds(&["call", "reader_read_all"]);
    for row in ["Network & internet", "Privacy", "Dark theme", "About phone"] {
        assert_eq!(list.lines().filter(|line| *line == row).count(), 1, "{row} in:\n{list}");
    }

    let mut client = fixture.home.client();
    client.begin("tools/call", json!({"name": "reader_read_all", "_meta": {"progressToken": 1}}));
    let progress = client.receive(|message| message["method"] == "notifications/progress");
    assert_mentions(&progress.to_string(), &["lines read"]);
}

/// The example is built, installed and approved, and writes are on.
fn with_example(language: &str, name: &str) -> Fixture {
    let fixture = Fixture::writable();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(language);
    fixture.home.succeeds(&["pack", "install", &build(&fixture.home, &folder)]);
    fixture.home.succeeds(&["pack", "approve", name, "--yes"]);
    fixture
}

pub fn build(home: &Home, folder: &Path) -> String {
    let built = Output::of(sharing_builds(&mut home.command(&["pack", "build", text(folder)])));
    assert_eq!(built.status, 0, "{}", built.stderr);
    built.stdout.lines().last().unwrap().into()
}

/// So that the SDK's dependencies are compiled once.
fn sharing_builds(command: &mut Command) -> &mut Command {
    command.env("CARGO_TARGET_DIR", PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("packs"))
}

fn saved_screen(home: &Home) -> String {
    let path = home.path().join("screen.xml");
    fs::write(&path, SAVED_SCREEN).unwrap();
    text(&path).into()
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
