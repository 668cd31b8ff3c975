//! The ways in which phone tools are known to fail their users, one function each.

use std::os::unix::fs::symlink;
use std::panic::catch_unwind;

use serde_json::json;

use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home};
use crate::support::{Client, Era, Home, assert_mentions, eventually, ref_of};

pub(super) const SIGN_IN: &str = "../rig/screens/sign-in";

/// A new home and client, and the first of two phones.
pub(super) struct Scene {
    pub client: Client,
    pub home: Home,
    pub phone: RigPhone,
}

pub(super) type Check = fn(&mut Scene);

/// These hold under either driver.
const COMMON: [Check; 12] = [
    text_stays_text,
    lost_keys_are_not_called_success,
    refused_input_names_the_setting,
    a_foldable_shows_its_active_display,
    a_secure_screen_says_why_it_has_no_picture,
    pictures_suit_every_client,
    taps_land_after_scaling_and_rotation,
    a_stale_ref_sends_no_tap,
    apps_are_listed_beside_a_secure_folder,
    links_to_other_apps_are_refused,
    the_phone_is_left_as_it_was,
    a_lost_phone_comes_back,
];

const SHELL_ONLY: [Check; 2] = [other_scripts_are_refused_whole, a_failed_dump_is_never_an_old_screen];

#[test]
#[ignore = "needs ../shared"]
fn on_android_7() {
    check_both_drivers("24");
}

#[test]
#[ignore = "needs ../shared"]
fn on_android_10() {
    check_both_drivers("29");
}

#[test]
#[ignore = "needs ../shared"]
fn on_android_14() {
    check_both_drivers("34");
}

#[test]
#[ignore = "needs ../shared"]
fn a_dump_that_outlasts_the_client_is_an_error_and_no_job() {
    on_rig(&["--cost", "typical"], || {
        let (home, phone) = (rig_home("shell"), RigPhone::reset(1));
        phone.set_quirks(&["never_idle"]);
        let answer = home.client().call("screen", json!({}));
        assert!(answer.is_error && answer.text.contains("screenshot"), "{answer:?}");
    });
}

fn check_both_drivers(api: &str) {
    on_rig(&["--api", api, "--phones", "2", "--app-process", HELPER], || {
        let helper = COMMON.iter().chain(&super::helper::CHECKS).map(|check| ("helper", check));
        let shell = COMMON.iter().chain(&SHELL_ONLY).map(|check| ("shell", check));
        let failures = helper.chain(shell).filter(|(driver, check)| {
            let outcome = catch_unwind(|| check(&mut Scene::new(driver)));
            outcome.inspect_err(|_| println!("That was with the {driver} driver.")).is_err()
        });
        assert_eq!(failures.count(), 0);
    });
}

impl Scene {
    fn new(driver: &str) -> Self {
        let (home, phone) = (rig_home(driver), RigPhone::reset(1));
        eventually("the last helper has left", || phone.state()["residents"] == 0);
        let mut client =
            Client::start(&mut home.command(&["stdio", "--device", &phone.serial]), Era::Sessions);
        client.succeeds("screen", json!({}));
        assert_eq!(phone.state()["residents"], u8::from(driver == "helper"));
        Self { client, home, phone }
    }
}

fn text_stays_text(Scene { client, phone, .. }: &mut Scene) {
    let text = r#"a'b"c $(id) ; & | < > \ * 100%s"#;
    phone.show(SIGN_IN);
    client.succeeds("type_text", json!({"id": "user", "text": text}));
    assert_eq!(phone.state()["field"], text);
    let url = "https://example.com/?a=1&b=2#c";
    client.succeeds("open_url", json!({"url": url, "observe": "none"}));
    assert_eq!(phone.take_events("open")[0]["url"], url);
    client.succeeds("launch_app", json!({"app": "YouTube"}));
    assert_eq!(phone.state()["package"], "com.google.android.youtube");
}

fn other_scripts_are_refused_whole(Scene { client, phone, .. }: &mut Scene) {
    phone.show(SIGN_IN);
    let refusal = client.fails("type_text", json!({"id": "user", "text": "a 你好 שלום 🙂"}));
    assert_mentions(&refusal, &["Nothing was typed", "helper"]);
    assert!(phone.take_events("text").is_empty());
}

fn lost_keys_are_not_called_success(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["drops_keys"]);
    for field in ["user", "password"] {
        phone.show(SIGN_IN);
        let answer = client.call("type_text", json!({"id": field, "text": "hello"}));
        let reported = answer.is_error && answer.text.contains("did not arrive");
        assert_eq!(reported, phone.state()["field"] != "hello", "{}", answer.text);
    }
}

fn refused_input_names_the_setting(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["no_inject"]);
    for (tool, arguments) in [("tap", json!({"label": "Chrome"})), ("press_key", json!({"key": "back"}))] {
        assert_mentions(&client.fails(tool, arguments), &["USB debugging (Security settings)"]);
    }
}

fn a_failed_dump_is_never_an_old_screen(Scene { client, phone, .. }: &mut Scene) {
    for (quirk, cause) in
        [("null_root", "window"), ("slot_taken", "automation"), ("never_idle", "screenshot")]
    {
        phone.set_quirks(&[quirk]);
        let error = client.fails("screen", json!({}));
        assert!(error.contains(cause) && !error.contains("Chrome"), "{quirk}: {error}");
        client.fails("tap", json!({"label": "Chrome"}));
    }
    assert!(phone.take_hits().is_empty());
}

