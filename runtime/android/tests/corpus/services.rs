//! Real phones' answers, as the services read them.

use std::fs;

use tapgate_android::{CrashKind, Info, LogQuery, Logs, Notifications};

use crate::{Corpus, identity, phone};

const USER: &str = "cmd activity get-current-user";

#[tokio::test]
async fn every_log_line_and_crash_is_read() {
    let Some(corpus) = Corpus::find() else { return };
    let mut packages = Vec::new();
    for path in corpus.files("commands/logcat") {
        let log = fs::read_to_string(&path).unwrap();
        let answers =
            [("logcat", log.clone().into()), (USER, "0".into()), ("ps", vec![]), ("cmd package", vec![])];
        let logs = Logs::new(phone(answers).await, &identity());
        let query = LogQuery { since: None, budget: usize::MAX };
        let entries = logs.entries(query.clone(), |_| true).await.unwrap().items;
        assert_eq!(
            entries.len(),
            log.lines()
                .filter(|line| line.starts_with(char::is_numeric)
                    && line.get(..5).is_some_and(|date| date.contains('-')))
                .count(),
            "{path:?}"
        );
        let crashes = logs.crashes(query, |_| true).await.unwrap().items;
        for (kind, words) in [
            (CrashKind::Java, "FATAL EXCEPTION"),
            (CrashKind::Native, "Fatal signal"),
            (CrashKind::Anr, "ANR in "),
        ] {
            assert_eq!(
                crashes.iter().filter(|crash| crash.kind == kind).count(),
                log.matches(words).count(),
                "{path:?}"
            );
        }
        packages.extend(crashes.into_iter().filter_map(|crash| crash.package));
    }
    assert!(
        ["name.mlopatkin.shuttle", "com.android.vending"]
            .iter()
            .all(|name| packages.contains(&name.to_string()))
    );
}

#[tokio::test]
async fn every_package_and_property_is_read() {
    let Some(corpus) = Corpus::find() else { return };
    for path in corpus.files("commands/dumpsys-package") {
        let dump = fs::read_to_string(&path).unwrap();
        let name = dump.split_once("\n  Package [").unwrap().1.split_once(']').unwrap().0;
        let info =
            Info::new(phone([("dumpsys", dump.clone().into()), (USER, "0".into())]).await, &identity());
        let details = info.package(name).await.unwrap().unwrap();
        assert!(
            details.uid > 10_000 && details.version_name.is_some() && details.version_code.is_some(),
            "{path:?}"
        );
        assert_eq!(
            details.granted_permissions.is_empty(),
            !dump.contains("granted=true") && !dump.contains("grantedPerm"),
            "{path:?}"
        );
    }
    for path in corpus.files("commands/getprop") {
        let listing = fs::read_to_string(&path).unwrap();
        let properties = Info::new(phone([("getprop", listing.clone().into())]).await, &identity())
            .properties()
            .await
            .unwrap();
        let mut names = listing
            .lines()
            .filter_map(|line| Some(line.strip_prefix('[')?.strip_suffix(']')?.split_once("]: [")?.0));
        assert_eq!(names.find(|name| !properties.contains_key(*name)), None, "{path:?}");
    }
}

#[tokio::test]
async fn batteries_displays_and_notifications_are_read() {
    let Some(corpus) = Corpus::find() else { return };
    let answering = async |start, text: String| phone([(start, text.into())]).await;
    for (name, percent) in [("no-battery", None), ("old", Some(44)), ("with-dock", Some(80))] {
        let phone = answering("dumpsys", corpus.command(&format!("dumpsys-battery/{name}.txt"))).await;
        assert_eq!(
            Info::new(phone, &identity()).battery().await.unwrap().map(|battery| battery.percent),
            percent
        );
    }
    for (name, width) in [("wm/size-override.txt", 720), ("wm/size-override-old.txt", 480)] {
        let phone = answering("wm", corpus.command(name) + &corpus.command("wm/density-override.txt")).await;
        let display = Info::new(phone, &identity()).display().await.unwrap();
        assert_eq!((display.override_size.unwrap().width, display.override_density), (width, Some(160)));
    }
    let phone = answering("dumpsys", corpus.command("dumpsys-notification/one-record.txt")).await;
    let found = Notifications::new(phone, &identity()).list().await.unwrap().remove(0);
    assert_eq!(
        (&*found.package, &*found.title, found.ongoing),
        ("com.mobilerun.portal", "Keep Screen Awake", true)
    );
    assert_eq!(found.actions, ["Stop"]);
}
