//! The console on real adb, for what the virtual phone does not show.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::Page;
use super::browser::Browser;
use super::setting_up::{install, standing};
use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home};
use crate::support::{Output, assert_mentions, eventually};

#[test]
#[ignore = "needs the rig, Chromium and Node.js 26"]
fn several_phones_then_a_slow_one_then_none() {
    on_rig(&["--phones", "2", "--app-process", HELPER], || {
        let (home, [upright, wide]) = (rig_home("helper"), [1, 2].map(RigPhone::reset));
        wide.show("screens/landscape-ko-drawer");
        let mut browser = Browser::at(&home, "phones");
        let card = |phone: &RigPhone| format!(".phone[aria-label='{}']", phone.serial);
        browser.find(&format!("{} .screen:not(.wide) img", card(&upright)));
        browser.find(&format!("{} .wide img", card(&wide)));

        browser.press(&format!("Take over {}", wide.serial));
        browser.see(&format!("but not on {}", wide.serial));
        browser.picture("several");
        assert_tap_lands(&mut browser, &wide, (1500, 400));
        assert!(upright.take_hits().is_empty());
        let pressing = |phone: &RigPhone| json!({"key": "home", "device": phone.serial, "observe": "none"});
        let mut client = home.client();
        client.succeeds("press_key", pressing(&upright));
        assert_mentions(&client.fails("press_key", pressing(&wide)), &["its owner is using it"]);
        browser.press(&format!("Hand back {}", wide.serial));
        browser.click("link", "Learned");
        browser.click("link", &wide.serial);
        browser.find(&format!("a[aria-current]:text('{}')", wide.serial));
        browser.click("link", "Phones");

        // The other phone's picture goes on meanwhile.
        wide.set_quirks(&["hung"]);
        browser.press(&format!("Refresh {}", wide.serial));
        upright.show("screens/landscape-ko-split");
        browser.find(&format!("{} .wide img", card(&upright)));
        browser.find(&format!("{} .badge:text('not answering')", card(&wide)));
        wide.set_quirks(&[]);
        browser.find(&format!("{}:has(img) .badge:text('ready')", card(&wide)));

        adb("disconnect", &wide);
        browser.find(".phones:not(:has(.phone + .phone))");
        adb("disconnect", &upright);
        browser.find(".empty:has-text('No phone is attached')");
        browser.picture("no-phone");
        adb("connect", &upright);
        browser.find(&format!("{} img", card(&upright)));
    });
}

#[test]
#[ignore = "needs the rig, Chromium and Node.js 26"]
fn the_shell_driver_is_taken_over_and_an_upgrade_is_rolled_back() {
    on_rig(&[], || {
        let (home, phone) = (rig_home("shell"), RigPhone::reset(1));
        let mut browser = Browser::at(&home, "phones");
        browser.see("shell driver");
        browser.press(&format!("Teach {}", phone.serial));
        assert_tap_lands(&mut browser, &phone, (138, 1503));
        browser.see("launch_app app “com.android.settings”");
        browser.step(&["touch", "500,850"]);
        browser.see("tap label “Network & internet”");
        browser.fill("Routine's name", "network");
        browser.press("Save the routine");
        browser.press("Home");
        browser.press(&format!("Hand back {}", phone.serial));
        home.client().succeeds("run_routine", json!({"name": "network"}));
        assert_mentions(&phone.tree(), &["Airplane mode"]);

        browser.step(&["go", "packs/spy"]);
        for version in ["1.0.0", "1.1.0"] {
            install(&home, version, "Says hi.");
            browser.press(&format!("Approve spy {version}"));
        }
        assert_mentions(&browser.confirm("Roll back", "yes"), &["1.1.0 to 1.0.0"]);
        browser.miss("Roll back");
        assert_eq!(standing(&home), json!(["approved", "1.0.0", false]));
        home.client().succeeds("spy_hello", json!({}));
    });
}

#[test]
#[ignore = "needs the rig"]
fn a_still_screen_costs_no_picture_and_a_change_is_followed() {
    on_rig(&["--app-process", HELPER], || {
        let (home, phone) = (rig_home("helper"), RigPhone::reset(1));
        let mut views = Page::open(&home).views(&phone.serial);
        let first = views.next().unwrap();
        // Longer than any pause between two pictures. One picture is tens of kilobytes.
        eventually("nothing passes between the host and the phone", || {
            let before = loopback_bytes();
            std::thread::sleep(Duration::from_secs(3));
            loopback_bytes() - before < 2000
        });
        phone.show("screens/landscape-ko-drawer");
        assert!(views.any(|view| view["width"] != first["width"]));
    });
}

/// Within the few device pixels that one of the page's stands for.
#[track_caller]
fn assert_tap_lands(browser: &mut Browser, phone: &RigPhone, (x, y): (i32, i32)) {
    browser.step(&["touch", &format!("{x},{y}")]);
    let mut taps = Vec::new();
    eventually("the tap lands", || {
        taps.extend(phone.take_events("tap"));
        !taps.is_empty()
    });
    let is_near =
        |axis: &str, wanted: i32| (taps[0][axis].as_f64().unwrap() - f64::from(wanted)).abs() < 10.0;
    assert!(is_near("x", x) && is_near("y", y), "{taps:?}");
}

fn adb(verb: &str, phone: &RigPhone) {
    assert_eq!(Output::of(Command::new("adb").args([verb, &phone.serial])).status, 0);
}

/// The rig has a network of its own.
fn loopback_bytes() -> u64 {
    let devices = fs::read_to_string("/proc/net/dev").unwrap();
    devices.split_once("lo:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}
