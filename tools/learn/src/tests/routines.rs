//! Routines on an app that has changed since they were saved.

use serde_json::{Value, json};
use tapgate_host_api::Traits;
use tapgate_host_api::private::HIDDEN;

use super::sketch::{Learner, PLAIN, Page, Sketch, TAPPABLE};
use crate::dialogs::confirms;
use crate::map::Map;
use crate::moves::Way;
use crate::observer::{Done, Trail};
use crate::routine::Step;
use crate::travel::Traveller;

fn on(screen: &str, tool: &str, arguments: Value) -> Step {
    Step { in_app: Some("app".into()), on_screen: Some(screen.into()), ..Step::new(tool, arguments) }
}

fn replay(app: &mut Sketch, map: &Map, steps: &[Step]) -> Result<(), String> {
    let map = || Ok(Map(map.0.clone()));
    Traveller::new(app).unwrap().replay(steps, map, |_| {}).map_err(|error| error.message)
}

#[test]
fn a_count_may_change_and_a_number_that_names_something_may_not() {
    for (saved, rows, opens, tapped) in [
        ("Inbox (3)", &["Sent", "Inbox (12)"][..], "Inbox", Some("Inbox (12)")),
        ("Inbox (3)", &["Inbox"], "Inbox", Some("Inbox")),
        ("Inbox 3", &["Inbox 4"], "Inbox", Some("Inbox 4")),
        ("3 new messages", &["7 new messages"], "Inbox", Some("7 new messages")),
        ("Photo (1)", &["Photo (2)", "Photo (1)"], "Photo", Some("Photo (1)")),
        ("Photo (1)", &["Photo (2)", "Photo (3)"], "Photo", None),
        ("Room 12", &["Room 14"], "Room 12", None),
        ("Ada, Room 12", &["Ada, Room 14"], "Ada", None),
        ("Send, 20 EUR", &["Send, 500 EUR"], "Send", None),
        ("Senden, 20 €", &["Senden, 500 €"], "Senden", None),
        ("Chats, 3 neue Nachrichten", &["Chats"], "Chats", Some("Chats")),
        ("Pay $5", &["Pay $50"], "Pay", None),
    ] {
        let rows: Vec<(&str, usize)> = rows.iter().map(|row| (*row, 1)).collect();
        let mut app = Sketch::of(vec![Page::titled("Mail").with_rows(&rows), Page::titled(opens)]);
        let steps = [on("Mail", "tap", json!({"label": saved})), on(opens, "screen", json!({}))];
        assert_eq!(replay(&mut app, &Map::default(), &steps).is_ok(), tapped.is_some(), "{saved}");
        assert_eq!(app.done.first().map(String::as_str), tapped);
    }
}

#[test]
fn a_dialog_that_was_dismissed_before_is_dismissed_again_and_never_confirmed() {
    let steps =
        [Step::new("launch_app", json!({"app": "app"})), on("Mail", "tap", json!({"label": "Inbox"}))];
    for ids in [["android:id/button2", "android:id/button1"], ["", ""]] {
        for (answer, again) in [("Später", "Später"), ("Abonnieren", "press_key")] {
            let dialog = |title| Page::dialog(title, &[(ids[0], "Später", 0), (ids[1], "Abonnieren", 0)]);
            let pages =
                vec![Page::titled("Mail").with_rows(&[("Inbox", 0)]), dialog("Premium"), dialog("Anderes")];
            let (mut app, mut learner) = (Sketch::of(pages), Learner::default());
            app.leave_on(&[0, 1]);
            learner.mover.leave(None, Way::Launch);
            learner.walk(&mut app, &[answer]);

            app.leave_on(&[0, 1]);
            assert_eq!(replay(&mut app, &learner.map, &steps), Ok(()));
            assert_eq!(app.done, ["launch_app", again, "Inbox"]);
            app.leave_on(&[0, 2]);
            let stop = replay(&mut app, &learner.map, &steps).unwrap_err();
            assert!(stop.contains("expects \"Mail\"") && stop.contains("the dialog \"Anderes\""), "{stop}");
            assert_eq!(app.done, ["launch_app"]);
        }
    }
}

#[test]
fn a_question_about_the_step_before_is_not_answered() {
    let mut mail = Page::titled("Mail").with_rows(&[("Inbox", 0)]);
    mail.add(0, ("Button", "", "Empty"), [100, 1000, 900, 1150], TAPPABLE, Some(1));
    let question =
        Page::dialog("Sure?", &[("android:id/button2", "No", 0), ("android:id/button1", "Yes", 0)]);
    let (mut app, mut learner) = (Sketch::of(vec![mail, question]), Learner::default());
    learner.walk(&mut app, &["Empty", "No"]);
    for next_screen in [Some("Mail".into()), None] {
        app.leave_on(&[0]);
        let mut steps = ["Empty", "Inbox"].map(|label| on("Mail", "tap", json!({"label": label})));
        steps[1].on_screen = next_screen;
        assert!(replay(&mut app, &learner.map, &steps).unwrap_err().contains("the dialog \"Sure?\""));
        assert_eq!(app.done, ["Empty"]);
    }
}

