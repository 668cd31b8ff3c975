//! The production drivers against the virtual phone, through the adb server protocol.

#![expect(clippy::unwrap_used, reason = "the helpers here only ever run inside tests")]

#[path = "contract/both.rs"]
mod both;
#[path = "contract/helper.rs"]
mod helper;
#[path = "contract/playground.rs"]
mod playground;
#[path = "contract/server.rs"]
mod server;
#[path = "contract/services.rs"]
mod services;

use std::sync::Arc;
use std::time::Duration;

use tapgate_android::{
    Apps, Driver, DriverChoice, DriverSettings, Input, Node, Point, Server, Tree, open_driver,
};
use tapgate_virtual_phone::{Event, VirtualPhone, VirtualServer};

const SERIAL: &str = "virtual-1";
const LAUNCHER: &str = "dev.tapgate.launcher";
const SETTINGS: &str = "dev.tapgate.settings";
const SIGN_IN: &str = "dev.tapgate.signin";
const NOTES: &str = "dev.tapgate.notes";

/// Longer than any test takes, so that it only ends one that has failed.
const PATIENCE: Duration = Duration::from_secs(60);

/// One phone on a server of its own, and a driver for it.
struct Bench {
    driver: Arc<dyn Driver>,
    apps: Apps,
    phone: VirtualPhone,
    server: VirtualServer,
}

impl Bench {
    async fn new(choice: DriverChoice) -> Self {
        Self::with(DriverSettings { choice, helper_idle: 2 * PATIENCE }).await
    }

    async fn with(settings: DriverSettings) -> Self {
        let server = VirtualServer::start().unwrap();
        let phone = server.attach(SERIAL);
        let transport = client(&server).transport(SERIAL);
        let identity = transport.identify().await.unwrap();
        let apps = Apps::new(transport.clone(), &identity);
        Self { driver: open_driver(transport, &identity, settings), apps, phone, server }
    }

    async fn tree(&self) -> Tree {
        self.driver.tree().await.unwrap()
    }

    /// By its text, its description or its short id.
    async fn find(&self, name: &str) -> Option<Node> {
        let id = format!(":id/{name}");
        let mut nodes = self.tree().await.windows.into_iter().find(|window| window.active)?.nodes.into_iter();
        nodes.find(|node| node.text == name || node.description == name || node.id.ends_with(&id))
    }

    async fn node(&self, name: &str) -> Node {
        self.find(name).await.unwrap_or_else(|| panic!("{name} is not on the screen"))
    }

    async fn centre(&self, name: &str) -> Point {
        let bounds = self.node(name).await.bounds;
        Point { x: bounds.left.midpoint(bounds.right), y: bounds.top.midpoint(bounds.bottom) }
    }

    /// Gives the events that the input caused.
    async fn send(&self, input: Input) -> Vec<Event> {
        self.driver.input(&input).await.unwrap();
        self.phone.take_events()
    }

    async fn tap(&self, name: &str) -> Vec<Event> {
        self.send(tap(self.centre(name).await)).await
    }

    async fn focus(&self, package: &str, id: &str) {
        self.phone.launch(package);
        self.tap(id).await;
    }
}

fn client(server: &VirtualServer) -> Server {
    Server::new(server.address().to_string().parse().unwrap())
}

fn tap(at: Point) -> Input {
    Input::Tap { at, count: 1, hold: Duration::ZERO }
}

fn key(code: u32) -> Input {
    Input::Key { code, hold: Duration::ZERO }
}

fn text(text: &str) -> Input {
    Input::Text { text: text.into(), replace: None }
}

fn replacement(text: &str) -> Input {
    Input::Text { text: text.into(), replace: Some(40) }
}

async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    let polling = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.unwrap();
}
