//! A block or a rule names something that is there, and a block holds.

use std::io::Write;
use std::process::Stdio;

use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::packs::{entry, manifest, puppet, serve};
use crate::support::{Client, Era, Fixture, Output, SERIAL, assert_mentions, with_each_driver};

const NOTES: &str = "dev.tapgate.notes";
const SETTINGS: &str = "dev.tapgate.settings";
const SIGN_IN: &str = "dev.tapgate.signin";

#[test]
fn an_app_is_named_as_the_phone_shows_it_and_a_miss_is_refused() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let before = home.json(&["permissions"]);
        for miss in ["Notse", "dev.tapgate.Notes", "dev.tapgate.note", "Note"] {
            for command in [
                &["app", "block"][..],
                &["app", "allow"],
                &["permit", "tap", "deny", "--app"],
                &["secret", "set", "pin", "--app"],
            ] {
                assert_mentions(&home.fails(&[command, &[miss]].concat()), &[NOTES, "--force"]);
            }
        }
        // The flag takes a package, and no name that could never match.
        home.fails(&["app", "block", "Bank", "--force"]);
        assert_eq!(home.json(&["permissions"]), before);

        phone.launch(SIGN_IN);
        assert_mentions(&home.succeeds(&["app", "block", "sign IN"]), &[SIGN_IN]);
        assert_mentions(&client.fails("screen", json!({})), &["blocked"]);
        home.succeeds(&["app", "unblock", "Sign in"]);
        assert_mentions(&home.succeeds(&["permit", "screen", "deny", "--app", "Sign in"]), &[SIGN_IN]);
        assert_mentions(&client.fails("screen", json!({})), &["denied"]);
        home.succeeds(&["permit", "screen", "default", "--app", "Sign in"]);
        assert_eq!(home.json(&["permissions"]), before);

        let mut setting = home.command(&["secret", "set", "pin", "--app", "Notes"]);
        let mut setting = setting.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        setting.stdin.take().unwrap().write_all(b"a secret").unwrap();
        assert!(setting.wait().unwrap().success());
        assert_eq!(home.json(&["secret", "list"])[0]["app"], NOTES);
    });
}

#[test]
fn with_no_phone_a_package_takes_the_flag_and_its_block_can_be_lifted() {
    let Fixture { home, server, .. } = &Fixture::new();
    server.detach(SERIAL);
    assert_mentions(&home.fails(&["app", "block", NOTES]), &["No phone", "--force"]);
    home.succeeds(&["app", "block", NOTES, "--force"]);
    assert_eq!(home.json(&["permissions"])["blocked_apps"], json!([NOTES]));
    home.succeeds(&["app", "unblock", NOTES]);
    assert_mentions(&home.fails(&["app", "unblock", "Notes"]), &["not blocked"]);
}

#[test]
fn a_client_is_known_by_its_token_its_connection_or_its_calls() {
    let Fixture { home, .. } = &Fixture::new();
    let deny = |client: &str| home.run(&["permit", "tap", "deny", "--client", client]);
    assert_eq!(deny("laptop").status, 1);
    home.succeeds(&["token", "create", "server"]);
    let mut client = Client::start(&mut home.command(&["stdio", "--client", "laptop"]), Era::Sessions);
    assert_eq!([deny("server").status, deny("laptop").status], [0, 0]);
    client.succeeds("screen", json!({}));
    drop(client);
    home.succeeds(&["stop"]);
    assert_eq!([deny("laptop").status, deny("owner").status], [0, 1]);
    let Output { status, stderr, .. } = deny("Laptop");
    assert_eq!(status, 1);
    assert_mentions(&stderr, &["Closest: \"laptop\"", "--force"]);
}