#[test]
fn an_optional_step_is_taken_only_if_its_dialog_is_there() {
    let dialog = Page::dialog("News", &[("android:id/button1", "OK", 0)]);
    let mut app = Sketch::of(vec![Page::titled("Mail").with_rows(&[("Inbox", 0)]), dialog]);
    let steps = [
        Step { optional: true, ..on("News", "tap", json!({"label": "OK"})) },
        on("Mail", "tap", json!({"label": "Inbox"})),
    ];
    for (stack, done) in [(&[0, 1][..], &["OK", "Inbox"][..]), (&[0], &["Inbox"])] {
        app.leave_on(stack);
        assert_eq!(replay(&mut app, &Map::default(), &steps), Ok(()));
        assert_eq!(app.done, done);
    }
}

#[test]
fn a_like_label_in_view_is_not_tapped_before_the_page_has_been_searched() {
    let mut album = Page::titled("Album");
    let page = album.add(0, ("ScrollView", "", ""), [0, 300, 1000, 1900], Traits::SCROLLABLE, None);
    album.add(page, ("TextView", "", "Photo (2)"), [0, 300, 1000, 450], TAPPABLE, None);
    let mut app = Sketch::of(vec![album]);
    replay(&mut app, &Map::default(), &[on("Album", "tap", json!({"label": "Photo (1)"}))]).unwrap();
    assert_eq!(app.done[0], "swipe");
}

#[test]
fn the_number_of_a_row_is_no_count_of_the_button_in_it() {
    let mut rooms = Page::titled("Rooms");
    let list = rooms.add(0, ("RecyclerView", "", ""), [0, 300, 1000, 900], PLAIN, None);
    let row = rooms.add(list, ("LinearLayout", "", ""), [0, 300, 1000, 450], PLAIN, None);
    rooms.add(row, ("TextView", "", "Room 14"), [0, 300, 500, 450], PLAIN, None);
    rooms.add(row, ("Button", "", "2 guests"), [600, 300, 1000, 450], TAPPABLE, None);
    let mut app = Sketch::of(vec![rooms]);
    let steps = [on("Rooms", "tap", json!({"label": "2 guests", "near": "Room 12"}))];
    assert!(replay(&mut app, &Map::default(), &steps).is_err() && app.done.is_empty());
}

#[test]
fn of_buttons_without_ids_only_the_one_that_declines_is_tapped_again() {
    let stack = [[200, 900, 800, 1000], [200, 1020, 800, 1120], [200, 1140, 800, 1240]];
    let row = [[150, 1150, 350, 1250], [400, 1150, 600, 1250], [650, 1150, 850, 1250]];
    for (places, labels, expected) in [
        (stack, ["Yearly", "Monthly", "Not now"], [true, true, false]),
        (row, ["Not now", "Try", "Buy"], [false, true, true]),
        (row, ["اشترك", "جرّب", "لاحقًا"], [true; 3]),
    ] {
        let mut dialog = Page::dialog("Premium", &[]);
        let buttons = [0, 1, 2].map(|n| dialog.add(0, ("Button", "", labels[n]), places[n], TAPPABLE, None));
        let screen = Sketch::of(vec![dialog]).screen();
        assert_eq!(buttons.map(|button| confirms(&screen, button as usize)), expected, "{labels:?}");
    }
}

#[test]
fn a_check_that_quotes_a_revealed_password_is_told_from_other_checks() {
    let mut form = Page::titled("Sign in");
    for (top, text) in [(400, "Ada"), (600, "swordfish")] {
        form.add(0, ("EditText", "", text), [0, top, 1000, top + 150], Traits::EDITABLE, None);
    }
    let (screen, mut trail) = (Sketch::of(vec![form]).screen(), Trail::default());
    for (typed, secrets) in [("Ada", &[][..]), (HIDDEN, &["swordfish", "Sword"])] {
        let step = Some(on("Sign in", "type_text", json!({"text": typed})));
        trail.actions.push(Done { step, ..Done::default() });
        for quote in ["swordfish", "Sword", "Ada", "Continue"] {
            let check = Step::new("assert", json!({"text": quote}));
            assert_eq!(trail.quotes_secret(&check, &screen), secrets.contains(&quote), "{quote}");
        }
    }
}
