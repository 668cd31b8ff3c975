//! What only the helper does, and what happens when it fails.

use std::time::Duration;

use tapgate_android::{DriverChoice, DriverSettings, ErrorKind, Input, Point, Waypoint};
use tapgate_virtual_phone::{Event, Fault};

use crate::{Bench, NOTES, PATIENCE, SETTINGS, SIGN_IN, eventually, key, replacement, tap, text};

const UNICODE: &str = "你好 שלום 🙂";

#[tokio::test]
async fn any_text_is_typed_at_the_cursor_without_the_clipboard() {
    let bench = running().await;
    bench.focus(NOTES, "search").await;
    assert_eq!(bench.send(text(UNICODE)).await, [Event::Text(UNICODE.into())]);
    for input in [text("<>"), key(21), text("é"), text("!")] {
        bench.send(input).await;
    }
    assert_eq!(bench.node("search").await.text, format!("{UNICODE}<é!>"));
    assert_eq!(bench.send(replacement("猫")).await, [Event::Text("猫".into())]);
    assert_eq!((bench.phone.field("search").unwrap(), bench.phone.clipboard()), ("猫".into(), String::new()));
}

#[tokio::test]
async fn a_password_never_takes_in_its_own_bullets() {
    let bench = running().await;
    bench.focus(SIGN_IN, "password").await;
    bench.send(text("密码")).await;
    let expected = if bench.driver.input(&text("é")).await.is_ok() { "密码é" } else { "密码" };
    assert_eq!(bench.phone.field("password").unwrap(), expected);
}

#[tokio::test]
async fn hints_toasts_labels_and_every_window_are_read() {
    let bench = running().await;
    bench.focus(NOTES, "note").await;
    let field = bench.node("note").await;
    assert_eq!((&*field.text, &*field.hint), ("", "New note"));
    bench.send(text("milk")).await;
    bench.tap("Add").await;
    let tree = bench.tree().await;
    assert_eq!(tree.toasts, ["Note added"]);
    assert_eq!(
        tree.windows.iter().map(|window| &*window.package).collect::<Vec<_>>(),
        ["com.android.systemui", NOTES]
    );
    let labels = bench.driver.app_labels(&[SIGN_IN.into(), "dev.tapgate.absent".into()]).await.unwrap();
    assert_eq!(labels, [Some("Sign in".into()), None]);
}

#[tokio::test]
async fn several_fingers_move_at_once() {
    let bench = running().await;
    let paths = vec![((500, 1100), (200, 800)), ((600, 1200), (900, 1500))];
    let waypoint = |(x, y), time| Waypoint { at: Point { x, y }, time: Duration::from_millis(time) };
    let fingers = paths.iter().map(|&(from, to)| vec![waypoint(from, 0), waypoint(to, 300)]).collect();
    assert_eq!(bench.send(Input::Gesture { fingers }).await, [Event::MultiTouch { paths }]);
}

#[tokio::test]
async fn the_clipboard_is_set_and_read() {
    let bench = running().await;
    bench.driver.set_clipboard(UNICODE).await.unwrap();
    assert_eq!(bench.phone.take_events(), [Event::Clipboard(UNICODE.into())]);
    assert_eq!(bench.driver.clipboard().await.unwrap(), UNICODE);
}

#[tokio::test]
async fn a_wait_ends_on_a_change_and_holds_up_nothing() {
    let bench = running().await;
    assert!(bench.driver.notices_changes().await);
    let since = bench.tree().await.version;
    assert_eq!(bench.driver.wait_for_change(since, Duration::from_millis(20)).await.unwrap(), since);
    let (changed, _) = tokio::join!(bench.driver.wait_for_change(since, PATIENCE), bench.tap("Settings"));
    assert_ne!(changed.unwrap(), since);
}

#[tokio::test]
async fn an_idle_helper_exits_and_comes_back() {
    let settings = DriverSettings { choice: DriverChoice::Helper, helper_idle: Duration::from_millis(50) };
    let bench = Bench::with(settings).await;
    for _ in 0..2 {
        bench.driver.set_clipboard("only the helper can").await.unwrap();
        eventually(async || bench.phone.helpers_running() == 0).await;
    }
}

#[tokio::test]
async fn dropping_the_driver_ends_the_helper() {
    let Bench { driver, phone, server: _server, .. } = running().await;
    drop(driver);
    eventually(async || phone.helpers_running() == 0).await;
}

#[tokio::test]
async fn the_shell_stands_in_for_a_helper_that_cannot_start() {
    let bench = Bench::new(DriverChoice::Helper).await;
    bench.phone.set_fault(Fault::NoHelper, true);
    bench.focus(NOTES, "note").await;
    assert_eq!(bench.driver.status().name, "shell");
    bench.send(text("kept")).await;
    assert_eq!(bench.driver.input(&replacement(UNICODE)).await.unwrap_err().kind, ErrorKind::Unsupported);
    assert_eq!((bench.phone.field("note").unwrap(), bench.phone.take_events()), ("kept".into(), Vec::new()));
}

