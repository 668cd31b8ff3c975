//! Screens that have no tree, on the virtual phone's game.

use serde_json::json;
use tapgate_ocr::Models;
use tapgate_virtual_phone::{Event, VirtualPhone};

use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Client, Fixture, Home, Output, assert_mentions, ref_of, with_each_driver};

const GAME: &str = "dev.tapgate.game";

pub fn install_models(home: &Home) {
    let folder = Models::named_folder().expect("TAPGATE_OCR_MODELS is not set");
    home.succeeds(&["ocr", "install", "--from", folder.to_str().unwrap()]);
}

fn tap(client: &mut Client, label: &str) -> String {
    client.succeeds("tap", json!({"label": label}))
}

fn take_hits(phone: &VirtualPhone) -> Vec<String> {
    let hit = |event| if let Event::Tap { hit, .. } = event { Some(hit.unwrap_or_default()) } else { None };
    phone.take_events().into_iter().filter_map(hit).collect()
}

fn serve_probe(home: &Home) {
    let tools = [entry("look", "read", &["screen"]), entry("blind", "read", &[])];
    serve(home, "probe", &puppet(&manifest("probe", "1.0.0", &tools)), &[]);
}

#[test]
fn without_the_models_a_game_says_how_to_get_them_and_a_tap_says_what_its_picture_did() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(GAME);
        assert_mentions(&client.succeeds("screen", json!({})), &["no labels", "tapgate ocr install"]);
        assert_mentions(&client.fails("tap", json!({"label": "Play"})), &["tapgate ocr install"]);
        let mut tap_at = |y: i32| client.succeeds("tap", json!({"x": 540, "y": y, "device_pixels": true}));
        assert_mentions(&tap_at(1900), &["The picture did not change"]);
        assert_mentions(&tap_at(1480), &["The picture changed"]);
        tap_at(2180);
        assert_mentions(&tap_at(980), &["keeps moving"]);
        assert_eq!(take_hits(phone), ["", "Shop", "Menu", "Play"]);
    });
}

#[test]
fn a_pack_gets_pixels_under_the_screen_capability_and_none_of_a_blocked_app() {
    let Fixture { home, phone, .. } = &Fixture::new();
    serve_probe(home);
    phone.launch(GAME);
    let mut client = home.client();
    assert_eq!(client.succeeds("probe_look", script("pixels 400 200")), "100x50 20000");
    assert_mentions(&client.fails("probe_look", script("pixels 0 0")), &["area"]);
    assert_mentions(&client.fails("probe_look", script("text")), &["tapgate ocr install"]);
    assert_mentions(&client.fails("probe_blind", script("pixels 400 200")), &["screen"]);
    home.succeeds(&["app", "block", GAME]);
    for step in ["pixels 400 200", "glance"] {
        assert_mentions(&client.fails("probe_look", script(step)), &["blocked"]);
    }
}

