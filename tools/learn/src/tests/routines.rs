//! Routines on an app that has changed since they were saved.

use serde_json::{Value, json};

use super::sketch::{Learner, Page, Sketch, TAPPABLE};
use crate::map::Map;
use crate::moves::Way;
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
    app.leave_on(&[0]);
    let steps = ["Empty", "Inbox"].map(|label| on("Mail", "tap", json!({"label": label})));
    assert!(replay(&mut app, &learner.map, &steps).unwrap_err().contains("the dialog \"Sure?\""));
    assert_eq!(app.done, ["Empty"]);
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
