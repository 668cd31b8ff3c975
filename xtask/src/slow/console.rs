//! How closely the console's picture follows a phone on the rig, at typical costs, and what a still screen costs.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::mpsc;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::harness::rig::{self, Phone};
use super::harness::{Home, milliseconds};

const FEWEST_FRAMES_A_SECOND: f64 = 10.0;
/// Room for asking the helper again whether anything has changed. One picture is tens of kilobytes.
const MOST_STILL_BYTES: u64 = 2000;

const STRETCH: Duration = Duration::from_secs(10);
/// Longer than the console goes on looking after a change.
const SETTLING: Duration = Duration::from_secs(3);

/// The screens come round more slowly than pictures are taken, so that two in a row differ.
const SCREENS: [&str; 5] = [
    "traces/settings-airplane/01",
    "traces/settings-airplane/02",
    "traces/settings-airplane/03",
    "traces/clock/02",
    "traces/youtube/03",
];
const BETWEEN_CHANGES: Duration = Duration::from_millis(33);

pub fn run() -> Result<()> {
    if rig::shared("rig/rig").is_none() {
        return Ok(());
    }
    rig::enter("console", &["--cost", "typical", "--app-process", &rig::built_helper()?.to_string_lossy()])
}

pub fn inside_rig() -> Result<()> {
    let (home, phone) = (Home::on_rig()?, Phone(1));
    let link = home.run(&["console", "--print"])?;
    let (origin, secret) = link.trim().split_once("/#enter/").context("that is no link")?;
    let mut token = String::new();
    post(origin, "enter", secret, "null")?.read_to_string(&mut token)?;
    let lines = post(origin, "screens", &token, &json!([phone.serial()]).to_string())?.lines();
    let (sender, pictures) = mpsc::channel();
    thread::spawn(move || {
        lines.map_while(Result::ok).filter(|line| line.contains("\"jpeg\"")).try_for_each(|_| sender.send(()))
    });
    let show = |screen: &str| phone.ask(&json!({"op": "show", "screen": screen}));
    pictures.recv_timeout(3 * STRETCH).context("no picture came")?;
    // The rig draws each screen when it is first asked for.
    for screen in SCREENS {
        show(screen)?;
        sleep(Duration::from_secs(1));
    }

    pictures.try_iter().for_each(drop);
    let began = Instant::now();
    for screen in SCREENS.iter().cycle().take_while(|_| began.elapsed() < STRETCH) {
        show(screen)?;
        sleep(BETWEEN_CHANGES);
    }
    let rate = pictures.try_iter().count() as f64 / began.elapsed().as_secs_f64();
    println!("A screen that keeps changing: {rate:.1} pictures a second");

    show(SCREENS[0])?;
    sleep(SETTLING);
    let before = loopback_bytes()?;
    sleep(STRETCH);
    let bytes = loopback_bytes()? - before;
    println!("A still screen: {bytes} bytes between the phone, the host and the page in {STRETCH:?}");

    pictures.try_iter().for_each(drop);
    let began = Instant::now();
    show(SCREENS[1])?;
    pictures.recv_timeout(STRETCH).context("a change after the stillness was not followed")?;
    println!("From a change to its picture: {:.0} ms", milliseconds(began.elapsed()));
    ensure!(rate >= FEWEST_FRAMES_A_SECOND, "that is under {FEWEST_FRAMES_A_SECOND} pictures a second");
    ensure!(bytes <= MOST_STILL_BYTES, "a still screen costs over {MOST_STILL_BYTES} bytes");
    Ok(())
}

/// The body of the answer. HTTP/1.0 has it come as it is, with no chunks.
fn post(origin: &str, path: &str, secret: &str, body: &str) -> Result<BufReader<TcpStream>> {
    let address = origin.trim_start_matches("http://");
    let mut stream = TcpStream::connect(address)?;
    write!(
        stream,
        "POST /api/{path} HTTP/1.0\r\nHost: {address}\r\nOrigin: {origin}\r\nAuthorization: Bearer {secret}\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    )?;
    let mut answer = BufReader::new(stream);
    let head: Vec<String> =
        (&mut answer).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    ensure!(head.first().is_some_and(|status| status.contains(" 200 ")), "the console answered {head:?}");
    Ok(answer)
}

/// The rig has a network of its own.
fn loopback_bytes() -> Result<u64> {
    let devices = std::fs::read_to_string("/proc/net/dev")?;
    let bytes = devices.split_once("lo:").and_then(|(_, counts)| counts.split_whitespace().next());
    Ok(bytes.context("there is no loopback")?.parse()?)
}
