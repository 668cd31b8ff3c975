//! Real screenshots with an empty tree.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tapgate_android::{Rect, parse_dump};
use tapgate_shared::text::quoted;

use super::corpus::captures;
use crate::drawn::install_models;
use crate::support::assert_mentions;
use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home, shared};

/// Shows a picture as an app that draws all of it would.
fn show_drawn(phone: &RigPhone, picture: &Path, bounds: Rect) {
    let copy = PathBuf::from(std::env::var_os("RIG").unwrap()).join(picture.file_name().unwrap());
    fs::copy(picture, &copy).unwrap();
    let node = format!(
        r#"<node class="android.view.SurfaceView" package="com.example.game" enabled="true" text="" bounds="[0,0][{},{}]"/>"#,
        bounds.right, bounds.bottom
    );
    fs::write(copy.with_extension("xml"), format!(r#"<hierarchy rotation="0">{node}</hierarchy>"#)).unwrap();
    phone.show(copy.with_extension("").to_str().unwrap());
}

fn show_shop(phone: &RigPhone) {
    let shop = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/ocr/shop.png");
    show_drawn(phone, &shop, Rect { left: 0, top: 0, right: 720, bottom: 1280 });
}

#[test]
#[ignore = "needs ../shared and the models in TAPGATE_OCR_MODELS"]
fn a_tap_by_label_lands_inside_the_label() {
    on_rig(&["--app-process", HELPER], || {
        let (home, phone) = (rig_home("helper"), RigPhone::reset(1));
        home.configure("driver = \"helper\"\nspending_words = []");
        install_models(&home);
        let mut client = home.client();
        let (mut tried, mut missed) = (0, Vec::new());
        for dump in captures(&shared().unwrap().join("sets/text")) {
            let windows = parse_dump(&fs::read(&dump).unwrap()).unwrap();
            let nodes: Vec<_> = windows.iter().flat_map(|window| &window.nodes).collect();
            let pictures = ["jpg", "png"].map(|extension| dump.with_extension(extension));
            show_drawn(&phone, pictures.iter().find(|path| path.exists()).unwrap(), windows[0].bounds);
            let outline = client.succeeds("screen", json!({}));
            for node in nodes.iter().filter(|node| (2..=40).contains(&node.text.chars().count())) {
                let is_unique = nodes.iter().filter(|other| other.text == node.text).count() == 1;
                if !is_unique || outline.matches(&quoted(&node.text)).count() != 1 {
                    continue;
                }
                tried += 1;
                let answer = client.finish("tap", json!({"label": node.text, "observe": "none"}));
                let Rect { left, top, right, bottom } = node.bounds;
                let is_inside = |tap: &serde_json::Value| {
                    let at = |axis: &str| tap[axis].as_f64().unwrap() as i32;
                    (left..right).contains(&at("x")) && (top..bottom).contains(&at("y"))
                };
                if !matches!(&phone.take_events("tap")[..], [tap] if is_inside(tap)) {
                    missed.push((dump.clone(), node.text.clone(), answer.text));
                }
            }
        }
        eprintln!("{} of {tried} taps landed. {missed:#?}", tried - missed.len());
        assert!(tried > 100 && missed.len() * 20 <= tried);
    });
}

#[test]
#[ignore = "needs ../shared and the models in TAPGATE_OCR_MODELS"]
fn typed_text_that_an_app_draws_is_kept_in_neither_the_map_nor_the_library() {
    on_rig(&["--app-process", HELPER], || {
        let (home, phone) = (rig_home("helper"), RigPhone::reset(1));
        install_models(&home);
        let mut client = home.client();
        show_shop(&phone);
        client.succeeds("type_text", json!({"text": "Potion shop"}));
        client.succeeds("screenshot", json!({"save": true}));
        let mut search = |query| client.succeeds("search_library", json!({"query": query}));
        assert_mentions(&search("Coins"), &["com.example.game"]);
        assert_mentions(&search("Potion shop"), &["Nothing matches"]);
        assert!(!home.succeeds(&["learned", "show"]).contains("Potion shop"));
    });
}

#[test]
#[ignore = "needs ../shared and the models in TAPGATE_OCR_MODELS"]
fn a_tap_on_buy_asks_and_a_secure_screen_is_reported() {
    on_rig(&["--app-process", HELPER], || {
        for driver in crate::support::DRIVERS {
            let (home, phone) = (rig_home(driver), RigPhone::reset(1));
            install_models(&home);
            show_shop(&phone);
            let mut client = home.client();
            for label in ["Buy", "立即购买"] {
                assert!(home.answering(&mut client, "tap", json!({"label": label}), "no").1.is_error);
            }
            phone.set_quirks(&["secure"]);
            // The last reading has nothing there, and the screen has changed by itself since.
            let blank = json!({"x": 600, "y": 700, "device_pixels": true, "observe": "none"});
            assert!(home.answering(&mut client, "tap", blank, "no").1.is_error);
            assert_eq!(phone.take_events("tap").len(), 0);
            assert_mentions(&client.succeeds("screen", json!({})), &["a secure screen"]);
            let gone = json!({"label": "Buy", "gone": true, "timeout_ms": 0});
            assert_mentions(&client.fails("wait_for", gone), &["a secure screen"]);
            home.succeeds(&["stop"]);
        }
    });
}
