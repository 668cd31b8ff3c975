//! The commands with which a test sets the scene: app ops, mock locations, media and an intent's extras.

use super::Reply;
use crate::model::Model;
use crate::phone::State;

const SHELL: &str = "com.android.shell";
const MEDIA_SCAN: &str = "android.intent.action.MEDIA_SCANNER_SCAN_FILE";

pub fn run(state: &mut State, words: &[&str]) -> Option<Reply> {
    match words {
        ["appops", rest @ ..] | ["cmd", "appops", rest @ ..] => app_ops(&mut state.model, rest),
        ["cmd", "location", "providers", verb, provider, rest @ ..] => Some(
            providers(&mut state.model, verb, provider, rest)
                .map_or_else(|error| Reply::exception("providers", &error), |()| Reply::default()),
        ),
        ["am", "broadcast", intent @ ..] => {
            let file = intent.iter().find_map(|word| word.strip_prefix("file://")).map(percent_decoded);
            let file = file.map(|path| path.replacen("/storage/emulated/0", "/sdcard", 1));
            let file = file.filter(|path| intent.contains(&MEDIA_SCAN) && state.files.contains_key(path));
            state.model.system.media.extend(file);
            Some(Reply::lines(["Broadcasting: Intent { flg=0x400000 }", "Broadcast completed: result=0"]))
        }
        _ => None,
    }
}

/// Takes the extras out of an intent's words, and gives each as the playground shows it.
pub fn split_extras<'a>(mut words: &[&'a str]) -> Result<(Vec<&'a str>, Vec<String>), String> {
    let (mut others, mut extras) = (Vec::new(), Vec::new());
    while let [word, rest @ ..] = words {
        let (&[key, value, ..], "-e" | "--es" | "--ez" | "--ei" | "--el" | "--ef" | "--ed") = (rest, *word)
        else {
            others.push(*word);
            words = rest;
            continue;
        };
        let (kind, shown) = match *word {
            "--ez" => ("boolean", boolean(value).map(|value| value.to_string())),
            "--ei" => ("int", value.parse::<i32>().ok().map(|value| value.to_string())),
            "--el" => ("long", value.parse::<i64>().ok().map(|value| value.to_string())),
            "--ef" => ("float", value.parse::<f32>().ok().map(|value| format!("{value:?}"))),
            "--ed" => ("double", value.parse::<f64>().ok().map(|value| format!("{value:?}"))),
            _ => ("string", Some(value.to_owned())),
        };
        let shown = shown.ok_or(format!("java.lang.NumberFormatException: For input string: \"{value}\""))?;
        extras.push(format!("{key} is the {kind} {shown}"));
        words = &rest[2..];
    }
    extras.sort();
    Ok((others, extras))
}

fn boolean(word: &str) -> Option<bool> {
    match &*word.to_lowercase() {
        "true" | "t" => Some(true),
        "false" | "f" => Some(false),
        number => number.parse::<i32>().ok().map(|number| number != 0),
    }
}

fn app_ops(model: &mut Model, words: &[&str]) -> Option<Reply> {
    let (owner, op, mode) = match *words {
        ["set", .., owner, op, mode] => (owner, op, Some(mode)),
        ["get", .., owner, op] => (owner, op, None),
        _ => return None,
    };
    let owner = if owner == "2000" { SHELL } else { owner };
    if owner != SHELL && model.installed(owner).is_none() {
        return Some(Reply::error(255, format!("Error: No UID for {owner} in user 0")));
    }
    let name = (owner.to_owned(), op.trim_start_matches("android:").to_uppercase());
    Some(match (mode, model.system.app_ops.get(&name)) {
        (None, Some(mode)) => Reply::lines([format!("{}: {mode}", name.1)]),
        (None, None) => Reply::lines(["No operations."]),
        (Some(mode @ ("allow" | "deny" | "ignore" | "default" | "foreground")), _) => {
            model.system.app_ops.insert(name, mode.into());
            Reply::default()
        }
        (Some(mode), _) => Reply::error(255, format!("Error: Mode {mode} is not valid")),
    })
}

fn providers(model: &mut Model, verb: &str, name: &str, rest: &[&str]) -> Result<(), String> {
    if !model.system.allows(SHELL, "MOCK_LOCATION") {
        return Err(
            "java.lang.SecurityException: android from uid 2000 not allowed to perform MOCK_LOCATION".into(),
        );
    }
    let invalid = |reason: &str| format!("java.lang.IllegalArgumentException: {reason}");
    let providers = &mut model.system.test_providers;
    match (verb, providers.get_mut(name), rest) {
        ("add-test-provider", ..) => drop(providers.insert(name.into(), (false, None))),
        ("remove-test-provider", ..) => drop(providers.remove(name)),
        (_, None, _) => return Err(invalid(&format!("{name} provider is not a test provider"))),
        ("set-test-provider-enabled", Some((enabled, _)), [value]) => {
            *enabled = value.eq_ignore_ascii_case("true")
        }
        ("set-test-provider-location", Some((_, location)), _) => {
            let pair =
                rest.windows(2).find(|pair| pair[0] == "--location").and_then(|pair| pair[1].split_once(','));
            let pair =
                pair.and_then(|(latitude, longitude)| latitude.parse().ok().zip(longitude.parse().ok()));
            *location = Some(pair.ok_or(invalid("Option \"--location\" is required"))?);
        }
        _ => return Err(invalid(&format!("Argument expected after \"{name}\""))),
    }
    Ok(())
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