mod models {
    use super::*;

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn a_game_is_played_by_its_labels_and_its_paths_are_learned() {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            install_models(home);
            let menu = client.succeeds("launch_app", json!({"app": "Game"}));
            assert_mentions(&menu, &["\"Gem Quest\" (ocr)", "\"Shop\" (ocr)"]);
            assert_mentions(
                &client.succeeds("tap", json!({"ref": ref_of(&menu, "Play")})),
                &["Gems found: 0"],
            );
            assert_mentions(&tap(client, "Dig"), &["Gems found: 1", "keeps moving"]);
            client.succeeds("tap", json!({"label": "Dig", "observe": "none"}));
            client.succeeds("wait_for", json!({"label": "Gems found: 2"}));
            tap(client, "Menu");
            tap(client, "Levels");
            assert_eq!(take_hits(phone), ["Play", "Dig", "Dig", "Menu", "Levels"]);
            client.succeeds("scroll_to", json!({"label": "Level 27"}));
            phone.take_events();
            tap(client, "Level 27");
            assert_eq!(take_hits(phone), ["Level 27"]);

            client.succeeds("press_key", json!({"key": "home"}));
            client.succeeds("launch_app", json!({"app": "Game"}));
            tap(client, "Menu");
            // Nothing in a picture shows that a tap only navigates.
            assert_mentions(
                &client.fails("go_to", json!({"destination": "Levels"})),
                &[r#""label":"Levels""#],
            );
            tap(client, "Levels");
            assert_mentions(&client.succeeds("screen", json!({})), &["Level "]);
        });
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn a_ref_is_checked_against_a_fresh_picture() {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            install_models(home);
            let play = ref_of(&client.succeeds("launch_app", json!({"app": "Game"})), "Play");
            // "Buy 100 gems" now lies where "Play" was, and the tree is as it was.
            tap(&mut home.client(), "Shop");
            phone.take_events();
            client.fails("tap", json!({"ref": play}));
            assert_eq!(phone.take_events(), []);
        });
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn the_spending_guard_reads_the_picture() {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            install_models(home);
            phone.launch(GAME);
            tap(client, "Shop");
            phone.take_events();
            for target in
                [json!({"label": "Buy 100 gems"}), json!({"x": 540, "y": 1080, "device_pixels": true})]
            {
                let (request, answer) = home.answering(client, "tap", target, "no");
                assert!(answer.is_error && request["action"] == "tap \"Buy 100 gems\"", "{request}");
            }
            // Inside the button, and beside its text.
            let edge = json!({"x": 260, "y": 1020, "device_pixels": true});
            assert!(home.answering(client, "tap", edge, "no").1.is_error);
            assert_mentions(
                &client.fails("type_text", json!({"label": "Menu", "text": "a"})),
                &["no target"],
            );
            assert_eq!(phone.take_events(), []);
            assert!(!home.answering(client, "tap", json!({"label": "Buy 100 gems"}), "yes").1.is_error);
            assert_eq!(take_hits(phone), ["Buy 100 gems"]);
        });
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn a_pictures_text_is_searched_and_given_to_packs_unless_it_is_secret_or_blocked() {
        let Fixture { home, phone, .. } = &Fixture::new();
        install_models(home);
        serve_probe(home);
        phone.launch(GAME);
        let mut client = home.client();
        client.succeeds("screenshot", json!({"save": true}));
        assert_mentions(&client.succeeds("search_library", json!({"query": "gem quest"})), &[GAME]);
        assert_mentions(&client.succeeds("probe_look", script("text")), &["Gem Quest\nPlay\n"]);

        home.keep_secret(GAME, "Gem Quest");
        let said =
            client.finish("screen", json!({})).text + &client.finish("probe_look", script("text")).text;
        assert!(!said.contains("Quest"), "{said}");
        home.succeeds(&["app", "block", GAME]);
        for (tool, arguments) in [("screen", json!({"ocr": true})), ("probe_look", script("text"))] {
            assert_mentions(&client.fails(tool, arguments), &["blocked"]);
        }
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn a_picture_is_not_read_against_a_rule_or_where_a_window_was_withheld() {
        let Fixture { home, phone, .. } = &Fixture::new();
        install_models(home);
        phone.launch(GAME);
        let mut client = home.client();
        home.succeeds(&["app", "block", "dev.tapgate.notes"]);
        let outline = client.succeeds("screen", json!({}));
        assert!(outline.contains("Gem Quest") && !outline.contains("9:30"), "{outline}");
        for verdict in ["ask", "deny"] {
            home.succeeds(&["permit", "screenshot", verdict, "--app", GAME]);
            let outline = client.succeeds("screen", json!({"ocr": true}));
            assert!(outline.contains("rule for `screenshot`") && !outline.contains("Gem Quest"), "{outline}");
        }
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn asking_for_the_picture_repeats_nothing_of_the_tree() {
        let Fixture { home, phone, .. } = &Fixture::new();
        install_models(home);
        phone.launch("dev.tapgate.settings");
        let mut client = home.client();
        assert_eq!(client.succeeds("screen", json!({"ocr": true})), client.succeeds("screen", json!({})));
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn the_demo_plays_the_game_with_the_models_of_the_users_home() {
        let Fixture { home, .. } = &Fixture::new();
        install_models(home);
        let picture = home.path().join("demo.jpg");
        let Output { stdout, .. } = home.run(&["demo", "--output", picture.to_str().unwrap()]);
        assert_mentions(&stdout, &["Gems found: 1", "Saved"]);
    }
}
