use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::{Action, Workspace, from_routine};

impl Files for BTreeMap<&str, String> {
    fn text(&mut self, path: &str) -> std::result::Result<String, String> {
        self.get(path).cloned().ok_or("It is not there.".into())
    }

    fn check(&mut self, path: &str) -> std::result::Result<(), String> {
        self.text(path).map(drop)
    }
}

fn read_commands(commands: &str) -> std::result::Result<(Rc<Flow>, Findings), Problem> {
    let flow = |commands: &str| format!("appId: a.b\n---\n{commands}");
    let mut files = BTreeMap::from([
        ("s/main.yaml", flow(commands)),
        ("s/loop.yaml", flow("- runFlow: main.yaml")),
        ("bad.yaml", flow("- back\n- tapOn")),
        ("s/a.js", "// faker.beer()\nfaker.name().firstName()\nfaker.beer().name()\nnew Date().toLocaleDateString('de')".into()),
    ]);
    read("s/main.yaml", &mut files)
}

#[track_caller]
fn check_error(commands: &str, expected: &str) {
    let error = read_commands(commands).unwrap_err().to_string();
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn a_mistake_is_named_with_its_file_its_line_and_the_way_out() {
    check_error("- tapon: x", "s/main.yaml:3: \"tapon\" is not a command. Is `tapOn` meant?");
    check_error("- tapOn:\n    txt: x", "s/main.yaml:4: `A selector` has no key \"txt\". Is `text` meant?");
    check_error(
        "- tapOn: x\n  optional: true",
        "s/main.yaml:4: \"optional\" stands beside \"tapOn\". Indent",
    );
    check_error("- back:", "s/main.yaml:3: `back:` has nothing after it.");
    check_error("- tapOn: {enabled: '${X}'}", "s/main.yaml:3: This has to be true or false");
    check_error("- swipe: {start: '10%, 10%', end: '5, 5'}", "s/main.yaml:3: `swipe` takes a `direction`");
    check_error("- pressKey: Fn", "s/main.yaml:3: \"Fn\" is not one of Enter, ");
    check_error("- runFlow: {env: {A: }, commands: []}", "s/main.yaml:3: A value is missing here.");
    check_error("- runScript: b.js", "s/main.yaml:3: \"b.js\": It is not there.");
    check_error("- runFlow: ../bad.yaml", "bad.yaml:4: `tapOn` needs a value");
    check_error("- runFlow: loop.yaml", "s/loop.yaml:3: \"main.yaml\" runs itself");
    check_error("- tapOn: a: b", "s/main.yaml:3: This is not YAML");
    check_error(&"- ".repeat(100), "s/main.yaml:3: It is nested more than 64 deep.");
}

#[test]
fn what_cannot_run_is_named_unless_android_never_gets_to_it() {
    let commands = "- assertWithAI: x\n- tapOn: {css: a}\n- runScript: a.js\n- clearKeychain\n\
                    - runFlow: {when: {platform: Web}, commands: [tapOn: {css: a}]}";
    let (_, findings) = read_commands(commands).unwrap();
    let places = |problems: &[Problem]| {
        Vec::from_iter(problems.iter().map(|one| format!("{}:{}", one.path, one.line)))
    };
    assert_eq!(places(&findings.unsupported), ["s/main.yaml:3", "s/main.yaml:4", "s/a.js:3", "s/a.js:4"]);
    assert_eq!(places(&findings.warnings), ["s/main.yaml:6", "s/main.yaml:7"]);
}

#[test]
fn a_number_without_quotes_is_typed_as_maestro_types_it() {
    for (written, typed) in [
        ("007", "7"),
        ("089", "089"),
        ("1.50", "1.5"),
        ("+49", "49"),
        ("'007'", "007"),
        ("No", "false"),
        ("1e10", "1.0E10"),
    ] {
        let (flow, _) = read_commands(&format!("- inputText: {written}")).unwrap();
        assert!(
            matches!(&flow.commands[0].action, Action::Input(text) if text == typed),
            "{:?}",
            flow.commands[0]
        );
    }
}

#[test]
fn a_config_is_told_from_a_flow() {
    let config = "flows: 'a/*'\nexecutionOrder: {continueOnFailure: false, flowsOrder: [b]}";
    let workspace = Workspace::read("config.yaml", config).unwrap();
    assert_eq!(
        (workspace.flows, workspace.order, workspace.stops_on_failure),
        (Some(vec!["a/*".into()]), vec!["b".into()], true)
    );
    assert!(
        Workspace::is_in(config)
            && !Workspace::is_in("appId: a\n---\n- back")
            && !Workspace::is_in("flows: a\nappId: a")
    );
}

#[test]
fn an_exported_routine_reads_back_with_its_texts_as_text() {
    let steps = json!([
        {"tool": "launch_app", "app": "a.b"},
        {"tool": "type_text", "label": "Price ($)", "text": "{item}: \"${{x}\"", "replace": true, "submit": true},
        {"tool": "assert", "label": "{item}", "count": 2, "exact": true},
    ]);
    let text = from_routine(&json!({"name": "n: #", "parameters": ["item"], "step": steps})).unwrap();
    let (flow, _) = read("f", &mut BTreeMap::from([("f", text)])).unwrap();
    let titles: Vec<&str> = flow.commands.iter().map(|command| command.title.as_str()).skip(2).collect();
    let expected = [
        r"tapOn: text: Price \(\$\)",
        "eraseText",
        r#"inputText: ${item}: "\${x}""#,
        "pressKey: Enter",
        r"assertVisible: text: \Q${item}\E, index: 1",
        r"assertNotVisible: text: \Q${item}\E, index: 2",
    ];
    assert_eq!((flow.name(), titles), ("n: #", expected.to_vec()));
    let odd = from_routine(&json!({"step": [{"tool": "pinch", "in_app": "a.b"}]})).unwrap_err();
    assert!(odd.starts_with("Step 1 has \"pinch\""), "{odd}");
}
