//! What learning adds to an action on the virtual phone, with 5,000 known screens.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::{command, run as run_command, target};

const SCREENS: usize = 5000;
const MOST_ADDED_MS: f64 = 1.0;

/// Learning is turned on and off in turns, so that a drift in the machine's speed falls on both alike.
const ROUNDS: usize = 5;
const CALLS_A_ROUND: usize = 40;

/// Far shorter than any model takes between two calls.
const PAUSE: Duration = Duration::from_millis(20);

const TAP: &str = r#""tap","arguments":{"label":"Battery","observe":"none"}"#;
const LOOK: &str = r#""screen","arguments":{}"#;

struct Client {
    process: Child,
    answers: BufReader<ChildStdout>,
}

pub fn run() -> Result<()> {
    let home = target().join("learning-benchmark");
    std::fs::create_dir_all(&home)?;
    let program = std::env::var_os("TAPGATE").map_or(target().join("release/tapgate"), PathBuf::from);
    let tapgate = |arguments: &[&str]| {
        let mut tapgate = command(&program);
        tapgate.arg("--virtual").args(arguments).env("TAPGATE_HOME", &home).stdout(Stdio::null());
        tapgate
    };
    let map = home.join("map.json");
    std::fs::write(&map, known_screens())?;
    let outcome = run_command(tapgate(&["learned", "import"]).arg(&map)).and_then(|()| measure(tapgate));
    run_command(&mut tapgate(&["stop"]))?;
    std::fs::remove_dir_all(&home)?;
    outcome
}

fn measure(tapgate: impl Fn(&[&str]) -> Command) -> Result<()> {
    let mut client = Client::start(&mut tapgate(&["stdio"]))?;
    client.call(r#""launch_app","arguments":{"app":"Settings"}"#)?;
    client.call(r#""remember","arguments":{"note":"A note on this screen"}"#)?;
    println!("\nWith {SCREENS} known screens, the median in ms:");
    for (name, call) in [("a tap", TAP), ("showing a screen that has a note", LOOK)] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (switch, times) in ["off", "on"].into_iter().zip(&mut times) {
                run_command(&mut tapgate(&["pack", "observe", "learn", switch]))?;
                for _ in 0..CALLS_A_ROUND {
                    std::thread::sleep(PAUSE);
                    times.push(client.call(call)?);
                }
            }
        }
        let [without, with] = times.map(|mut times| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        });
        println!("{name}: {without:.2} without learning, {with:.2} with it");
        ensure!(with - without < MOST_ADDED_MS, "learning adds more than {MOST_ADDED_MS} ms to {name}");
    }
    Ok(())
}

/// All in the app that is tapped, each with a full signature and an edge to the next.
fn known_screens() -> String {
    let hashes: Vec<usize> = (0..48).map(|number| number * 1000).collect();
    let screens = (0..SCREENS).map(|number| {
        format!(
            r#"{{"id":"{number:012x}","last_seen":0,"edges":[{{"to":"{:012x}","tap":{{"label":1,"rest":1}},"failures":0}}],
            "signature":{{"app":"dev.tapgate.settings","kind":{number},"title":"Page {number}","layout":{hashes:?},"labels":{hashes:?}}}}}"#,
            number + 1
        )
    });
    format!(r#"{{"screens":[{}]}}"#, screens.collect::<Vec<_>>().join(","))
}

impl Client {
    fn start(command: &mut Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no stdout")?);
        let mut client = Self { process, answers };
        client.ask("initialize", r#""protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"benchmark","version":"1"}"#)?;
        client.send(r#""method":"notifications/initialized""#)?;
        Ok(client)
    }

    fn call(&mut self, call: &str) -> Result<Duration> {
        let began = Instant::now();
        self.ask("tools/call", &format!(r#""name":{call}"#)).map(|()| began.elapsed())
    }

    fn ask(&mut self, method: &str, parameters: &str) -> Result<()> {
        self.send(&format!(r#""id":1,"method":"{method}","params":{{{parameters}}}"#))?;
        let mut answer = String::new();
        while !answer.contains(r#""id":1"#) {
            answer.clear();
            ensure!(self.answers.read_line(&mut answer)? > 0, "tapgate ended");
        }
        ensure!(answer.contains(r#""result""#) && !answer.contains(r#""isError":true"#), "{answer}");
        Ok(())
    }

    fn send(&mut self, members: &str) -> Result<()> {
        let line = format!("{{\"jsonrpc\":\"2.0\",{members}}}\n");
        Ok(self.process.stdin.as_mut().context("no stdin")?.write_all(line.as_bytes())?)
    }
}
