//! Shims and hosts come and go.

use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::packs::{entry, host_id, manifest, plain, serve};
use crate::support::{Client, Era, Fixture, SERIAL, assert_mentions, eventually};

#[test]
fn twenty_shims_that_start_at_once_share_one_host() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["stop"]);
    let clients = std::thread::scope(|scope| {
        let work = || {
            let mut client = home.client();
            client.succeeds("press_key", json!({"key": 24, "observe": "none"}));
            client
        };
        [(); 20].map(|()| scope.spawn(work)).map(|working| working.join().unwrap())
    });
    assert_eq!(home.json(&["status"])["clients"], clients.len());
    assert_eq!(phone.take_events(), vec![Event::Key(24); clients.len()]);
}

#[test]
fn a_shim_that_is_killed_ends_its_call_and_frees_the_phone() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut doomed, mut other, host) = (home.client(), home.client(), host_id(home));
    doomed.begin_call("batch", super::waiting_batch());
    eventually("the first step landed", || phone.take_events() == [Event::Key(24)]);
    drop(doomed);
    eventually("the call was cancelled", || home.succeeds(&["activity"]).contains("cancelled"));
    other.succeeds("tap", json!({"label": "Settings"}));
    assert!(!phone.take_events().contains(&Event::Key(25)));
    assert_eq!((host_id(home), &home.json(&["status"])["clients"]), (host, &json!(1)));
}

#[test]
fn a_shim_takes_its_choices_and_subscriptions_to_the_next_host() {
    for era in [Era::Sessions, Era::Stateless] {
        let Fixture { home, server, phone } = &Fixture::writable();
        server.attach("other");
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        if era == Era::Stateless {
            client.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
            client.receive(|message| message["method"] == "notifications/subscriptions/acknowledged");
        }
        client.succeeds("devices", json!({"use": SERIAL, "reserve": true}));
        home.succeeds(&["stop"]);
        // While the shim has no host to hear it from.
        serve(home, "late", &plain(&manifest("late", "1.0.0", &[entry("run", "read", &[])])), &[]);

        let press = json!({"key": 24, "observe": "none"});
        client.succeeds("press_key", press.clone());
        assert_eq!(phone.take_events(), [Event::Key(24)]);
        assert_mentions(
            &home.fails(&["call", "press_key", &press.to_string(), "--device", SERIAL]),
            &["reserved"],
        );
        for change in [None, Some("disable")] {
            change.inspect(|change| drop(home.succeeds(&["pack", change, "late"])));
            client.receive(|message| message["method"] == "notifications/tools/list_changed");
        }
        assert!(
            !client
                .has_unread(|message| message["method"] == "tapgate/choices" || message.get("id").is_some())
        );
    }
}

#[test]
#[cfg(unix)]
fn an_upgraded_program_replaces_the_host_under_a_connected_client() {
    use std::process::Command;

    use crate::support::{Output, PROGRAM};

    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["stop"]);
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("tapgate");
    let install = || {
        // By a child: a file that this process had open for writing could not be run while other tests fork.
        let download = folder.path().join("download");
        assert!(Command::new("cp").arg(PROGRAM).arg(&download).status().unwrap().success());
        std::fs::rename(download, &program).unwrap();
    };
    install();
    let mut client = Client::start(home.enter(Command::new(&program).arg("stdio")), Era::Sessions);
    client.succeeds("tap", json!({"label": "Settings"}));
    let old = host_id(home);

    install();
    client.succeeds("screen", json!({}));
    assert_eq!(Output::of(home.enter(Command::new(&program).arg("status"))).status, 0);
    let new = host_id(home);
    assert_ne!(new, old);
    client.succeeds("tap", json!({"label": "Bluetooth"}));
    assert_eq!((phone.is_checked("Bluetooth"), host_id(home)), (Some(true), new));
}

#[test]
fn a_yes_to_an_earlier_hosts_prompt_approves_nothing() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "press_key", "ask"]);
    let mut client =
        Client::with_capabilities(&mut home.command(&["stdio"]), Era::Sessions, &json!({"elicitation": {}}));
    let mut ask = |key| {
        let call = client.begin_call("press_key", json!({"key": key, "observe": "none"}));
        (call, client.receive(|message| message["method"] == "elicitation/create")["id"].take())
    };
    let (_, old) = ask(24);
    home.succeeds(&["stop"]);
    let (call, new) = ask(25);
    for (id, allow) in [(old, true), (new, false)] {
        client.send(json!({"id": id, "result": {"action": "accept", "content": {"allow": allow}}}));
    }
    let answer = client.answer(call);
    assert_mentions(&client.outcome(answer).text, &["said no"]);
    assert_eq!(phone.take_events(), []);
}
