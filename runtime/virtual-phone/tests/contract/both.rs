//! What holds under either driver.

use std::time::Duration;

use tapgate_android::{
    Display, DriverChoice, ErrorKind, Input, Mark, NodeFlags, Picture, PictureRequest, Point, Rect,
    WindowKind,
};
use tapgate_virtual_phone::{Event, Fault};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::{Bench, LAUNCHER, NOTES, SERIAL, SETTINGS, SIGN_IN, key, replacement, tap, text};

/// Runs each case once for each driver, and checks that no fallback did the work.
macro_rules! contract {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use super::{Bench, DriverChoice};

            async fn check(choice: DriverChoice, name: &str) {
                let bench = Bench::new(choice).await;
                super::$case(&bench).await;
                assert_eq!(bench.driver.status().name, name, "{:?}", bench.driver.status());
            }

            #[tokio::test]
            async fn shell() {
                check(DriverChoice::Shell, "shell").await;
            }

            #[tokio::test]
            async fn helper() {
                check(DriverChoice::Helper, "helper").await;
            }
        }
    )*};
}

contract!(
    display_and_foreground_are_read,
    the_tree_has_labels_states_and_parents,
    pictures_keep_their_limits,
    pictures_are_cropped_and_marked,
    taps_hit_their_target,
    a_held_tap_is_a_long_press,
    swipes_scroll,
    keys_navigate,
    text_arrives_exactly,
    text_goes_in_at_the_cursor,
    text_is_replaced,
    a_hint_is_not_typed_with_the_text,
    passwords_stay_hidden,
    a_sleeping_phone_takes_no_input_until_woken,
    a_locked_phone_says_so,
    sleep_is_noticed_right_after_an_input,
    the_shade_and_the_lock_screen_are_the_foreground,
    a_saved_dump_is_the_screen,
    apps_are_listed_launched_and_stopped,
    links_arrive_exactly,
    nothing_is_left_but_the_jar,
);

const DISPLAY: Display = Display { width: 1080, height: 2400, rotation: 0, awake: true, locked: false };

async fn display_and_foreground_are_read(bench: &Bench) {
    assert_eq!(bench.driver.display().await.unwrap(), DISPLAY);
    for package in [LAUNCHER, NOTES] {
        bench.phone.launch(package);
        assert_eq!(bench.driver.foreground().await.unwrap().unwrap().package, package);
    }
}

async fn the_tree_has_labels_states_and_parents(bench: &Bench) {
    bench.phone.launch(SETTINGS);
    bench.tap("Network & internet").await;
    let tree = bench.tree().await;
    assert_eq!((tree.display, tree.foreground.unwrap().package.as_str()), (DISPLAY, SETTINGS));
    let window = tree.windows.iter().find(|window| window.active).unwrap();
    assert_eq!(
        (window.kind, &*window.package, window.bounds),
        (WindowKind::Application, SETTINGS, DISPLAY.bounds())
    );

    let switches = window.nodes.iter().filter(|node| node.class == "android.widget.Switch");
    let rows = switches.map(|switch| {
        let title = window.nodes.iter().find(|node| node.parent == switch.parent).unwrap();
        assert!(window.nodes[switch.parent.unwrap() as usize].flags.contains(NodeFlags::CLICKABLE));
        (&*title.id, &*title.text, switch.flags)
    });
    let off = NodeFlags::ENABLED | NodeFlags::CHECKABLE;
    let expected =
        [("android:id/title", "Wi-Fi", off | NodeFlags::CHECKED), ("android:id/title", "Airplane mode", off)];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    assert_eq!(bench.node("Navigate up").await.bounds, Rect { left: 21, top: 166, right: 168, bottom: 313 });
}

async fn pictures_keep_their_limits(bench: &Bench) {
    for (max_side, size) in [(1024, (461, 1024)), (5000, (706, 1568))] {
        let picture = bench.driver.picture(&PictureRequest { max_side, ..Default::default() }).await.unwrap();
        assert_eq!(((picture.width, picture.height), picture.display), (size, DISPLAY));
        assert_eq!(pixels(&picture).len(), (size.0 * size.1) as usize);
    }
}

