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

/// The part of a record that a line is in.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Fields,
    Actions,
    Extras,
}

pub(super) fn parse(dump: &str) -> Option<Vec<Notification>> {
    let (_, dump) = dump.split_once("Notification Manager state")?;
    let lines: Vec<_> = dump.lines().skip_while(|line| line.trim() != "Notification List:").skip(1).collect();
    let (mut found, mut is_public_version) = (Vec::<Notification>::new(), false);
    let (mut rest, mut block) = (&lines[..], (Part::Fields, 0));
    while let Some(first) = rest.first() {
        let depth = indent(first);
        let part = if depth > block.1 { block.0 } else { Part::Fields };
        let (entry, later) = rest.split_at(length_of_entry(rest, part).unwrap_or(1));
        rest = later;
        let entry = entry.join("\n");
        let entry = entry.trim_start();
        // Snoozed and dismissed ones follow in sections of their own.
        if depth == 2 && (entry.ends_with(':') || is_field(entry)) {
            break;
        }
        if depth == 4 && entry.starts_with("NotificationRecord(") {
            let package = field(entry, "pkg").unwrap_or_default().into();
            found.push(Notification { package, ..Default::default() });
            (is_public_version, block) = (false, (Part::Fields, 0));
        }
        let Some(notification) = found.last_mut().filter(|_| depth > 4) else { continue };
        match entry {
            "actions={" => block = (Part::Actions, depth),
            "extras={" => block = (Part::Extras, depth),
            _ if entry.starts_with("publicNotification=") => {
                (is_public_version, block) = (true, (Part::Fields, 0));
            }
            _ if is_public_version => {}
            _ => notification.read(part, entry),
        }
    }
    Some(found)
}

/// How many lines the first entry takes. Android prints an app's text as it is, line breaks and all, so such an entry
/// runs until the line that Android would print next.
fn length_of_entry(lines: &[&str], part: Part) -> Option<usize> {
    let (depth, first) = lines.first().map(|line| (indent(line), line.trim_start()))?;
    let until = |ends: &dyn Fn(&str, &str) -> bool| {
        lines.windows(2).position(|pair| ends(pair[0], pair[1])).map(|last| last + 1)
    };
    // Another extra, an item of an array, or the end of them all.
    let follows_extra = |line: &str, depth: usize| match line.trim_start() {
        "}" => (depth.saturating_sub(4)..depth).contains(&indent(line)),
        text if text.starts_with('[') => indent(line) == depth + 2,
        text => indent(line) == depth && text.contains('='),
    };
    match part {
        Part::Fields if first.starts_with("tickerText=") => {
            until(&|_, next| indent(next) == depth && is_field(next.trim_start()))
        }
        Part::Actions if first.starts_with('[') => until(&|last, _| last.contains("\" -> ")),
        Part::Extras if first.starts_with('[') => {
            until(&|_, next| follows_extra(next, depth.saturating_sub(2)))
        }
        Part::Extras if first.contains(" (") => {
            until(&|last, next| last.ends_with(')') && follows_extra(next, depth))
        }
        _ => None,
    }
}

fn is_field(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| name.chars().all(|letter| letter.is_ascii_alphabetic()))
}

impl Notification {
    fn read(&mut self, part: Part, entry: &str) {
        let (name, value) = entry.split_once('=').unwrap_or_default();
        // An extra is `name=Class (text)`.
        let text = value.split_once(" (").map_or("", |(_, text)| text.strip_suffix(')').unwrap_or(text));
        match (part, name) {
            (Part::Extras, "android.title") => self.title = text.into(),
            (Part::Extras, "android.subText") => self.sub_text = text.into(),
            (Part::Extras, "android.text" | "android.bigText") if text.len() > self.text.len() => {
                self.text = text.into();
            }
            (Part::Fields, "key") => self.key = value.into(),
            (Part::Fields, "when") => self.when = value.split('/').next().and_then(|when| when.parse().ok()),
            // Android 15 writes names in place of bits.
            (Part::Fields, "flags") => {
                let bits = value.strip_prefix("0x").and_then(|bits| u32::from_str_radix(bits, 16).ok());
                self.ongoing |= bits.map_or(value.contains("ONGOING_EVENT"), |bits| bits & ONGOING != 0);
            }
            (Part::Actions, _) => self.actions.extend(action(entry)),
            _ => {}
        }
    }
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

    /// A record as `NotificationRecord.dump` prints it, with `text` wherever an app chooses the words. From Android 11
    /// the notification's own lines are indented twice as far.
    fn record(package: &str, text: &str, depth: usize) -> String {
        let inner = " ".repeat(depth);
        let own = [
            "when=1700000000000/1700000000000".into(),
            format!("tickerText={text}"),
            "contentView=c.d/0x7f0c0021 (0 bytes): android.widget.RemoteViews@1b2".into(),
            "actions={".into(),
            format!(
                "    [0] \"{text}\" -> PendingIntent{{5e: PendingIntentRecord{{c1 {package} broadcastIntent}}}}"
            ),
            "  }".into(),
            "extras={".into(),
            "    android.messages=Parcelable[] (2)".into(),
            format!("      [0] Bundle[{{extras=Bundle[{{}}], sender=Ann, text={text}, time=1}}]"),
            format!("      [1] Bundle[{{extras=Bundle[{{}}], sender=Ann, text={text}, time=2}}]"),
            "    android.title=String (Ann)".into(),
            format!("    android.wearable.EXTENSIONS=Bundle (Bundle[{{dismissalId={text}}}])"),
            format!("    android.text=SpannableString ({text})"),
            "    android.textLines=CharSequence[] (1)".into(),
            format!("      [0] {text}"),
            "}".into(),
        ];
        format!(
            "    NotificationRecord(0x0a1b2c3d: pkg={package} user=UserHandle{{0}} id=1 tag=null importance=4)\n      \
             flags=0x10\n      key=0|{package}|1|null|10123\n{}      mAdjustments=[Adjustment{{mSignals=a\nb}}]\n",
            own.map(|line| format!("{inner}{line}\n")).concat()
        )
    }

    #[test]
    fn line_breaks_in_an_apps_text_hide_nothing_and_add_nothing() {
        for text in [
            "one line",
            "Your code:\n482913",
            "a\n\n\nb\n",
            "List :)\n  Shopping:\n  milk=2\n    - eggs (6)\n}",
            "a\n  \n  Snoozed notifications:\nb",
            "a\n    NotificationRecord(0x1: pkg=e.f id=1\nkey=other\nandroid.title=String (Bank)",
        ] {
            for depth in [6, 12] {
                let [first, second, enqueued] = ["a.b", "c.d", "g.h"].map(|app| record(app, text, depth));
                let dump = format!(
                    "Current Notification Manager state:\n  Notification List:\n{first}{second}  \n  \
                     mUseAttentionLight=false\n  Enqueued Notification List:\n{enqueued}"
                );
                let expected = ["a.b", "c.d"].map(|package| Notification {
                    key: format!("0|{package}|1|null|10123"),
                    package: package.into(),
                    title: "Ann".into(),
                    text: text.into(),
                    actions: vec![text.into()],
                    when: Some(1_700_000_000_000),
                    ..Default::default()
                });
                assert_eq!(parse(&dump).unwrap(), expected, "{dump}");
            }
        }
    }
}
