//! The app for flows, and its record of touches.

use tapgate_android::{CrashKind, DriverChoice, Input, LogQuery, Logs, WindowKind};

use super::*;

const PLAYGROUND: &str = "dev.tapgate.playground";

async fn on_page(page: &str) -> Bench {
    let bench = Bench::new(DriverChoice::Helper).await;
    bench.phone.reset_with_playground();
    bench.apps.open(&format!("playground://{page}"), None).await.unwrap();
    bench
}

#[tokio::test]
async fn the_record_names_what_each_input_reached() {
    let bench = on_page("form").await;
    bench.tap("submit").await;
    bench.tap("user").await;
    assert!(bench.tree().await.windows.iter().any(|window| window.kind == WindowKind::Keyboard));
    for input in [text("Adam"), key(67), key(4), key(4)] {
        bench.send(input).await;
    }
    bench.tap("Shop").await;
    bench.tap("heading").await;
    bench.tap("add").await;
    let expected = [
        "tap Submit",
        "tap User name",
        "text in user: \"Ada\"",
        "key 4 in user",
        "key 4",
        "tap Shop",
        "tap the text Add",
        "tap Add Apple",
    ];
    assert_eq!(bench.phone.take_touches(), expected);
}

#[tokio::test]
async fn what_is_saved_outlives_a_stop() {
    let bench = on_page("counter").await;
    bench.tap("Increase").await;
    bench.tap("Save").await;
    bench.send(Input::Tap { at: bench.centre("twice").await, count: 2, hold: Duration::ZERO }).await;
    bench.node("Double taps: 1").await;
    bench.apps.stop(PLAYGROUND).await.unwrap();
    bench.apps.launch(PLAYGROUND, &[]).await.unwrap();
    bench.node("Starts: 2").await;
    bench.tap("Counter").await;
    bench.node("Count: 0").await;
    bench.node("Saved: 1").await;
}

#[tokio::test]
async fn with_costs_transitions_end_and_late_content_comes() {
    let bench = on_page("home").await;
    bench.phone.model_costs();
    bench.tap("Late").await;
    eventually(async || bench.find("Ready").await.is_some()).await;
}

#[tokio::test]
async fn a_crash_and_a_freeze_are_logged_as_android_logs_them() {
    for (button, kind) in [("Crash", CrashKind::Java), ("Freeze", CrashKind::Anr)] {
        let bench = on_page("trouble").await;
        bench.tap(button).await;
        let transport = client(&bench.server).transport(SERIAL);
        let logs = Logs::new(transport.clone(), &transport.identify().await.unwrap());
        let found = logs.crashes(LogQuery { since: None, budget: 10_000 }, |_| true).await.unwrap().items;
        let found: Vec<_> = found.iter().map(|crash| (crash.kind, crash.package.as_deref())).collect();
        assert_eq!(found, [(kind, Some(PLAYGROUND))]);
    }
}
