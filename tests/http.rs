//! MCP over HTTP: who gets in, the limits, and what must work as it does over stdio.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::support::http::{HttpClient, Served, free_port};
use crate::support::{Client, Era, Fixture, assert_mentions, eventually};

const ERAS: [Era; 2] = [Era::Sessions, Era::Stateless];

/// A phone with writes on, served over HTTP, and the token of a client named `web`.
fn served() -> (Fixture, Served, String) {
    let fixture = Fixture::writable();
    let (served, token) = (fixture.home.serve_http(), fixture.home.token("web"));
    (fixture, served, token)
}

/// Presses a key, and then waits on the launcher for what only Settings shows.
fn waiting_batch() -> Value {
    let steps = json!([
        {"tool": "press_key", "arguments": {"key": "tab", "observe": "none"}},
        {"tool": "wait_for", "arguments": {"label": "Bluetooth", "timeout_ms": 60_000}},
        {"tool": "tap", "arguments": {"label": "Bluetooth"}},
    ]);
    json!({"name": "batch", "arguments": {"steps": steps}, "_meta": {"progressToken": "steps"}})
}

fn is_progress(message: &Value) -> bool {
    message["method"] == "notifications/progress" && message["params"]["progressToken"] == "steps"
}

#[test]
fn both_eras_operate_the_phone_under_the_name_of_their_token() {
    for era in ERAS {
        let (Fixture { home, phone, .. }, served, token) = &served();
        assert_eq!(home.json(&["status"])["http_url"], served.url);
        let client = HttpClient::connect(&served.url, token, era);
        let mut changes = client.listen();
        client.call("tap", json!({"label": "Settings"})).result();
        client.call("tap", json!({"label": "Bluetooth"})).result();
        assert_eq!(phone.is_checked("Bluetooth"), Some(true));
        let log = home.json(&["activity"]);
        assert!(
            log.as_array().unwrap().iter().any(|entry| entry["tool"] == "tap" && entry["client"] == "web")
        );
        home.succeeds(&["pack", "disable", "apps"]);
        assert!(changes.any(|message| message["method"] == "notifications/tools/list_changed"));
    }
}

