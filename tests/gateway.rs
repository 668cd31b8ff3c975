//! Other MCP servers behind tapgate.

mod server;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tapgate_mcp::{Gateway, ServerEntry, ServerState};
use tapgate_runtime::{Compiler, Options, Runtime};

use self::server::entry;
use crate::support::{Client, Era, Fixture, Home, PROGRAM, assert_mentions, eventually};

#[test]
fn tools_and_their_results_pass_through() {
    server::serve_if_asked();
    let Fixture { home, .. } = &Fixture::writable();
    start(home, json!({"My-Server": entry("healthy")}));
    let mut client = home.client();
    let direct = client.call("my_server__echo", json!({"n": 1})).result;
    assert_eq!(direct["content"][1], json!({"type": "image", "data": "AQID", "mimeType": "image/png"}));
    assert_eq!(direct["structuredContent"], json!({"n": 1}));
    assert_eq!(
        client.call("call_tool", json!({"name": "My-Server::echo", "arguments": {"n": 1}})).result,
        direct
    );

    let large = client.call("my_server__large", json!({}));
    assert!((900_000..1 << 20).contains(&large.result.to_string().len()));
    assert!(large.text.ends_with("Ask for less.)"));

    home.succeeds(&["permit", "my_server__echo", "deny"]);
    assert_mentions(&client.fails("call_tool", json!({"name": "My-Server::echo"})), &["refused"]);
    assert_mentions(&home.succeeds(&["activity"]), &["my_server__large"]);
    assert_mentions(&fs::read_to_string(home.path().join("host.log")).unwrap(), &["last words"]);
}

#[test]
fn names_and_schemas_are_made_portable_and_a_bad_tool_costs_only_itself() {
    let Fixture { home, .. } = &Fixture::writable();
    assert_mentions(
        &start(home, json!({"s": entry("healthy")})),
        &["\"odd-schema\" was left out", "without a name"],
    );
    let mut client = Client::start(&mut home.command(&["stdio", "--tools", "s"]), Era::Stateless);
    let tools = client.tools();
    let named =
        |start: &str| tools.iter().find(|tool| tool["name"].as_str().unwrap().starts_with(start)).unwrap();
    assert!(named("s__a_name_that")["name"].as_str().unwrap().len() <= 48);
    assert_eq!(named("s__odd_schema")["description"], "Plain text.");
    let properties = json!({
        "tree": {"type": "object", "properties": {"next": {}}},
        "count": {"anyOf": [{"type": "integer", "description": "How many"}, {"type": "null"}]},
        "list": {"type": "array", "items": {}},
        "any": {},
        "a": {"type": "string"},
    });
    assert_eq!(named("s__odd_schema")["inputSchema"], json!({"type": "object", "properties": properties}));
    client.succeeds("s__odd_schema", json!({"tree": {"next": {"next": {}}}}));
    let nulls = client.call("s__odd_schema", json!({"count": null, "list": null, "unknown": null}));
    assert_eq!(nulls.result["structuredContent"], json!({"count": null}));
}

