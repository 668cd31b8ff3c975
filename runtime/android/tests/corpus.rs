//! Captures from real devices, read through the public API. They are other people's files and live outside
//! the repository, in `../shared/corpus`; without that folder these tests pass and say so.
#![cfg(test)]

#[path = "corpus/inventory.rs"]
mod inventory;
#[path = "corpus/rig.rs"]
mod rig;
#[path = "corpus/services.rs"]
mod services;
#[path = "corpus/windows.rs"]
mod windows;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tapgate_android::{
    Apps, Driver, DriverChoice, DriverSettings, Identity, PictureRequest, Server, Transport, WindowKind,
    open_driver, parse_dump,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

#[test]
fn every_dump_keeps_all_its_nodes() {
    let Some(corpus) = Corpus::find() else { return };
    let dumps: Vec<_> =
        corpus.files("").into_iter().filter(|path| path.extension() == Some("xml".as_ref())).collect();
    assert!(!dumps.is_empty());
    let noise = corpus.command("uiautomator/miui-noise-before-xml.txt");
    for path in dumps {
        let xml = fs::read_to_string(&path).unwrap();
        let output = format!("{noise}{xml}UI hierchary dumped to: /dev/tty\r\n");
        let windows = parse_dump(output.as_bytes()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let nodes = || windows.iter().flat_map(|window| &window.nodes);
        assert_eq!(nodes().count(), xml.matches("<node ").count(), "{path:?}");
        assert_eq!(windows.iter().filter(|window| window.active).count(), 1, "{path:?}");
        assert!(nodes().any(|node| node.bounds.area() > 0), "{path:?}");
    }
}

#[tokio::test]
async fn every_listed_device_has_a_state_and_a_remedy() {
    let Some(corpus) = Corpus::find() else { return };
    let list = corpus.command("adb-devices/odd-lines.txt");
    let listings = replay([("host:track-devices-l", list.into())]).await.devices(None).await.unwrap();
    let states: Vec<_> = listings.iter().map(|listing| listing.state.as_str()).collect();
    assert_eq!(
        states.join(","),
        "offline,no permissions,authorizing,unauthorized,host,device,device,recovery,no permissions,device,connecting"
    );
    assert!(listings.iter().all(|listing| listing.is_ready() != listing.remedy().is_some()));
    assert_eq!((listings[2].transport_id, listings[5].model.as_deref()), (Some(8149), Some("Nexus 5X")));

    // As an old server, which has only the short form.
    let list = corpus.command("adb-devices/two-emulators.txt").replace("List of devices attached", "");
    let listings = replay([("host:track-devices", list.into())]).await.devices(None).await.unwrap();
    assert_eq!(
        listings.iter().map(|listing| &listing.serial).collect::<Vec<_>>(),
        ["emulator-5554", "emulator-5556"]
    );
}

#[tokio::test]
async fn every_phone_is_identified() {
    let Some(corpus) = Corpus::find() else { return };
    for path in corpus.files("commands/getprop") {
        let identity = phone([("getprop", fs::read(&path).unwrap())]).await.identify().await.unwrap();
        let major = identity.release.split('.').next().unwrap();
        assert!(path.to_string_lossy().contains(&format!("android-{major}")), "{path:?}: {identity:?}");
        assert!(identity.api >= 24 && identity.model != "Android device", "{path:?}: {identity:?}");
    }
}

#[tokio::test]
async fn window_dumps_give_the_display_and_the_foreground() {
    let Some(corpus) = Corpus::find() else { return };
    let settings = Some("com.android.settings.Settings");
    let exponent = Some("host.exp.exponent.experience.ExperienceActivity");
    let mut cases = vec![
        ("displays-old", "windows-api26".to_owned(), 1920, 0, settings),
        ("displays-old", "windows-api27".to_owned(), 1920, 0, settings),
        ("displays-old", "windows-api28".to_owned(), 1920, 3, settings),
        // It names no focus, and none of its windows may be taken for the one in front.
        ("displays-old", "windows-popup".to_owned(), 1920, 0, None),
    ];
    cases
        .extend((29..=36).map(|api| ("displays-api36-head", format!("windows-api{api}"), 2400, 0, exponent)));
    for (name, activity) in [
        ("atv-launcher", Some("com.google.android.tvlauncher.MainActivity")),
        ("sony-picture-off", Some("tunein.ui.leanback.ui.activities.TvHomeActivity")),
        ("intent-with-no-activity", None),
    ] {
        cases.push(("displays-old", format!("tv-current-app-extraction-{name}"), 1920, 0, activity));
    }
    for (displays, windows, height, rotation, activity) in cases {
        let dumps =
            [displays, &windows].map(|name| corpus.command(&format!("dumpsys-window/{name}.txt"))).join("\n");
        let driver = shell_driver(phone([("dumpsys window", dumps.into())]).await);
        let display = driver.display().await.unwrap();
        assert_eq!((display.width, display.height, display.rotation), (1080, height, rotation), "{windows}");
        assert!(display.awake && !display.locked, "{windows}");
        let foreground = driver.foreground().await.unwrap().and_then(|foreground| foreground.activity);
        assert_eq!(foreground.as_deref(), activity, "{windows}");
    }
}

#[tokio::test]
async fn only_a_phone_with_several_panels_is_told_which_to_capture() {
    let Some(corpus) = Corpus::find() else { return };
    let mut frame = GzEncoder::new(Vec::new(), Compression::fast());
    frame
        .write_all(&[[9_u32, 20, 1, 1].map(u32::to_le_bytes).concat(), vec![200; 9 * 20 * 4]].concat())
        .unwrap();
    let frame = frame.finish().unwrap();
    for path in corpus.files("commands/surfaceflinger") {
        let folds = path.to_string_lossy().contains("foldable");
        let transport = phone([
            ("dumpsys SurfaceFlinger", fs::read(&path).unwrap()),
            ("dumpsys display", corpus.command("dumpsys-display/viewports-two.txt").into()),
            ("dumpsys window", corpus.command("dumpsys-window/displays-api36-head.txt").into()),
            (
                if folds { "screencap -d 4619827259835644672 | gzip" } else { "screencap | gzip" },
                frame.clone(),
            ),
        ]);
        let request = PictureRequest { max_side: 1024, ..PictureRequest::default() };
        let picture = shell_driver(transport.await).picture(&request).await.unwrap();
        assert_eq!((picture.width, picture.height), (9, 20), "{path:?}");
    }
}

#[tokio::test]
async fn starts_are_judged_by_their_words() {
    let Some(corpus) = Corpus::find() else { return };
    for (name, expected) in [
        ("ok-api36", "started"),
        ("unresolved-api30", "No app"),
        ("unresolved-api36", "No app"),
        ("class-missing", "exist"),
    ] {
        let transport = phone([("am start", corpus.command(&format!("am-start/{name}.txt")).into())]).await;
        let outcome = Apps::new(transport, &identity()).open("https://example.com", None).await;
        let message = outcome.map_or_else(|error| error.message, |()| "started".to_owned());
        assert!(message.contains(expected), "{name}: {message}");
    }
}

#[tokio::test]
async fn packages_are_listed_and_the_chooser_is_never_launched() {
    let Some(corpus) = Corpus::find() else { return };
    let transport = phone([
        ("cmd activity get-current-user", "0\n".into()),
        ("cmd package list packages", corpus.command("pm/list-packages.txt").into()),
        ("cmd package query-activities", corpus.command("pm/resolve-activity-chooser.txt").into()),
    ]);
    let apps = Apps::new(transport.await, &identity());
    let listed = apps.list().await.unwrap();
    assert_eq!(listed.len(), 10);
    assert!(listed.is_sorted_by_key(|app| &app.package));
    assert!(
        apps.launch("com.android.gallery", &[]).await.unwrap_err().message.contains("cannot be launched")
    );
}

#[tokio::test]
async fn a_vendors_noise_is_not_quoted_as_the_cause() {
    let Some(corpus) = Corpus::find() else { return };
    let noise = corpus.command("uiautomator/miui-noise-before-xml.txt");
    let transport = phone([
        ("uiautomator dump", format!("{noise}\nERROR: the true cause").into()),
        ("dumpsys window", corpus.command("dumpsys-window/displays-api36-head.txt").into()),
    ]);
    let message = shell_driver(transport.await).tree().await.unwrap_err().message;
    assert!(message.contains("(ERROR: the true cause)"), "{message}");
}

#[tokio::test]
async fn window_dumps_give_the_bars_and_a_keyboard_only_while_it_shows() {
    let Some(corpus) = Corpus::find() else { return };
    let field = "<hierarchy><node class='EditText' focused='true'/></hierarchy>";
    let covers = async |displays: &str, windows: String| {
        let state = corpus.command(&format!("dumpsys-window/{displays}.txt")) + &windows;
        let transport = phone([("uiautomator dump", field.into()), ("dumpsys window", state.into())]);
        let windows = shell_driver(transport.await).tree().await.unwrap().windows;
        let covers = windows.iter().filter(|window| window.nodes.is_empty());
        covers.map(|window| (window.kind, window.bounds.top, window.bounds.bottom)).collect::<Vec<_>>()
    };
    let windows = |api| corpus.command(&format!("dumpsys-window/windows-api{api}.txt"));
    let bars = [(WindowKind::System, 0, 63), (WindowKind::System, 1794, 1920)];
    assert_eq!(covers("displays-old", windows(26)).await, bars);
    for api in [31, 33, 34, 35, 36] {
        let hidden = covers("displays-api36-head", windows(api)).await;
        assert!(hidden.iter().all(|(kind, ..)| *kind == WindowKind::System), "{api}");
    }
    // No capture has the keyboard on show.
    let shown = windows(34).replace("=0x8", "=0x0").replace("=false", "=true");
    assert_eq!(covers("displays-api36-head", shown).await[0], (WindowKind::Keyboard, 2274, 2400));
}

struct Corpus(PathBuf);

impl Corpus {
    fn find() -> Option<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
        if !folder.is_dir() {
            // The test harness would swallow `eprintln!`.
            writeln!(io::stderr(), "left out: there is no corpus at {}", folder.display()).unwrap();
            return None;
        }
        Some(Self(folder))
    }

    fn command(&self, name: &str) -> String {
        fs::read_to_string(self.0.join("commands").join(name)).unwrap()
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        let (mut folders, mut files) = (vec![self.0.join(folder)], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { &mut folders } else { &mut files }.push(path);
            }
        }
        files
    }
}

