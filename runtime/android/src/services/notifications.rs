//! The notifications that are posted now.

use super::{Phone, field, indent};
use crate::adb::Command;
use crate::{Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Notifications(Phone);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notification {
    /// Stays the same when the app updates the notification.
    pub key: String,
    pub package: String,
    pub title: String,
    /// The expanded text, where there is one.
    pub text: String,
    pub sub_text: String,
    /// The labels of its buttons.
    pub actions: Vec<String>,
    /// The time that it shows, in milliseconds since 1970.
    pub when: Option<u64>,
    pub ongoing: bool,
}

const ONGOING: u32 = 2;

impl Notifications {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// In the shade's order, with their full text.
    pub async fn list(&self) -> Result<Vec<Notification>> {
        self.0.read(Command::new("dumpsys notification --noredact"), parse).await
    }

    pub async fn open_shade(&self) -> Result<()> {
        self.0.tell(Command::new("cmd statusbar expand-notifications")).await
    }
}

pub(super) fn parse(dump: &str) -> Option<Vec<Notification>> {
    let (_, dump) = dump.split_once("Notification Manager state")?;
    // Snoozed and dismissed ones follow in sections of their own.
    let mut lines = dump.lines().skip_while(|line| line.trim() != "Notification List:").skip(1).peekable();
    let (mut found, mut is_public_version) = (Vec::<Notification>::new(), false);
    while let Some(line) = lines.next().filter(|line| line.trim().is_empty() || indent(line) > 2) {
        let (depth, line) = (indent(line), line.trim_start());
        if line.starts_with("NotificationRecord(") {
            found.push(Notification {
                package: field(line, "pkg").unwrap_or_default().into(),
                ..Default::default()
            });
            is_public_version = false;
        }
        let Some(notification) = found.last_mut() else { continue };
        let (name, value) = line.split_once('=').unwrap_or_default();
        let mut text = None;
        if let Some((_, start)) = value.split_once(" (").filter(|(class, _)| class.contains("String")) {
            // Text keeps its own line breaks, so it runs to a bracket that the next extra or their end follows.
            let mut whole = start.to_owned();
            let is_next = |line: &str| indent(line) >= depth.saturating_sub(4).max(1);
            while let Some(more) = lines.next_if(|next| !(whole.ends_with(')') && is_next(next))) {
                whole.extend(["\n", more]);
            }
            text = Some(whole.strip_suffix(')').unwrap_or(&whole).to_owned());
        }
        match (name, text) {
            ("publicNotification", _) => is_public_version = true,
            _ if is_public_version => {}
            ("android.title", Some(text)) => notification.title = text,
            ("android.subText", Some(text)) => notification.sub_text = text,
            ("android.text" | "android.bigText", Some(text)) if text.len() > notification.text.len() => {
                notification.text = text;
            }
            ("key", _) => value.clone_into(&mut notification.key),
            ("when", _) => notification.when = value.split('/').next().and_then(|when| when.parse().ok()),
            // Android 15 writes names in place of bits.
            ("flags", _) => {
                let bits = value.strip_prefix("0x").and_then(|bits| u32::from_str_radix(bits, 16).ok());
                notification.ongoing |=
                    bits.map_or(value.contains("ONGOING_EVENT"), |bits| bits & ONGOING != 0);
            }
            _ => notification.actions.extend(action(line)),
        }
    }
    Some(found)
}

/// Reads `[0] "Stop" -> PendingIntent{…}`.
fn action(line: &str) -> Option<String> {
    Some(line.strip_prefix('[')?.split_once("] \"")?.1.rsplit_once("\" -> ")?.0.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::fuzz::FIRST_RECORD;

    #[test]
    fn reads_whole_text_and_only_what_is_posted() {
        let dump = format!(
            "{FIRST_RECORD}      flags=ONGOING_EVENT|NO_CLEAR\n      extras={{\n        android.title=SpannableString (Hi (you))\n        \
             android.text=String (one :)\n\nkey=two)\n      }}\n      publicNotification=\n        android.title=String (Hidden)\n      \
             }}\n  Snoozed notifications:\n    NotificationRecord(0x2: pkg=c.d id=1\n"
        );
        let [found] = &parse(&dump).unwrap()[..] else { panic!("one is posted") };
        assert_eq!((&*found.title, &*found.text, found.ongoing), ("Hi (you)", "one :)\n\nkey=two", true));
        assert_eq!(
            parse("Current Notification Manager state:\n  mUseAttentionLight=false"),
            Some(Vec::new())
        );
        assert_eq!(parse(""), None);
    }
}
