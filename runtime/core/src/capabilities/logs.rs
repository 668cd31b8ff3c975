//! The `logs` and `notifications` capabilities.

use async_trait::async_trait;
use regex::{Regex, RegexBuilder};
use tapgate_android::{self as android, LogEntry, LogLevel, LogPage, LogQuery};
use tapgate_home::check_package;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::logs::{Crash, CrashKind, Entry, Extent, Level, Query};
use tapgate_sandbox::wit::notifications::Notification;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::gate::{About, Hidden, Intent};
use crate::{Error, Result};

/// About what a phone's default buffers hold.
const LARGEST_BUDGET: usize = 2 << 20;
/// These keep a search of the whole log to a moment.
const LONGEST_PATTERN: usize = 500;
const LARGEST_COMPILED_PATTERN: usize = 1 << 20;

/// Android lets one app post 50.
const MOST_NOTIFICATIONS: usize = 200;
const LONGEST_NOTIFICATION_TEXT: usize = 2000;
/// Android shows three.
const MOST_ACTIONS: usize = 10;

/// Which lines a query wants, of those that it may see.
#[derive(Clone)]
struct Sieve {
    hidden: Hidden,
    package: Option<String>,
    pattern: Option<Regex>,
}

#[async_trait]
impl tapgate_sandbox::Logs for Capabilities {
    async fn entries(&mut self, query: Query, least: Level) -> HostResult<(Vec<Entry>, Extent)> {
        let (sieve, range) = self.prepare(&query).await?;
        let hidden = sieve.hidden.clone();
        let keep = move |entry: &LogEntry| {
            level(entry.level) as u8 >= least as u8
                && sieve.is_about_the_app(entry)
                && sieve.matches(entry)
                && sieve.may_show(entry)
        };
        let intent = Intent::slight(About::of(query.package.as_deref())).like("logs");
        let phone = self.gate.reader_to(Capability::Logs, &intent).await?;
        let read = phone.logs(async |logs| logs.entries(range, keep).await);
        Ok(convert(read.await?, |line| entry(line, &hidden)))
    }

    async fn crashes(&mut self, query: Query) -> HostResult<(Vec<Crash>, Extent)> {
        let (sieve, range) = self.prepare(&query).await?;
        let wanted = sieve.clone();
        let keep = move |crash: &android::Crash| {
            let may_show = match &crash.package {
                Some(package) => !wanted.hidden.has(package),
                None => crash.lines.iter().all(|line| wanted.may_show(line)),
            };
            may_show
                && (wanted.package.is_none() || wanted.package == crash.package)
                && crash.lines.iter().any(|line| wanted.matches(line) && wanted.may_show(line))
        };
        let intent = Intent::slight(About::of(query.package.as_deref())).like("logs");
        let phone = self.gate.reader_to(Capability::Logs, &intent).await?;
        let read = phone.logs(async |logs| logs.crashes(range, keep).await);
        Ok(convert(read.await?, |crash| {
            // The report of an app that hangs lists other apps' processes.
            let lines = crash.lines.into_iter().filter(|line| sieve.may_show(line));
            Crash {
                kind: match crash.kind {
                    android::CrashKind::Java => CrashKind::Java,
                    android::CrashKind::Native => CrashKind::Native,
                    android::CrashKind::Anr => CrashKind::Anr,
                },
                time: crash.time,
                package: crash.package,
                pid: crash.pid,
                summary: sieve.hidden.lines(&crash.summary),
                lines: lines.map(|line| entry(line, &sieve.hidden)).collect(),
            }
        }))
    }

    async fn mark(&mut self) -> HostResult<String> {
        let phone = self.gate.reader(Capability::Logs, About::Phone).await?;
        Ok(phone.logs(async |logs| logs.mark().await).await?.to_string())
    }
}