fn identity() -> Identity {
    Identity {
        hardware_serial: None,
        avd: None,
        boot_id: None,
        model: "Replay".to_owned(),
        release: "14".to_owned(),
        api: 34,
    }
}

fn shell_driver(transport: Transport) -> Arc<dyn Driver> {
    open_driver(
        transport,
        &identity(),
        DriverSettings { choice: DriverChoice::Shell, helper_idle: Duration::ZERO },
    )
}

type Response = (&'static str, Vec<u8>);

async fn phone<const COUNT: usize>(answers: [Response; COUNT]) -> Transport {
    replay(answers).await.transport("replay")
}

/// An adb server of the test's own. It answers a request or command by how it begins, and refuses the rest.
async fn replay<const COUNT: usize>(answers: [Response; COUNT]) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string().parse().unwrap();
    tokio::spawn(async move {
        loop {
            answer(listener.accept().await.unwrap().0, &answers).await.unwrap();
        }
    });
    Server::new(address)
}

async fn answer(mut socket: TcpStream, answers: &[Response]) -> io::Result<()> {
    let mut request = read_request(&mut socket).await?;
    if request.starts_with("host:transport:") {
        socket.write_all(b"OKAY").await?;
        request = read_request(&mut socket).await?;
    }
    let command = request.strip_prefix("shell,v2,").and_then(|rest| Some(rest.split_once(':')?.1));
    let found =
        answers.iter().find(|(start, _)| command.map_or(request == *start, |line| line.starts_with(start)));
    let reply = match (found, command) {
        (None, _) => b"FAIL0007unknown".to_vec(),
        (Some((_, list)), None) => [format!("OKAY{:04x}", list.len()).as_bytes(), list].concat(),
        (Some((_, stdout)), Some(_)) => {
            let exit = [3, 1, 0, 0, 0, 0];
            [&b"OKAY\x01"[..], &(stdout.len() as u32).to_le_bytes(), stdout, &exit].concat()
        }
    };
    socket.write_all(&reply).await
}

async fn read_request(socket: &mut TcpStream) -> io::Result<String> {
    let mut digits = [0; 4];
    socket.read_exact(&mut digits).await?;
    let mut request = vec![0; usize::from_str_radix(str::from_utf8(&digits).unwrap(), 16).unwrap()];
    socket.read_exact(&mut request).await?;
    Ok(String::from_utf8(request).unwrap())
}
