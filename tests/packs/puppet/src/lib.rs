//! A pack that does whatever a test tells it to, whatever its manifest declares.
//!
//! Every tool, prompt and resource takes one argument, `do`: steps with ` then ` between them. The reply is what
//! the last step gave, or the first failure. It links no JSON parser, since the tests compile it many times.
#![cfg(target_arch = "wasm32")]

use std::hint::black_box;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::time::Duration;

use tapgate_host_api::bindings::exports::tapgate::host::provider::Guest;
use tapgate_host_api::host::state::Scope;
use tapgate_host_api::{Error, Point, Rect, Reply, Result, host};

/// Tests write their own manifest over these bytes.
static MANIFEST: [u8; 4096] = [b'~'; 4096];

struct Puppet;

impl Guest for Puppet {
    fn describe() -> String {
        String::from_utf8_lossy(black_box(&MANIFEST)).into()
    }

    fn call(name: String, arguments: String) -> Reply {
        let script = arguments.strip_prefix(r#"{"do":""#).and_then(|rest| rest.strip_suffix(r#""}"#));
        // An observer has no arguments, so its name is its step.
        let script = script.map_or(name, |script| script.replace("\\\"", "\""));
        let last = script.split(" then ").try_fold(String::new(), |_, step| perform(step));
        last.map_or_else(Reply::from, Reply::text)
    }
}

#[allow(unsafe_code, reason = "generated bindings")]
const _: () = {
    tapgate_host_api::bindings::export!(Puppet);
};

fn perform(step: &str) -> Result<String> {
    let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
    let (first, others) = rest.split_once(' ').unwrap_or((rest, ""));
    let number = |word: &str| word.parse::<u32>().unwrap_or_default();
    let scope = match first {
        "session" => Scope::Session,
        "device" => Scope::Device,
        _ => Scope::Pack,
    };
    match verb {
        "say" => return Ok(rest.into()),
        "read" => {
            return Ok(host::screen::read()?.nodes.iter().map(|node| node.text.clone() + "\n").collect());
        }
        "shown" => return Ok(host::screen::last_shown()?.is_some().to_string()),
        "reach" => {
            host::scene::read()?;
            return Ok(format!("{:?} {:?}", host::scene::get_reach(number(first))?, host::scene::hidden()?));
        }
        "text" => return Ok(host::sight::read_text()?.into_iter().map(|line| line.text + "\n").collect()),
        "pixels" => {
            let area = Rect { left: 0, top: 0, right: number(first) as i32, bottom: number(others) as i32 };
            let pixels = host::sight::get_pixels(area, 100)?;
            return Ok(format!("{}x{} {}", pixels.width, pixels.height, pixels.rgba.len()));
        }
        "glance" => drop(host::sight::glance()?),
        "crashed" => return Ok(host::health::has_crashed(rest, 60_000)?.to_string()),
        "slide" => host::controls::set_progress(number(first), 1.0)?,
        "open-in" => host::links::open_in(others, first)?,
        "call" => return tool(first, others),
        "get" => {
            return Ok(String::from_utf8_lossy(&host::state::get(scope, others)?.unwrap_or_default()).into());
        }
        "keys" => {
            return Ok(host::state::scan(scope, "", "", 100)?.into_iter().map(|(key, _)| key).collect());
        }
        "escape" => return Ok(escape(rest)),
        "tap" => host::input::tap(Point { x: number(first) as i32, y: number(others) as i32 }, 1, 0)?,
        "key" => host::input::key(number(first), 0)?,
        "type" => host::input::text(rest, None)?,
        "secret" => host::input::secret(rest, None)?,
        "launch" => host::apps::launch(rest)?,
        "open" => host::apps::open_link(rest)?,
        "setting" => drop(host::settings::get(rest, None)?),
        "set" => host::settings::put(first, None, Some(others))?,
        "run" => {
            let mut parts = rest.split(" with ");
            let line = parts.next().unwrap_or_default();
            return Ok(host::command::run(line, &parts.map(Into::into).collect::<Vec<_>>())?.stdout);
        }
        "put" => host::state::write(scope, &[(others.into(), Some(others.into()))])?,
        "delete" => host::state::write(scope, &[(others.into(), None)])?,
        "watch" => host::state::write(scope, &[(host::observe::get_action()?.arguments, Some(Vec::new()))])?,
        "progress" => host::report::progress(number(first), Some(2), others),
        "sleep" => std::thread::sleep(Duration::from_millis(number(first).into())),
        "fill" => {
            for key in 0..number(first) {
                host::state::write(scope, &[(key.to_string(), Some(vec![0; 1 << 20]))])?;
            }
        }
        "log" => (0..number(first)).for_each(|_| eprintln!("{}", "noise ".repeat(1000))),
        "insist" => (0..number(first)).for_each(|_| drop(host::input::text(&"a".repeat(10_000), None))),
        "await" => {
            while host::state::get(Scope::Pack, rest)?.is_none() {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        "panic" => panic!("{rest}"),
        _ => {}
    }
    Ok("done".into())
}

fn tool(name: &str, arguments: &str) -> Result<String> {
    let reply = host::tools::call(name, arguments)?;
    match reply.content.into_iter().next() {
        Some(tapgate_host_api::Content::Text(text)) if reply.is_error => Err(Error::failed(text)),
        _ => Ok("called".into()),
    }
}

/// The ways out of the sandbox that are open, given a file of the test's.
fn escape(file: &str) -> String {
    let own_port = (Ipv4Addr::LOCALHOST, 0);
    let ways = [
        ("read ", std::fs::read(file).is_ok()),
        ("write ", std::fs::write(file, "changed").is_ok()),
        ("tcp ", TcpListener::bind(own_port).is_ok()),
        ("udp ", UdpSocket::bind(own_port).is_ok()),
        ("environment ", std::env::vars_os().next().is_some()),
        ("arguments ", std::env::args_os().next().is_some()),
    ];
    ways.into_iter().filter_map(|(way, is_open)| is_open.then_some(way)).collect()
}