fn a_foldable_shows_its_active_display(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["foldable"]);
    assert!(!client.call("screenshot", json!({})).picture().is_black);
}

fn a_secure_screen_says_why_it_has_no_picture(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["secure"]);
    assert_mentions(&client.fails("screenshot", json!({})), &["forbids"]);
    assert_mentions(&client.succeeds("screen", json!({"image": true})), &["Chrome", "forbids"]);
}

fn pictures_suit_every_client(Scene { client, phone, .. }: &mut Scene) {
    phone.show("screens/launcher-miui-widgets");
    let picture = client.call("screenshot", json!({"max_size": 100_000})).picture();
    assert!(picture.size.1 == 1568 && picture.jpeg.len() <= 700_000);
}

fn taps_land_after_scaling_and_rotation(Scene { client, phone, home }: &mut Scene) {
    for (screen, label) in
        [(SIGN_IN, "Pay now"), ("screens/landscape-ko-drawer", "Discord"), (SIGN_IN, "Continue")]
    {
        phone.show(screen);
        // As shares of the screen, so that this does not lean on the outline's coordinates.
        let ((x, y), bounds) = middle_of(phone, label);
        let (width, height) = client.call("screenshot", json!({})).picture().size;
        let point = json!({"x": x * width as f64, "y": y * height as f64, "observe": "none"});
        let answer = if label == "Pay now" {
            home.answering(client, "tap", point, "yes").1
        } else {
            client.finish("tap", point)
        };
        assert!(!answer.is_error, "{answer:?}");
        assert_eq!(phone.take_hits(), [bounds]);
    }
}

fn middle_of(phone: &RigPhone, text: &str) -> ((f64, f64), String) {
    let tree = phone.tree();
    let node = tree.split_once(&format!("text=\"{text}\"")).unwrap().1;
    let bounds = node.split_once("bounds=\"").unwrap().1.split('"').next().unwrap();
    let edges: Vec<f64> = bounds.split(['[', ',', ']']).filter_map(|edge| edge.parse().ok()).collect();
    let size = &phone.state()["size"];
    let share = |axis: usize| f64::midpoint(edges[axis], edges[axis + 2]) / size[axis].as_f64().unwrap();
    ((share(0), share(1)), bounds.into())
}

fn a_stale_ref_sends_no_tap(Scene { client, phone, .. }: &mut Scene) {
    for (next, shown) in [(SIGN_IN, "Pay now"), ("traces/settings-wifi/02", "Saved networks")] {
        phone.show("traces/settings-airplane/03");
        let stale = ref_of(&client.succeeds("screen", json!({})), "Navigate up");
        phone.show(next);
        assert_mentions(&client.fails("tap", json!({"ref": stale})), &[shown]);
    }
    assert!(phone.take_hits().is_empty());
}

fn apps_are_listed_beside_a_secure_folder(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["secure_folder"]);
    assert_mentions(&client.succeeds("list_apps", json!({})), &["com.example.bank", "com.android.settings"]);
}

fn links_to_other_apps_are_refused(Scene { client, phone, .. }: &mut Scene) {
    for url in ["tel:123", "sms:123", "intent:#Intent;end"] {
        assert_mentions(&client.fails("open_url", json!({"url": url})), &["link_schemes"]);
    }
    assert!(phone.take_events("open").is_empty());
}

fn the_phone_is_left_as_it_was(Scene { client, home, phone }: &mut Scene) {
    let settings = phone.state()["settings"].take();
    client.succeeds("launch_app", json!({"app": "bank"}));
    client.succeeds("type_text", json!({"id": "user", "text": "Ada"}));
    client.succeeds("screenshot", json!({}));
    home.succeeds(&["stop"]);
    eventually("the helper leaves", || phone.state()["residents"] == 0);
    assert_eq!(phone.state()["settings"], settings);
    let files = phone.adb(&["shell", "find /data/local/tmp /sdcard/ -type f"]).stdout;
    assert!(files.lines().count() <= 1 && files.lines().all(|file| file.ends_with(".jar")), "{files}");
}

fn a_lost_phone_comes_back(Scene { client, home, phone }: &mut Scene) {
    let other = RigPhone::reset(2).serial;
    phone.set_quirks(&["hung"]);
    let stuck = client.begin_call("screen", json!({}));
    client.succeeds("screen", json!({"device": other}));
    let stuck = client.answer(stuck);
    assert!(stuck.is_error && stuck.text.contains("answer"), "{}", stuck.text);
    phone.set_quirks(&[]);
    client.succeeds("screen", json!({}));

    // A desktop app's PATH has no adb, and then the SDK's usual folder has to do.
    let tools = home.path().join("Android/Sdk/platform-tools");
    std::fs::create_dir_all(&tools).unwrap();
    symlink(phone.folder.with_file_name("bin/adb"), tools.join("adb")).unwrap();
    home.succeeds(&["stop"]);
    assert!(
        home.command(&["status"]).env("PATH", "").env("HOME", home.path()).output().unwrap().status.success()
    );
    assert_eq!(phone.adb(&["disconnect"]).status, 0);
    eventually("the phone is missed", || client.call("screen", json!({})).text.contains("tapgate connect"));
    home.succeeds(&["connect", &phone.serial]);
    client.succeeds("screen", json!({}));
    // Now it is remembered.
    for loss in ["disconnect", "kill-server"] {
        assert_eq!(phone.adb(&[loss]).status, 0);
        eventually("the phone is found again", || !client.call("screen", json!({})).is_error);
    }
    home.succeeds(&["connect", &other]);
}
