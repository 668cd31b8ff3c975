//! What is in front, and what a finger gets, under both drivers.

use serde_json::json;
use tapgate_virtual_phone::{Event, VirtualPhone};

use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Fixture, assert_mentions, with_each_driver};

const TAPS: &str = r#"clickable="true""#;

fn node(
    class: &str,
    label: &str,
    [left, top, right, bottom]: [i32; 4],
    more: &str,
    inner: &[String],
) -> String {
    format!(
        r#"<node package="com.example.shop" class="android.widget.{class}" text="{label}" enabled="true" bounds="[{left},{top}][{right},{bottom}]" {more}>{}</node>"#,
        inner.concat()
    )
}

fn button(label: &str, bounds: [i32; 4], more: &str) -> String {
    node("Button", label, bounds, &format!("{TAPS} {more}"), &[])
}

fn show(phone: &VirtualPhone, nodes: &[String]) {
    let root = node("FrameLayout", "", [0, 0, 1080, 2400], "", nodes);
    phone.show_dump(format!(r#"<hierarchy rotation="0">{root}</hierarchy>"#).as_bytes()).unwrap();
}

/// A page with one button, under a scrim and a sheet.
fn show_sheet(phone: &VirtualPhone) {
    let page =
        node("FrameLayout", "", [0, 0, 1080, 2400], "", &[button("Archive", [80, 2000, 1000, 2120], "")]);
    let scrim = node("ImageView", "", [0, 0, 1080, 2400], TAPS, &[]);
    show(phone, &[page, scrim, button("Erase", [0, 1950, 1080, 2150], "")]);
}

#[test]
fn what_is_covered_is_not_outlined_found_or_tapped() {
    with_each_driver(|Fixture { phone, .. }, client| {
        show_sheet(phone);
        let outline = client.succeeds("screen", json!({}));
        assert!(outline.contains("Erase") && !outline.contains("Archive"), "{outline}");
        assert_mentions(&client.succeeds("screen", json!({"find": "Archive"})), &["Nothing"]);
        assert_mentions(
            &client.fails("wait_for", json!({"label": "Archive", "timeout_ms": 0})),
            &["covered"],
        );
        assert_mentions(&client.fails("tap", json!({"label": "Archive"})), &["is covered by", "Erase"]);
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_pack_in_any_language_can_ask_what_a_finger_reaches() {
    let Fixture { home, phone, .. } = &Fixture::new();
    serve(home, "probe", &puppet(&manifest("probe", "1.0.0", &[entry("look", "read", &["screen"])])), &[]);
    show_sheet(phone);
    let mut client = home.client();
    assert_eq!(client.succeeds("probe_look", script("reach 2")), "Reach::Under(4) [2]");
    assert_mentions(&client.succeeds("probe_look", script("reach 4")), &["At(", "x: 540, y: 2050"]);
    assert_mentions(&client.fails("probe_look", script("reach 99")), &["no node 99"]);
}

#[test]
fn the_spending_guard_judges_what_is_drawn_in_front() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let point = json!({"x": 300, "y": 1000, "device_pixels": true, "observe": "none"});
        let stack = |paying: &str, other: &str| {
            let bounds = [100, 900, 500, 1100];
            show(phone, &[button("Pay now", bounds, paying), button("Details", bounds, other)]);
        };
        stack(r#"drawing-order="1""#, r#"drawing-order="2""#);
        client.succeeds("screen", json!({}));
        client.succeeds("tap", point.clone());
        assert_eq!(phone.take_events().len(), 1);

        stack(r#"drawing-order="2""#, r#"drawing-order="1""#);
        client.succeeds("screen", json!({}));
        let (request, answer) = home.answering(client, "tap", point.clone(), "no");
        assert!(answer.is_error && request["action"] == "tap \"Pay now\"", "{request}");

        // Where the tree does not say, it may be either.
        show(
            phone,
            &[button("Pay now", [100, 900, 500, 1100], ""), button("Details", [200, 950, 900, 1300], "")],
        );
        client.succeeds("screen", json!({}));
        assert!(home.answering(client, "tap", point, "no").1.is_error);
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_part_of_a_label_cannot_mean_its_opposite() {
    with_each_driver(|Fixture { phone, .. }, client| {
        show(
            phone,
            &[
                node("TextView", "Not paired", [0, 600, 900, 700], "", &[]),
                button("Do not keep", [0, 900, 900, 1000], ""),
            ],
        );
        assert_mentions(&client.fails("tap", json!({"label": "Keep"})), &["only hold it", "Do not keep"]);
        assert_mentions(
            &client.fails("wait_for", json!({"label": "Paired", "timeout_ms": 0})),
            &["Not paired"],
        );
        client.fails("tap", json!({"label": "Do", "exact": true}));
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_status_icon_does_not_stand_in_for_a_row_that_is_not_there() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    assert_mentions(
        &client.fails("tap", json!({"label": "Battery"})),
        &["only hold it", "Battery 100 percent"],
    );
    client.succeeds("wait_for", json!({"label": "Battery", "contains": true}));
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_slider_is_neither_tapped_nor_typed_into() {
    with_each_driver(|Fixture { phone, .. }, client| {
        show(
            phone,
            &[node("SeekBar", "Bass", [0, 600, 900, 700], "", &[]), button("Reset", [0, 900, 900, 1000], "")],
        );
        assert_mentions(&client.fails("tap", json!({"label": "Bass"})), &["`set_value`"]);
        assert_mentions(&client.fails("type_text", json!({"label": "Bass", "text": "3"})), &["not a field"]);
        assert_mentions(
            &client.fails("set_value", json!({"label": "Bass", "value": 3})),
            &["no range", "x,y"],
        );
        assert_mentions(&client.fails("set_value", json!({"label": "Reset", "value": "3"})), &["no slider"]);
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn scrolling_goes_the_way_and_in_the_list_that_it_is_told() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch("dev.tapgate.settings");
        assert_mentions(&client.fails("tap", json!({"label": "About phone"})), &["can still scroll"]);
        assert_mentions(&client.fails("scroll", json!({"direction": "right"})), &["scrolls right"]);
        client.fails("scroll_to", json!({"label": "About phone", "direction": "up"}));
        let scrolled = client.succeeds("scroll", json!({"direction": "down", "observe": "full"}));
        assert!(!scrolled.contains("Bluetooth"), "{scrolled}");
        client.succeeds("scroll_to", json!({"label": "Bluetooth", "direction": "up"}));

        let strip = |top: i32, label: &str| {
            let inner = [button(label, [0, top, 400, top + 200], "")];
            node("HorizontalScrollView", "", [0, top, 1080, top + 200], r#"scrollable="true""#, &inner)
        };
        show(phone, &[strip(400, "Films"), strip(900, "Songs")]);
        phone.take_events();
        client.fails("scroll_to", json!({"label": "Jazz", "in": "Films", "direction": "right"}));
        let events = phone.take_events();
        assert!(
            matches!(events[..], [Event::Swipe { from, to }] if from.1 == 500 && from.0 > to.0),
            "{events:?}"
        );
        assert_mentions(
            &client.fails("scroll_to", json!({"label": "Jazz", "in": "Books"})),
            &["`in`", "Books"],
        );
    });
}