#[async_trait]
impl tapgate_sandbox::Notifications for Capabilities {
    async fn posted(&mut self) -> HostResult<Vec<Notification>> {
        let hidden = self.gate.hidden(Capability::Notifications, About::Phone).await?;
        let phone = self
            .gate
            .reader_to(Capability::Notifications, &Intent::slight(About::Phone).like("notifications"))
            .await?;
        let posted = phone.notifications().await?.into_iter().filter(|posted| {
            self.gate.may_see(Some(posted.package.as_str()).filter(|package| !package.is_empty()))
                && !hidden.has(&posted.package)
                && !hidden.is_named_in(&posted.key)
        });
        let text = |text: String| hidden.masked(text).chars().take(LONGEST_NOTIFICATION_TEXT).collect();
        let convert = |posted: android::Notification| Notification {
            key: text(posted.key),
            package: posted.package,
            title: text(posted.title),
            text: text(posted.text),
            sub_text: text(posted.sub_text),
            actions: posted.actions.into_iter().take(MOST_ACTIONS).map(text).collect(),
            when: posted.when,
            ongoing: posted.ongoing,
        };
        Ok(posted.take(MOST_NOTIFICATIONS).map(convert).collect())
    }
}

impl Capabilities {
    async fn prepare(&mut self, query: &Query) -> Result<(Sieve, LogQuery)> {
        at_most("The size in bytes", query.budget as usize, LARGEST_BUDGET)?;
        query.package.as_deref().map(check_package).transpose()?;
        let pattern = query.pattern.as_deref().map(compile).transpose()?;
        let since = query.since.as_deref().map(str::parse).transpose();
        let since =
            since.map_err(|error: android::Error| Error::invalid(format!("`since`: {}", error.message)))?;
        let hidden = self.gate.hidden(Capability::Logs, About::of(query.package.as_deref())).await?;
        Ok((
            Sieve { hidden, package: query.package.clone(), pattern },
            LogQuery { since, budget: query.budget as usize },
        ))
    }
}

impl Sieve {
    fn may_show(&self, entry: &LogEntry) -> bool {
        let is_hidden_writer = match &entry.package {
            Some(package) => self.hidden.has(package),
            None => self.hidden.has_apps() && entry.is_from_an_app(),
        };
        // Some phones log each command that adb brings, and the shell driver's hold what is typed and tapped.
        let is_input = entry.tag == "adbd" && entry.message.contains("input ");
        !is_hidden_writer
            && !is_input
            && !self.hidden.is_named_in(&entry.tag)
            && !self.hidden.is_named_in(&entry.message)
    }

    fn is_about_the_app(&self, entry: &LogEntry) -> bool {
        self.package.as_ref().is_none_or(|package| {
            entry.package.as_ref() == Some(package)
                || (!entry.is_from_an_app() && entry.message.contains(package))
        })
    }

    /// Secrets are masked first, or a pattern could guess one letter by letter.
    fn matches(&self, LogEntry { tag, message, .. }: &LogEntry) -> bool {
        self.pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(&self.hidden.masked(format!("{tag}: {message}"))))
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    at_most("The length of `pattern`", pattern.len(), LONGEST_PATTERN)?;
    RegexBuilder::new(pattern).case_insensitive(true).size_limit(LARGEST_COMPILED_PATTERN).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!(
            "`pattern` is not a regular expression: {cause}. Put a backslash before a sign that is meant as it is."
        ))
    })
}

fn convert<T, U>(page: LogPage<T>, item: impl Fn(T) -> U) -> (Vec<U>, Extent) {
    let extent = Extent { left_out: page.left_out as u32, mark: page.mark.to_string() };
    (page.items.into_iter().map(item).collect(), extent)
}

fn entry(entry: LogEntry, hidden: &Hidden) -> Entry {
    Entry {
        time: entry.time,
        pid: entry.pid,
        tid: entry.tid,
        level: level(entry.level),
        tag: hidden.masked(entry.tag),
        message: hidden.masked(entry.message),
        package: entry.package,
    }
}

fn level(level: LogLevel) -> Level {
    match level {
        LogLevel::Verbose => Level::Verbose,
        LogLevel::Debug => Level::Debug,
        LogLevel::Info => Level::Info,
        LogLevel::Warning => Level::Warning,
        LogLevel::Error => Level::Error,
        LogLevel::Fatal => Level::Fatal,
    }
}
