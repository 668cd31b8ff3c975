//! Damage to the cache, and what would grow or be used up without end.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::packs::{entry, host_id, manifest, puppet, script, serve};
use crate::support::http::HttpClient;
use crate::support::{Era, Fixture, Home, assert_mentions, eventually};

/// `tapgate stdio` after its handshake, with both pipes left to the caller.
pub fn unread_shim(home: &Home) -> Child {
    let mut shim = home.command(&["stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "deaf", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello});
    writeln!(shim.stdin.as_ref().unwrap(), "{hello}").unwrap();
    BufReader::new(shim.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    shim
}

/// Serves a pack with the read tool `test_run`, and gives its compiled form.
fn serve_puppet(home: &Home) -> PathBuf {
    let wasm = puppet(&manifest("test", "1.0.0", &[entry("run", "read", &[])]));
    serve(home, "test", &wasm, &[]);
    let cache = tapgate_sandbox::Cache::new(&home.path().join("cache")).unwrap();
    cache.intact(&tapgate_sandbox::digest(&wasm)).unwrap()
}

fn count_of(home: &Home, tool: &str) -> usize {
    home.json(&["activity", "-n", "100000"])
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["tool"] == tool)
        .count()
}

#[test]
fn a_damaged_compiled_pack_is_never_run_and_is_compiled_again() {
    let Fixture { home, .. } = &Fixture::new();
    let file = serve_puppet(home);
    let whole = fs::read(&file).unwrap();
    let zeroed = |start: usize| [&whole[..start], &[0; 4096], &whole[start + 4096..]].concat();
    let say = ["call", "test_run", r#"{"do": "say hello"}"#];
    for damaged in [zeroed(whole.len() / 4), whole[..whole.len() - 1].to_vec(), Vec::new()] {
        home.succeeds(&["stop"]);
        fs::write(&file, damaged).unwrap();
        assert_eq!(home.succeeds(&say).trim(), "hello");
        assert!(fs::read(&file).unwrap() == whole);
    }

    home.succeeds(&["stop"]);
    fs::write(&file, zeroed(whole.len() / 2)).unwrap();
    assert_mentions(&home.succeeds(&["doctor"]), &["damaged files were removed (1)"]);
    assert!(!file.exists() && !home.succeeds(&["doctor"]).contains("damaged"));
}

#[test]
fn a_client_that_stops_reading_is_not_served_until_it_reads_again() {
    /// Each has an answer of a quarter of a megabyte.
    const CALLS: usize = 100;
    let Fixture { home, .. } = &Fixture::new();
    serve_puppet(home);
    let mut shim = unread_shim(home);
    let call = json!({"name": "test_run", "arguments": script(&format!("say {}", "x".repeat(256 << 10)))});
    let mut stdin = shim.stdin.take().unwrap();
    let (sent, has_sent) = std::sync::mpsc::channel();
    let sending = std::thread::spawn(move || {
        for id in 1..=CALLS {
            writeln!(
                stdin,
                "{}",
                json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call})
            )
            .unwrap();
            has_sent.recv().ok();
        }
        stdin
    });
    // One at a time, so that the calls in flight are not what is counted. A slow machine only makes it stop sooner.
    let mut served = 0;
    while served < CALLS && (0..50).any(|_| count_of(home, "test_run") > served) {
        served += 1;
        sent.send(()).unwrap();
    }
    assert!(served < CALLS / 4, "{served} answers were kept");
    home.client().succeeds("screen", json!({}));

    drop(sent);
    let answers = BufReader::new(shim.stdout.take().unwrap()).lines().take(CALLS);
    let id =
        |line: std::io::Result<String>| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["id"].as_u64();
    let mut ids: Vec<u64> = answers.filter_map(id).collect();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(1..=CALLS as u64));
    drop(sending.join().unwrap());
    assert!(shim.wait().unwrap().success());
}

#[test]
fn silent_connections_lock_out_no_client_and_end_no_stream() {
    #[cfg(unix)]
    raise_open_files();
    let Fixture { home, .. } = &Fixture::new();
    let (served, token) = (home.serve_http(), home.token("web"));
    let mut changes = HttpClient::connect(&served.url, &token, Era::Sessions).listen();
    let console = home.succeeds(&["console", "--print"]);
    let crowd = |url: &str| {
        let address = url.split('/').nth(2).unwrap();
        let unfinished =
            format!("POST /api/enter HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\n");
        let words = ["", &unfinished, &format!("{unfinished}Content-Length: 9\r\n\r\n")].map(String::from);
        let connect = |words: &String| {
            let mut stream = TcpStream::connect(address).unwrap();
            stream.write_all(words.as_bytes()).unwrap();
            stream
        };
        words.iter().cycle().take(1700).map(connect).collect::<Vec<_>>()
    };
    let silent = crowd(&served.url);
    for era in [Era::Sessions, Era::Stateless] {
        HttpClient::connect(&served.url, &token, era).call("screen", json!({})).result();
    }
    home.succeeds(&["pack", "disable", "apps"]);
    assert!(changes.any(|message| message["method"] == "notifications/tools/list_changed"));
    drop(silent);

    let _silent = crowd(&console);
    assert_eq!(HttpClient::new(console.split('#').next().unwrap(), "").send("GET", "").status, 200);
}

/// Most systems start a program with room for 1,024 files or fewer.
#[cfg(unix)]
fn raise_open_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    #[expect(unsafe_code, reason = "the calls touch only `limit`")]
    unsafe {
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        limit.rlim_cur = limit.rlim_cur.max(8192).min(limit.rlim_max);
        libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
    }
}

#[test]
fn a_long_activity_log_comes_in_pages_that_make_one_listing() {
    const CALLS: usize = 2100;
    let Fixture { home, .. } = &Fixture::new();
    assert_eq!(home.json(&["activity"]), json!([]));
    let mut client = home.client();
    (0..CALLS).for_each(|number| drop(client.fails(&format!("tool{number}"), json!({}))));
    for asked in [0, 1, 1000, 1001, 2000, CALLS, 1_000_000] {
        let wanted: Vec<String> =
            (CALLS.saturating_sub(asked)..CALLS).map(|number| format!("tool{number}")).collect();
        let command = ["activity", "-n", &asked.to_string()];
        let (entries, table) = (home.json(&command), home.succeeds(&command));
        let tools = entries.as_array().unwrap().iter().map(|entry| entry["tool"].as_str().unwrap());
        assert!(tools.eq(&wanted), "{asked}");
        assert!(
            table.lines().skip(1).map(|row| row.split_whitespace().nth(3).unwrap()).eq(&wanted),
            "{asked}"
        );
    }
}

#[test]
fn the_hosts_log_is_set_aside_while_the_host_runs() {
    const LARGEST: u64 = (4 << 20) + (32 << 10);
    let Fixture { home, .. } = &Fixture::new();
    serve_puppet(home);
    let (mut client, host) = (home.client(), host_id(home));
    // Each writes 16 KiB.
    (0..600).for_each(|_| drop(client.succeeds("test_run", script("log 3"))));
    client.fails("test_run", script("panic at last"));
    let [log, old] = ["host.log", "host.old.log"].map(|name| home.path().join(name));
    eventually("the last line is there", || fs::read_to_string(&log).unwrap().contains("at last"));
    assert!(log.metadata().unwrap().len() < LARGEST);
    assert!((4 << 20..LARGEST).contains(&old.metadata().unwrap().len()));
    assert_eq!(host_id(home), host);
}
