use std::time::Duration;

use embedded_graphics::prelude::Point;

use super::{App, Event, Model, Node, key, motion};

fn showing(app: App) -> Model {
    let mut model = Model::default();
    model.ui.app = app;
    model
}

fn find(model: &Model, label: &str) -> Option<Node> {
    let mut nodes = model.ui.active_window()?.nodes.into_iter();
    nodes.find(|Node { view, .. }| [view.hint(), &view.text, &view.description].contains(&label))
}

#[track_caller]
fn tap(model: &mut Model, label: &str) {
    let at = find(model, label).unwrap().visible.center();
    model.stroke(at, at, Duration::ZERO);
    assert_eq!(model.take_events().pop(), Some(Event::Tap { x: at.x, y: at.y, hit: Some(label.into()) }));
}

fn swipe_up(model: &mut Model, distance: i32) {
    model.stroke(Point::new(500, 2200), Point::new(500, 2200 - distance), Duration::from_millis(300));
}

#[test]
fn taps_lead_to_a_switch_and_back() {
    let mut model = Model::default();
    for label in ["Settings", "Network & internet", "Wi-Fi", "Navigate up", "Bluetooth"] {
        tap(&mut model, label);
    }
    assert_eq!((model.ui.switches["Wi-Fi"], model.ui.switches["Bluetooth"]), (false, true));
    model.key(key::BACK, 0);
    assert_eq!(model.ui.package(), "dev.tapgate.launcher");
}

#[test]
fn the_list_clips_its_rows_and_stops_at_its_end() {
    let mut model = showing(App::Settings);
    swipe_up(&mut model, 60);
    let first = find(&model, "Network & internet").unwrap();
    assert!(first.visible.size.height < first.view.bounds.size.height);
    assert!(find(&model, "Dark theme").is_none());
    (0..3).for_each(|_| swipe_up(&mut model, 1800));
    let end = model.ui.task().scroll;
    swipe_up(&mut model, 1800);
    assert_eq!(model.ui.task().scroll, end);
    tap(&mut model, "About phone");
    assert!(find(&model, "Android version").is_some());
}

#[test]
fn the_form_needs_a_name() {
    let mut model = showing(App::SignIn);
    tap(&mut model, "Continue");
    tap(&mut model, "Name");
    model.type_text("Ada");
    tap(&mut model, "Continue");
    assert!(find(&model, "Welcome, Ada").is_some());
}

#[test]
fn a_field_is_edited_at_its_cursor() {
    let mut model = showing(App::Notes);
    tap(&mut model, "Search");
    model.set_text("🙂你b", 3);
    model.key(key::DEL, 0);
    model.type_text("a");
    model.key(key::MOVE_END, 0);
    model.type_text("c");
    assert_eq!(model.ui.text_of("search"), "🙂abc");
    model.key(key::A, key::CTRL_ON);
    model.type_text("d");
    assert_eq!(model.ui.text_of("search"), "d");
}

#[test]
fn enter_adds_a_note_that_outlives_the_app() {
    let mut model = showing(App::Notes);
    tap(&mut model, "New note");
    model.type_text("milk");
    model.key(key::ENTER, 0);
    assert_eq!(model.ui.recent_toasts(), ["Note added"]);
    model.type_text("unsaved");
    model.stop("dev.tapgate.notes");
    assert_eq!((&model.ui.notes[..], model.ui.text_of("note")), (&["milk".to_owned()][..], ""));
}

#[test]
fn a_sleeping_phone_ignores_input_and_a_locked_one_hides_its_app() {
    let mut model = showing(App::Settings);
    (model.ui.awake, model.ui.locked) = (false, true);
    swipe_up(&mut model, 1000);
    model.key(key::HOME, 0);
    model.type_text("a");
    assert_eq!(model.take_events(), []);
    model.key(key::WAKEUP, 0);
    model.key(key::HOME, 0);
    assert_eq!(model.ui.package(), "com.android.systemui");
    swipe_up(&mut model, 1000);
    assert_eq!(model.ui.package(), "dev.tapgate.settings");
}

#[test]
fn motions_must_fit_the_fingers_that_are_down() {
    let mut model = Model::default();
    let at = Point::new(5, 5);
    assert!(!model.motion(Duration::ZERO, motion::UP, &[(0, at)]));
    assert!(model.motion(Duration::ZERO, motion::DOWN, &[(0, at)]));
    assert!(!model.motion(Duration::ZERO, motion::UP, &[(0, at), (1, at)]));
}

#[test]
fn events_are_bounded() {
    let mut model = Model::default();
    (0..1500).for_each(|_| model.key(key::BACK, 0));
    assert_eq!(model.take_events().len(), 1000);
}
