//! Everything besides the screen.

use std::time::Duration;

use tapgate_android::*;
use tapgate_virtual_phone::Event;
use tokio::io::AsyncReadExt;

use crate::{Bench, LAUNCHER, NOTES, PATIENCE, SERIAL, client, eventually, text};

const CRASHY: &str = "dev.tapgate.crashy";
const CAMERA: &str = "android.permission.CAMERA";

async fn open<T>(new: fn(Transport, &Identity) -> T) -> (Bench, T) {
    let bench = Bench::new(DriverChoice::Shell).await;
    let service = beside(&bench, new).await;
    (bench, service)
}

async fn beside<T>(bench: &Bench, new: fn(Transport, &Identity) -> T) -> T {
    let transport = client(&bench.server).transport(SERIAL);
    new(transport.clone(), &transport.identify().await.unwrap())
}

#[tokio::test]
async fn an_app_is_installed_crashed_and_removed() {
    let (bench, packages) = open(Packages::new).await;
    let install = async |files: &[&[u8]]| {
        let apks = files.iter().map(|&content| Apk { content, size: 4 }).collect();
        packages.install(apks, InstallOptions::default(), drop).await
    };
    assert!(install(&[b"text"]).await.unwrap_err().message.contains("NOT_APK"));
    assert!(install(&[b"PK..", b"PK"]).await.unwrap_err().message.contains("ended before"));
    install(&[b"PK..", b"PK.."]).await.unwrap();
    assert_eq!(bench.phone.take_events(), [Event::Install { package: CRASHY.into(), files: 2 }]);
    assert_eq!(bench.phone.install_sessions(), 0);

    bench.tap("Crashy").await;
    let logs = beside(&bench, Logs::new).await;
    assert_eq!(logs.has_crashed(CRASHY, PATIENCE).await, Ok(false));
    bench.tap("Crash").await;
    assert_eq!(logs.has_crashed(CRASHY, PATIENCE).await, Ok(true));
    assert_eq!(logs.has_crashed(NOTES, PATIENCE).await, Ok(false));
    let crashes = logs.crashes(LogQuery { since: None, budget: 9999 }, |_| true).await.unwrap().items;
    assert_eq!(
        (crashes.len(), crashes[0].package.as_deref(), &*bench.phone.package()),
        (1, Some(CRASHY), LAUNCHER)
    );

    packages.grant(CRASHY, CAMERA).await.unwrap();
    assert!(packages.is_granted(CRASHY, CAMERA).await.unwrap());
    packages.clear(CRASHY).await.unwrap();
    assert!(!packages.is_granted(CRASHY, CAMERA).await.unwrap());
    packages.revoke(CRASHY, "android.permission.INTERNET").await.unwrap_err();
    packages.uninstall(LAUNCHER).await.unwrap_err();
    packages.uninstall(CRASHY).await.unwrap();
    assert!(!bench.phone.is_installed(CRASHY));
}

#[tokio::test]
async fn a_note_is_logged_and_announced() {
    let (bench, logs) = open(Logs::new).await;
    bench.phone.log(NOTES, 'I', "Old", "before");
    let since = Some(logs.mark().await.unwrap());
    bench.focus(NOTES, "note").await;
    bench.send(text("one\ntwo\n")).await;
    bench.phone.log("", 'I', "System", "other");
    let page = logs
        .entries(LogQuery { since, budget: 100 }, |entry| entry.package.as_deref() == Some(NOTES))
        .await
        .unwrap();
    assert_eq!((page.items.len(), &*page.items[0].message, page.left_out), (1, "Added a note: two", 1));
    let posted = beside(&bench, Notifications::new).await.list().await.unwrap();
    assert_eq!((posted.len(), &*posted[0].package, &*posted[0].text), (2, NOTES, "two"));
}

