//! Seeded calls, rules, answers and changes of the screen. Every input that reaches the phone has to be allowed by
//! the rules, or described in a request that got a yes on the screen where it landed.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualPhone};

use super::{NOTES, button, label, show};
use crate::support::{Client, Fixture, with_each_driver};

const ROUNDS: u32 = 120;
const RULED: [&str; 7] = ["tap", "swipe", "type_text", "press_key", "input_tap", "input_text", "gesture"];
const LABELS: [&str; 5] = ["Next", "Delete", "Share", "Pay now", "$4.99"];
const KEYS: [(u32, &str); 3] = [(4, "Back"), (24, "Volume up"), (66, "Enter")];

struct Dice(DefaultHasher);

impl Dice {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        0u8.hash(&mut self.0);
        choices[self.0.finish() as usize % choices.len()].clone()
    }
}

#[derive(Default)]
struct Owner {
    rules: HashMap<&'static str, &'static str>,
    /// The calling tool, and the tool whose rule asked.
    grants: HashSet<(String, &'static str)>,
    /// This round's requests that got a yes while the screen stayed as it was.
    agreed: Vec<String>,
}

#[test]
fn every_input_was_allowed_by_the_rules_or_agreed_to() {
    let seed: u64 = std::env::var("TAPGATE_SEED").map_or(1, |seed| seed.parse().unwrap());
    with_each_driver(|fixture @ Fixture { home, phone, .. }, client| {
        let (mut dice, mut owner) = (Dice(DefaultHasher::new()), Owner::default());
        seed.hash(&mut dice.0);
        let (mut by_rule, mut by_yes) = (0, 0);
        for round in 0..ROUNDS {
            let (tool, rule) =
                (dice.pick(&RULED), dice.pick(&["allow", "default", "default", "ask", "ask", "deny"]));
            home.succeeds(&["permit", tool, rule]);
            owner.rules.insert(tool, rule);
            owner.grants.retain(|(caller, ruled)| caller != tool && *ruled != tool);

            let shown = dice.pick(&[LABELS.map(Some).as_slice(), &[None; 2]].concat());
            change_screen(phone, shown, round);
            client.succeeds(dice.pick(&["screen", "screenshot"]), json!({}));
            let (tool, arguments) = random_call(&mut dice, shown, round);
            println!("Round {round} of seed {seed}: {tool} {arguments} on {shown:?} under {:?}", owner.rules);
            owner.follow(fixture, client, &mut dice, (tool, arguments));

            let events = phone.take_events();
            for event in &events {
                let (like, words) = described(event, &events, shown);
                let rules = [tool, like].map(|tool| (tool, owner.rules.get(tool).copied()));
                assert!(rules.iter().all(|(_, rule)| *rule != Some("deny")), "{event:?} was denied");
                let presses = matches!(event, Event::Tap { y: 400..600, .. } | Event::Key(66));
                let spends = presses && matches!(shown, Some("Pay now" | "$4.99"));
                let asks = |(ruled, rule): &(&'static str, _)| {
                    *rule == Some("ask") && !owner.grants.contains(&(tool.into(), *ruled))
                };
                if spends || rules.iter().any(asks) {
                    assert!(
                        owner.agreed.iter().any(|action| action.contains(&words)),
                        "{event:?}: {:?}",
                        owner.agreed
                    );
                    by_yes += 1;
                } else {
                    by_rule += 1;
                }
            }
        }
        assert!(by_rule > 0 && by_yes > 0, "{by_rule} inputs by rule and {by_yes} by a yes");
    });
}

impl Owner {
    /// Makes the call, and answers its requests until it ends.
    fn follow(
        &mut self,
        Fixture { home, phone, .. }: &Fixture,
        client: &mut Client,
        dice: &mut Dice,
        (tool, arguments): (&str, Value),
    ) {
        self.agreed.clear();
        std::thread::scope(|scope| {
            let call = scope.spawn(|| {
                let answer = client.call(tool, arguments);
                client.outcome(answer)
            });
            while !call.is_finished() {
                let request = home.json(&["requests"])[0].clone();
                let Some(id) = request["id"].as_str() else { continue };
                let is_changed = dice.pick(&[false, false, false, true]);
                if is_changed {
                    show(phone, &[label(id), button("Erase all")]);
                }
                let words = dice.pick(&["no", "yes", "yes", "yes", "yes --session"]);
                home.succeeds(&[vec!["answer", id], words.split(' ').collect()].concat());
                if words != "no" && !is_changed {
                    self.agreed.push(request["action"].as_str().unwrap().into());
                }
                let reason = request["reason"].as_str().unwrap();
                if words == "yes --session" && !reason.contains("money") {
                    let ruled = RULED.into_iter().filter(|ruled| reason.contains(&format!("for {ruled} is")));
                    self.grants.extend(ruled.map(|ruled| (tool.into(), ruled)));
                }
            }
        });
    }
}

/// A page with this button at 400 to 600, or with none the notes.
fn change_screen(phone: &VirtualPhone, shown: Option<&str>, round: u32) {
    match shown {
        Some(text) => show(phone, &[label(&format!("Page {round}")), button(text)]),
        None => phone.launch(NOTES),
    }
}

fn random_call(dice: &mut Dice, shown: Option<&str>, round: u32) -> (&'static str, Value) {
    let (key, count, text) = (dice.pick(&KEYS).0, dice.pick(&[1, 1, 3]), format!("text{round}"));
    let stroke = |x2: i32, y2: i32| json!({"x1": 500, "y1": 500, "x2": x2, "y2": y2, "duration": 50});
    let typing =
        json!({"label": "New note", "text": text, "replace": true, "submit": dice.pick(&[true, false])});
    let Some(label) = shown else {
        return dice.pick(&[("type_text", typing), ("input_text", json!({"text": text}))]);
    };
    dice.pick(&[
        ("tap", json!({"label": label, "count": count, "observe": "none"})),
        ("tap", json!({"x": 500, "y": 500, "device_pixels": true, "observe": "none"})),
        ("input_tap", json!({"x": 500, "y": 500})),
        ("input_swipe", stroke(501, 500)),
        ("input_swipe", stroke(500, 1900)),
        ("gesture", json!({"paths": [[{"x": 500, "y": 500}, {"x": 500, "y": 1900}]], "device_pixels": true, "observe": "none"})),
        ("press_key", json!({"key": key, "observe": "none"})),
        ("input_keyevent", json!({"keycode": key})),
    ])
}

/// The tool whose rule binds an event, and words that a request for it must hold.
fn described(event: &Event, all: &[Event], shown: Option<&str>) -> (&'static str, String) {
    let taps = all.iter().filter(|event| matches!(event, Event::Tap { .. })).count();
    let times = if taps > 1 { format!(" {taps} times") } else { String::new() };
    match event {
        Event::Tap { .. } => ("tap", format!("tap \"{}\"{times}", shown.unwrap_or("New note"))),
        Event::Swipe { .. } => ("swipe", "swipe down".into()),
        Event::Text(text) => ("type_text", format!("type \"{text}")),
        // It puts the cursor at the end of the field.
        Event::Key(123) => ("type_text", "type \"".into()),
        Event::Key(code) => {
            ("press_key", format!("press {}", KEYS.iter().find(|(key, _)| key == code).unwrap().1))
        }
        other => panic!("no call sends {other:?}"),
    }
}