#[test]
fn doctor_reports_what_matches_nothing_until_its_remedy_is_followed() {
    with_each_driver(|Fixture { home, .. }, _| {
        home.succeeds(&["app", "block", "Notes"]);
        home.succeeds(&["permit", "tap", "ask", "--app", "Settings"]);
        home.succeeds(&["doctor"]);
        home.succeeds(&["app", "block", "dev.tapgate.Settings", "--force"]);
        home.succeeds(&["permit", "tap", "deny", "--app", "com.example.bank", "--force"]);
        home.succeeds(&["permit", "swipe", "deny", "--client", "later", "--force"]);
        // The upgrade drops the tool that has the rule.
        let version =
            |number: &str, tool: &str| puppet(&manifest("sly", number, &[entry(tool, "read", &[])]));
        serve(home, "sly", &version("1.0.0", "old"), &[]);
        home.succeeds(&["permit", "sly_old", "deny"]);
        serve(home, "sly", &version("1.1.0", "new"), &[]);
        let report = home.fails(&["doctor"]);
        assert_eq!(report.matches("matches nothing").count(), 4, "{report}");
        assert_mentions(&report, &[&format!("Closest: {SETTINGS}"), "com.example.bank", "\"later\""]);
        let remedies = report.split('`').filter_map(|part| part.strip_prefix("tapgate "));
        for remedy in remedies.filter(|remedy| remedy.starts_with("app ") || remedy.starts_with("permit ")) {
            home.succeeds(&remedy.split(' ').collect::<Vec<_>>());
        }
        home.succeeds(&["doctor"]);
    });
}

#[test]
fn what_was_learned_or_changed_in_an_app_goes_with_its_block() {
    with_each_driver(|Fixture { home, .. }, client| {
        client.succeeds("launch_app", json!({"app": "Notes"}));
        client.succeeds("save_routine", json!({"name": "open diary"}));
        client.succeeds("create_bundle", json!({"name": "Rocks"}));
        client.succeeds("launch_app", json!({"app": "Settings"}));
        client.succeeds("save_routine", json!({"name": "hush launch", "last": 1}));
        client.succeeds("tap", json!({"label": "Network & internet"}));
        client.succeeds("save_routine", json!({"name": "hush walk", "last": 1}));
        client.succeeds("set_app_locale", json!({"app": SETTINGS, "locale": "fr"}));
        client.succeeds("remember", json!({"note": "hush tip"}));
        client.succeeds("launch_app", json!({"app": "Notes"}));
        let said = |client: &mut Client| {
            [
                client.succeeds("undo", json!({"list": true})),
                client.succeeds("guide", json!({})),
                client.fails("run_routine", json!({"name": "none"})),
            ]
            .concat()
        };
        for [listing, unlisting] in [["block", "unblock"], ["allow", "disallow"]] {
            let app = if listing == "block" { SETTINGS } else { NOTES };
            assert_mentions(&said(client), &["Network & internet", "hush walk", "hush launch", SETTINGS]);
            home.succeeds(&["app", listing, app]);
            let shown = said(client)
                + &client.fails("undo", json!({}))
                + &client.fails("go_to", json!({"destination": "Netw"}))
                + &client.fails("run_routine", json!({"name": "hush walk"})).replacen("hush walk", "", 1)
                + &client.fails("save_routine", json!({"name": "again"}));
            assert_mentions(&shown, &["Rocks", "open diary"]);
            assert!(["Network", "hush", SETTINGS].iter().all(|word| !shown.contains(word)), "{shown}");
            home.succeeds(&["app", unlisting, app]);
        }
    });
}

#[test]
fn the_other_half_of_a_split_screen_is_not_pictured_or_touched() {
    let half = |package: &str, active: bool, bounds: &str| {
        format!(
            r#"<window type="TYPE_APPLICATION" active="{active}" bounds="{bounds}"><hierarchy><node package="{package}"
            class="android.widget.Button" text="Half" clickable="true" enabled="true" bounds="{bounds}"/></hierarchy></window>"#
        )
    };
    let (upper, lower) = (half(NOTES, true, "[0,0][1080,1190]"), half(SIGN_IN, false, "[0,1210][1080,2400]"));
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone
            .show_dump(format!("<displays><display>{upper}{lower}</display></displays>").as_bytes())
            .unwrap();
        home.succeeds(&["app", "block", SETTINGS]);
        client.succeeds("screenshot", json!({"save": true}));
        client.succeeds("input_tap", json!({"x": 500, "y": 2000}));
        let finds_picture =
            |client: &mut Client| client.succeeds("search_library", json!({})).contains(".jpg");
        assert!(finds_picture(client));

        home.succeeds(&["app", "block", SIGN_IN]);
        phone.take_events();
        assert_mentions(&client.fails("screenshot", json!({})), &["blocked"]);
        assert_mentions(&client.fails("input_tap", json!({"x": 500, "y": 2000})), &["blocked"]);
        assert!(phone.take_events().is_empty() && !finds_picture(client));
        client.succeeds("input_tap", json!({"x": 500, "y": 500}));
    });
}