#[test]
fn the_config_switches_http_and_a_taken_port_is_an_error() {
    let Fixture { home, server, .. } = &Fixture::new();
    assert_mentions(&home.succeeds(&["status"]), &["HTTP: off"]);
    home.succeeds(&["stop"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let configure = |enabled: bool, port: u16| {
        let adb = server.address();
        home.configure(&format!(
            "\u{feff}adb_server = \"{adb}\"\r\n[http]\r\nenabled = {enabled}\r\nport = {port}\r\n"
        ));
    };
    configure(true, port);
    let problem = [&format!("127.0.0.1:{port}"), "another program", "--port"];
    assert_mentions(&home.fails(&["serve"]), &problem);
    assert_mentions(&home.client().succeeds("screen", json!({})), &["Settings"]);
    assert_mentions(&home.succeeds(&["status"]), &problem);

    let port = free_port();
    configure(true, port);
    let url = format!("http://127.0.0.1:{port}/mcp");
    assert_mentions(&home.succeeds(&["status"]), &[&url]);
    let client = HttpClient::connect(&url, &home.token("web"), Era::Sessions);
    assert_mentions(&client.call("screen", json!({})).result().to_string(), &["Settings"]);
    let stream = client.listen();
    configure(false, port);
    assert_eq!(stream.count(), 0);
    assert_mentions(&home.succeeds(&["status"]), &["HTTP: off"]);
}

#[test]
fn only_a_token_from_this_machine_and_an_allowed_page_get_in() {
    let (Fixture { home, .. }, served, token) = &served();
    let client = HttpClient::new(&served.url, token);
    for wrong in ["", "Bearer", "Bearer 00", token, &format!("Basic {token}")] {
        let refused = client.with("authorization", wrong).initialize();
        assert!(refused.header("www-authenticate").unwrap().starts_with("Bearer"));
        assert_mentions(&refused.refusal(401), &["tapgate token create"]);
    }
    for host in ["example.com", "127.0.0.1.example.com", "localhost.example.com:80"] {
        assert_mentions(&client.with("host", host).initialize().refusal(403), &["Host"]);
    }
    assert_eq!(client.with("host", "localhost:1").initialize().status, 200);
    let page = client.with("origin", "https://chat.example.com");
    assert_mentions(&page.initialize().refusal(403), &["chat.example.com", "`origins`"]);

    home.configure("[http]\norigins = [\"https://chat.example.com/\"]");
    let asked = page.with("authorization", "").with("access-control-request-headers", "authorization");
    assert_eq!(asked.send("OPTIONS", "").header("access-control-allow-headers"), Some("authorization"));
    assert_eq!(page.initialize().header("access-control-allow-origin"), Some("https://chat.example.com"));
    assert_eq!(page.with("authorization", "").initialize().status, 401);
    for other in ["null", "http://chat.example.com", "https://chat.example.com:8443", "http://localhost"] {
        let refused = client.with("origin", other).initialize();
        assert_eq!((refused.status, refused.header("access-control-allow-origin")), (403, None));
    }
    home.configure("[http]\norigins = [\"*\"]");
    let refusal = page.with("authorization", "").initialize().refusal(403);
    assert!(refusal.contains("tapgate doctor") && !refusal.contains("line 2"), "{refusal}");
    assert_mentions(&home.fails(&["doctor"]), &["line 2", "http.origins"]);
}

#[test]
fn a_session_belongs_to_its_token_until_it_ends() {
    let (Fixture { home, .. }, served, token) = &served();
    let client = HttpClient::connect(&served.url, token, Era::Sessions);
    let other = client.with("authorization", &format!("Bearer {}", home.token("other")));
    assert_eq!(other.call("screen", json!({})).status, 404);
    assert_eq!(other.listen().status, 404);
    assert_eq!(other.send("DELETE", "").status, 404);
    client.call("screen", json!({})).result();
    assert_eq!(client.send("DELETE", "").status, 202);
    assert_eq!(client.call("screen", json!({})).status, 404);
}

#[test]
fn withdrawing_a_token_ends_its_calls_and_streams_and_no_others() {
    for (era, withdraw) in ERAS.into_iter().zip(["rotate", "revoke"]) {
        let (Fixture { home, .. }, served, token) = &served();
        let client = HttpClient::connect(&served.url, token, era);
        let bystander = HttpClient::connect(&served.url, &home.token("other"), era);
        let (stream, mut call) = (client.listen(), client.begin("tools/call", waiting_batch()));
        assert!(call.any(|message| is_progress(&message)));
        home.succeeds(&["token", withdraw, "web"]);
        assert_eq!(client.call("screen", json!({})).status, 401);
        // Each would fail on the client's time limit if it stayed open.
        stream.chain(call).for_each(drop);
        eventually("the call is cancelled", || home.succeeds(&["activity"]).contains("cancelled"));
        bystander.call("screen", json!({})).result();
    }
}

#[test]
fn a_job_outlasts_its_session_but_not_its_token() {
    let (Fixture { home, .. }, served, token) = &served();
    let client = HttpClient::connect(&served.url, token, Era::Sessions);
    assert_mentions(&client.begin("tools/call", waiting_batch()).result().to_string(), &["as job"]);
    client.send("DELETE", "");
    assert_eq!(home.json(&["status"])["jobs"], 1);
    home.succeeds(&["token", "revoke", "web"]);
    eventually("the job is cancelled", || home.succeeds(&["activity"]).contains("cancelled"));
}

#[test]
fn what_is_past_a_limit_or_malformed_is_refused() {
    let (_fixture, served, token) = &served();
    let bare = HttpClient::new(&served.url, token);
    assert_mentions(&bare.send("POST", "{").refusal(400), &["not JSON"]);
    assert_mentions(&bare.send("POST", "[]").refusal(400), &["batches"]);

    // The body is never sent, so only a refusal that does not wait for it can come.
    let address = served.url.split('/').nth(2).unwrap();
    let mut large = TcpStream::connect(address).unwrap();
    let headers = format!("Host: {address}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}", 5 << 20);
    write!(large, "POST /mcp HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    assert_mentions(&BufReader::new(large).lines().next().unwrap().unwrap(), &["413"]);

    let connect = |era| HttpClient::connect(&served.url, token, era);
    let sessions: Vec<_> = (0..64).map(|_| connect(Era::Sessions)).collect();
    let mut streams: Vec<_> = sessions.iter().map(HttpClient::listen).collect();
    assert_mentions(&bare.initialize().refusal(429), &["64 sessions"]);
    let stateless = connect(Era::Stateless);
    streams.extend((0..64).map(|_| stateless.listen()));
    assert_mentions(&stateless.call("screen", json!({})).refusal(429), &["128 calls"]);
    sessions[0].send("DELETE", "");
    eventually("there is room again", || bare.initialize().status == 200);
}

#[test]
#[ignore = "needs over a minute"]
fn only_an_abandoned_session_gives_up_its_place() {
    let (_fixture, served, token) = &served();
    let sessions: Vec<_> = (0..64).map(|_| HttpClient::connect(&served.url, token, Era::Sessions)).collect();
    let _streams: Vec<_> = sessions[..63].iter().map(HttpClient::listen).collect();
    eventually("a place is free", || HttpClient::new(&served.url, token).initialize().status == 200);
    assert_eq!(sessions[63].call("screen", json!({})).status, 404);
    sessions[0].call("screen", json!({})).result();
}

#[test]
fn a_call_reports_progress_and_can_be_cancelled() {
    for era in ERAS {
        let (Fixture { home, phone, .. }, served, token) = &served();
        let client = HttpClient::connect(&served.url, token, era);
        let mut call = client.begin("tools/call", waiting_batch());
        assert_eq!(call.find(is_progress).unwrap()["params"]["total"], 3.0);
        eventually("the first step runs", || phone.take_events() == [Event::Key(61)]);
        match era {
            Era::Sessions => {
                client.post(
                    json!({"method": "notifications/cancelled", "params": {"requestId": "tools/call"}}),
                );
            }
            Era::Stateless => drop(call),
        }
        eventually("the call is cancelled", || home.succeeds(&["activity"]).contains("cancelled"));
        assert_eq!(home.json(&["status"])["jobs"], 0);
    }
}

#[test]
fn a_call_reports_progress_over_stdio_too() {
    let Fixture { home, .. } = &Fixture::writable();
    for era in ERAS {
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        client.begin("tools/call", waiting_batch());
        assert_eq!(client.receive(is_progress)["params"]["total"], 3.0);
    }
}

#[test]
fn a_prompt_answers_for_the_owner_only_where_they_turned_that_on() {
    for era in ERAS {
        let (Fixture { home, phone, .. }, served, token) = &served();
        home.succeeds(&["permit", "press_key", "ask"]);
        let client = HttpClient::connect(&served.url, token, era);
        let mut press = json!({"name": "press_key", "arguments": {"key": "tab", "observe": "none"}});

        home.configure("ask_seconds = 1\ndesktop_notifications = false");
        let unasked = client.begin("tools/call", press.clone()).next().unwrap();
        assert_eq!(unasked["result"]["isError"], true, "{unasked}");
        assert_eq!(phone.take_events(), []);

        home.configure("desktop_notifications = false\n[http]\nelicitation = true");
        let yes = json!({"action": "accept", "content": {"allow": true}});
        let mut call = client.begin("tools/call", press.clone());
        let question = call.next().unwrap();
        assert_mentions(&question.to_string(), &["elicitation/create", "web"]);
        if era == Era::Sessions {
            client.post(json!({"id": question["id"], "result": yes}));
        } else {
            press["requestState"] = question["result"]["requestState"].clone();
            press["inputResponses"] = json!({"leave": yes});
            call = client.begin("tools/call", press);
        }
        assert_eq!(call.result()["isError"], false);
        assert_eq!(phone.take_events(), [Event::Key(61)]);
    }
}
