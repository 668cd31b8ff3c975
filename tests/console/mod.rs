//! The owner's console: who gets in, and what it does to the host.

mod browser;
mod frame;
mod handover;
mod keeping;
#[cfg(target_os = "linux")]
mod on_rig;
mod report;
mod setting_up;
mod taking_over;
mod watching;

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use ureq::http::Response;

use crate::support::http::free_port;
use crate::support::{Client, Era, Fixture, Home, PATIENCE, SERIAL, assert_mentions, ref_of};

const HOSTILE: &str = "<img src=x onerror=alert(1)><b>";

#[test]
fn a_link_works_once_and_is_no_token() {
    let Fixture { home, .. } = &Fixture::new();
    let holder = Page::holding_link(home);
    assert_eq!(holder.post("operate", &json!({"do": "requests"}), &[]).status(), 401);
    assert_eq!(holder.post("enter", &Value::Null, &[]).status(), 200);
    let again = holder.post("enter", &Value::Null, &[]);
    assert_eq!(again.status(), 401);
    assert_mentions(&String::from_utf8_lossy(again.body()), &["has been used", "tapgate console"]);
}

#[test]
fn only_the_tab_that_used_a_link_can_ask_for_its_token_again() {
    let Fixture { home, .. } = &Fixture::new();
    let (holder, other) = (Page::holding_link(home), Page::open(home));
    let enter = |page: &Page, tab| page.post("enter", &Value::Null, &[("tapgate-tab", tab)]);
    let (first, again) = (enter(&holder, "mine"), enter(&holder, "mine"));
    assert_eq!((again.status().as_u16(), again.body()), (200, first.body()));
    for (page, tab) in [(&holder, "another"), (&holder, ""), (&other, "mine")] {
        assert_eq!(enter(page, tab).status(), 401);
    }
}

#[test]
#[cfg(unix)]
fn the_browser_is_handed_a_private_file_and_not_the_link() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::{Output, eventually};

    let Fixture { home, .. } = &Fixture::new();
    let programs = tempfile::tempdir().unwrap();
    for opener in ["xdg-open", "open"] {
        let script = programs.path().join(opener);
        fs::write(&script, "#!/bin/sh\necho \"$@\" > \"$TAPGATE_HOME/opened\"\n").unwrap();
        fs::set_permissions(script, fs::Permissions::from_mode(0o700)).unwrap();
    }
    let mut link = String::new();
    // A script cannot be run while another test's child still holds it open for writing.
    eventually("the opener starts", || {
        let output = Output::of(home.command(&["console"]).env("PATH", programs.path()));
        link = output.stdout;
        output.stderr.contains("Opening the console")
    });
    let opened = || fs::read_to_string(home.path().join("opened")).unwrap_or_default();
    eventually("the opener has run", || opened().ends_with('\n'));
    let (link, opened) = (link.trim(), opened());
    assert!(!opened.contains(link.rsplit('/').next().unwrap()), "{opened}");
    assert_eq!(fs::metadata(opened.trim()).unwrap().permissions().mode() & 0o077, 0);
    assert_mentions(&fs::read_to_string(opened.trim()).unwrap(), &[link]);
}

#[test]
fn only_its_own_token_origin_and_host_get_in() {
    let Fixture { home, .. } = &Fixture::new();
    let (page, writes_on) = (Page::open(home), json!({"do": "writes", "on": true}));
    let (mcp, port) = (format!("Bearer {}", home.token("editor")), page.origin.rsplit(':').next().unwrap());
    for (header, status) in [
        (("authorization", ""), 401),
        (("authorization", "Bearer wrong"), 401),
        (("authorization", &mcp), 401),
        (("origin", ""), 403),
        (("origin", "null"), 403),
        (("origin", "http://127.0.0.1:1"), 403),
        (("origin", &format!("http://localhost:{port}")), 403),
        (("host", &format!("console.example:{port}")), 403),
        (("host", "127.0.0.1"), 403),
    ] {
        for path in ["operate", "media", "events", "screens", "enter"] {
            assert_eq!(page.post(path, &writes_on, &[header]).status(), status, "{path} {header:?}");
        }
    }
    assert_eq!(page.post("operate", &json!({"do": "nothing"}), &[]).status(), 400);
    // What only the command line may ask for.
    assert_eq!(page.post("operate", &json!({"do": "list_secrets"}), &[]).status(), 400);
    assert_eq!(home.json(&["permissions"])["writes"], false);
    page.ask(writes_on);
    assert_eq!(home.json(&["permissions"])["writes"], true);
}

#[test]
fn the_page_cannot_be_framed_and_sets_no_cookie() {
    let Fixture { home, .. } = &Fixture::new();
    let response = agent().get(Page::holding_link(home).origin).call().unwrap();
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    assert_mentions(policy, &["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"]);
    assert!(!response.headers().contains_key("set-cookie"));
}

#[test]
fn the_http_switch_acts_at_once_and_keeps_the_rest_of_the_file() {
    let Fixture { home, .. } = &Fixture::new();
    let port = free_port();
    let config =
        |on| format!("\u{feff}# Mine\r\n[http]\r\nenabled = {on} # for the editor\r\nport = {port}\r\n");
    home.configure(&config(false));
    let page = Page::open(home);
    for on in [true, false] {
        page.ask(json!({"do": "http", "on": on}));
        assert_eq!(std::net::TcpStream::connect(("127.0.0.1", port)).is_ok(), on);
        assert_eq!(fs::read_to_string(home.path().join("config.toml")).unwrap(), config(on));
    }
}

