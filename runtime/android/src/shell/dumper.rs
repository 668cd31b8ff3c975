//! Running `uiautomator dump`, one at a time.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::adb::{Command, Output};
use crate::complaint::gist;
use crate::dump::find_root;
use crate::nodes::malformed;
use crate::slot::{RELEASE_TIME, Slot};
use crate::timing::{Deadline, compute};
use crate::{Error, Result, Transport, Window, parse_dump};

/// Writing to the terminal leaves no file to go stale or to be left behind, and hanging up ends the dump.
/// `--windows` is not used: when it finds no window it reports success and writes nothing.
const COMMAND: &str = "uiautomator dump /dev/tty";

pub(super) struct Dumper {
    transport: Transport,
    slot: Slot,
    /// Held by every reader who waits for a dump that has not begun.
    next: Mutex<SharedDump>,
}

type SharedDump = Arc<tokio::sync::OnceCell<Result<Vec<Window>>>>;

pub(super) enum Attempt {
    Final(Result<Vec<Window>>),
    /// Often over in a moment.
    Passing(Error),
}

impl Dumper {
    pub(super) fn new(transport: Transport, slot: Slot) -> Self {
        Self { transport, slot, next: Mutex::default() }
    }

    /// A dump that began after this call did. Readers who arrive during one dump share the next.
    pub(super) async fn read(&self, deadline: Deadline) -> Result<Vec<Window>> {
        let shared = Arc::clone(&self.next.lock());
        let dumping = shared.get_or_init(|| async {
            let turn = self.slot.take().await;
            *self.next.lock() = SharedDump::default();
            let windows = self.dump(deadline).await;
            turn.finish();
            windows
        });
        deadline.race(dumping).await.ok_or_else(never_idle)?;
        Arc::unwrap_or_clone(shared).into_inner().unwrap_or_else(|| Err(never_idle()))
    }

    async fn dump(&self, deadline: Deadline) -> Result<Vec<Window>> {
        let began = Instant::now();
        let mut attempt = self.attempt().await?;
        if matches!(attempt, Attempt::Passing(_)) && deadline.leaves(began.elapsed() + 2 * RELEASE_TIME) {
            tokio::time::sleep(RELEASE_TIME).await;
            attempt = self.attempt().await?;
        }
        match attempt {
            Attempt::Final(windows) => windows,
            Attempt::Passing(error) => Err(error),
        }
    }

    async fn attempt(&self) -> Result<Attempt> {
        let mut output = Output::default();
        self.transport.start_on_terminal(&Command::new(COMMAND)).await?.collect(&mut output).await?;
        compute(move || Ok(judge(&output))).await
    }
}

/// The exit status is 0 after most failures.
pub(super) fn judge(output: &Output) -> Attempt {
    if find_root(&output.stdout).is_some() {
        return match parse_dump(&output.stdout) {
            Ok(windows) if windows.is_empty() => Attempt::Passing(Error::no_window()),
            Ok(windows) => Attempt::Final(Ok(windows)),
            // A terminal can lose output when its writer exits.
            Err(broken) => Attempt::Passing(broken),
        };
    }
    let report = output.report();
    if report.contains("could not get idle state") {
        Attempt::Final(Err(never_idle()))
    } else if report.contains("null root node") {
        Attempt::Passing(Error::no_window())
    } else if output.was_killed() || report.contains("already registered") {
        Attempt::Passing(Error::unreadable(
            "Another automation tool, such as Appium, Maestro or uiautomator2, holds the phone's one \
             UiAutomation slot, so Android killed the dump. Stop that tool, or take a screenshot.",
        ))
    } else {
        Attempt::Final(Err(malformed(&gist(&report))))
    }
}

fn never_idle() -> Error {
    Error::unreadable(
        "The screen never became idle (an animation, video or timer keeps changing it), so `uiautomator dump` \
         cannot read it. Take a screenshot instead, and tap by coordinates.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(stdout: &str, status: u8, expected: &str) {
        let verdict =
            match judge(&Output { stdout: stdout.into(), status: Some(status), ..Output::default() }) {
                Attempt::Final(Ok(windows)) => format!("{} window", windows.len()),
                Attempt::Final(Err(error)) => format!("final: {error}"),
                Attempt::Passing(error) => format!("passing: {error}"),
            };
        assert!(verdict.starts_with(expected), "{verdict}");
    }

    #[test]
    fn each_failure_names_its_cause() {
        check("<hierarchy><node text='null root node'/></hierarchy>UI hierchary dumped", 0, "1 window");
        check("ERROR: could not get idle state.\r\n", 0, "final: The screen never became idle");
        check(
            "ERROR: null root node returned by UiTestAutomationBridge.",
            0,
            "passing: Android gave no window",
        );
        check("<hierarchy/>", 0, "passing: Android gave no window");
        check("", 137, "passing: Another automation tool");
        check("Killed \r\n", 0, "passing: Another automation tool");
        check("UI hierchary dumped to: /dev/tty", 0, "final: The phone's UI tree cannot be read");
    }
}
