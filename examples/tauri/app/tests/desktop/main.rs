//! The app and the plugin on the virtual phone. `cargo xtask slow tauri` gives them a display.

#![cfg(test)]

mod window;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;

use serde_json::json;
use tapgate_runtime::{
    AdbAccess, Arguments, Compiler, Home, Narrowing, Options, Runtime, SessionOptions, Verdict,
};
use tapgate_virtual_phone::{Event, VirtualPhone, VirtualServer};
use tauri_plugin_mcp::{Config, Mcp};

use window::{Window, free_address, http, press_in_dialog, wait_for, wait_for_tray};

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const BACK_KEY: u32 = 4;

#[test]
#[ignore = "needs a display, a session bus, WebKitWebDriver and xdotool"]
fn the_app_operates_the_phone() {
    let adb = VirtualServer::start().unwrap();
    let phone = adb.attach("virtual-1");
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("dev.tapgate.desktop/tapgate");
    ask_before(&home, "press_key");
    let address = free_address();
    let config = format!("desktop_notifications = false\n[http]\nport = {}", address.port());
    std::fs::write(home.join("config.toml"), config).unwrap();

    let window = Window::open(folder.path(), adb.address());
    the_page_cannot_start_programs(&window, folder.path());
    bad_calls_are_errors(&window);
    markup_stays_text(&window);
    http_is_served_only_while_switched_on(&window, address);
    a_swipe_needs_the_write_switch(&window, &phone);
    the_dialog_decides(&window, &phone);
}

#[tokio::test]
#[ignore = "needs Node.js 26"]
async fn a_server_comes_and_goes() {
    let home = tempfile::tempdir().unwrap();
    let config = Config { runtime: options(home.path()), session: SessionOptions::default() };
    let mcp = Mcp::open(config).await.unwrap();
    mcp.runtime().set_writes(true).await.unwrap();
    let is_offered = || mcp.session().tools().iter().any(|tool| tool.name == "mine__echo");

    let error = mcp.connect_server("mine", "no-such-program", &[]).await.unwrap_err().to_string();
    assert!(error.contains("no-such-program"), "{error}");
    assert!(mcp.disconnect_server("mine").await.is_err());

    let arguments = [concat!(env!("CARGO_MANIFEST_DIR"), "/tests/echo-server.js"), "two words; $HOME"];
    mcp.connect_server("mine", "node", &arguments.map(String::from)).await.unwrap();
    assert!(is_offered());
    assert_eq!(mcp.session().call("mine__echo", Arguments::new()).await.text(), arguments[1]);
    mcp.disconnect_server("mine").await.unwrap();
    assert!(!is_offered());
}

fn options(home: &Path) -> Options {
    Options { home: Home::open(home).unwrap(), compiler: Compiler::InProcess, approver: None }
}

#[tokio::main(flavor = "current_thread")]
async fn ask_before(home: &Path, tool: &str) {
    let runtime = Runtime::open(options(home)).await.unwrap();
    runtime.permit(&AdbAccess::default(), tool, Narrowing::default(), Some(Verdict::Ask)).await.unwrap();
    runtime.close().await.unwrap();
}

fn the_page_cannot_start_programs(window: &Window, folder: &Path) {
    let mark = folder.join("started");
    let refusal = window.invoke("plugin:mcp|connect_server", json!({"command": "touch", "args": [mark]}));
    assert!(refusal.to_string().contains("not allowed"), "{refusal}");
    assert!(!mark.exists());
}

fn bad_calls_are_errors(window: &Window) {
    let error = window.invoke("plugin:mcp|disconnect_server", json!({}));
    assert!(error.to_string().contains("No server named"), "{error}");
    let error = window.invoke("plugin:mcp|call_tool", json!({"name": "swipe", "args": 7}));
    assert!(error.to_string().contains("invalid args"), "{error}");
    assert_eq!(window.invoke("plugin:mcp|call_tool", json!({"name": "no_such_tool"}))["isError"], true);
}

fn markup_stays_text(window: &Window) {
    window.try_tool("list_tools", json!({"query": MARKUP}));
    window.wait_for_text("#activity", MARKUP);
    assert_eq!(window.run("return document.images.length", json!([])), 0);
    let inline = "const script = document.createElement('script'); script.text = 'window.ran = true'; \
        document.body.append(script); return 'ran' in window";
    assert_eq!(window.run(inline, json!([])), false);
}

fn http_is_served_only_while_switched_on(window: &Window, address: SocketAddr) {
    assert!(TcpStream::connect(address).is_err());
    wait_for_tray("Passive");
    let squatter = TcpListener::bind(address).unwrap();
    window.click("#serving");
    window.wait_for_text("#problem", "another program has that port");
    window.wait_for_text("label:has(#serving:not(:checked))", "");
    drop(squatter);

    window.click("#serving");
    let url = window.wait_for_text("#url:not([hidden])", &address.to_string());
    wait_for_tray("Active");
    let hint = window.text("#token");
    window.click("#new-token");
    let token = wait_for("a token", || Some(window.text("#token")).filter(|text| *text != hint));
    let us = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": us});
    let greeting = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
    for (token, status) in [(token.as_str(), 200), ("wrong", 401)] {
        let request = http().post(&url).header("authorization", format!("Bearer {token}"));
        let request = request.header("accept", "application/json, text/event-stream");
        let response = request.content_type("application/json").send(greeting.to_string()).unwrap();
        assert_eq!(response.status(), status);
    }

    window.click("#serving");
    window.wait_for_text("header:has(#url[hidden])", "");
    assert!(TcpStream::connect(address).is_err());
    wait_for_tray("Passive");
}

fn a_swipe_needs_the_write_switch(window: &Window, phone: &VirtualPhone) {
    let swipe = json!({"x1": 300, "y1": 900, "x2": 320, "y2": 400, "device_pixels": true});
    window.try_tool("swipe", swipe.clone());
    window.wait_for_text("#result", "write tools are off");
    assert_eq!(phone.take_events(), []);

    window.click("#writes");
    window.wait_for_text("#activity tr", r#"{"on":true}"#);
    window.try_tool("swipe", swipe);
    let result = window.wait_for_text("#result", "");
    let events = phone.take_events();
    assert!(events.contains(&Event::Swipe { from: (300, 900), to: (320, 400) }), "{result}\n{events:?}");
    window.wait_for_text("#activity tr:first-child:has(.done)", "swipe");
}

fn the_dialog_decides(window: &Window, phone: &VirtualPhone) {
    let (allow_once, deny) = (0, 2);
    for (button, events) in [(allow_once, vec![Event::Key(BACK_KEY)]), (deny, vec![])] {
        window.try_tool("press_key", json!({"key": "back"}));
        press_in_dialog(button);
        let result = window.wait_for_text("#result", "");
        assert_eq!(result.contains("the owner said no"), button == deny, "{result}");
        assert_eq!(phone.take_events(), events);
    }
}
