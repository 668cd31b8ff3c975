//! The phone's log, and the crashes in it.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::library::{self, TextCapture, TextKind};
use tapgate_host_api::host::logs::{self as log, Crash, Entry, Extent, Query};
use tapgate_host_api::{Phone, Reply, Result, naming, tool};

/// About 3,000 tokens.
const DEFAULT_BYTES: u32 = 8000;
/// The most that the host gives.
const SAVED_BYTES: u32 = 2 << 20;
/// An app that crashes in a loop would otherwise fill the library.
const MOST_CRASHES_SAVED: usize = 10;

#[derive(Deserialize, JsonSchema)]
struct Selection {
    /// Only this app's: a package, or a name that matches one
    app: Option<String>,
    /// A regular expression to find, in either case
    pattern: Option<String>,
    /// The mark of an earlier result: only what came after it
    since: Option<String>,
    /// The newest are kept (default 8000)
    #[schemars(range(max = 60_000))]
    max_bytes: Option<u32>,
    /// Also keep what matches in the library, uncut
    #[serde(default)]
    save: bool,
}

#[derive(Deserialize, JsonSchema)]
struct ReadLogs {
    #[serde(flatten)]
    selection: Selection,
    /// This level and above (default: all)
    level: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Level {
    Verbose,
    Debug,
    Info,
    Warning,
    Error,
    Fatal,
}

/// Read the newest lines of logcat. The result ends with a mark: give it as `since` to see only what a later
/// action logs.
#[tool(read, uses(logs, info, library), unlisted, keywords = "logcat, debug, console, output, errors")]
fn logs(_: &Phone, ReadLogs { selection, level }: ReadLogs) -> Result<Reply> {
    let least = match level {
        None | Some(Level::Verbose) => log::Level::Verbose,
        Some(Level::Debug) => log::Level::Debug,
        Some(Level::Info) => log::Level::Info,
        Some(Level::Warning) => log::Level::Warning,
        Some(Level::Error) => log::Level::Error,
        Some(Level::Fatal) => log::Level::Fatal,
    };
    let query = selection.query()?;
    let (entries, extent) = log::entries(&query, least)?;
    let saved = if selection.save { vec![keep_log(query, least)?] } else { Vec::new() };
    Ok(page("lines", entries.iter().map(Entry::line).collect(), &extent, &saved))
}

/// List the Java crashes, native crashes and ANRs that are in the log, each with its trace.
#[tool(
    read,
    uses(logs, info, library),
    unlisted,
    keywords = "exception, stack, fatal, not responding, freeze, tombstone"
)]
fn crashes(_: &Phone, selection: Selection) -> Result<Reply> {
    let query = selection.query()?;
    let (crashes, extent) = log::crashes(&query)?;
    let saved = if selection.save && !crashes.is_empty() { keep_crashes(query)? } else { Vec::new() };
    Ok(page("crashes", crashes.iter().map(Crash::report).collect(), &extent, &saved))
}

impl Selection {
    fn query(&self) -> Result<Query> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        Ok(Query {
            package: given(&self.app).as_deref().map(naming::package_of).transpose()?,
            pattern: given(&self.pattern),
            since: given(&self.since),
            budget: self.max_bytes.unwrap_or(DEFAULT_BYTES),
        })
    }
}

fn keep_log(query: Query, least: log::Level) -> Result<String> {
    let query = Query { budget: SAVED_BYTES, ..query };
    let (entries, _) = log::entries(&query, least)?;
    library::keep_text(&TextCapture {
        kind: TextKind::Log,
        name: format!("{}.log", query.package.as_deref().unwrap_or("logcat")),
        text: entries.iter().map(|entry| entry.line() + "\n").collect(),
        app: query.package,
        needs: Vec::new(),
    })
}

/// Each crash is an item, which is exported with the log around it.
fn keep_crashes(query: Query) -> Result<Vec<String>> {
    let (crashes, _) = log::crashes(&Query { budget: SAVED_BYTES, ..query.clone() })?;
    let around = keep_log(Query { pattern: None, ..query }, log::Level::Verbose)?;
    let keep = |crash: &Crash| {
        library::keep_text(&TextCapture {
            kind: TextKind::Crash,
            name: format!("{}-crash.txt", crash.package.as_deref().unwrap_or("system")),
            text: crash.report() + "\n",
            app: crash.package.clone(),
            needs: vec![around.clone()],
        })
    };
    crashes[crashes.len().saturating_sub(MOST_CRASHES_SAVED)..].iter().map(keep).collect()
}

fn page(kind: &str, mut items: Vec<String>, Extent { left_out, mark }: &Extent, saved: &[String]) -> Reply {
    if *left_out > 0 {
        items.insert(
            0,
            format!("Older {kind} left out: {left_out}. Narrow the search, or raise `max_bytes`."),
        );
    } else if items.is_empty() {
        items.push(format!("No {kind} match."));
    }
    items.extend(saved.iter().map(|link| format!("Saved as {link}")));
    items.push(format!("Mark: {mark}"));
    Reply::text(items.join("\n"))
}
