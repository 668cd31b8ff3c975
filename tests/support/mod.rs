//! What the tests share: a home of their own, a virtual phone and a bare MCP client.

mod client;
mod disk;
mod evidence;
mod home;
pub mod http;
pub mod official;
mod owner;
mod pack_cache;
mod picture;
#[cfg(target_os = "linux")]
pub mod rig;

use std::time::{Duration, Instant};

use tapgate_virtual_phone::{VirtualPhone, VirtualServer};

pub use client::{Client, Era, ToolResult};
pub use disk::SmallDisk;
pub use evidence::link_in;
pub use home::{Home, Output, PROGRAM};

/// The serial of a [`Fixture`]'s phone.
pub const SERIAL: &str = "virtual-1";

/// The values of `driver` in the config.
pub const DRIVERS: [&str; 2] = ["helper", "shell"];

/// Only a test that has failed waits this long, however busy the machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A new home, and an adb server of its own with one phone.
pub struct Fixture {
    // First, so that the host stops before its adb server does.
    pub home: Home,
    pub server: VirtualServer,
    pub phone: VirtualPhone,
}

impl Fixture {
    /// Writes are off, as on any new home.
    pub fn new() -> Self {
        let server = VirtualServer::start().unwrap();
        Self { home: Home::new(server.address()), phone: server.attach(SERIAL), server }
    }

    pub fn writable() -> Self {
        let fixture = Self::new();
        fixture.home.succeeds(&["writes", "on"]);
        fixture
    }
}

/// Runs a test once for each driver, with writes on.
pub fn with_each_driver(test: impl Fn(&Fixture, &mut Client)) {
    for driver in DRIVERS {
        println!("With the {driver} driver:");
        let fixture = Fixture::writable();
        fixture.home.configure_quietly(&format!("driver = \"{driver}\""));
        test(&fixture, &mut fixture.home.client());
        // A silent fallback would test one driver twice.
        assert_eq!(fixture.home.json(&["devices"])[0]["driver"]["name"], driver);
    }
}

/// The ref on the first line of an outline that has this label.
#[track_caller]
pub fn ref_of(outline: &str, label: &str) -> String {
    let is_ref = |word: &&str| word.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok());
    let lines = outline.lines().filter(|line| line.contains(&format!("\"{label}\"")));
    let found = lines.flat_map(str::split_whitespace).find(is_ref);
    found.unwrap_or_else(|| panic!("no element is labelled {label:?} in:\n{outline}")).into()
}

/// Waits for something that happens in the background.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
