//! The library's benchmarks: a large transfer against adb's own, and searching while other calls run.

use std::fs;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::harness::{Home, joined, median, percentile, rig};
use super::list_misses;

const TRANSFER_BYTES: u64 = 200_000_000;
const TRANSFERS: usize = 5;
const MOST_TIMES_ADB: f64 = 1.2;
const MOST_EXTRA_KILOBYTES: u64 = 50_000;

const IMPORTS: usize = 20;
const FILES_PER_IMPORT: usize = 1000;
const SEARCHES: usize = 50;
/// For a search, and for any other call while searches run.
const SLOWEST: Duration = Duration::from_millis(20);
const QUERIES: [&str; 8] =
    ["", "settings", "s", "word1", "word7 word9", "设置", "word4999 settings", "absent"];

pub fn run() -> Result<()> {
    list_misses([("search", search()), ("transfer", rig::enter("transfer", &[]))])
}

/// The part that runs inside the rig.
pub fn transfer() -> Result<()> {
    let home = Home::on_rig()?;
    let source = home.exports().join("large.bin");
    std::io::copy(
        &mut fs::File::open("/dev/urandom")?.take(TRANSFER_BYTES),
        &mut fs::File::create(&source)?,
    )?;
    fs::write(home.exports().join("small.bin"), "small")?;
    home.run(&["permit", "push_file", "allow"])?;
    let mut client = home.client(&[])?.with_progress();
    client.warm_up("push_file", &json!({"path": "small.bin"}))?;
    let host = home.host()?;
    let before = host.kilobytes()?;

    let (mut by_adb, mut pushes) = (Vec::new(), Vec::new());
    let clear = || rig::adb(&["shell", "rm", "/sdcard/Download/large.bin"]);
    for round in 1..=TRANSFERS {
        let began = Instant::now();
        rig::adb(&["push", &source.to_string_lossy(), "/sdcard/Download/large.bin"])?;
        by_adb.push(began.elapsed());
        clear()?;
        pushes.push(client.time("push_file", &json!({"path": "large.bin"}))?);
        if round < TRANSFERS {
            clear()?;
        }
    }
    let pull = client.time("pull_file", &json!({"path": "Download/large.bin"}))?;
    let extra = host.peak_kilobytes()?.saturating_sub(before);
    let (by_adb, push) = (median(&by_adb), median(&pushes));
    let times = push.div_duration_f64(by_adb);
    println!("200 MB: push_file {push:.0?}, adb push {by_adb:.0?} ({times:.2}x), pull_file {pull:.0?}");
    println!("{extra} KB of extra memory, {} reports of progress", client.reports);
    ensure!(
        times <= MOST_TIMES_ADB && extra < MOST_EXTRA_KILOBYTES && client.reports > 0,
        "a transfer missed its bar"
    );
    Ok(())
}

fn search() -> Result<()> {
    let home = Home::on_virtual_phone()?;
    let folder = home.exports();
    for import in 0..IMPORTS {
        for file in 0..FILES_PER_IMPORT {
            fs::write(
                folder.join(format!("screen-{file}.txt")),
                screen_text(import * FILES_PER_IMPORT + file),
            )?;
        }
        home.run(&["library", "import", &folder.to_string_lossy()])?;
    }
    print!("{}", home.run(&["library", "usage"])?);
    let (mut searcher, mut other) = (home.client(&[])?.with_progress(), home.client(&[])?.with_progress());
    searcher.warm_up("search_library", &json!({}))?;
    other.warm_up("screen", &json!({}))?;
    let mut look = || other.time("screen", &json!({}));
    let alone = (0..SEARCHES).map(|_| look()).collect::<Result<Vec<_>>>()?;
    let is_done = AtomicBool::new(false);
    let (searches, beside) = std::thread::scope(|scope| {
        let reading = scope.spawn(|| {
            let calls = std::iter::repeat_with(look);
            calls.take_while(|_| !is_done.load(Ordering::Relaxed)).collect::<Result<Vec<_>>>()
        });
        let searches = QUERIES.map(|query| {
            let arguments = json!({"query": query});
            (0..SEARCHES).map(|_| searcher.time("search_library", &arguments)).collect::<Result<Vec<_>>>()
        });
        is_done.store(true, Ordering::Relaxed);
        (searches, joined(reading))
    });
    let mut slowest = percentile(&beside?, 95);
    println!("screen, 95th percentile: {:.1?} alone, {slowest:.1?} beside searches", percentile(&alone, 95));
    for (query, times) in QUERIES.into_iter().zip(searches) {
        let time = percentile(&times?, 95);
        println!("search_library {query:?}, 95th percentile: {time:.1?}");
        slowest = slowest.max(time);
    }
    ensure!(slowest < SLOWEST, "a search, or a call beside one, took {slowest:.1?}");
    Ok(())
}

/// About as much text as a screen has: words that every screen shares, and 60 from 5,000, the first ones commonest.
fn screen_text(seed: usize) -> String {
    let words = (0..60).map(|place| {
        let even = (seed * 60 + place).wrapping_mul(2_654_435_761) % 10_007;
        format!(" word{}", 5000_f64.powf(even as f64 / 10_007.0) as u32)
    });
    format!("Settings search 网络设置 蓝牙{}", words.collect::<String>())
}