async fn pictures_are_cropped_and_marked(bench: &Bench) {
    bench.phone.launch(NOTES);
    let button = bench.node("Add").await.bounds;
    let crop = PictureRequest { max_side: 1024, crop: Some(button), marks: Vec::new() };
    let picture = bench.driver.picture(&crop).await.unwrap();
    assert_eq!((picture.width, picture.height), (button.width(), button.height()));
    let [red, _, blue] = pixels(&picture)[(15 * picture.width + picture.width / 2) as usize];
    assert!(red < 80 && blue > 160, "the button is blue");

    // Below the fields, the page is plain.
    let plain =
        PictureRequest { crop: Some(Rect { left: 100, top: 1000, right: 900, bottom: 1800 }), ..crop };
    let mark = Mark { bounds: Rect { left: 300, top: 1200, right: 700, bottom: 1600 }, label: "e1".into() };
    for (marks, is_plain) in [(vec![], true), (vec![mark], false)] {
        let picture = bench.driver.picture(&PictureRequest { marks, ..plain.clone() }).await.unwrap();
        assert_eq!(pixels(&picture).as_flattened().iter().all(|&channel| channel > 230), is_plain);
    }
}

async fn taps_hit_their_target(bench: &Bench) {
    bench.phone.launch(SETTINGS);
    let at = bench.centre("Bluetooth").await;
    let hit = Event::Tap { x: at.x, y: at.y, hit: Some("Bluetooth".into()) };
    assert_eq!(bench.send(tap(at)).await, std::slice::from_ref(&hit));
    assert_eq!(bench.phone.is_checked("Bluetooth"), Some(true));
    assert_eq!(bench.send(Input::Tap { at, count: 2, hold: Duration::ZERO }).await, [hit.clone(), hit]);
}

async fn a_held_tap_is_a_long_press(bench: &Bench) {
    let at = bench.centre("Notes").await;
    let events = bench.send(Input::Tap { at, count: 1, hold: Duration::from_millis(800) }).await;
    assert_eq!(events, [Event::LongPress { x: at.x, y: at.y }]);
    assert_eq!(bench.phone.package(), LAUNCHER);
}

async fn swipes_scroll(bench: &Bench) {
    bench.phone.launch(SETTINGS);
    assert!(bench.node("recycler_view").await.flags.contains(NodeFlags::SCROLLABLE));
    for hold in [Duration::ZERO, Duration::from_millis(600)] {
        assert_eq!(bench.find("Dark theme").await, None);
        assert_eq!(bench.send(swipe_up(hold)).await, [Event::Swipe { from: (540, 2200), to: (540, 500) }]);
    }
    bench.tap("Dark theme").await;
    assert_eq!(bench.phone.is_checked("Dark theme"), Some(true));
}

async fn keys_navigate(bench: &Bench) {
    bench.phone.launch(SETTINGS);
    bench.tap("Network & internet").await;
    assert_eq!(bench.send(key(4)).await, [Event::Key(4)]);
    bench.node("Bluetooth").await;
    assert_eq!(bench.send(Input::Key { code: 3, hold: Duration::from_millis(800) }).await, [Event::Key(3)]);
    assert_eq!(bench.phone.package(), LAUNCHER);
}

async fn text_arrives_exactly(bench: &Bench) {
    bench.focus(NOTES, "note").await;
    let long = "word ".repeat(90);
    for typed in [r#"a'b"c $(id) `id` $HOME ; & | < > \ * 100%s %%s%"#, "-d 1", "  ", "New note", &long] {
        assert_eq!(bench.send(text(typed)).await, [Event::Text(typed.into())]);
        assert_eq!(bench.phone.field("note").unwrap(), typed);
        assert_eq!(bench.node("note").await.text, typed);
        assert_eq!(bench.send(key(66)).await, [Event::Key(66)]);
    }
}

async fn text_goes_in_at_the_cursor(bench: &Bench) {
    bench.focus(NOTES, "search").await;
    for input in [text("ad"), key(21), text("b"), text("c"), key(123), text("ef"), key(67)] {
        bench.send(input).await;
    }
    assert_eq!(bench.phone.field("search").unwrap(), "abcde");
}