#[tokio::test]
async fn killing_the_helper_costs_no_reading() {
    let bench = running().await;
    bench.phone.kill_helper();
    bench.tap("Settings").await;
    assert_eq!(bench.phone.package(), SETTINGS);
}

#[tokio::test]
async fn the_shell_stands_in_for_a_helper_that_hangs() {
    let bench = running().await;
    bench.phone.set_fault(Fault::HelperHangs, true);
    bench.tap("Settings").await;
    assert_eq!((bench.phone.package().as_str(), bench.driver.status().name), (SETTINGS, "shell"));
    assert_eq!(bench.phone.helpers_running(), 0);
}

#[tokio::test]
async fn an_action_that_may_have_landed_is_not_repeated() {
    for (fault, landed) in [(Fault::HelperDiesAfterInput, 1), (Fault::HelperHangs, 0)] {
        let bench = running().await;
        bench.phone.launch(SETTINGS);
        let input = tap(bench.centre("Bluetooth").await);
        bench.phone.set_fault(fault, true);
        bench.driver.input(&input).await.unwrap_err();
        bench.tree().await;
        assert_eq!(bench.phone.take_events().len(), landed, "{fault:?}");
        assert_eq!(bench.send(input).await.len(), 1, "{fault:?}");
    }
}

#[tokio::test]
async fn a_frozen_app_is_named_and_costs_the_helper_nothing() {
    let bench = running().await;
    bench.phone.set_fault(Fault::AppFreezesAfterInput, true);
    bench.focus(NOTES, "note").await;
    let tree = bench.tree().await;
    assert_eq!((tree.frozen.as_deref(), &*tree.foreground.unwrap().package), (Some(NOTES), NOTES));
    assert_eq!(tree.windows.iter().map(|window| window.nodes.is_empty()).collect::<Vec<_>>(), [false, true]);
    assert_eq!(bench.driver.foreground().await.unwrap().unwrap().package, NOTES);
    assert!(bench.driver.input(&text("lost")).await.unwrap_err().message.contains("not responding"));
    bench.phone.thaw();
    assert_eq!((bench.tree().await.frozen, bench.driver.status().name), (None, "helper"));
    assert_eq!(bench.phone.field("note").unwrap(), "");
}

#[tokio::test]
async fn a_key_that_waits_for_an_app_neither_ends_the_helper_nor_holds_up_the_next() {
    let bench = running().await;
    bench.phone.set_fault(Fault::KeysStall, true);
    assert!(bench.driver.input(&key(4)).await.unwrap_err().message.contains("may yet"));
    assert_eq!(bench.send(key(3)).await, [Event::Key(3)]);
    assert_eq!((bench.phone.helpers_running(), bench.driver.status().name), (1, "helper"));
}

#[tokio::test]
async fn input_stands_in_for_a_missing_method() {
    let bench = running().await;
    bench.phone.set_fault(Fault::NoInjection, true);
    assert_eq!(bench.tap("Settings").await.len(), 1);
    assert_eq!(bench.phone.package(), SETTINGS);
    assert_eq!(bench.send(text("a")).await, [Event::Text("a".into())]);
    assert_eq!(bench.driver.status().name, "helper");
}

#[tokio::test]
async fn a_blank_first_tree_is_waited_out() {
    let bench = Bench::new(DriverChoice::Helper).await;
    bench.phone.set_fault(Fault::BlankFirstTree, true);
    bench.node("Settings").await;
}

#[tokio::test]
async fn a_screen_can_change_without_an_event() {
    let bench = running().await;
    let before = bench.tree().await;
    bench.phone.set_fault(Fault::NoEvents, true);
    bench.phone.launch(NOTES);
    let after = bench.tree().await;
    assert_eq!(after.version, before.version);
    assert_ne!(after.windows, before.windows);
}

#[tokio::test]
async fn a_value_is_set_only_on_a_control_that_takes_one() {
    for (choice, expected) in
        [(DriverChoice::Helper, "no control"), (DriverChoice::Shell, "needs tapgate's helper")]
    {
        let bench = Bench::new(choice).await;
        let input = Input::SetProgress { bounds: bench.node("Settings").await.bounds, value: 1.0 };
        let message = bench.driver.input(&input).await.unwrap_err().message;
        assert!(message.contains(expected), "{message}");
        assert_eq!(bench.phone.take_events(), []);
    }
}

async fn running() -> Bench {
    let bench = Bench::new(DriverChoice::Helper).await;
    bench.tree().await;
    assert_eq!(bench.phone.helpers_running(), 1, "{:?}", bench.driver.status());
    bench
}
