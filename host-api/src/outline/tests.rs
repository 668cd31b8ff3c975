use super::*;
use crate::testing::screen;

#[track_caller]
fn check(sketch: &str, expected: &str) {
    assert_eq!(screen(sketch).outline(Detail::default()), expected.trim());
}

#[test]
fn rows_take_in_their_labels_and_their_switch() {
    check(
        "
FrameLayout
 ImageButton clickable desc=Navigate_up
 TextView text=Network
 RecyclerView scrollable
  LinearLayout clickable
   TextView text=Internet
   TextView text=Home
  LinearLayout clickable
   TextView text=Airplane_mode
   Switch checkable
  LinearLayout clickable desc=Hotspot,_off
   TextView text=Hotspot
   Switch checkable checked clickable id=toggle",
        r#"
app "Network"
e1 button "Navigate up"
e3 list (scrolls)
 e4 "Internet" "Home"
 e7 switch off "Airplane mode"
 e10 "Hotspot, off"
  e12 switch on #toggle"#,
    );
}

#[test]
fn fields_keep_their_name_apart_from_their_text() {
    check(
        "
FrameLayout
 EditText editable focused hint=Name text=Ada
 EditText editable password id=secret text=•••
 Button clickable disabled text=Continue
 View clickable at=0,1200,200,1400",
        r#"
app
e1 field focused "Name" = "Ada"
e2 field password #secret "•••"
e3 button disabled "Continue"
e4 at 42,554"#,
    );
}

#[test]
fn a_button_that_takes_no_taps_is_not_the_title() {
    check(
        "FrameLayout\n ImageButton disabled desc=Back\n TextView text=Inbox",
        "app \"Inbox\"\ne1 button disabled \"Back\"",
    );
}

#[test]
fn a_description_made_of_its_parts_is_shown_once() {
    check(
        "FrameLayout\n View clickable desc=Red_Add_filter\n  TextView text=Red\n  TextView text=Add_filter",
        "app\ne1 \"Red Add filter\"",
    );
}

#[test]
fn a_screen_without_labels_points_to_the_screenshot() {
    assert!(screen("FrameLayout\n SurfaceView").outline(Detail::default()).contains("`screenshot`"));
    let page = screen("FrameLayout\n WebView clickable\n Button clickable text=Next");
    assert!(page.outline(Detail::default()).contains("`screenshot`"));
}

#[test]
fn long_labels_are_cut_unless_asked_for() {
    let screen = screen(&format!("FrameLayout\n TextView text={}end", "a".repeat(LONGEST_LABEL)));
    assert!(screen.outline(Detail::default()).ends_with("a\"…"));
    assert!(screen.line(1, Detail { whole_labels: true, bounds: false }).ends_with("end\""));
}

#[test]
fn an_endless_page_is_cut_with_a_way_to_the_rest() {
    let rows = " TextView text=A_line_of_a_very_long_page at=0,0,9,9\n".repeat(5000);
    let outline = screen(&format!("FrameLayout\n{rows}")).outline(Detail::default());
    assert!(outline.len() < MOST_BYTES + 200 && outline.ends_with("`screen {find}`."));
}

#[test]
fn a_slider_shows_its_value_and_a_field_its_error() {
    check(
        "
FrameLayout
 SeekBar desc=Volume range=0,15,7 state=47%
 EditText editable hint=Email text=ada error=Not_an_address
 View clickable text=Details state=Collapsed
 Switch checkable clickable text=Wi-Fi state=OFF",
        r#"
app
e1 slider "Volume" = 7 (0 to 15)
e2 field "Email" = "ada" error "Not an address"
e3 "Details" state "Collapsed"
e4 switch off "Wi-Fi""#,
    );
}

#[test]
fn containers_fold_away_and_a_picture_with_a_button_does_not() {
    check(
        "
FrameLayout clickable at=0,0,1080,2400
 View clickable at=0,0,400,200
  View clickable at=0,0,400,200
   Button clickable text=Route at=20,20,380,180
 View clickable at=0,1000,1080,1400
  Button clickable text=Like at=0,1000,100,1100",
        "app\ne3 button \"Route\"\ne4 at 230,512\n e5 button \"Like\"",
    );
}

#[test]
fn an_icon_fonts_glyph_is_no_label() {
    check(
        "FrameLayout\n Button clickable id=bell desc=\u{f0f3}\n Button clickable text=Go",
        "app\ne1 button #bell\ne2 button \"Go\"",
    );
}
