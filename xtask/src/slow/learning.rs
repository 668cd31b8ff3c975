//! What learning adds to an action on the virtual phone, with 5,000 known screens.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::harness::{Home, median, milliseconds};

const SCREENS: usize = 5000;
const MOST_ADDED_MS: f64 = 1.0;

/// Learning is turned on and off in turns, so that a drift in the machine's speed falls on both alike.
const ROUNDS: usize = 5;
const CALLS_A_ROUND: usize = 40;
/// A launch that changes nothing waits a second for a reaction.
const LAUNCHES_A_ROUND: usize = 5;

/// Far shorter than any model takes between two calls.
const PAUSE: Duration = Duration::from_millis(20);

pub fn run() -> Result<()> {
    let home = Home::on_virtual_phone()?;
    std::fs::write(home.exports().join("map.json"), known_screens(SCREENS))?;
    home.run(&["learned", "import", "map.json"])?;
    let mut client = home.client(&[])?;
    client.warm_up("launch_app", &json!({"app": "Settings"}))?;
    client.warm_up("remember", &json!({"note": "A note on this screen"}))?;
    println!("With {SCREENS} known screens, the median in ms:");
    let calls = [
        ("a tap", "tap", json!({"label": "Battery", "observe": "none"}), CALLS_A_ROUND),
        ("showing a screen that has a note", "screen", json!({}), CALLS_A_ROUND),
        (
            "launching an app that introduces itself",
            "launch_app",
            json!({"app": "Settings"}),
            LAUNCHES_A_ROUND,
        ),
    ];
    let mut missed = Vec::new();
    for (name, tool, arguments, count) in calls {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (switch, times) in ["off", "on"].into_iter().zip(&mut times) {
                home.run(&["pack", "observe", "learn", switch])?;
                for _ in 0..count {
                    std::thread::sleep(PAUSE);
                    times.push(client.time(tool, &arguments)?);
                }
            }
        }
        let [without, with] = times.map(|times| milliseconds(median(&times)));
        println!("{name}: {without:.2} without learning, {with:.2} with it");
        missed.extend((with - without >= MOST_ADDED_MS).then_some(name));
    }
    ensure!(missed.is_empty(), "learning adds more than {MOST_ADDED_MS} ms to {}", missed.join(", and to "));
    Ok(())
}

/// All in the app that is tapped, each with a signature of ordinary size and an edge to the next.
pub fn known_screens(count: usize) -> String {
    let hashes: Vec<usize> = (10..22).map(|number| number * 1000).collect();
    let parts = vec![&hashes; tapgate_recognition::PARTS.len()];
    let screens = (0..count).map(|number| {
        format!(
            r#"{{"id":"{number:012x}","last_seen":0,"edges":[{{"to":"{:012x}","tap":{{"label":1,"rest":1}},"failures":0}}],
            "signature":{{"app":"dev.tapgate.settings","kind":{number},"title":"Page {number}","layout":{hashes:?},"heading":{},"steady":{parts:?}}}}}"#,
            number + 1,
            number as u16
        )
    });
    format!(r#"{{"screens":[{}]}}"#, screens.collect::<Vec<_>>().join(","))
}
