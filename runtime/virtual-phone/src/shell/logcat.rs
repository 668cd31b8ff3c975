//! `logcat`, in the `threadtime` format. It always ends, as with `-d`.

use super::Reply;
use crate::model::{Entry, System};

const LEVELS: &str = "VDIWEFS";

pub fn run(system: &System, arguments: &[&str]) -> Reply {
    let values = |name: &'static str| {
        let apart = arguments.windows(2).filter(move |pair| pair[0] == name).map(|pair| pair[1]);
        let joined = arguments.iter().filter_map(move |word| word.strip_prefix(name)?.strip_prefix('='));
        apart.chain(joined).flat_map(|value| value.split(',')).collect::<Vec<_>>()
    };
    let (mut buffers, formats) = (values("-b"), values("-v"));
    if buffers.is_empty() {
        buffers = vec!["main", "system", "crash"];
    }
    let limit = values("-t").into_iter().chain(values("-T")).next().unwrap_or_default();
    let count = limit.parse().unwrap_or(usize::MAX);
    let since = if limit.contains('.') { limit.parse().unwrap_or(0.0) } else { 0.0 };
    let is_among = |wanted: &[&str], id: u32| wanted.is_empty() || wanted.contains(&id.to_string().as_str());
    let (pids, uids) = (values("--pid"), values("--uid"));
    let entries = system.log.iter().filter(|entry| {
        (buffers.contains(&entry.buffer) || buffers.contains(&"all")) && entry.time.as_secs_f64() >= since
    });
    // As in Android, the count is taken before the tags are filtered.
    let entries: Vec<_> =
        entries.filter(|entry| is_among(&pids, entry.pid) && is_among(&uids, entry.uid)).collect();
    let shown =
        entries[entries.len().saturating_sub(count)..].iter().filter(|entry| passes(entry, arguments));
    let heading = (buffers.len() > 1).then(|| format!("--------- beginning of {}", buffers[0]));
    Reply::lines(heading.into_iter().chain(shown.map(|entry| line(entry, &formats))))
}

/// By words such as `-s`, `Tag:I` and `*:S`.
fn passes(entry: &Entry, arguments: &[&str]) -> bool {
    let level_of = |tag: &str| {
        arguments.iter().find_map(|word| match word.strip_prefix(tag)? {
            "" => Some(0),
            rest => LEVELS.find(rest.strip_prefix(':')?),
        })
    };
    let otherwise = if arguments.contains(&"-s") { LEVELS.len() } else { 0 };
    LEVELS.find(entry.level).unwrap_or(0) >= level_of(&entry.tag).or(level_of("*")).unwrap_or(otherwise)
}

fn line(Entry { time, tick, uid, pid, level, tag, message, .. }: &Entry, formats: &[&str]) -> String {
    let time = if formats.contains(&"epoch") {
        format!("{:.6}", time.as_secs_f64())
    } else {
        let year = if formats.contains(&"year") { "2025-" } else { "" };
        format!("{year}01-01 09:30:{:02}.{:06}", tick / 1_000_000, tick % 1_000_000)
    };
    let uid = if formats.contains(&"uid") { format!(" {uid:5}") } else { String::new() };
    format!("{time}{uid} {pid:5} {pid:5} {level} {tag:8}: {message}")
}