#[test]
fn servers_are_not_saved_over_a_change_or_with_an_error() {
    let Fixture { home, .. } = &Fixture::new();
    let (page, file) = (Page::open(home), home.path().join("mcp.json"));
    let written = "// Mine\n{\"mcpServers\": {}}\n";
    fs::write(&file, written).unwrap();
    for (text, was, cause) in
        [("{}", "", "has changed"), (r#"{"mcpServers": {"a": {"args": 1}}}"#, written, "mcpServers.a.args")]
    {
        let saving = json!({"do": "servers", "operation": {"do": "save", "text": text, "was": was}});
        assert_mentions(&String::from_utf8_lossy(page.post("operate", &saving, &[]).body()), &[cause]);
    }
    assert_eq!(fs::read_to_string(file).unwrap(), written);
}

#[test]
fn watching_shows_a_clients_refs_and_tap_and_ends_none_of_them() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (page, mut client) = (Page::open(home), home.client());
    let mut views = page.views(SERIAL);
    let mut wait_for = |wanted: &dyn Fn(&Value) -> bool| views.find(|view| wanted(view)).unwrap();
    let shows =
        |view: &Value, name: &str| view["marks"].as_array().unwrap().iter().any(|mark| mark["name"] == name);
    assert_ne!(wait_for(&|_| true)["marks"], json!([]));
    let launcher = phone.package();
    let row = ref_of(&client.succeeds("tap", json!({"label": "Settings"})), "Battery");
    let settings = phone.package();
    // That tap was on the screen before.
    assert_eq!(wait_for(&|view| shows(view, &row))["tap"], Value::Null);
    client.succeeds("tap", json!({"label": "Bluetooth"}));
    wait_for(&|view| view["tap"]["x"].is_number());

    phone.launch(&launcher);
    assert_eq!(wait_for(&|view| view["marks"] == json!([]))["tap"], Value::Null);
    phone.launch(&settings);
    client.succeeds("tap", json!({"ref": row}));
}

#[test]
fn a_long_log_is_searched_in_parts_with_no_entry_lost_or_repeated() {
    let Fixture { home, .. } = &Fixture::new();
    let (page, mut client) = (Page::open(home), home.client());
    for _ in 0..20 {
        client.succeeds("batch", json!({"steps": vec![json!({"tool": "devices"}); 60]}));
    }
    let ids = |query: Value| -> Vec<i64> {
        let found = page.ask(json!({"do": "activity", "query": query}));
        found["entries"].as_array().unwrap().iter().map(|entry| entry[0].as_i64().unwrap()).collect()
    };
    let all = ids(json!({"limit": 5000}));
    assert!(all.len() >= 1220);
    assert_eq!(all, Vec::from_iter((1..=all[0]).rev()));
    assert_eq!(ids(json!({"limit": 1100})), all[..1100]);
    assert_eq!(ids(json!({"limit": 5000, "after": all[1100]})), all[..1100]);
    assert_eq!(ids(json!({"limit": 5000, "words": "BATCH"})).len(), 20);
}

fn named_client(home: &Home, name: &str) -> Client {
    Client::start(&mut home.command(&["stdio", "--client", name]), Era::Sessions)
}

fn link(home: &Home) -> String {
    home.succeeds(&["console", "--print"]).trim().into()
}

fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    config.timeout_global(Some(PATIENCE)).build().into()
}

/// Sends what the console's page does.
struct Page {
    origin: String,
    secret: String,
}

impl Page {
    fn holding_link(home: &Home) -> Self {
        let link = link(home);
        let (origin, secret) = link.split_once("/#enter/").unwrap();
        Self { origin: origin.into(), secret: secret.into() }
    }

    fn open(home: &Home) -> Self {
        let holder = Self::holding_link(home);
        Self {
            secret: String::from_utf8(holder.post("enter", &Value::Null, &[]).into_body()).unwrap(),
            ..holder
        }
    }

    #[track_caller]
    fn ask(&self, operation: Value) -> Value {
        let response = self.post("operate", &operation, &[]);
        assert_eq!(response.status(), 200, "{}", String::from_utf8_lossy(response.body()));
        serde_json::from_slice(response.body()).unwrap()
    }

    /// What is drawn on each picture of a phone, as they come.
    fn views(&self, device: &str) -> impl Iterator<Item = Value> + use<> {
        let lines =
            BufReader::new(self.begin("screens", &json!([device]), &[]).into_body().into_reader()).lines();
        lines.map(|line| {
            let mut frame: Value = serde_json::from_str(&line.unwrap()).unwrap();
            // How a JPEG begins, in base64.
            assert!(frame["jpeg"].as_str().is_some_and(|jpeg| jpeg.starts_with("/9j/")), "{frame}");
            frame["view"].take()
        })
    }

    fn post(&self, path: &str, body: &Value, changed: &[(&str, &str)]) -> Response<Vec<u8>> {
        self.begin(path, body, changed).map(|mut body| body.read_to_vec().unwrap())
    }

    /// `changed` replaces the page's own headers. An empty one is left out.
    fn begin(&self, path: &str, body: &Value, changed: &[(&str, &str)]) -> Response<ureq::Body> {
        let bearer = format!("Bearer {}", self.secret);
        let mut headers =
            std::collections::HashMap::from([("origin", self.origin.as_str()), ("authorization", &bearer)]);
        headers.extend(changed.iter().copied());
        headers.retain(|_, value| !value.is_empty());
        let request = agent().post(format!("{}/api/{path}", self.origin));
        let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        request.send(body.to_string()).unwrap()
    }
}
