//! A routine as a Maestro flow.

use serde_json::{Map, Value, json};
use tapgate_shared::text::{is_same_name, quoted};

use crate::gestures::KEYS;

type Result<T> = std::result::Result<T, String>;

/// A routine looks for its targets further down a list, and a flow has to be told to.
const SEARCH_MS: u32 = 10_000;

/// The flow's text. A parameter becomes a variable of its name. A step that Maestro has no command for is an error.
pub fn from_routine(routine: &Value) -> Result<String> {
    let steps = routine["step"].as_array().map_or(&[][..], Vec::as_slice);
    let app = routine_app(routine)
        .ok_or("The routine names no app, and a flow needs one. Begin it with a `launch_app` step.")?;
    let mut text = format!("appId: {}\nname: {}\n", json!(app), routine["name"]);
    for parameter in routine["parameters"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        text += &format!("# Run it with -e {parameter}=…\n");
    }
    text += "---";
    for (number, step) in (1..).zip(steps) {
        let commands = commands(step)
            .map(|commands| if step["optional"] == true { if_shown(step, commands) } else { commands });
        let commands = commands.map_err(|what| {
            format!("Step {number} has {what}, which Maestro has no command for. Run the routine's own file with `tapgate test`.")
        })?;
        commands.iter().for_each(|command| write(&mut text, "- ", command));
    }
    Ok(text)
}

/// The app that a routine launches first, or else the first that it acts in.
pub fn routine_app(routine: &Value) -> Option<&str> {
    let steps = routine["step"].as_array()?;
    let launched =
        steps.iter().find(|step| step["tool"] == "launch_app").and_then(|step| step["app"].as_str());
    launched.or(steps.iter().find_map(|step| step["in_app"].as_str()))
}

fn commands(step: &Value) -> Result<Vec<Value>> {
    let text = |key: &str| {
        step[key].as_str().map(|text| with_variables(text, str::to_owned, |name| format!("${{{name}}}")))
    };
    let flag = |key: &str| step[key] == true;
    let (tool, target) = (step["tool"].as_str().unwrap_or_default(), selector(step));
    let only = |known: &[&str]| {
        let general = [
            "tool",
            "in_app",
            "on_screen",
            "line",
            "observe",
            "optional",
            "label",
            "id",
            "near",
            "index",
            "exact",
            "contains",
        ];
        let odd = step
            .as_object()
            .into_iter()
            .flatten()
            .find(|(key, _)| !general.iter().chain(known).any(|one| one == key));
        odd.map_or(Ok(()), |(key, _)| Err(format!("{} with {}", quoted(tool), quoted(key))))
    };
    let reach = |command: &str| {
        let search = json!({"scrollUntilVisible": {"element": target, "timeout": SEARCH_MS}});
        if target.is_empty() { vec![] } else { vec![search, json!({command: target})] }
    };
    let direction = text("direction").unwrap_or("down".into()).to_uppercase();
    Ok(match tool {
        "launch_app" => only(&["app", "restart"])
            .map(|()| vec![json!({"launchApp": {"appId": text("app"), "stopApp": flag("restart")}})])?,
        "stop_app" => vec![json!({"stopApp": text("app")})],
        "clear_app" => vec![json!({"clearState": text("app")})],
        "open_url" => vec![json!({"openLink": text("url")})],
        "hide_keyboard" => vec![json!("hideKeyboard")],
        "tap" if !target.is_empty() => {
            only(&["count", "hold_ms", "checked"])?;
            let is_long = step["hold_ms"].as_u64().is_some_and(|hold| hold > 0);
            let mut commands = reach(if is_long { "longPressOn" } else { "tapOn" });
            if let Some(count) = step["count"].as_u64().filter(|count| *count > 1 && !is_long) {
                commands[1]["tapOn"]["repeat"] = count.into();
            }
            // A switch is set, and not toggled.
            if let Some(wanted) = step["checked"].as_bool() {
                let row = json!({"containsDescendants": [target], "index": -1});
                let is_set = json!({"checked": true, "childOf": row});
                let is_set = if step["id"].is_string() && step["label"].is_null() {
                    with(&target, "checked", true.into())
                } else {
                    is_set
                };
                commands[1] = json!({"runFlow": {"when": {if wanted { "notVisible" } else { "visible" }: is_set}, "commands": [commands[1]]}});
            }
            commands
        }
        "type_text" => {
            only(&["text", "submit", "replace"])?;
            let typed = [
                flag("replace").then(|| json!("eraseText")),
                Some(json!({"inputText": text("text")})),
                flag("submit").then(|| json!({"pressKey": "Enter"})),
            ];
            reach("tapOn").into_iter().chain(typed.into_iter().flatten()).collect()
        }
        "press_key" => {
            let key = text("key").unwrap_or_default();
            let name = KEYS
                .iter()
                .find(|(name, _)| is_same_name(name, &key))
                .ok_or(format!("the key {}", quoted(&key)))?;
            only(&["key"]).map(|()| vec![json!({"pressKey": name.0})])?
        }
        "swipe" if target.is_empty() => {
            only(&["direction"]).map(|()| vec![json!({"swipe": {"direction": direction}})])?
        }
        "swipe" => {
            only(&["direction"]).map(|()| vec![json!({"swipe": {"from": target, "direction": direction}})])?
        }
        "scroll_to" => vec![json!({"scrollUntilVisible": {"element": target, "direction": direction}})],
        "wait_for" | "assert" => {
            only(&[
                "gone",
                "absent",
                "present",
                "timeout_ms",
                "text",
                "pattern",
                "state",
                "count",
                "checked",
                "enabled",
            ])?;
            checks(step, target)
        }
        _ => return Err(quoted(tool)),
    })
}

