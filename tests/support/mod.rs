//! What the tests share: a home of their own, a virtual phone and a bare MCP client.

mod client;
mod home;
mod pack_cache;

use std::time::{Duration, Instant};

use tapgate_virtual_phone::{VirtualPhone, VirtualServer};

pub use client::{Client, Era};
pub use home::Home;

/// The serial of a [`Fixture`]'s phone.
pub const SERIAL: &str = "virtual-1";

/// Only a test that has failed waits this long, however busy the machine.
const PATIENCE: Duration = Duration::from_secs(90);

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
