//! What clients are told of tools, and how a request reaches the owner when a client shows no prompt or hides the desktop.

use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::support::{Client, Era, Fixture};

#[test]
fn a_prompt_that_nobody_filled_in_leaves_the_request_open_and_is_not_put_again() {
    let check = |era, response: serde_json::Value| {
        let Fixture { home, phone, .. } = &Fixture::writable();
        home.configure_quietly("ask_seconds = 600");
        home.succeeds(&["permit", "press_key", "ask"]);
        let offer = json!({"elicitation": {"form": {}}});
        let mut client = Client::with_capabilities(&mut home.command(&["stdio"]), era, &offer);
        let is_prompt = |message: &serde_json::Value| message["method"] == "elicitation/create";
        let mut call = json!({"name": "press_key", "arguments": {"key": 24, "observe": "none"}});
        let mut id = client.begin("tools/call", call.clone());
        if era == Era::Sessions {
            let prompt = client.receive(is_prompt);
            client.send(json!({"id": prompt["id"], "result": response}));
        } else {
            let round = client.response(id)["result"].take();
            let key = round["inputRequests"].as_object().unwrap().keys().next().unwrap();
            (call["requestState"], call["inputResponses"]) =
                (round["requestState"].clone(), json!({key: response}));
            id = client.begin("tools/call", call);
        }
        // It goes on as a job, which shows that the response has been taken.
        let job = client.answer(id);
        let waiting = client.begin_call("job", json!({"id": job.result["_meta"]["tapgate/job"]}));
        let request = home.waiting_request();
        assert_eq!(phone.take_events(), [], "{response}");
        home.succeeds(&["answer", request["id"].as_str().unwrap(), "yes"]);
        let answer = client.answer(waiting);
        assert!(!client.outcome(answer).is_error && !client.has_unread(is_prompt), "{response}");
        assert_eq!(phone.take_events(), [Event::Key(24)]);
    };
    // Side by side, since each waits for its call to become a job.
    std::thread::scope(|scope| {
        for (era, response) in [
            // What Codex sends under `approval_policy = "never"`, from `exec`, and with full access.
            (Era::Sessions, json!({"action": "decline"})),
            (Era::Sessions, json!({"action": "cancel"})),
            (Era::Sessions, json!({"action": "accept", "content": {}})),
            (Era::Stateless, json!({"action": "decline", "content": {"allow": true}})),
            (Era::Stateless, json!({"action": "accept"})),
        ] {
            scope.spawn(move || check(era, response));
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_notification_finds_the_desktop_that_a_client_hid_and_its_failure_is_reported() {
    use std::fs;

    use crate::support::{Output, PROGRAM, assert_mentions, eventually};

    let Fixture { home, .. } = &Fixture::writable();
    home.configure("keychain = false");
    home.succeeds(&["permit", "press_key", "ask"]);
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    // Written by a shell: a file that this process had open could be busy, while other tests start programs.
    let script = "#!/bin/sh\n\
        [ \"$DBUS_SESSION_BUS_ADDRESS\" ] || { echo 'Cannot autolaunch D-Bus without X11 $DISPLAY' >&2; exit 1; }\n\
        echo \"$DBUS_SESSION_BUS_ADDRESS $DISPLAY\" > \"$HOME/shown\"";
    let mut write = std::process::Command::new("sh");
    write.args(["-c", r#"echo "$1" > "$2" && chmod +x "$2""#, "sh", script]).arg(path("notify-send"));
    assert_eq!(Output::of(&mut write).status, 0);
    // As the MCP SDKs start a server, but for the folder that keeps the developer's own bus out of it.
    let bare = |arguments: &[&str]| {
        let mut command = std::process::Command::new(PROGRAM);
        command.env_clear().envs(["HOME", "PATH", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path())));
        home.enter(command.args(arguments));
        command
    };
    let ask_then = |happens: &dyn Fn() -> bool| {
        home.succeeds(&["stop"]);
        let mut client = Client::start(&mut bare(&["stdio"]), Era::Sessions);
        home.answering(&mut client, "press_key", json!({"key": 24}), "no");
        eventually("the notifier has run", happens);
    };
    let shows = |text: &str| fs::read_to_string(path("shown")).is_ok_and(|shown| shown.trim() == text);

    ask_then(&|| home.succeeds(&["status"]).contains("notification was not shown"));
    assert_mentions(&home.fails(&["doctor"]), &["notify-send", "Cannot autolaunch D-Bus", "on_request"]);

    let desktop = [("DBUS_SESSION_BUS_ADDRESS", "unix:abstract=/tmp/dbus-test"), ("DISPLAY", ":77")];
    assert_eq!(Output::of(bare(&["setup", "cursor"]).envs(desktop)).status, 0);
    ask_then(&|| shows("unix:abstract=/tmp/dbus-test :77"));

    fs::write(path("bus"), "").unwrap();
    ask_then(&|| shows(&format!("unix:path={} :77", path("bus").display())));
}

#[test]
fn a_client_can_tell_from_the_annotations_which_tools_may_do_harm() {
    let Fixture { home, .. } = &Fixture::new();
    let effects = home.json(&["tools"]);
    for tool in home.client().tools() {
        let listed =
            effects.as_array().unwrap().iter().find(|listed| listed["name"] == tool["name"]).unwrap();
        let expected = match listed["effect"].as_str() {
            Some("read") => json!({"readOnlyHint": true}),
            _ => json!({"readOnlyHint": false, "destructiveHint": true}),
        };
        assert_eq!(tool["annotations"], expected, "{}", tool["name"]);
    }
}
