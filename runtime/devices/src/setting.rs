//! A phone's settings as keys and values in text, whichever command reads and changes each.

use tapgate_android::{DarkMode, Result, Rotation, Settings, Table};

use crate::link::Link;

const APP_LOCALE: &str = "app_locale";

const ANIMATION_SCALES: [&str; 3] =
    ["window_animation_scale", "transition_animation_scale", "animator_duration_scale"];

const DARK_MODES: [(&str, DarkMode); 5] = [
    ("on", DarkMode::On),
    ("off", DarkMode::Off),
    ("auto", DarkMode::Automatic),
    ("schedule", DarkMode::Schedule),
    ("bedtime", DarkMode::Bedtime),
];

#[derive(Clone, Copy)]
pub enum Setting<'a> {
    Stored(Table, &'a str),
    Rotation,
    DarkMode,
    Wifi,
    AirplaneMode,
    StayAwake,
    AnimationScale,
    AppLocale(&'a str),
}

/// A setting with a value that suits it.
pub enum SettingChange<'a> {
    Stored(Table, &'a str, Option<&'a str>),
    Rotation(Rotation),
    DarkMode(DarkMode),
    Wifi(bool),
    AirplaneMode(bool),
    StayAwake(u8),
    /// An empty one is not set.
    AnimationScale([&'a str; 3]),
    AppLocale(&'a str, Vec<String>),
}

impl<'a> Setting<'a> {
    pub fn check_key(key: &str) -> Result<(), String> {
        Setting::parse(key, (key == APP_LOCALE).then_some("")).map(drop)
    }

    pub fn parse(key: &'a str, package: Option<&'a str>) -> Result<Self, String> {
        let stored = || {
            let (table, name) = key.split_once('/')?;
            let table =
                [Table::System, Table::Secure, Table::Global].into_iter().find(|it| it.name() == table)?;
            let is_plain = |character: char| character.is_ascii_alphanumeric() || "_.".contains(character);
            (!name.is_empty() && name.chars().all(is_plain)).then_some(Self::Stored(table, name))
        };
        Ok(match (key, package) {
            (APP_LOCALE, Some(package)) => Self::AppLocale(package),
            (APP_LOCALE, None) | (_, Some(_)) => {
                return Err(format!("`{APP_LOCALE}` needs an app, and no other setting takes one."));
            }
            ("rotation", _) => Self::Rotation,
            ("dark_mode", _) => Self::DarkMode,
            ("wifi", _) => Self::Wifi,
            ("airplane_mode", _) => Self::AirplaneMode,
            ("animation_scale", _) => Self::AnimationScale,
            ("stay_awake", _) => Self::StayAwake,
            _ => stored().ok_or(
                "a key is system/NAME, secure/NAME, global/NAME, rotation, dark_mode, wifi, airplane_mode, \
                 stay_awake, animation_scale or app_locale",
            )?,
        })
    }

    /// The value, as [`Self::change_to`] takes it back.
    pub(crate) async fn read(self, link: &Link) -> Result<Option<String>> {
        let settings = link.service(Settings::new);
        let switch = |on| Some(if on { "on" } else { "off" }.to_owned());
        Ok(match self {
            Self::Stored(table, name) => settings.get(table, name).await?,
            Self::Rotation => Some(match settings.rotation().await? {
                Rotation::Automatic => "auto".into(),
                Rotation::Locked(turns) => turns.to_string(),
            }),
            Self::DarkMode => {
                let mode = settings.dark_mode().await?;
                DARK_MODES.iter().find(|(_, known)| *known == mode).map(|(word, _)| (*word).into())
            }
            Self::Wifi => switch(settings.wifi().await?),
            Self::AirplaneMode => switch(settings.airplane_mode().await?),
            Self::StayAwake => match settings.stay_awake().await? {
                chargers @ (0 | Settings::ANY_CHARGER) => switch(chargers != 0),
                chargers => Some(chargers.to_string()),
            },
            Self::AnimationScale => {
                let reads = ANIMATION_SCALES.map(|name| settings.get(Table::Global, name));
                let scales = futures::future::try_join_all(reads).await?;
                if scales.iter().all(|scale| *scale == scales[0]) {
                    scales[0].clone()
                } else {
                    Some(scales.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>().join(","))
                }
            }
            Self::AppLocale(package) => {
                Some(settings.app_locales(package).await?.join(",")).filter(|tags| !tags.is_empty())
            }
        })
    }

    pub fn change_to(self, value: Option<&'a str>) -> Result<SettingChange<'a>, String> {
        let word = value.unwrap_or_default();
        let switch = ["off", "on"].iter().position(|known| *known == word).map(|place| place == 1);
        let (change, choices) = match self {
            Self::Stored(table, name) => return Ok(SettingChange::Stored(table, name, value)),
            Self::AppLocale(package) => {
                let tags = word.split_terminator(',').map(|tag| tag.trim().to_owned());
                return Ok(SettingChange::AppLocale(package, tags.collect()));
            }
            Self::Rotation => {
                let locked = word.parse().ok().filter(|turns| *turns < 4).map(Rotation::Locked);
                let rotation = locked.or((word == "auto").then_some(Rotation::Automatic));
                (rotation.map(SettingChange::Rotation), "auto, 0, 1, 2 or 3")
            }
            Self::DarkMode => {
                let mode = DARK_MODES.iter().find(|(known, _)| *known == word);
                (mode.map(|(_, mode)| SettingChange::DarkMode(*mode)), "on, off, auto, schedule or bedtime")
            }
            Self::AnimationScale => {
                let scales = <[&str; 3]>::try_from(word.split(',').collect::<Vec<_>>()).unwrap_or([word; 3]);
                let is_scale =
                    |scale: &&str| scale.is_empty() || scale.parse::<f32>().is_ok_and(|scale| scale >= 0.0);
                (
                    scales.iter().all(is_scale).then_some(SettingChange::AnimationScale(scales)),
                    "one number, or three",
                )
            }
            Self::Wifi => (switch.map(SettingChange::Wifi), "on or off"),
            Self::AirplaneMode => (switch.map(SettingChange::AirplaneMode), "on or off"),
            Self::StayAwake => {
                let chargers = switch.map(|on| u8::from(on) * Settings::ANY_CHARGER).or(word.parse().ok());
                (chargers.map(SettingChange::StayAwake), "on or off")
            }
        };
        change.ok_or_else(|| format!("`value` does not suit that setting. Give {choices}."))
    }
}

impl SettingChange<'_> {
    /// Whether the phone may be out of reach afterwards.
    pub fn may_cut(&self, is_wireless: bool) -> bool {
        let names = |parts: &[&str]| matches!(self, Self::Stored(_, name, _) if parts.iter().any(|part| name.to_lowercase().contains(part)));
        let cuts_wifi =
            matches!(self, Self::Wifi(false) | Self::AirplaneMode(true)) || names(&["wifi", "airplane"]);
        (cuts_wifi && is_wireless) || names(&["adb_", "development_settings"])
    }

    pub(crate) async fn apply(&self, link: &Link) -> Result<()> {
        let settings = link.service(Settings::new);
        match *self {
            Self::Stored(table, name, value) => store(&settings, table, name, value).await,
            Self::AnimationScale(scales) => {
                for (name, scale) in ANIMATION_SCALES.into_iter().zip(scales) {
                    store(&settings, Table::Global, name, Some(scale).filter(|scale| !scale.is_empty()))
                        .await?;
                }
                Ok(())
            }
            Self::Rotation(rotation) => settings.set_rotation(rotation).await,
            Self::DarkMode(mode) => settings.set_dark_mode(mode).await,
            Self::Wifi(on) => settings.set_wifi(on).await,
            Self::AirplaneMode(on) => settings.set_airplane_mode(on).await,
            Self::StayAwake(chargers) => settings.set_stay_awake(chargers).await,
            Self::AppLocale(package, ref tags) => settings.set_app_locales(package, tags).await,
        }
    }
}

async fn store(settings: &Settings, table: Table, name: &str, value: Option<&str>) -> Result<()> {
    match value {
        Some(value) => settings.put(table, name, value).await,
        None => settings.delete(table, name).await,
    }
}
