//! Finding, choosing and checking the tests.

use super::{PLAYGROUND, Workspace, begun};
use crate::support::assert_mentions;

#[test]
fn every_problem_is_named_before_anything_runs_and_no_older_report_stays() {
    let workspace = Workspace::new();
    workspace.flow("a.yaml", "- tapOn: Counter");
    workspace.flow("b.yaml", "- runFlow: shared/ai.yaml\n- clearKeychain");
    workspace.flow("c.yaml", "- tapOn:\n    txt: Counter");
    workspace.flow("shared/ai.yaml", "- assertWithAI: It looks nice");
    workspace.write("out.xml", "an older run");
    let named = [
        "shared/ai.yaml:4: The AI command `assertWithAI` is not supported",
        "c.yaml:5: ",
        "Is `text` meant?",
        "b.yaml:5: `clearKeychain`",
    ];

    assert_mentions(&workspace.test("--check .", 1), &named);
    assert_mentions(&workspace.test("--check a.yaml", 0), &["Checked 1 file: 0 problems."]);
    assert_mentions(&workspace.test(". --junit out.xml", 1), &named);
    assert_mentions(&workspace.read("out.xml"), &["failures=\"2\"", "c.yaml:5: "]);
    assert_mentions(&workspace.test("missing.yaml", 1), &["missing.yaml: There is no such file."]);
    assert_eq!(workspace.fixture.phone.package(), "dev.tapgate.launcher");
}

#[test]
fn a_workspace_chooses_orders_and_shards_its_flows() {
    let workspace = Workspace::new();
    let tagged = |tags: &str| {
        format!("appId: {PLAYGROUND}\ntags: [{tags}]\n---\n- assertTrue: ${{MAESTRO_FILENAME != FAILS}}")
    };
    for (name, tags) in [
        ("a", "smoke"),
        ("b", "smoke, slow"),
        ("in/c", ""),
        ("in/d", "smoke"),
        ("in/e", "draft"),
        ("left/f", ""),
    ] {
        workspace.write(&format!("{name}.yaml"), tagged(tags));
    }
    workspace.write("other.toml", "title = 'no routine'");
    assert_eq!(begun(&workspace.test(".", 0)), ["a", "b"]);

    let order = "executionOrder:\n  continueOnFailure: false\n  flowsOrder: [d, b]";
    workspace.write("config.yaml", format!("flows: ['*', 'in/**']\nexcludeTags: draft\n{order}"));
    assert_eq!(begun(&workspace.test(".", 0)), ["d", "b", "a", "c"]);
    assert_eq!(begun(&workspace.test(". --include-tags smoke --exclude-tags slow,other", 0)), ["d", "a"]);
    assert_eq!(begun(&workspace.test(". --shard 1/2", 0)), ["d", "b", "c"]);
    assert_eq!(begun(&workspace.test(". --shard 2/2", 0)), ["a"]);
    assert_mentions(&workspace.test(". --include-tags none", 1), &["The tags leave no test"]);

    let output = workspace.test(". -e FAILS=d --retries 1", 1);
    assert_eq!(begun(&output), ["d", "d", "a", "c"]);
    assert_mentions(&output, &["2 passed, 2 failed", "b (b.yaml): It comes after \"d\", which failed."]);
}

#[test]
fn a_flow_reads_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    let flow = format!(
        "appId: {PLAYGROUND}\n---\n- assertTrue: ${{'é'.length == 1}}\n- evalScript: |\n    ${{1}}\n"
    );
    workspace.write("marked.yaml", format!("\u{feff}{}", flow.replace('\n', "\r\n")));
    workspace.write(
        "wide.yaml",
        Vec::from_iter(format!("\u{feff}{flow}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(begun(&workspace.test(".", 0)), ["marked", "wide"]);
    workspace.write("old.yaml", b"appId: a.b\n---\n- tapOn: \xe9");
    assert_mentions(&workspace.test("--check old.yaml", 1), &["old.yaml: It is not UTF-8 text."]);
}
