//! Settings. Several take effect only through a command of their own, so each of those has a reader and a writer.

use super::Phone;
use crate::adb::Command;
use crate::apps::check_package;
use crate::{Error, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Settings(Phone);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    System,
    Secure,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rotation {
    Automatic,
    /// At this many quarter turns, 0 to 3.
    Locked(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DarkMode {
    Off,
    On,
    /// From sunset to sunrise.
    Automatic,
    /// At the owner's own hours.
    Schedule,
    Bedtime,
}

const STAY_AWAKE: &str = "stay_on_while_plugged_in";

impl Settings {
    /// For [`Self::set_stay_awake`]: mains, USB and wireless.
    pub const ANY_CHARGER: u8 = 7;

    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// `None` for a key that is not set.
    pub async fn get(&self, table: Table, key: &str) -> Result<Option<String>> {
        self.0.read(table.command("settings get", key)?, read_value).await
    }

    pub async fn put(&self, table: Table, key: &str, value: &str) -> Result<()> {
        self.0.tell(table.command("settings put", key)?.with([value])?).await
    }

    pub async fn delete(&self, table: Table, key: &str) -> Result<()> {
        self.0.tell(table.command("settings delete", key)?).await
    }

    pub async fn rotation(&self) -> Result<Rotation> {
        let (automatic, turns) = tokio::try_join!(
            self.number(Table::System, "accelerometer_rotation"),
            self.number(Table::System, "user_rotation")
        )?;
        Ok(if automatic == 0 { Rotation::Locked(turns) } else { Rotation::Automatic })
    }

    /// An app that asks for one orientation keeps it.
    pub async fn set_rotation(&self, rotation: Rotation) -> Result<()> {
        let command =
            Command::new(if self.0.api >= 31 { "wm user-rotation" } else { "wm set-user-rotation" });
        match (rotation, self.0.api) {
            (Rotation::Locked(4..), _) => {
                Err(Error::failed("A rotation is 0 to 3 quarter turns. Give one of those."))
            }
            (Rotation::Automatic, 29..) => self.0.tell(command.then("free")).await,
            (Rotation::Locked(turns), 29..) => self.0.tell(command.then("lock").with([turns])?).await,
            (Rotation::Automatic, _) => self.put(Table::System, "accelerometer_rotation", "1").await,
            (Rotation::Locked(turns), _) => {
                self.put(Table::System, "user_rotation", &turns.to_string()).await?;
                self.put(Table::System, "accelerometer_rotation", "0").await
            }
        }
    }

    pub async fn dark_mode(&self) -> Result<DarkMode> {
        self.needs(29, "Dark mode needs Android 10")?;
        self.0.read(Command::new("cmd uimode night"), read_dark_mode).await
    }

    pub async fn set_dark_mode(&self, mode: DarkMode) -> Result<()> {
        self.needs(29, "Dark mode needs Android 10")?;
        let word = match mode {
            DarkMode::Off => "no",
            DarkMode::On => "yes",
            DarkMode::Automatic => "auto",
            DarkMode::Schedule if self.0.api < 33 => "custom",
            DarkMode::Schedule => "custom_schedule",
            DarkMode::Bedtime => "custom_bedtime",
        };
        self.0.tell(Command::new("cmd uimode night").then(word)).await
    }

    pub async fn wifi(&self) -> Result<bool> {
        // 2 is on in spite of airplane mode, and 3 is off because of it.
        Ok(matches!(self.number(Table::Global, "wifi_on").await?, 1 | 2))
    }

    /// Turning it off cuts a wireless link, and may then fail as unreachable though it took effect.
    pub async fn set_wifi(&self, on: bool) -> Result<()> {
        self.0.tell(Command::new("svc wifi").then(enabling(on))).await
    }

    pub async fn airplane_mode(&self) -> Result<bool> {
        Ok(self.number(Table::Global, "airplane_mode_on").await? != 0)
    }

    pub async fn set_airplane_mode(&self, on: bool) -> Result<()> {
        // Before that, the radios follow a broadcast that adb may not send.
        self.needs(28, "Switching airplane mode needs Android 9")?;
        self.0.tell(Command::new("cmd connectivity airplane-mode").then(enabling(on))).await
    }

    /// The kinds of charger on which the screen stays on, as Android's bits. Zero is none.
    pub async fn stay_awake(&self) -> Result<u8> {
        self.number(Table::Global, STAY_AWAKE).await
    }

    pub async fn set_stay_awake(&self, chargers: u8) -> Result<()> {
        self.put(Table::Global, STAY_AWAKE, &chargers.to_string()).await
    }

    /// Language tags such as `zh-CN`. Empty when the app follows the system.
    pub async fn app_locales(&self, package: &str) -> Result<Vec<String>> {
        self.0.read(self.locale_command("cmd locale get-app-locales", package)?, read_locales).await
    }

    pub async fn set_app_locales(&self, package: &str, tags: &[String]) -> Result<()> {
        let is_tag = |tag: &&String| {
            tag.split('-').all(|part| {
                (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
            })
        };
        if let Some(tag) = tags.iter().find(|tag| !is_tag(tag)) {
            return Err(Error::failed(format!(
                "{tag:?} is not a language tag. Give one such as fr or zh-CN."
            )));
        }
        let command = self.locale_command("cmd locale set-app-locales", package)?;
        self.0
            .tell(if tags.is_empty() { command } else { command.then("--locales").with([tags.join(",")])? })
            .await
    }

    fn locale_command(&self, start: &'static str, package: &str) -> Result<Command> {
        self.needs(33, "A language for one app needs Android 13")?;
        check_package(package)?;
        Command::new(start).with([package])
    }

    /// Android takes a number that is not set for zero.
    async fn number(&self, table: Table, key: &str) -> Result<u8> {
        Ok(self.get(table, key).await?.and_then(|value| value.parse().ok()).unwrap_or(0))
    }

    fn needs(&self, api: u32, what: &str) -> Result<()> {
        if self.0.api >= api {
            return Ok(());
        }
        Err(Error::unsupported(format!("{what} or later. Look for it in the phone's Settings app instead.")))
    }
}

impl Table {
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Secure => "secure",
            Self::Global => "global",
        }
    }

    fn command(self, start: &'static str, key: &str) -> Result<Command> {
        if key.is_empty() || key.starts_with('-') || key.contains(char::is_whitespace) {
            return Err(Error::failed(format!(
                "{key:?} is not a setting's key. Give one such as screen_brightness."
            )));
        }
        Command::new(start).with([self.name(), key])
    }
}

pub(super) fn read_value(answer: &str) -> Option<Option<String>> {
    answer.strip_suffix('\n').map(|value| (value != "null").then(|| value.to_owned()))
}

pub(super) fn read_dark_mode(answer: &str) -> Option<DarkMode> {
    match answer.trim().strip_prefix("Night mode: ")? {
        "no" => Some(DarkMode::Off),
        "yes" => Some(DarkMode::On),
        "auto" => Some(DarkMode::Automatic),
        "custom" | "custom_schedule" => Some(DarkMode::Schedule),
        "custom_bedtime" => Some(DarkMode::Bedtime),
        _ => None,
    }
}

pub(super) fn read_locales(answer: &str) -> Option<Vec<String>> {
    let tags = answer.trim().split_once(" are [")?.1.strip_suffix(']')?;
    Some(tags.split_terminator(',').map(str::to_owned).collect())
}

fn enabling(on: bool) -> &'static str {
    if on { "enable" } else { "disable" }
}
