//! What others' programs make of the server: the MCP conformance suite, the Inspector's linter and a browser.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::authoring::build;
use crate::support::http::free_port;
use crate::support::official::{inspect, install, stdio_entry};
use crate::support::{Fixture, Output, PROGRAM, assert_mentions};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");

#[test]
#[ignore = "needs the wasm32-wasip2 target, Python 3.15 and Node.js 26"]
fn the_suite_passes_in_both_eras() {
    let (Fixture { home, .. }, folder) = (&Fixture::new(), install());
    let (served, token) = (home.serve_http(), home.token("suite"));
    home.succeeds(&["pack", "install", &build(home, &Path::new(HERE).join("pack"))]);
    home.succeeds(&["pack", "approve", "test", "--yes"]);
    for tool in home.json(&["tools"]).as_array().unwrap().iter().filter(|tool| tool["pack"] == "test") {
        let name = tool["name"].as_str().unwrap();
        let asks = name.ends_with("elicitation") || name.ends_with("_state");
        home.succeeds(&["permit", name, if asks { "ask" } else { "allow" }, "--client", "suite", "--force"]);
    }
    let statuses = ["2025-11-25", "2026-07-28"].map(|version| {
        let port = free_port().to_string();
        // The suite wants a page of the server's own address let in, which tapgate leaves to the owner.
        let origins = format!("origins = [\"http://127.0.0.1:{port}\"]");
        home.configure(&format!("desktop_notifications = false\n[http]\nelicitation = true\n{origins}"));
        let mut suite = Command::new("node");
        suite.current_dir(&folder).args(["conformance.js", PROGRAM, &served.url, &port]);
        suite.args([
            "--requirements",
            version,
            "--expected-failures",
            &format!("{HERE}/expected-{version}.yaml"),
        ]);
        let Output { status, stdout, stderr } = Output::of(home.enter(&mut suite).env("MCP_TOKEN", &token));
        println!("{stdout}{stderr}");
        status
    });
    assert_eq!(statuses, [0, 0]);
}

#[test]
#[ignore = "needs Python 3.15 and Node.js 26"]
fn the_inspector_finds_nothing_in_any_bundled_schema() {
    let Fixture { home, .. } = &Fixture::new();
    let tools = home.json(&["tools"]);
    let tools = tools.as_array().unwrap();
    let mut packs: Vec<&str> = tools.iter().map(|tool| tool["pack"].as_str().unwrap()).collect();
    packs.dedup();
    let entry = stdio_entry(home, &["stdio", "--tools", &packs.join(",")]);
    let output = inspect(&install(), home, &entry, &["--method", "tools/list", "--strict"]);
    let listed: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(listed["tools"].as_array().unwrap().len(), tools.len());
    // Warnings leave the exit status at 0, so all that it may say is where it keeps its own secrets.
    let is_notice =
        |line: &str| line.starts_with("[mcp-inspector]") && line.to_lowercase().contains("secret");
    assert!(output.stderr.lines().all(is_notice), "{}", output.stderr);
}

#[test]
#[ignore = "needs Chromium, Python 3.15 and Node.js 26"]
fn a_page_operates_the_phone_only_from_an_allowed_origin() {
    let Fixture { home, .. } = &Fixture::writable();
    let (served, token) = (home.serve_http(), home.token("page"));
    let script = std::fs::read_to_string(install().join("page.js")).unwrap();
    let [allowed, other] = [(); 2].map(|()| publish(format!("<body><script type=module>{script}</script>")));
    home.configure(&format!("[http]\norigins = [\"{allowed}\"]"));
    let visit = |origin: &str| {
        let mut chromium = Command::new("chromium");
        // Its sandbox does not start as root, and it has no business with any other machine.
        chromium.args(["--headless", "--no-sandbox", "--no-proxy-server", "--disable-background-networking"]);
        chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        chromium.arg(format!("--user-data-dir={}", home.path().join("chromium").display()));
        chromium.args(["--virtual-time-budget=60000", "--dump-dom"]);
        Output::of(chromium.arg(format!("{origin}/#url={}&token={token}", served.url))).stdout
    };
    assert_mentions(&visit(&other), &["Failed to fetch"]);
    assert_mentions(&home.succeeds(&["call", "screen"]), &["dev.tapgate.launcher"]);
    assert_mentions(&visit(&allowed), &["Bluetooth"]);
}

/// Serves `page` until the tests end, and gives its origin.
fn publish(page: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            // A browser opens connections that it never uses.
            let _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}");
        }
    });
    origin
}
