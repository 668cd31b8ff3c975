//! The app as it is shipped, driven through WebKit's WebDriver.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only so that a failure ends. A debug build compiles its first pack slowly.
const PATIENCE: Duration = Duration::from_secs(300);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

pub struct Window {
    driver: Child,
    /// The driver's sessions, and once there is one, ours.
    url: String,
}

impl Window {
    /// The app keeps all its files under `folder`.
    pub fn open(folder: &Path, adb: SocketAddr) -> Self {
        let address = free_address();
        let driver = Command::new("WebKitWebDriver")
            .arg(format!("--port={}", address.port()))
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .env("ADB_SERVER_SOCKET", format!("tcp:{adb}"))
            .envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder)))
            .spawn()
            .unwrap();
        let mut window = Self { driver, url: format!("http://{address}/session") };
        wait_for("the driver", || TcpStream::connect(address).ok());
        let app = json!({"webkitgtk:browserOptions": {"binary": env!("CARGO_BIN_EXE_tapgate-desktop")}});
        let session = window.post("", json!({"capabilities": {"alwaysMatch": app}}));
        window.url = format!("{}/{}", window.url, session["sessionId"].as_str().unwrap());
        window.wait_for_text("#tool", "swipe");
        window
    }

    /// Runs a function's body in the page, and awaits what it returns.
    pub fn run(&self, script: &str, arguments: Value) -> Value {
        self.post("/execute/sync", json!({"script": script, "args": arguments}))
    }

    pub fn click(&self, selector: &str) {
        self.run("document.querySelector(arguments[0]).click()", json!([selector]));
    }

    /// What the command gave, or the string that it was rejected with.
    pub fn invoke(&self, command: &str, arguments: Value) -> Value {
        self.run(
            "return window.__TAURI_INTERNALS__.invoke(...arguments).catch(String)",
            json!([command, arguments]),
        )
    }

    /// Fills in the page's form and sends it.
    pub fn try_tool(&self, tool: &str, arguments: Value) {
        for (id, value) in [("tool", tool), ("arguments", &arguments.to_string())] {
            self.run("document.getElementById(arguments[0]).value = arguments[1]", json!([id, value]));
        }
        self.click("#call");
    }

    pub fn text(&self, selector: &str) -> String {
        let text = self.run("return document.querySelector(arguments[0])?.textContent", json!([selector]));
        text.as_str().unwrap_or_default().into()
    }

    pub fn wait_for_text(&self, selector: &str, wanted: &str) -> String {
        wait_for(&format!("{wanted:?} in {selector}"), || {
            Some(self.text(selector)).filter(|text| !text.is_empty() && text.contains(wanted))
        })
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let response = http().post(format!("{}{path}", self.url)).send(body.to_string()).unwrap();
        let status = response.status();
        let mut answer: Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        assert!(status.is_success(), "{body} gave {answer}");
        answer["value"].take()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // Ending the session ends the app. There may be none, if it never opened.
        let _ = http().delete(&self.url).call();
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}

/// Clicks one of the native dialog's three buttons, which share its bottom edge. 0 is the leftmost.
pub fn press_in_dialog(button: u32) {
    let xdotool = |arguments: &[&str]| output_of("xdotool", arguments);
    let find =
        || xdotool(&["search", "--onlyvisible", "--name", "^Allow this", "getwindowgeometry", "--shell"]);
    let geometry = wait_for("the dialog", find);
    let field =
        |name| geometry.lines().find_map(|line| line.strip_prefix(name)?.parse::<u32>().ok()).unwrap();
    let x = field("WIDTH=") * (2 * button + 1) / 6;
    let [window, x, y] = [field("WINDOW="), x, field("HEIGHT=") - 15].map(|number| number.to_string());
    xdotool(&["mousemove", "--window", &window, &x, &y, "click", "1"]).unwrap();
}

/// Waits until a desktop that asked about the tray icon would hear this: `Active` shows it, `Passive` hides it.
pub fn wait_for_tray(status: &str) {
    let ask = |question: &str| {
        let arguments: Vec<&str> = ["--session", "--print-reply", "--reply-timeout=2000"]
            .into_iter()
            .chain(question.split(' '))
            .collect();
        output_of("dbus-send", &arguments).unwrap_or_default()
    };
    let has_status = |name: &&str| {
        let question = format!(
            "--dest={name} /org/ayatana/NotificationItem/tray_icon_tray_app_serving \
             org.freedesktop.DBus.Properties.Get string:org.kde.StatusNotifierItem string:Status"
        );
        name.starts_with(':') && ask(&question).contains(status)
    };
    wait_for(&format!("the tray icon to be {status}"), || {
        ask("--dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames")
            .split('"')
            .find(has_status)
            .map(drop)
    });
}

pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(BETWEEN_LOOKS);
    }
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap()
}

pub fn http() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_global(Some(PATIENCE)).build().into()
}

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}