/// For a dialog that does not always come.
fn if_shown(step: &Value, commands: Vec<Value>) -> Vec<Value> {
    vec![json!({"runFlow": {"when": {"visible": selector(step)}, "commands": commands}})]
}

fn checks(step: &Value, mut target: Map<String, Value>) -> Vec<Value> {
    if let Some(text) = step["text"].as_str().or(step["present"].as_str()).or(step["absent"].as_str()) {
        target.insert("text".into(), pattern(text).into());
    }
    if let Some(pattern) = step["pattern"].as_str() {
        target.insert("text".into(), format!(".*(?:{pattern}).*").into());
    }
    if let Some(state) = step["state"].as_str() {
        let opposite = state.strip_prefix("un").or((state == "disabled").then_some("enabled"));
        target.insert(opposite.unwrap_or(state).into(), opposite.is_none().into());
    }
    target.extend(
        ["checked", "enabled"]
            .into_iter()
            .filter_map(|state| Some((state.into(), step[state].as_bool()?.into()))),
    );
    let check = |is_there: bool, target: Value| match step["timeout_ms"].as_u64() {
        Some(timeout) => {
            json!({"extendedWaitUntil": {if is_there { "visible" } else { "notVisible" }: target, "timeout": timeout}})
        }
        None => json!({if is_there { "assertVisible" } else { "assertNotVisible" }: target}),
    };
    let is_absent = step["gone"] == true
        || step["absent"] == true
        || step["absent"].is_string()
        || step["present"] == false;
    match step["count"].as_u64() {
        Some(0) => vec![check(false, target.into())],
        Some(count) => vec![
            check(true, with(&target, "index", (count - 1).into())),
            check(false, with(&target, "index", count.into())),
        ],
        None => vec![check(!is_absent, target.into())],
    }
}

fn selector(step: &Value) -> Map<String, Value> {
    let is_loose =
        !["tap", "type_text", "swipe"].iter().any(|exact| step["tool"] == *exact) && step["exact"] != true;
    let (before, after) =
        (if is_loose && step["contains"] == true { ".*" } else { "" }, if is_loose { ".*" } else { "" });
    let parts = [
        ("text", step["label"].as_str().map(|label| format!("{before}{}{after}", pattern(label)).into())),
        ("id", step["id"].as_str().map(|id| pattern(id).into())),
        ("index", step["index"].as_u64().map(Value::from)),
        // The innermost row that holds that label.
        (
            "childOf",
            step["near"].as_str().map(|near| json!({"containsDescendants": [pattern(near)], "index": -1})),
        ),
    ];
    parts.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

fn with(target: &Map<String, Value>, key: &str, value: Value) -> Value {
    target.clone().into_iter().chain([(key.into(), value)]).collect()
}

/// A regular expression for just this text.
fn pattern(text: &str) -> String {
    let escaped = |text: &str| {
        let escape = |character: char| {
            r"\.+*?()[]{}|^$".contains(character).then_some('\\').into_iter().chain([character])
        };
        text.chars().flat_map(escape).collect()
    };
    with_variables(text, escaped, |name| format!(r"\Q${{{name}}}\E"))
}

fn with_variables(text: &str, fixed: impl Fn(&str) -> String, variable: impl Fn(&str) -> String) -> String {
    let (mut whole, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_')
        };
        let (part, next) = match after.split_once('}').filter(|(name, _)| is_name(name)) {
            Some((name, next)) => (variable(name), next),
            None => (fixed("{"), after.strip_prefix('{').unwrap_or(after)),
        };
        // Or the text would be taken for a script.
        let before = if before.ends_with('$') && part == "{" {
            format!("{}\\$", &before[..before.len() - 1])
        } else {
            fixed(before)
        };
        (whole, rest) = (whole + &before + &part, next);
    }
    whole + &fixed(rest)
}

/// In YAML's block style. A scalar is written as JSON, which YAML reads too.
fn write(text: &mut String, start: &str, value: &Value) {
    let indent = " ".repeat(start.len());
    match value {
        Value::Object(entries) => {
            for (place, (key, value)) in entries.iter().enumerate() {
                *text += &format!("\n{}{key}:", if place == 0 { start } else { &indent });
                match value {
                    Value::Object(_) => write(text, &format!("{indent}  "), value),
                    Value::Array(values) => {
                        values.iter().for_each(|value| write(text, &format!("{indent}  - "), value))
                    }
                    scalar => *text += &format!(" {scalar}"),
                }
            }
        }
        scalar => *text += &format!("\n{start}{scalar}"),
    }
}
