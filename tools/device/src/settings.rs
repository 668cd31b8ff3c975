//! The settings that are safe to change, under plain names.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use tapgate_host_api::host::{hardware, settings};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, ErrorKind, Observe, Phone, Reply, Result, naming, tool};

struct Setting {
    name: &'static str,
    key: &'static str,
    values: Values,
}

enum Values {
    /// On or off, stored as 1 or 0.
    Switch,
    /// Words that the host takes as they are.
    Words(&'static [&'static str]),
    Whole(u32, u32),
    Scale(f64, f64),
}

const ON_OFF: Values = Values::Words(&["on", "off"]);

/// The ranges leave a phone that can still be read and used.
const SETTINGS: [Setting; 12] = [
    Setting { name: "brightness", key: "system/screen_brightness", values: Values::Whole(1, 255) },
    Setting { name: "auto_brightness", key: "system/screen_brightness_mode", values: Values::Switch },
    Setting {
        name: "screen_timeout_ms",
        key: "system/screen_off_timeout",
        values: Values::Whole(10_000, i32::MAX as u32),
    },
    Setting { name: "dark_mode", key: "dark_mode", values: Values::Words(&["on", "off", "auto"]) },
    Setting { name: "font_scale", key: "system/font_scale", values: Values::Scale(0.5, 2.0) },
    Setting { name: "animation_scale", key: "animation_scale", values: Values::Scale(0.0, 10.0) },
    Setting { name: "show_touches", key: "system/show_touches", values: Values::Switch },
    Setting { name: "pointer_location", key: "system/pointer_location", values: Values::Switch },
    Setting { name: "auto_rotate", key: "system/accelerometer_rotation", values: Values::Switch },
    Setting { name: "stay_awake", key: "stay_awake", values: ON_OFF },
    Setting { name: "wifi", key: "wifi", values: ON_OFF },
    Setting { name: "airplane_mode", key: "airplane_mode", values: ON_OFF },
];

#[derive(Deserialize, JsonSchema)]
struct GetSetting {
    /// Leave it out to read them all
    #[serde(default)]
    #[schemars(schema_with = "names")]
    name: Option<String>,
}

/// Read one of the phone's settings, or all that set_setting can change.
#[tool(
    read,
    uses(settings(..SETTINGS.map(|setting| setting.key))),
    unlisted,
    keywords = "check, current, status, value, theme, night, wi-fi, flight, dark mode, enabled"
)]
fn get_setting(_: &Phone, GetSetting { name }: GetSetting) -> Result<Reply> {
    let mut lines = Vec::new();
    for setting in SETTINGS.iter().filter(|setting| name.as_ref().is_none_or(|name| name == setting.name)) {
        let value = match setting.read() {
            Err(error) if name.is_none() && error.kind == ErrorKind::Unsupported => {
                "not on this version of Android".into()
            }
            value => value?,
        };
        lines.push(format!("{}: {value}", setting.name));
    }
    Ok(Reply::text(lines.join("\n")))
}

#[derive(Deserialize, JsonSchema)]
struct SetSetting {
    #[schemars(schema_with = "names")]
    name: String,
    /// on or off; or a number for brightness (1 to 255), screen_timeout_ms, font_scale and animation_scale (0 is none)
    value: Given,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Given {
    Text(String),
    Number(f64),
    Switch(bool),
}

/// Change one of the phone's settings. The owner is asked before one that would cut a wireless link.
#[tool(
    write,
    uses(settings(..SETTINGS.map(|setting| setting.key))),
    unlisted,
    keywords = "turn on, turn off, enable, disable, toggle, dark mode, light, theme, night, wi-fi, \
                flight, text size, animations, set, adjust, increase, decrease, bigger, smaller, \
                screen brightness, display"
)]
fn set_setting(_: &Phone, SetSetting { name, value }: SetSetting) -> Result<Reply> {
    let setting = SETTINGS.iter().find(|setting| setting.name == name);
    let setting = setting.ok_or_else(|| Error::invalid("`name` is no setting. `get_setting` lists them."))?;
    let given = match value {
        Given::Text(text) => text.trim().to_lowercase(),
        Given::Number(number) => number.to_string(),
        Given::Switch(on) => on.to_string(),
    };
    let stored = setting.values.stored(&given).ok_or_else(|| {
        Error::invalid(format!(
            "`value` {} does not suit {name}. Give {}.",
            quoted(&given),
            setting.values.choices()
        ))
    })?;
    let before = setting.read()?;
    settings::put(setting.key, None, Some(&stored))?;
    Ok(Reply::text(format!("Set {name} to {}. It was {before}.", setting.values.shown(Some(stored)))))
}

