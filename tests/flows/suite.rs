//! The flows, their record and the server that they call. The end-to-end tests and `cargo xtask slow` share this.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Mutex;
use std::{fs, thread};

use tapgate_virtual_phone::VirtualPhone;

pub const RECORD: &str = "record.txt";

/// Each flow's verdict and then what it touched, a line each.
pub type Outcomes = BTreeMap<String, String>;

pub fn outcome(passed: bool, phone: &VirtualPhone) -> String {
    let touches: String = phone.take_touches().iter().map(|touch| format!("\n  {touch}")).collect();
    format!("{}{touches}", if passed { "passed" } else { "failed" })
}

/// The flows' names, in order.
pub fn names(folder: &Path) -> io::Result<Vec<String>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let files = files.collect::<io::Result<Vec<_>>>()?;
    let mut names: Vec<String> =
        files.iter().filter_map(|file| Some(file.strip_suffix(".yaml")?.into())).collect();
    names.sort();
    Ok(names)
}

/// What tapgate must do: the same as Maestro, unless the record has a later paragraph for that flow.
pub fn expected(record: &str) -> Outcomes {
    let paragraphs = record.split("\n\n").map(|paragraph| {
        paragraph.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
    });
    let named = |text: String| text.split_once(": ").map(|(name, outcome)| (name.into(), outcome.into()));
    paragraphs.filter_map(named).collect()
}

/// A paragraph for each flow that did something else than it must. `found` also has all that tapgate printed.
pub fn differences(expected: &Outcomes, found: &[(&String, (String, String))]) -> Vec<String> {
    let differing = found.iter().filter(|(name, (outcome, _))| expected.get(*name) != Some(outcome));
    let describe = |(name, (outcome, printed)): &(&String, (String, String))| {
        let expected =
            expected.get(*name).map_or("nothing; run `cargo xtask slow maestro-record`", String::as_str);
        format!("== {name}\nThe record has: {expected}\ntapgate: {outcome}\n{printed}")
    };
    differing.map(describe).collect()
}

/// Running a flow may write pictures and videos beside it.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop) }?;
    }
    Ok(())
}

pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<(&T, R)> {
    let (queue, (sender, results)) = (Mutex::new(items.iter()), std::sync::mpsc::channel());
    let next = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| {
                std::iter::from_fn(next).try_for_each(|item| sender.send((item, work(item)))).is_ok()
            });
        }
    });
    results.try_iter().collect()
}

/// A loopback server that lives as long as this process. `/echo` says what it heard.
pub struct Echo {
    host: String,
    /// How the flows learn of it.
    pub variable: String,
}

impl Echo {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let host = listener.local_addr()?.to_string();
        // A request that breaks off fails its own flow.
        thread::spawn(move || listener.incoming().flatten().for_each(|socket| drop(answer(&socket))));
        Ok(Self { variable: format!("SERVER=http://{host}"), host })
    }

    /// The arguments of tapgate that run `path` on these phones.
    pub fn test_command<'a>(&'a self, devices: &'a str, path: &'a str) -> [&'a str; 8] {
        ["test", "--devices", devices, "--allow-host", &self.host, "-e", &self.variable, path]
    }
}

fn answer(mut socket: &TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.find(|field| field.0.eq_ignore_ascii_case(name)).map_or("", |field| field.1)
    };
    let mut body = String::new();
    reader.take(header("content-length").parse().unwrap_or(0)).read_to_string(&mut body)?;
    let (method, target) = head.first().and_then(|line| line.split_once(' ')).unwrap_or_default();
    let status = if target.starts_with("/echo ") { "200 OK" } else { "404 Not Found" };
    let json = format!(r#"{{"heard": "{method} {}{body}"}}"#, header("x-name"));
    let headers =
        format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", json.len());
    write!(socket, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{json}")
}