async fn text_is_replaced(bench: &Bench) {
    bench.focus(NOTES, "search").await;
    for typed in ["old words", "new", "next", ""] {
        assert_eq!(bench.send(replacement(typed)).await, [Event::Text(typed.into())]);
        assert_eq!(bench.phone.field("search").unwrap(), typed);
    }
}

async fn a_hint_is_not_typed_with_the_text(bench: &Bench) {
    bench.focus(NOTES, "search").await;
    let field = bench.node("search").await;
    assert!(field.flags.contains(NodeFlags::EDITABLE | NodeFlags::FOCUSED));
    // A dump cannot tell the hint from text.
    assert!(matches!((&*field.text, &*field.hint), ("", "Search") | ("Search", "")), "{field:?}");
    bench.send(text("cats")).await;
    assert_eq!(bench.phone.field("search").unwrap(), "cats");
}

async fn passwords_stay_hidden(bench: &Bench) {
    bench.focus(SIGN_IN, "password").await;
    assert_eq!(bench.node("password").await.text, "");
    bench.send(text("hunter")).await;
    bench.send(text("2")).await;
    assert_eq!(bench.phone.field("password").unwrap(), "hunter2");
    let field = bench.node("password").await;
    assert_eq!((&*field.text, field.flags.contains(NodeFlags::PASSWORD)), ("•••••••", true));
    assert!(!format!("{:?}", bench.tree().await).contains("hunter"));
}

async fn a_sleeping_phone_takes_no_input_until_woken(bench: &Bench) {
    bench.focus(NOTES, "note").await;
    bench.phone.sleep();
    let tree = bench.tree().await;
    assert_eq!((tree.display.awake, tree.windows), (false, Vec::new()));
    for input in [tap(Point { x: 5, y: 5 }), key(3), text("a"), replacement("a")] {
        assert_eq!(bench.driver.input(&input).await.unwrap_err().kind, ErrorKind::Asleep, "{input:?}");
    }
    let request = PictureRequest { max_side: 200, ..Default::default() };
    assert_eq!(bench.driver.picture(&request).await.unwrap_err().kind, ErrorKind::Asleep);
    assert_eq!(bench.driver.wake().await.unwrap(), DISPLAY);
    assert_eq!(bench.phone.take_events(), [Event::Key(224)]);

    bench.send(key(26)).await;
    assert!(!bench.phone.is_awake());
    assert_eq!(bench.driver.input(&key(3)).await.unwrap_err().kind, ErrorKind::Asleep);
}

async fn a_locked_phone_says_so(bench: &Bench) {
    bench.phone.lock();
    let tree = bench.tree().await;
    assert_eq!(
        (tree.display.locked, tree.foreground.unwrap().package.as_str()),
        (true, "com.android.systemui")
    );
    bench.send(swipe_up(Duration::ZERO)).await;
    assert_eq!(bench.driver.display().await.unwrap(), DISPLAY);
}

async fn apps_are_listed_launched_and_stopped(bench: &Bench) {
    let apps = bench.apps.list().await.unwrap();
    let summary: Vec<_> =
        apps.iter().map(|app| (&*app.package, app.launcher_activity.is_some(), app.system)).collect();
    assert_eq!(
        summary,
        [
            ("dev.tapgate.game", true, false),
            (LAUNCHER, false, true),
            (NOTES, true, false),
            (SETTINGS, true, true),
            (SIGN_IN, true, false)
        ]
    );
    assert!(apps[2].launcher_activity.as_ref().unwrap().contains('$'));

    bench.apps.launch(NOTES, &[]).await.unwrap();
    assert_eq!(bench.driver.foreground().await.unwrap().unwrap().package, NOTES);
    bench.apps.stop(NOTES).await.unwrap();
    bench.apps.launch("dev.tapgate.absent", &[]).await.unwrap_err();
    assert_eq!(bench.phone.take_events(), [Event::Launch(NOTES.into()), Event::Stop(NOTES.into())]);
    assert_eq!(bench.phone.package(), LAUNCHER);
}

async fn links_arrive_exactly(bench: &Bench) {
    let link = "https://example.com/?a=1&b='$2'#c";
    bench.apps.open(link, None).await.unwrap();
    bench.apps.open("unknown:thing", None).await.unwrap_err();
    assert_eq!(bench.phone.take_events(), [Event::Open(link.into())]);
    bench.node(link).await;
    assert!(bench.apps.open(link, Some(SETTINGS)).await.unwrap_err().message.starts_with(SETTINGS));
    bench.apps.open(link, Some(NOTES)).await.unwrap();
    assert_eq!(bench.phone.take_events(), [Event::Open(link.into())]);
}

