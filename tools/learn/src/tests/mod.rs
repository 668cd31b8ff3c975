//! Recognition, the map and replay, on a simulated app.

mod evidence;
mod routines;
mod simulation;
mod sketch;

use std::collections::BTreeMap;

use serde_json::json;
use tapgate_host_api::host::hardware::Metrics;
use tapgate_recognition::{FITTED, Signature};

use crate::control::{Name, Trace};
use crate::guide::Probe;
use crate::map::{Edge, Map, Place};
use crate::notes::{Note, part_shared_ids};
use crate::routine::{Routine, Step};
use crate::travel::{Journey, Traveller};
use simulation::{App, Change, Random, Row};

const REPLAYS: u64 = 1500;

fn edge(tap: Option<Trace>, to: &str) -> Edge {
    Edge { to: to.into(), tap, ..Edge::default() }
}

/// Walks the app's path once, as the observer would see it.
fn learn(app: &mut App) -> (Map, String, Vec<Step>) {
    let (mut map, mut steps) = (Map::default(), Vec::new());
    let mut place = Place::new(Signature::of(&app.screen()).unwrap());
    for label in app.path.clone() {
        let mut traveller = Traveller::new(app).unwrap();
        let name = Name { label: Some(label), ..Name::default() };
        let node = traveller.seek("", |screen| name.find(screen)).unwrap().unwrap();
        let element = traveller.screen.element_of(node).unwrap();
        let (tap, name) =
            (Trace::of(&traveller.screen, element), Name::of(&traveller.screen, element).unwrap());
        let (in_app, on_screen) = (Some(place.signature.app.clone()), place.signature.title.clone());
        steps.push(Step { in_app, on_screen, ..Step::new("tap", json!(name)) });
        traveller.act("tap", json!({"ref": traveller.reference(node)})).unwrap();
        let next = Place::new(traveller.signature.unwrap());
        place.learn(edge(Some(tap), &next.id));
        map.0.insert(place.id.clone(), std::mem::replace(&mut place, next));
    }
    let goal = place.id.clone();
    map.0.insert(goal.clone(), place);
    (map, goal, steps)
}

#[test]
fn replays_against_changed_screens_never_tap_wrongly_and_finish_when_they_can() {
    for way in ["go_to", "run_routine"] {
        let (mut possible, mut finished, mut wrong) = (0, 0, 0);
        for seed in 0..REPLAYS {
            let mut random = Random(seed);
            let mut app = App::new(&mut random);
            let (map, goal, steps) = learn(&mut app);
            app.restart(&mut random);
            for _ in 0..=random.below(2) {
                app.change(Change::ALL[random.below(Change::ALL.len())], &mut random);
            }
            let mut traveller = Traveller::new(&mut app).unwrap();
            let finished_it = match way {
                "go_to" => traveller.go(&map, &[&map.0[&goal]]).is_ok_and(|end| end == Journey::Arrived),
                _ => traveller.replay(&steps, || Ok(Map::default()), |_| {}).is_ok(),
            };
            assert!(!finished_it || app.is_at_end(), "seed {seed}: {way} claimed to have finished");
            possible += u32::from(app.can_finish);
            finished += u32::from(app.can_finish && finished_it);
            wrong += app.wrong_taps;
        }
        println!(
            "{way}: {REPLAYS} replays, {wrong} wrong taps, {finished} of {possible} possible ones finished"
        );
        assert_eq!(wrong, 0);
        assert!(finished * 10 >= possible * 9 && possible > 500);
    }
}

#[test]
fn other_rows_are_the_same_screen_and_another_title_is_not() {
    let mut app = App::new(&mut Random(1));
    let first = Signature::of(&app.screen()).unwrap();
    app.pages[0].title += " (3)";
    app.pages[0].rows = vec![Row::leading_nowhere("Something else".into())];
    assert!(first.fits(&Signature::of(&app.screen()).unwrap()));
    app.pages[0].title = "Elsewhere".into();
    assert!(!first.fits(&Signature::of(&app.screen()).unwrap()));
    app.pages[0].title = "null".into();
    assert_eq!(Signature::of(&app.screen()).unwrap().title, None);
}

