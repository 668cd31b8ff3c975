//! Nothing goes on acting for a home, a client or a host that is no longer there.

use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use super::{press, waiting_batch};
use crate::packs::host_id;
use crate::support::http::HttpClient;
use crate::support::{Era, Fixture, Home, assert_mentions, eventually, with_each_driver};

const SETTINGS: &str = "dev.tapgate.settings";

pub fn signal(process: &Value, signal: i32) {
    #[expect(unsafe_code, reason = "it only signals a process that the test started")]
    let sent = unsafe { libc::kill(process.as_i64().unwrap() as i32, signal) };
    assert_eq!(sent, 0);
}

/// Until it is dropped, so that a test which fails leaves no host behind.
pub struct Suspended(Value);

impl Suspended {
    pub fn host_of(home: &Home) -> Self {
        let host = host_id(home);
        signal(&host, libc::SIGSTOP);
        Self(host)
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        signal(&self.0, libc::SIGCONT);
    }
}

fn has_logged(home: &Home, tool: &str, outcome: &str) -> bool {
    let log = home.json(&["activity"]);
    log.as_array().unwrap().iter().any(|entry| entry["tool"] == tool && entry["outcome"] == outcome)
}

#[test]
fn a_host_whose_home_is_gone_does_nothing_more_and_leaves_the_next_one_alone() {
    for is_moved in [false, true] {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            let call = client.begin_call("batch", waiting_batch());
            eventually("the first step landed", || phone.take_events() == [Event::Key(24)]);
            let (config, elsewhere) =
                (fs::read(home.path().join("config.toml")).unwrap(), tempfile::tempdir().unwrap());
            // So that it has had no chance to notice.
            let old = Suspended::host_of(home);
            match is_moved {
                true => fs::rename(home.path(), elsewhere.path().join("home")).unwrap(),
                false => fs::remove_dir_all(home.path()).unwrap(),
            }
            home.prepare();
            fs::write(home.path().join("config.toml"), config).unwrap();
            home.succeeds(&["writes", "off"]);
            let new = host_id(home);
            phone.launch(SETTINGS);
            drop(old);

            let answer = client.answer(call);
            assert!(client.outcome(answer).is_error);
            eventually("the client has the new host", || {
                client.fails("press_key", press(26)).contains("write tools are off")
            });
            assert!(!phone.take_events().iter().any(|event| matches!(event, Event::Key(_))));
            assert_eq!(host_id(home), new);
        });
    }
}

#[test]
fn a_host_in_the_foreground_ends_with_its_home() {
    let Fixture { home, .. } = &Fixture::new();
    let serving = home.command(&["serve"]).stderr(Stdio::piped()).spawn().unwrap();
    eventually("it listens", || home.path().join("host.sock").exists());
    fs::remove_dir_all(home.path()).unwrap();
    let ended = serving.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&ended.stderr), &["deleted or replaced"]);
}

#[test]
fn a_host_whose_socket_is_deleted_can_still_be_paused() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    fs::remove_file(home.path().join("host.sock")).unwrap();
    home.succeeds(&["pause"]);
    assert_mentions(&client.fails("press_key", press(24)), &["paused"]);
    assert_eq!(host_id(home), host);
}

#[test]
fn a_job_ends_with_its_client() {
    with_each_driver(|Fixture { home, phone, .. }, other| {
        let mut doomed = home.client();
        let job = doomed.call("batch", waiting_batch()).result["_meta"]["tapgate/job"].take();
        drop(doomed);
        eventually("the job is cancelled", || has_logged(home, "batch", "cancelled"));
        assert_mentions(&other.fails("job", json!({"id": job})), &["cancelled"]);
        assert_eq!((phone.take_events(), &home.json(&["status"])["jobs"]), (vec![Event::Key(24)], &json!(0)));
    });
}

#[test]
fn a_call_ends_when_the_program_behind_its_shim_dies() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut shim = super::bounds::unread_shim(home);
    let call = json!({"name": "batch", "arguments": waiting_batch()});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
    writeln!(shim.stdin.as_ref().unwrap(), "{call}").unwrap();
    eventually("the first step landed", || phone.take_events() == [Event::Key(24)]);
    drop((shim.stdout.take(), shim.stdin.take()));
    assert!(shim.wait().unwrap().success());
    eventually("the call is cancelled", || has_logged(home, "batch", "cancelled"));
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_job_over_http_writes_only_while_its_client_is_heard_from() {
    let (Fixture { home, phone, .. }, eras) = (&Fixture::writable(), [Era::Sessions, Era::Stateless]);
    let served = home.serve_http();
    let begin = |name: &str, era| {
        let client = HttpClient::connect(&served.url, &home.token(&format!("{name}-{era:?}")), era);
        let stream = (name == "listening").then(|| client.listen());
        assert_mentions(&client.call("batch", waiting_batch()).result().to_string(), &["as job"]);
        stream
    };
    let _streams = std::thread::scope(|scope| {
        let clients = ["gone", "listening"].map(|name| eras.map(|era| scope.spawn(move || begin(name, era))));
        clients.map(|pair| pair.map(|client| client.join().unwrap()))
    });
    std::thread::sleep(Duration::from_secs(35));
    phone.take_events();
    phone.launch(SETTINGS);
    eventually("the jobs have ended", || home.json(&["status"])["jobs"] == 0);
    assert_eq!(phone.take_events().iter().filter(|event| **event == Event::Key(25)).count(), eras.len());
    let log = home.json(&["activity"]);
    for refused in log.as_array().unwrap().iter().filter(|entry| entry["outcome"] == "refused") {
        assert_mentions(refused["client"].as_str().unwrap(), &["gone"]);
    }
}

#[test]
fn commands_give_up_on_a_suspended_host_and_a_pause_holds_when_it_goes_on() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let call = client.begin_call("batch", waiting_batch());
        eventually("the first step landed", || phone.take_events() == [Event::Key(24)]);
        let host = Suspended::host_of(home);
        let [status, stop, pause] = std::thread::scope(|scope| {
            ["status", "stop", "pause"]
                .map(|command| scope.spawn(move || home.fails(&[command])))
                .map(|run| run.join().unwrap())
        });
        for said in [&status, &stop, &pause] {
            assert_mentions(said, &["Waiting for the tapgate host", "does not answer", "suspended"]);
            assert!(said.contains(&format!("process {}", host.0)) || !cfg!(target_os = "linux"), "{said}");
        }
        assert_mentions(&pause, &["This restriction waits"]);
        phone.launch(SETTINGS);
        drop(host);

        let answer = client.answer(call);
        assert!(client.outcome(answer).is_error);
        assert_eq!(home.json(&["status"])["paused"], json!(["*"]));
        assert!(!phone.take_events().contains(&Event::Key(25)));
        // The helper's time to answer ran out meanwhile, so this host has fallen back to the shell.
        home.succeeds(&["stop"]);
        assert_mentions(&client.fails("press_key", press(26)), &["paused"]);
    });
}

#[test]
fn a_restriction_that_waited_binds_the_next_host_and_fails_safe() {
    let Fixture { home, .. } = &Fixture::writable();
    let host = Suspended::host_of(home);
    home.fails(&["writes", "off"]);
    home.fails(&["pause", "--device", "no-such-phone"]);
    signal(&host.0, libc::SIGKILL);
    std::mem::forget(host);
    let status = home.json(&["status"]);
    assert_eq!((&status["writes"], &status["paused"]), (&json!(false), &json!(["*"])));
}