async fn nothing_is_left_but_the_jar(bench: &Bench) {
    bench.focus(NOTES, "note").await;
    bench.send(text("milk")).await;
    bench.driver.picture(&PictureRequest { max_side: 200, ..Default::default() }).await.unwrap();
    let files = bench.phone.files();
    assert_eq!(files.len(), usize::from(bench.driver.status().name == "helper"), "{files:?}");
    assert!(files.iter().all(|path| path.starts_with("/data/local/tmp/tapgate-") && path.ends_with(".jar")));
    assert_eq!(bench.phone.clipboard(), "");
}

#[tokio::test]
async fn a_hung_or_unplugged_phone_is_unreachable_until_it_is_back() {
    let check = async |choice| {
        let bench = Bench::new(choice).await;
        bench.tree().await;
        bench.phone.set_fault(Fault::Hung, true);
        assert_eq!(bench.driver.tree().await.unwrap_err().kind, ErrorKind::Unreachable);
        bench.phone.set_fault(Fault::Hung, false);
        bench.node("Settings").await;
        bench.server.detach(SERIAL);
        assert_eq!(bench.driver.tree().await.unwrap_err().kind, ErrorKind::Unreachable);
        bench.server.attach_route(SERIAL, &bench.phone);
        bench.node("Settings").await;
    };
    tokio::join!(check(DriverChoice::Shell), check(DriverChoice::Helper));
}

fn swipe_up(hold: Duration) -> Input {
    let (from, to) = (Point { x: 540, y: 2200 }, Point { x: 540, y: 500 });
    Input::Swipe { from, to, duration: Duration::from_millis(300), hold }
}

fn pixels(picture: &Picture) -> Vec<[u8; 3]> {
    JpegDecoder::new(ZCursor::new(&picture.jpeg)).decode().unwrap().as_chunks().0.to_vec()
}

async fn sleep_is_noticed_right_after_an_input(bench: &Bench) {
    bench.focus(NOTES, "note").await;
    bench.phone.sleep();
    let twice = Input::Tap { at: Point { x: 5, y: 5 }, count: 2, hold: Duration::ZERO };
    for input in [twice, key(3), text("a")] {
        assert_eq!(bench.driver.input(&input).await.unwrap_err().kind, ErrorKind::Asleep, "{input:?}");
    }
}

async fn the_shade_and_the_lock_screen_are_the_foreground(bench: &Bench) {
    let foreground = async || bench.driver.foreground().await.unwrap().unwrap().package;
    bench.phone.launch(NOTES);
    bench.phone.open_shade();
    assert_eq!(foreground().await, "com.android.systemui");
    bench.send(key(4)).await;
    assert_eq!(foreground().await, NOTES);
    bench.phone.lock();
    assert_eq!(foreground().await, "com.android.systemui");
}

async fn a_saved_dump_is_the_screen(bench: &Bench) {
    let xml = br#"<hierarchy><node package="a.shop" class="a.Frame" bounds="[0,0][1600,720]">
        <node package="a.shop" text="R&amp;D" resource-id="go" clickable="true" bounds="[1400,0][1600,100]"/>
        </node></hierarchy>"#;
    bench.phone.show_dump(b"no dump").unwrap_err();
    bench.phone.show_dump(xml).unwrap();
    let tree = bench.tree().await;
    assert_eq!(tree.windows[0].nodes, tapgate_android::parse_dump(xml).unwrap()[0].nodes);
    assert_eq!((tree.display.width, &*tree.foreground.unwrap().package), (1600, "a.shop"));
    assert_eq!(bench.tap("R&D").await, [Event::Tap { x: 1500, y: 50, hit: Some("R&D".into()) }]);
    let picture =
        bench.driver.picture(&PictureRequest { max_side: 400, ..Default::default() }).await.unwrap();
    assert_eq!((picture.width, picture.height), (400, 180));
    bench.send(key(3)).await;
    assert_eq!(bench.phone.package(), LAUNCHER);
}