#[test]
fn a_screen_learns_which_of_its_parts_are_content() {
    let mut app = App::new(&mut Random(1));
    let mut showing = |rows: [&str; 3]| {
        app.pages[0].rows = rows.map(|row| Row::leading_nowhere(row.into())).into();
        Signature::of(&app.screen()).unwrap()
    };
    let (mut known, emptier) = (showing(["Ada", "Grace", "Alan"]), showing(["Ada", "Ada", "Ada"]));
    let at_first = FITTED.likeness(&known, &emptier).unwrap();
    known.learn(&showing(["Ada", "Edsger", "Barbara"]));
    assert!(FITTED.likeness(&known, &emptier).unwrap() > at_first);
}

#[test]
fn a_failing_edge_is_avoided_then_dropped_and_can_be_relearned() {
    let (mut map, goal, _) = learn(&mut App::new(&mut Random(2)));
    let last =
        map.0.values().find(|place| place.edges.iter().any(|edge| edge.to == goal)).unwrap().id.clone();
    let (tap, other) =
        (map.0[&last].edges[0].tap, serde_json::from_value(json!({"label": 1, "rest": 1})).unwrap());
    let mut after = |edit: &dyn Fn(&mut Place)| {
        edit(map.0.get_mut(&last).unwrap());
        map.route(&map.0[&last], &[&map.0[&goal]]).map(|route| route[0].1.tap)
    };
    after(&|place| place.learn(edge(other, &goal)));
    assert_eq!(after(&|place| place.demote(other.unwrap())), Some(tap));
    assert_eq!(after(&|place| (0..3).for_each(|_| place.demote(tap.unwrap()))), Some(other));
    assert_eq!(after(&|place| (0..2).for_each(|_| place.demote(other.unwrap()))), None);
    assert_eq!(after(&|place| place.learn(edge(tap, &goal))), Some(tap));
}

#[test]
fn old_notes_that_share_an_id_are_parted_and_none_is_lost() {
    let stored = [("a.b", "1234"), ("c.d", "1234"), ("e.f", "5678")].map(|(app, id)| {
        (format!("annotate/{app}/{id}"), Note { text: "Slow".into(), app: Some(app.into()), screen: None })
    });
    let [(old, None), (new, Some(_))] = &part_shared_ids(&stored)[..] else { panic!() };
    assert!(old == "annotate/c.d/1234" && new.starts_with("annotate/c.d/") && new != old);
}

#[test]
fn a_value_is_never_taken_for_a_parameter() {
    let step = Step::new("type_text", json!({"text": "{a} {{b} {b} { }"}));
    let routine = Routine { name: "x".into(), parameters: vec!["a".into(), "b".into()], steps: vec![step] };
    let arguments = BTreeMap::from([("a".into(), "{b}".into()), ("b".into(), "2".into())]);
    assert_eq!(routine.filled(&arguments).unwrap()[0].text("text"), Some("{b} {b} 2 { }"));
}

#[test]
fn the_guide_fits_the_device() {
    let guide = |name: &str, value: &str, density: u32| {
        let (properties, metrics) =
            ([(name.into(), value.into())].into(), Metrics { width: 1080, height: 1920, density });
        Probe { properties, metrics, navigation_mode: None, has_helper: false, apps: Vec::new() }.describe()
    };
    assert!(guide("ro.build.characteristics", "nosdcard,tv", 320).contains("dpad_center"));
    let chinese = guide("persist.sys.locale", "zh-CN", 420);
    assert!(chinese.starts_with("A phone") && chinese.contains("设置") && !chinese.contains("dpad"));
    assert!(guide("persist.sys.locale", "en-US", 240).starts_with("A tablet"));
}
