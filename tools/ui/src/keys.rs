//! Hardware and navigation keys.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::keys::{key_name, key_names};
use tapgate_host_api::text::{closest, quoted};
use tapgate_host_api::{Error, Observe, Phone, Reply, Result, host, tool};

const EVERYDAY_NAMES: [(&str, &str); 12] = [
    ("recents", "app_switch"),
    ("backspace", "del"),
    ("delete", "del"),
    ("return", "enter"),
    ("esc", "escape"),
    ("wake", "wakeup"),
    ("up", "dpad_up"),
    ("down", "dpad_down"),
    ("left", "dpad_left"),
    ("right", "dpad_right"),
    ("center", "dpad_center"),
    ("ok", "dpad_center"),
];

/// back, home, recents, enter, backspace, wakeup, any KEYCODE_ name, or a key code
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Key {
    Name(String),
    Code(u32),
}

#[derive(Deserialize, JsonSchema)]
struct PressKey {
    key: Key,
    /// Long press, such as 800
    hold_ms: Option<u32>,
    #[serde(default)]
    observe: Observe,
}

/// Press a key.
#[tool(
    write,
    uses(input, screen),
    lists = "",
    keywords = "hardware, button, navigation, go back, home, recent apps, power, lock, wake, volume, \
                media, remote"
)]
fn press_key(phone: &Phone, PressKey { key, hold_ms, observe }: PressKey) -> Result<Reply> {
    let code = key.code()?;
    let name = key_name(code).map_or_else(|| format!("key {code}"), str::to_owned);
    phone.act(observe, || host::input::key(code, hold_ms.unwrap_or(0)).map(|()| format!("Pressed {name}.")))
}

impl Key {
    fn code(&self) -> Result<u32> {
        let given = match self {
            Self::Code(code) => return Ok(*code),
            Self::Name(name) => name.trim(),
        };
        let name = given.to_lowercase().replace([' ', '-'], "_");
        if let Ok(code) = name.parse() {
            return Ok(code);
        }
        let name = name.strip_prefix("keycode_").unwrap_or(&name);
        let name = EVERYDAY_NAMES
            .iter()
            .find(|(everyday, _)| *everyday == name)
            .map_or(name, |(_, android)| android);
        (0..).zip(key_names()).find(|(_, known)| *known == name).map(|(code, _)| code).ok_or_else(|| {
            let known = key_names().chain(EVERYDAY_NAMES.map(|(everyday, _)| everyday));
            let mut names = closest(name, known.map(|known| (known, known)), 3);
            if names.is_empty() {
                names = vec!["back", "home", "enter"];
            }
            Error::invalid(format!(
                "`key` {} is not a key. Use a name such as {}, or a key code.",
                quoted(given),
                names.join(", ")
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_become_key_codes() {
        for (name, code) in [
            ("back", 4),
            ("KEYCODE_HOME", 3),
            ("Volume Up", 24),
            ("recents", 187),
            ("66", 66),
            ("KEYCODE_5", 12),
            ("wakeup", 224),
        ] {
            assert_eq!(Key::Name(name.into()).code(), Ok(code), "{name}");
        }
    }

    #[test]
    fn a_misspelt_name_is_refused_with_the_likely_one() {
        let message = Key::Name("bakc".into()).code().unwrap_err().message;
        assert!(message.starts_with("`key` \"bakc\" is not a key. Use a name such as back"), "{message}");
    }
}
