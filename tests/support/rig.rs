//! Real adb and adbd, with phones that replay captures. The rig lives outside the repository, in `../shared`.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{Home, Output};

pub const HELPER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/rig-helper");
const LAUNCHER: &str = "traces/settings-airplane/01";

/// Holds the rig's options in the copy of a test that runs inside it.
const INSIDE: &str = "TEST_IS_INSIDE_RIG";

/// One of the rig's phones, as it really is.
pub struct RigPhone {
    pub serial: String,
    pub folder: PathBuf,
}

/// `../shared`. When that is absent, says that the test was left out.
pub fn shared() -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").canonicalize().ok();
    if found.is_none() {
        // Unlike `eprintln!`, this is not captured.
        writeln!(io::stderr(), "{} was left out: there is no ../shared", test_name()).unwrap();
    }
    found
}

/// Runs the present test again inside `rig OPTIONS`, where `test` is called.
pub fn on_rig(options: &[&str], test: impl FnOnce()) {
    if let Ok(inside) = std::env::var(INSIDE) {
        if inside == options.join(" ") {
            test();
        }
    } else if let Some(shared) = shared() {
        let mut rig = Command::new(shared.join("rig/rig"));
        rig.args(options).arg("--").arg(std::env::current_exe().unwrap());
        let Output { status, stdout, stderr } =
            Output::of(rig.args([&test_name(), "--exact", "--ignored"]).env(INSIDE, options.join(" ")));
        assert!(status == 0 && stdout.contains("1 passed"), "rig {options:?}:\n{stdout}{stderr}");
    }
}

/// A home for the rig's adb server, with writes on.
pub fn rig_home(driver: &str) -> Home {
    // Outside the rig's namespace, this address would be the developer's own server.
    assert!(std::env::var_os(INSIDE).is_some());
    let home = Home::new(([127, 0, 0, 1], 5037).into());
    home.configure(&format!("driver = \"{driver}\""));
    home.succeeds(&["writes", "on"]);
    home
}

impl RigPhone {
    /// The phone with this number, from 1: at its launcher, with no quirk and no event.
    pub fn reset(number: u16) -> Self {
        let serial = format!("127.0.0.1:{}", 6000 + number);
        let folder = Path::new(&std::env::var_os("RIG").unwrap()).join(serial.replace(':', "_"));
        let phone = Self { serial, folder };
        phone.set_quirks(&[]);
        phone.show(LAUNCHER);
        phone.take_events("");
        phone
    }

    pub fn state(&self) -> Value {
        self.ask(&json!({"op": "state"}))
    }

    pub fn tree(&self) -> String {
        self.ask(&json!({"op": "tree"}))["xml"].as_str().unwrap().into()
    }

    pub fn show(&self, screen: &str) {
        self.ask(&json!({"op": "show", "screen": screen}));
    }

    pub fn set_quirks(&self, names: &[&str]) {
        self.ask(&json!({"op": "quirks", "names": names}));
    }

    /// The events of this kind since the last call. The others are dropped.
    pub fn take_events(&self, kind: &str) -> Vec<Value> {
        let all = self.ask(&json!({"op": "events"}));
        all["events"].as_array().unwrap().iter().filter(|event| event["kind"] == kind).cloned().collect()
    }

    /// The bounds that each tap since the last events hit.
    pub fn take_hits(&self) -> Vec<Value> {
        self.take_events("tap").into_iter().map(|mut tap| tap["hit"].take()).collect()
    }

    pub fn adb(&self, arguments: &[&str]) -> Output {
        Output::of(Command::new("adb").args(["-s", &self.serial]).args(arguments))
    }

    fn ask(&self, request: &Value) -> Value {
        let mut control = UnixStream::connect(self.folder.join("socket/control")).unwrap();
        control.write_all(format!("{request}\n").as_bytes()).unwrap();
        let answer: Value =
            serde_json::from_str(&BufReader::new(control).lines().next().unwrap().unwrap()).unwrap();
        assert!(answer.get("error").is_none(), "{request}: {answer}");
        answer
    }
}

fn test_name() -> String {
    std::thread::current().name().unwrap().into()
}
