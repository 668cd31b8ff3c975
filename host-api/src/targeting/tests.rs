use serde_json::{Value, json};

use super::*;
use crate::testing::screen;

const SKETCH: &str = "
FrameLayout
 TextView clickable text=Settings desc=Settings
 TextView clickable text=Settings desc=Predicted:_Settings
 TextView clickable text=Bookmarks
 LinearLayout clickable
  TextView text=Wi-Fi
  Button clickable text=Forget
 LinearLayout clickable
  TextView text=Wi-Fi_calling
  Button clickable text=Forget
 TextView text=Email
 EditText editable id=mail hint=Email_address
 EditText editable password id=user_password
 TextView clickable text=打开设置页";

#[track_caller]
fn check(target: Value, wanted: Wanted, expected: &str) {
    let screen = screen(SKETCH);
    let target: Target = serde_json::from_value(target).unwrap();
    let found = target.find(&screen, wanted).map_or_else(|error| error.message, |node| screen.name(node));
    assert!(found.starts_with(expected), "{found}");
}

#[test]
fn exact_beats_partial_and_both_beats_one() {
    check(json!({"label": "wi-fi"}), Wanted::Anything, "e4 \"Wi-Fi\"");
    check(json!({"label": "Settings"}), Wanted::Anything, "e1 ");
    check(json!({"label": "calling", "contains": true}), Wanted::Anything, "e7 ");
    check(json!({"label": "设置", "contains": true}), Wanted::Anything, "e13 ");
}

#[test]
fn a_part_from_the_middle_gives_the_candidates() {
    check(
        json!({"label": "calling"}),
        Wanted::Anything,
        "No element is labelled \"calling\". These only hold it: e7 \"Wi-Fi calling\".",
    );
    check(json!({"label": "Book", "exact": true}), Wanted::Anything, "No element is labelled");
    check(json!({"label": "a", "exact": true, "contains": true}), Wanted::Anything, "`exact` cannot");
    check(json!({"label": "OK"}), Wanted::Anything, "No element is labelled \"OK\".");
}

#[test]
fn a_tie_is_refused_until_narrowed() {
    check(json!({"label": "Forget"}), Wanted::Anything, "2 elements match \"Forget\"");
    check(json!({"label": "Forget", "near": "Wi-Fi calling"}), Wanted::Anything, "e9 ");
    check(json!({"label": "Forget", "index": 0}), Wanted::Anything, "e6 ");
    check(json!({"label": "Forget", "index": 2}), Wanted::Anything, "`index` is 2");
    check(
        json!({"label": "Forget", "near": "Nowhere"}),
        Wanted::Anything,
        "No element is labelled \"Nowhere\"",
    );
}

#[test]
fn typing_prefers_fields_and_knows_them_by_id() {
    check(json!({"label": "Email"}), Wanted::Anything, "e10 ");
    check(json!({"label": "Email"}), Wanted::Field, "e11 ");
    check(json!({"label": "Password"}), Wanted::Field, "e12 #user_password");
    check(json!({"id": "app:id/mail"}), Wanted::Field, "e11 ");
}

#[test]
fn a_caption_names_the_field_under_it_and_a_footnote_does_not() {
    let screen = screen(
        "FrameLayout
 TextView text=Port at=0,0,500,50
 EditText editable at=0,60,500,160
 TextView text=Optional at=0,165,500,215
 EditText editable at=0,250,500,350",
    );
    let find =
        |label: &str| Target { label: Some(label.into()), ..Target::default() }.find(&screen, Wanted::Field);
    assert_eq!((find("Port"), find("Optional")), (Ok(2), Ok(3)));
}

#[test]
fn two_elements_in_one_place_are_no_tie() {
    let screen = screen("FrameLayout\n View desc=Sort at=0,0,90,90\n View clickable desc=Sort at=0,0,90,90");
    let target = Target { label: Some("Sort".into()), ..Target::default() };
    assert_eq!(target.find(&screen, Wanted::Anything), Ok(2));
}

#[test]
fn refs_are_checked_against_the_label_given_with_them() {
    check(json!({"ref": "e4", "label": "Wi-Fi"}), Wanted::Anything, "e4 ");
    check(json!({"ref": "e3", "label": "Wi-Fi"}), Wanted::Anything, "No element matches ref e3");
}