#[test]
fn an_error_in_an_entry_repeats_no_credential() {
    let Fixture { home, .. } = &Fixture::new();
    for (entry, cause) in [
        (json!({"command": "x", "env": "KEY=31337"}), "s.env: invalid type"),
        (json!({"command": "x", "env": {"PIN": 31337}}), "s.env.PIN: invalid type, expected a string"),
        (json!({"command": "x", "args": "--key 31337, expected 31337"}), "s.args: invalid type"),
        (json!({"url": "http://localhost", "headers": "Authorization: 31337"}), "s.headers: invalid type"),
        (json!({"command": "no-such-program --key 31337"}), "was not found"),
    ] {
        home.succeeds(&["stop"]);
        configure(home, json!({"s": entry}));
        let said =
            home.fails(&["server", "restart"]) + &fs::read_to_string(home.path().join("host.log")).unwrap();
        assert!(said.contains(cause) && !said.contains("31337\"") && !said.contains("31337`"), "{said}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_program_adds_replaces_and_removes_a_server() {
    let Fixture { home, .. } = &Fixture::new();
    home.succeeds(&["stop"]);
    let compiler = Compiler::Program { path: PROGRAM.into(), arguments: vec!["compile-pack".into()] };
    let options =
        Options { home: tapgate_runtime::Home::open(home.path()).unwrap(), compiler, approver: None };
    let runtime = Runtime::open(options).await.unwrap();
    let gateway = Gateway::new(runtime.clone());
    let only = |name: &str, tool: &str| {
        ServerEntry::new(name, with(entry("healthy"), json!({"includeTools": [tool]}))).unwrap()
    };
    assert_eq!(gateway.add(only("My-Server", "echo")).await.state, ServerState::Started);
    gateway.add(only("other", "echo")).await;
    assert_eq!(runtime.offered_tools("my_server"), ["my_server__echo"]);
    gateway.add(only("my_server", "pids")).await;
    assert_eq!(runtime.offered_tools("my_server"), ["my_server__pids"]);

    assert!(gateway.remove("My-Server").await && !gateway.remove("My-Server").await);
    assert!(runtime.offered_tools("my_server").is_empty());
    assert_eq!(gateway.servers().iter().map(|server| &server.name).collect::<Vec<_>>(), ["other"]);
    assert_eq!(runtime.offered_tools("other"), ["other__echo"]);
    gateway.close().await;
    runtime.close().await.unwrap();
}

#[test]
fn a_tool_is_a_write_until_marked_and_again_once_it_changes() {
    let Fixture { home, .. } = &Fixture::new();
    start(home, json!({"s": entry("healthy")}));
    assert_mentions(&home.fails(&["call", "s__echo"]), &["tapgate writes on"]);
    assert_mentions(&home.fails(&["server", "mark", "tap", "read"]), &["No server offers"]);
    for tool in ["s::echo", "s__change", "s__pids"] {
        home.succeeds(&["server", "mark", tool, "read"]);
    }
    home.succeeds(&["server", "mark", "s__pids", "write"]);
    home.succeeds(&["stop"]);
    let mut client = home.client();
    assert!(client.tools().iter().any(|tool| tool["name"] == "s__echo"));
    client.succeeds("s__echo", json!({}));
    client.fails("s__pids", json!({}));
    client.succeeds("s__change", json!({}));
    client.receive(|message| message["method"] == "notifications/tools/list_changed");
    eventually("the mark lapses", || client.call("s__echo", json!({})).text.contains("tapgate writes on"));
    home.succeeds(&["server", "restart"]);
    client.fails("s__echo", json!({}));
    client.succeeds("s__change", json!({}));
}

#[test]
fn a_server_of_the_newer_era_is_called_and_followed() {
    let Fixture { home, .. } = &Fixture::writable();
    start(home, json!({"s": entry("newer")}));
    home.succeeds(&["call", "s__change"]);
    eventually("the change is seen", || home.succeeds(&["tools"]).contains("Erases."));
}

#[test]
fn restart_reports_each_server_and_a_bad_file_stops_none() {
    let Fixture { home, .. } = &Fixture::writable();
    let file = home.path().join("mcp.json");
    assert_eq!(
        serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap(),
        json!({"mcpServers": {}})
    );
    configure(
        home,
        json!({
            "good": entry("healthy"),
            "broken": entry("broken"),
            "silent": with(entry("silent"), json!({"timeoutSeconds": 0.2})),
            "missing": {"command": "no-such-program"},
            "itself": {"command": PROGRAM, "args": ["stdio"]},
            "off": with(entry("healthy"), json!({"disabled": true})),
        }),
    );
    let restart = home.run(&["server", "restart", "--json"]);
    let servers: Vec<Value> = serde_json::from_str(&restart.stdout).unwrap();
    let states: Vec<_> = servers.iter().map(|server| server["state"].as_str().unwrap()).collect();
    assert_eq!(
        (restart.status, states),
        (1, vec!["started", "failed", "failed", "failed", "failed", "skipped"])
    );
    assert_mentions(
        &home.fails(&["doctor"]),
        &["timed out", "\"no-such-program\" was not found", "tapgate itself"],
    );
    assert_mentions(&home.succeeds(&["server", "test", "off"]), &["off__echo"]);
    let trial = home.fails(&["server", "test", "broken"]);
    let stderr = trial.split_once("stderr:\n").unwrap().1;
    assert!(stderr.ends_with("last words\n") && stderr.chars().count() == 16_000, "{}", stderr.len());

    let pids = home.succeeds(&["call", "good__pids"]);
    for (servers, expected) in [
        (r#"{"fs": {"command": " "}}"#, "mcpServers.fs.command: must not be empty"),
        (r#"{"fs": {"comand": "x"}}"#, "mcpServers.fs.comand: unknown field"),
        (r#"{"fs": {"command": "x", "args": ["a", 1]}}"#, "mcpServers.fs.args[1]: invalid type"),
        (r#"{"fs": {"url": "ftp://x"}}"#, "mcpServers.fs.url: must be"),
        (r#"{"fs": {"command": "x", "timeout": -1}}"#, "mcpServers.fs.timeout: must be"),
        (r#"{"fs": {"command": "x"}, "fs": {"command": "y"}}"#, "mcpServers.fs: is there twice"),
        (r#"{"a-b": {"command": "x"}, "a_b": {"command": "y"}}"#, "mcpServers.a_b: its tools would"),
        ("[]", "mcpServers: must be an object"),
        ("{\n\"fs\"", "line 2"),
    ] {
        fs::write(&file, format!(r#"{{"mcpServers": {servers}}}"#)).unwrap();
        assert_mentions(&home.fails(&["server", "restart"]), &[expected]);
    }
    assert_eq!(home.succeeds(&["call", "good__pids"]), pids);
    configure(home, json!({}));
    home.succeeds(&["server", "restart"]);
    assert_mentions(&home.fails(&["call", "good__pids"]), &["no tool named"]);
}

#[test]
fn a_pasted_entry_works_and_gets_only_its_own_variables() {
    let Fixture { home, .. } = &Fixture::writable();
    home.succeeds(&["stop"]);
    let more = json!({"type": "stdio", "disabled": false, "autoApprove": ["echo"], "timeout": 60000, "disabledTools": ["crash"]});
    let mut pasted = with(entry("healthy"), more);
    pasted["env"]["GIVEN"] = "${env:PASSED}-${UNSET:-default}".into();
    let text =
        format!("\u{feff}// From VS Code\r\n{{\"inputs\": [], \"servers\": {{\"s\": {pasted},}}}}\r\n");
    fs::write(home.path().join("mcp.json"), text).unwrap();
    let mut client =
        Client::start(home.command(&["stdio"]).env("PASSED", "on").env("PRIVATE", "x"), Era::Sessions);
    home.succeeds(&["server", "list"]);
    let environment = client.succeeds("s__environment", json!({}));
    assert_mentions(&environment, &["GIVEN=on-default", "PATH="]);
    assert!(!environment.contains("PRIVATE") && !environment.contains("PASSED"));
    assert_mentions(&client.fails("s__crash", json!({})), &["no tool named"]);
}

#[test]
fn a_slow_or_dead_server_affects_only_itself_and_comes_back() {
    let Fixture { home, .. } = &Fixture::writable();
    let limits = json!({"timeoutSeconds": 3, "totalTimeoutSeconds": 5});
    start(home, json!({"slow": with(entry("healthy"), limits), "other": entry("healthy")}));
    let mut client = home.client();
    let hanging = client.begin_call("slow__hang", json!({}));
    let toiling =
        client.begin("tools/call", json!({"name": "slow__toil", "_meta": {"progressToken": "toil"}}));
    let abandoned = client.begin_call("other__toil", json!({}));
    client.receive(|message| message["params"]["progressToken"] == "toil");
    client.succeeds("devices", json!({}));
    assert_mentions(&client.answer(hanging).text, &["timed out after 3 s"]);
    client.notify("notifications/cancelled", json!({"requestId": abandoned}));
    assert_mentions(&client.answer(toiling).text, &["timed out after 5 s"]);
    eventually("the server hears of the cancellation", || {
        client.succeeds("other__cancelled", json!({})) == "true"
    });

    let other = client.succeeds("other__pids", json!({}));
    assert_mentions(&client.fails("slow__crash", json!({})), &["\"slow\" failed"]);
    eventually("it is back", || !client.call("slow__echo", json!({})).is_error);
    assert_eq!(client.succeeds("other__pids", json!({})), other);
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_or_grandchild_outlives_the_host() {
    let Fixture { home, .. } = &Fixture::writable();
    start(home, json!({"s": entry("stubborn")}));
    let kill = || {
        let host = home.json(&["status"])["pid"].to_string();
        assert!(
            std::process::Command::new("sh").args(["-c", "kill -KILL $0", &host]).status().unwrap().success()
        );
    };
    let runs =
        |pid: &u32| fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    for end in [&kill as &dyn Fn(), &|| drop(home.succeeds(&["stop"])), &|| {
        drop(home.succeeds(&["server", "restart"]))
    }] {
        let pids: [u32; 2] = serde_json::from_str(&home.succeeds(&["call", "s__pids"])).unwrap();
        assert!(pids.iter().all(runs));
        end();
        eventually("both have ended", || !pids.iter().any(runs));
    }
}

#[test]
fn a_server_is_reached_over_http_with_its_headers() {
    let Fixture { home, .. } = &Fixture::writable();
    let url = server::serve_http();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    configure(
        home,
        json!({
            "web": {"serverUrl": url, "headers": {"Authorization": "Bearer right"}},
            "stranger": {"httpUrl": url},
            "unset": {"url": url, "headers": {"Authorization": "Bearer ${NO_SUCH_TOKEN}"}},
            "gone": {"type": "http", "url": format!("http://{closed}/private-key")},
        }),
    );
    let report = home.fails(&["server", "restart"]);
    assert_mentions(&report, &["stranger: it answered 401", "`headers`", "cannot be reached"]);
    assert_mentions(&report, &["unset: ${NO_SUCH_TOKEN} has no value"]);
    assert!(!report.contains("private-key"));
    assert_eq!(home.json(&["call", "web__echo", r#"{"n": 1}"#])["structuredContent"], json!({"n": 1}));
}

#[test]
#[ignore = "needs Node.js 26 and npm"]
fn the_reference_server_works() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("everything");
    let mut install = std::process::Command::new("npm");
    install.args(["install", "--silent", "--ignore-scripts", "--prefix"]).arg(&folder).arg(EVERYTHING);
    assert!(install.status().unwrap().success());
    let Fixture { home, .. } = &Fixture::writable();
    let command = folder.join("node_modules/.bin/mcp-server-everything");
    assert!(!start(home, json!({"all": {"command": command, "args": ["stdio"]}})).contains("left out"));
    let mut client = home.client();
    assert_mentions(&client.succeeds("all__get_sum", json!({"a": 2, "b": 3})), &["5"]);
    assert_eq!(client.call("all__get_tiny_image", json!({})).result["content"][1]["type"], "image");
    let weather = client.call("all__get_structured_content", json!({"location": "Chicago"})).result;
    assert!(weather["structuredContent"]["temperature"].is_number(), "{weather}");
}

const EVERYTHING: &str = "@modelcontextprotocol/server-everything@2026.8.31";

fn configure(home: &Home, servers: Value) {
    fs::write(home.path().join("mcp.json"), json!({"mcpServers": servers}).to_string()).unwrap();
}

#[track_caller]
fn start(home: &Home, servers: Value) -> String {
    configure(home, servers);
    home.succeeds(&["server", "restart"])
}

fn with(mut entry: Value, mut more: Value) -> Value {
    entry.as_object_mut().unwrap().append(more.as_object_mut().unwrap());
    entry
}