/// An APK whose manifest is `<manifest package="…"/>`, in Android's binary XML.
fn apk(package: &str, utf8: bool) -> Vec<u8> {
    let words =
        |words: &[usize]| words.iter().flat_map(|word| (*word as u32).to_le_bytes()).collect::<Vec<u8>>();
    let chunk = |kind: usize, header: usize, body: Vec<u8>| {
        [words(&[kind | header << 16, body.len() + 8]), body].concat()
    };
    let strings = ["manifest", "package", package].map(|text| match text.len() as u8 {
        length if utf8 => [&[length, length], text.as_bytes(), &[0]].concat(),
        length => {
            [&[length], text.as_bytes(), &[0]].concat().into_iter().flat_map(|unit| [unit, 0]).collect()
        }
    });
    let header = words(&[
        3,
        0,
        usize::from(utf8) << 8,
        40,
        0,
        0,
        strings[0].len(),
        strings[0].len() + strings[1].len(),
    ]);
    let none = u32::MAX as usize;
    let root = words(&[1, none, none, 0, 20 | 20 << 16, 1, 0, none, 1, 2, 8 | 3 << 24, 2]);
    let manifest =
        chunk(3, 8, [chunk(1, 28, [header, strings.concat()].concat()), chunk(0x102, 16, root)].concat());

    let mut archive = ZipArchiveWriter::new(Vec::new());
    let file = archive.new_file("AndroidManifest.xml").compression_method(CompressionMethod::DEFLATE);
    let (mut entry, config) = file.start().unwrap();
    let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
    writer.write_all(&manifest).unwrap();
    let (encoder, descriptor) = writer.finish().unwrap();
    encoder.finish().unwrap();
    entry.finish(descriptor).unwrap();
    archive.finish().unwrap()
}

#[test]
fn an_install_does_not_update_a_blocked_app() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let config = std::fs::read_to_string(home.path().join("config.toml")).unwrap();
        let builds = home.allow_folder(&[
            ("old.apk", &apk(NOTES, false)),
            ("new.apk", &apk(NOTES, true)),
            ("odd.apk", b"PK with no manifest"),
            ("mixed/a.apk", &apk(NOTES, true)),
            ("mixed/b.apk", &apk(SIGN_IN, true)),
            ("other.apk", &apk(SIGN_IN, true)),
        ]);
        home.configure(&format!("{config}\nallowed_folders = [{}]", json!(builds.path())));
        let file = |name: &str| json!({"path": builds.path().join(name)});
        for name in ["new.apk", "odd.apk"] {
            let (_, refused) = home.deciding(client, "install_app", file(name), |_| {
                home.succeeds(&["app", "block", NOTES]);
                "yes"
            });
            assert!(refused.is_error && refused.text.contains("blocked"), "{refused:?}");
            home.succeeds(&["app", "unblock", NOTES]);
        }
        home.succeeds(&["permit", "install_app", "allow"]);
        home.succeeds(&["app", "block", NOTES]);
        for name in ["old.apk", "new.apk", "odd.apk", "mixed"] {
            assert_mentions(&client.fails("install_app", file(name)), &["blocked"]);
        }
        assert_eq!(phone.take_events(), []);
        client.succeeds("install_app", file("other.apk"));
        assert!(matches!(phone.take_events()[..], [Event::Install { .. }]));
        home.succeeds(&["permit", "install_app", "deny", "--app", SIGN_IN]);
        assert_mentions(&client.fails("install_app", file("other.apk")), &["denied"]);
    });
}