#[tokio::test]
async fn settings_read_back() {
    let (bench, settings) = open(Settings::new).await;
    settings.put(Table::Secure, "a", "$(id) 'b'").await.unwrap();
    assert_eq!(settings.get(Table::Secure, "a").await.unwrap().unwrap(), "$(id) 'b'");
    settings.delete(Table::Secure, "a").await.unwrap();
    assert_eq!(settings.get(Table::Secure, "a").await, Ok(None));
    settings.set_rotation(Rotation::Locked(1)).await.unwrap();
    assert_eq!((settings.rotation().await, bench.phone.rotation_lock()), (Ok(Rotation::Locked(1)), Some(1)));
    settings.set_dark_mode(DarkMode::On).await.unwrap();
    settings.set_wifi(false).await.unwrap();
    settings.set_airplane_mode(true).await.unwrap();
    assert_eq!(
        (settings.dark_mode().await, settings.wifi().await, settings.airplane_mode().await),
        (Ok(DarkMode::On), Ok(false), Ok(true))
    );
    settings.set_app_locales(NOTES, &["zh-CN".into()]).await.unwrap();
    assert_eq!(settings.app_locales(NOTES).await.unwrap(), ["zh-CN"]);
    settings.set_app_locales(CRASHY, &[]).await.unwrap_err();
}

#[tokio::test]
async fn files_arrive_whole_or_not_at_all() {
    let (bench, files) = open(Files::new).await;
    let (path, content, mut pulled) = ("Download/it's $a,b", vec![7; 200_000], Vec::new());
    files.push(&content[..], path, Existing::Keep, drop).await.unwrap();
    let digest = files.digest(path).await.unwrap();
    files.push(&b"x"[..], path, Existing::Keep, drop).await.unwrap_err();
    files.push(&b"x"[..], "../data/x", Existing::Keep, drop).await.unwrap_err();
    let ((stalled, _writer), begun) = (tokio::io::duplex(1), tokio::sync::Notify::new());
    tokio::select! {
        result = files.push(b"x".chain(stalled), path, Existing::Replace, |_| begun.notify_one()) => panic!("{result:?}"),
        () = begun.notified() => {}
    }
    files.pull(path, &mut pulled, drop).await.unwrap();
    assert!(pulled == content);
    assert_eq!(files.list("/sdcard/Download").await.unwrap(), [files.stat(path).await.unwrap().unwrap()]);
    assert_eq!(files.list("").await.unwrap().len(), 3);
    files.push(&b"x"[..], path, Existing::Replace, drop).await.unwrap();
    assert_ne!(files.digest(path).await.unwrap(), digest);
    files.remove(path).await.unwrap();
    assert!(bench.phone.files().is_empty());
}

#[tokio::test]
async fn a_recording_ends_when_stopped_or_dropped() {
    let ((bench, recorder), mut video) = (open(Recorder::new).await, Vec::new());
    recorder.start(PATIENCE).await.unwrap().stop(&mut video, drop).await.unwrap();
    assert!(video.ends_with(b"moov"));
    drop(recorder.start(PATIENCE).await.unwrap());
    eventually(async || !bench.phone.is_recording()).await;
}

#[tokio::test]
async fn figures_commands_and_the_trackball() {
    let (bench, info) = open(Info::new).await;
    bench.phone.set_battery(41);
    assert_eq!(info.battery().await.unwrap().unwrap().percent, 41);
    assert_eq!(info.threads(info.pid(NOTES).await.unwrap().unwrap()).await.unwrap().len(), 2);
    assert_eq!((info.memory(CRASHY).await, info.cpu_count().await), (Ok(None), Ok(8)));
    assert_eq!(info.top_activities().await.unwrap()[0].package, LAUNCHER);
    let commands = beside(&bench, Commands::new).await;
    let output = commands.run(&["echo".into(), "a; $b c".into()], 5, Duration::MAX).await.unwrap();
    assert_eq!((output.status, &output.stdout[..]), (None, &b"a; $b"[..]));
    beside(&bench, Trackball::new).await.roll(-1, 2).await.unwrap();
    assert_eq!(bench.phone.take_events(), [Event::TrackballRoll { dx: -1, dy: 2 }]);
}
