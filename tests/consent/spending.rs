//! The spending guard sees what the model saw.

use serde_json::json;
use tapgate_virtual_phone::Event;

use super::{NOTES, button, label, show};
use crate::support::{Fixture, assert_mentions, with_each_driver};

#[test]
fn a_tap_by_coordinates_is_judged_on_no_tree_older_than_the_picture() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let point = json!({"x": 500, "y": 300, "device_pixels": true, "observe": "none"});
        show(phone, &[button("$4.99")]);
        // No tree has been read yet.
        assert!(home.answering(client, "input_tap", json!({"x": 500, "y": 300}), "no").1.is_error);
        for paying in ["Send $500", "Kostenpflichtig bestellen"] {
            show(phone, &[button("Details")]);
            client.succeeds("screen", json!({}));
            show(phone, &[button(paying)]);
            client.succeeds("screenshot", json!({}));
            let (request, _) = home.answering(client, "tap", point.clone(), "no");
            assert_mentions(&request.to_string(), &[paying, "it may spend money"]);
        }
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_slide_a_submit_and_a_game_pads_button_ask() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let amount = ("EditText", "", r#"clickable="true" focused="true""#);
        let focused = ("Button", "Pay now", r#"clickable="true" focused="true""#);
        for (screen, tool, arguments) in [
            (
                &[label("Slide to pay")][..],
                "input_swipe",
                json!({"x1": 50, "y1": 300, "x2": 1000, "y2": 300}),
            ),
            (&[amount, button("Pay now")], "type_text", json!({"text": "500", "submit": true})),
            (&[focused], "press_key", json!({"key": "KEYCODE_BUTTON_A"})),
        ] {
            show(phone, screen);
            client.succeeds("screenshot", json!({}));
            assert_eq!(home.answering(client, tool, arguments, "no").0["reason"], "it may spend money");
        }
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_note_about_buying_is_tapped_without_asking() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(NOTES);
        client.succeeds("type_text", json!({"label": "New note", "text": "Buy bread", "submit": true}));
        phone.take_events();
        client.succeeds("tap", json!({"label": "Buy bread", "observe": "none"}));
        assert!(matches!(phone.take_events()[..], [Event::Tap { .. }]));
    });
}

#[test]
fn a_sessions_yes_never_covers_spending() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    show(phone, &[button("Pay now")]);
    let mut client = home.client();
    for _ in 0..2 {
        let (request, _) = home.answering(&mut client, "tap", json!({"label": "Pay now"}), "yes --session");
        assert_eq!((&request["only_once"], phone.take_events().len()), (&json!(true), 1));
    }
    assert_eq!(home.json(&["grants"]), json!([]));
}