#[test]
fn misses_say_what_to_do() {
    check(
        json!({"label": "Wifi"}),
        Wanted::Anything,
        "No element is labelled \"Wifi\". Closest: e4 \"Wi-Fi\", e7 \"Wi-Fi calling\".",
    );
    check(json!({"ref": "e99"}), Wanted::Anything, "ref e99 is not on the screen now.");
    check(json!({"ref": "seven"}), Wanted::Anything, "`ref` must look like e12");
    check(json!({"label": " "}), Wanted::Anything, "`label` is empty");
    check(json!({"index": 1}), Wanted::Anything, "No target");
}

fn find_on(sketch: &str, label: &str, wanted: Wanted) -> std::result::Result<usize, String> {
    let target = Target { label: Some(label.into()), ..Target::default() };
    target.find(&screen(sketch), wanted).map_err(|error| error.message)
}

#[test]
fn evenly_spaced_captions_go_with_the_fields_under_them() {
    let form = "FrameLayout focused
 TextView text=Server_address at=0,0,500,50
 EditText editable text=Server_port_9 at=0,60,500,160
 TextView text=Server_port at=0,170,500,220
 EditText editable text=3000 at=0,230,500,330
 TextView text=Volume at=0,400,500,450
 SeekBar at=0,460,500,560";
    assert_eq!(find_on(form, "Server port", Wanted::Field), Ok(4));
    assert_eq!(find_on(form, "Volume", Wanted::Value), Ok(6));
}

#[test]
fn a_covered_label_is_named_and_a_longer_one_does_not_stand_in_for_it() {
    let sheet = "FrameLayout at=0,0,1080,2400
 Button clickable text=Rename at=60,1900,1020,2040
 View clickable desc=Close at=0,0,1080,2400
 Button clickable text=Rename_folder at=0,1600,1080,1800";
    let refusal = find_on(sheet, "Rename", Wanted::Anything).unwrap_err();
    assert!(refusal.starts_with("e1 \"Rename\" is covered by e2 \"Close\"."), "{refusal}");
    assert!(refusal.contains("e3 \"Rename folder\""), "{refusal}");
}

#[test]
fn a_miss_says_when_the_list_can_scroll() {
    let list = "FrameLayout\n ListView scrollable at=0,0,1080,2000\n  TextView text=Ada";
    assert!(find_on(list, "Zoe", Wanted::Anything).unwrap_err().contains("`scroll_to`"));
    assert!(!find_on(SKETCH, "Zoe", Wanted::Anything).unwrap_err().contains("`scroll_to`"));
}

#[test]
fn a_label_in_a_disabled_panel_is_disabled() {
    let screen = screen("LinearLayout clickable disabled\n TextView text=Send\n ListView");
    assert!(!screen.is_enabled(1));
}

#[test]
fn a_link_is_found_by_its_words() {
    let text = "FrameLayout
 CheckBox checkable clickable text=I_accept_the_terms at=0,0,1000,100
  ClickableSpan clickable text=terms at=400,0,600,100
 TextView clickable text=Help at=0,200,1000,300
  ClickableSpan clickable text=Help at=0,200,100,300";
    assert_eq!(["terms", "Help"].map(|label| find_on(text, label, Wanted::Anything)), [Ok(2), Ok(4)]);
}

#[test]
fn a_caption_goes_with_the_field_in_its_own_column_or_line() {
    let form = "FrameLayout at=0,0,1080,2400
 TextView text=First at=0,0,500,50
 TextView text=Last at=540,0,700,50
 TextView text=* at=705,0,730,50
 EditText editable at=0,100,500,200
 EditText editable at=540,100,1040,200
 EditText editable at=300,400,1040,520
 TextView text=City at=0,435,200,485";
    assert_eq!(
        ["First", "Last", "City"].map(|label| find_on(form, label, Wanted::Field)),
        [Ok(4), Ok(5), Ok(6)]
    );
}

#[test]
fn near_does_not_reach_into_another_row() {
    let list = screen(
        "ListView scrollable at=0,0,1080,2000
 LinearLayout
  TextView text=Kitchen
 LinearLayout
  TextView text=Garage
  Button clickable text=Forget",
    );
    let near =
        |row: &str| Target { label: Some("Forget".into()), near: Some(row.into()), ..Target::default() };
    assert_eq!(
        ["Kitchen", "Garage"].map(|row| near(row).find(&list, Wanted::Anything).ok()),
        [None, Some(5)]
    );
}
