//! The phone's log, and the crashes in it. Nothing here ever clears it.

mod crash;
mod entry;
#[cfg(any(test, feature = "fuzz"))]
pub(super) mod fuzz;
mod mark;
mod owners;
mod recent;

pub use crash::{Crash, CrashKind};
pub use entry::{LogEntry, LogLevel};
pub use mark::LogMark;

use std::time::Duration;

use self::owners::Owners;
use super::{Info, Phone};
use crate::adb::Command;
use crate::timing::{Deadline, compute};
use crate::{Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Logs(Phone);

#[derive(Clone, Debug)]
pub struct LogQuery {
    /// Leaves out what had been logged by then.
    pub since: Option<LogMark>,
    /// The most bytes to give, counted as the entries' printed lines. The newest are kept.
    pub budget: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPage<T> {
    /// Oldest first.
    pub items: Vec<T>,
    /// How many older ones the budget had no room for.
    pub left_out: usize,
    /// The end of the log at this reading.
    pub mark: LogMark,
}

/// A few times what the default buffers hold, and about 8 MB to send.
const MAX_ENTRIES: usize = 50_000;

impl Logs {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// The present end of the log.
    pub async fn mark(&self) -> Result<LogMark> {
        Ok(LogMark::after(&entry::parse(&self.latest(mark::ANCHORS).await?)))
    }

    /// The entries that `keep` wants. Those that it does not take nothing from the budget.
    pub async fn entries(
        &self,
        query: LogQuery,
        keep: impl FnMut(&LogEntry) -> bool + Send + 'static,
    ) -> Result<LogPage<LogEntry>> {
        self.page(query, |entries| entries.into_iter().filter(keep).collect(), LogEntry::size).await
    }

    /// The crashes that `keep` wants. The newest is always given, with as many of its first lines as fit.
    pub async fn crashes(
        &self,
        query: LogQuery,
        keep: impl FnMut(&Crash) -> bool + Send + 'static,
    ) -> Result<LogPage<Crash>> {
        let budget = query.budget;
        let select = move |entries| {
            let mut crashes: Vec<_> = crash::gather(entries).into_iter().filter(keep).collect();
            for crash in &mut crashes {
                crash.lines.truncate(fitting(crash.lines.iter().map(LogEntry::size), budget));
            }
            crashes
        };
        self.page(query, select, |crash| crash.lines.iter().map(LogEntry::size).sum()).await
    }

    /// Whether that app had a Java or a native crash in the last `within`, by the phone's own clock.
    pub async fn has_crashed(&self, package: &str, within: Duration) -> Result<bool> {
        self.0
            .read(Command::new(recent::COMMAND), |answer| recent::has_crashed(answer, package, within))
            .await
    }

    async fn page<T: Send + 'static>(
        &self,
        query: LogQuery,
        select: impl FnOnce(Vec<LogEntry>) -> Vec<T> + Send + 'static,
        size: fn(&T) -> usize,
    ) -> Result<LogPage<T>> {
        let info = Info(self.0.clone());
        let (log, processes, packages) =
            tokio::try_join!(self.latest(MAX_ENTRIES), info.process_names(), self.packages())?;
        compute(move || {
            let mut entries = entry::parse(&log);
            Owners::new(&packages, processes).name(&mut entries);
            let mark = LogMark::after(&entries);
            entries.drain(..query.since.map_or(0, |since| since.place_in(&entries)));
            let mut items = select(entries);
            let left_out = items.len() - fitting(items.iter().rev().map(size), query.budget);
            items.drain(..left_out);
            Ok(LogPage { items, left_out, mark })
        })
        .await
    }

    async fn latest(&self, count: usize) -> Result<String> {
        let command =
            Command::new("logcat -b main -b system -b crash -v threadtime -v uid -v year -v usec -d -t");
        self.0.ask(command.with([count])?, Deadline::from_now()).await
    }

    async fn packages(&self) -> Result<String> {
        let deadline = Deadline::from_now();
        let command = Command::new("cmd package list packages").with((self.0.api >= 26).then_some("-U"))?;
        self.0.ask(command.then("--user").with([self.0.current_user(deadline).await?])?, deadline).await
    }
}

/// How many of the first sizes fit in `budget`.
fn fitting(sizes: impl Iterator<Item = usize>, budget: usize) -> usize {
    let mut total = 0;
    sizes
        .take_while(|size| {
            total += size;
            total <= budget
        })
        .count()
}