#[derive(Deserialize, JsonSchema)]
struct Rotate {
    orientation: Orientation,
    #[serde(default)]
    observe: Observe,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Orientation {
    Portrait,
    Landscape,
    ReversePortrait,
    ReverseLandscape,
    Auto,
}

/// Lock the screen in an orientation, or let it follow the sensor again with `auto`.
#[tool(
    write,
    uses(settings("rotation"), info, screen),
    unlisted,
    keywords = "turn, sideways, horizontal, vertical"
)]
fn rotate(phone: &Phone, Rotate { orientation, observe }: Rotate) -> Result<Reply> {
    if orientation == Orientation::Auto {
        let done = |()| "The screen follows the sensor.".into();
        return phone.act(observe, || settings::put("rotation", None, Some("auto")).map(done));
    }
    // Turns count from the natural orientation, which on a tablet may be landscape.
    let natural = hardware::get_display_metrics()?.effective;
    let turns = (orientation as u8 + if natural.width > natural.height { 3 } else { 0 }) % 4;
    phone.act(observe, || {
        settings::put("rotation", None, Some(&turns.to_string()))?;
        Ok("Locked the rotation. An app that allows only one orientation keeps it.".into())
    })
}

#[derive(Deserialize, JsonSchema)]
struct KeepAwake {
    /// false lets the screen time out again (default: true)
    on: Option<bool>,
}

/// Keep the screen from turning off while the phone is plugged in.
#[tool(write, uses(settings("stay_awake"), info), unlisted, keywords = "stay on, sleep, dim, always on")]
fn keep_awake(_: &Phone, KeepAwake { on }: KeepAwake) -> Result<Reply> {
    let on = on.unwrap_or(true);
    let is_unplugged = on && hardware::get_battery()?.is_some_and(|battery| battery.charger.is_none());
    settings::put("stay_awake", None, Some(if on { "on" } else { "off" }))?;
    Ok(Reply::text(match (on, is_unplugged) {
        (false, _) => "The screen times out as usual.",
        (true, false) => "The screen stays on while the phone is plugged in.",
        (true, true) => {
            "The screen will stay on once the phone is plugged in, which it is not. Until then, raise \
             screen_timeout_ms with `set_setting`."
        }
    }))
}

#[derive(Deserialize, JsonSchema)]
struct SetAppLocale {
    /// A package, or a name that matches one
    app: String,
    /// A language tag such as fr or zh-CN, or `system` to follow the phone
    locale: String,
}

/// Show one app in another language. Needs Android 13.
#[tool(
    write,
    uses(settings("app_locale"), info),
    unlisted,
    keywords = "change, translate, region, localisation, localization"
)]
fn set_app_locale(_: &Phone, SetAppLocale { app, locale }: SetAppLocale) -> Result<Reply> {
    let package = naming::package_of(&app)?;
    // Java writes zh_CN.
    let tags = Some(locale.trim().replace('_', "-")).filter(|tags| !tags.is_empty() && tags != "system");
    settings::put("app_locale", Some(&package), tags.as_deref())?;
    Ok(Reply::text(format!("{package} now uses {}.", tags.as_deref().unwrap_or("the phone's language"))))
}

impl Setting {
    fn read(&self) -> Result<String> {
        Ok(self.values.shown(settings::get(self.key, None)?))
    }
}

impl Values {
    fn stored(&self, given: &str) -> Option<String> {
        let word = match given {
            "true" | "1" => "on",
            "false" | "0" => "off",
            word => word,
        };
        match *self {
            Self::Switch => ["off", "on"].iter().position(|known| *known == word).map(|bit| bit.to_string()),
            Self::Words(words) => words.contains(&word).then(|| word.into()),
            Self::Whole(least, most) => given
                .parse()
                .ok()
                .filter(|number| (least..=most).contains(number))
                .map(|number: u32| number.to_string()),
            // With a decimal point, as Android's own Settings writes it.
            Self::Scale(least, most) => given
                .parse()
                .ok()
                .filter(|number| (least..=most).contains(number))
                .map(|number: f64| format!("{number:?}")),
        }
    }

    fn shown(&self, stored: Option<String>) -> String {
        match (self, stored.as_deref()) {
            (Self::Switch, None | Some("0")) => "off".into(),
            (Self::Switch, _) => "on".into(),
            (_, None) => "the default".into(),
            (_, Some(value)) => quoted(value).trim_matches('"').into(),
        }
    }

    fn choices(&self) -> String {
        match self {
            Self::Switch => ON_OFF.choices(),
            Self::Words(words) => words.join(" or "),
            Self::Whole(least, most) => format!("a whole number from {least} to {most}"),
            Self::Scale(least, most) => format!("a number from {least} to {most}"),
        }
    }
}

fn names(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": SETTINGS.map(|setting| setting.name)})
}
