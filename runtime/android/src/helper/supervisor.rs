//! The helper's life: started on first use, dismissed when idle, and tried again later after a failure.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Ending};
use super::launch::launch;
use super::request::{Operation, Request};
use super::session::{Fault, Session};
use crate::complaint::gist;
use crate::slot::Slot;
use crate::timing::Deadline;
use crate::{DriverStatus, ErrorKind, Transport};

/// Dropping it ends the helper.
pub(super) struct Supervisor(Arc<Shared>);

/// Keeps the helper from being dismissed as idle.
pub(super) struct Lease<'a>(&'a Mutex<Usage>);

struct Shared {
    transport: Transport,
    slot: Slot,
    idle_limit: Duration,
    phase: watch::Sender<Phase>,
    usage: Mutex<Usage>,
    dropped: CancellationToken,
}

#[derive(Clone)]
enum Phase {
    Stopped,
    Starting,
    Running(Arc<Connection>),
    Failed { reason: String, in_a_row: u32, retry_at: Instant },
}

struct Usage {
    leases: usize,
    last: Instant,
}

struct Failure {
    reason: String,
    /// False where the helper may not be to blame, so that it gets one more try at once.
    waits: bool,
}

/// A slow phone takes 2 s to start a virtual machine. This still leaves the shell driver time for a dump.
const START_LIMIT: Duration = Duration::from_secs(4);
/// How long a helper that was asked to exit gets, before it is hung up on.
const EXIT_LIMIT: Duration = Duration::from_millis(300);
/// A failed start costs one call about a second, so the wait doubles from the first of these to the second.
const FIRST_RETRY: Duration = Duration::from_secs(5);
const LAST_RETRY: Duration = Duration::from_secs(300);
/// After a helper has run this long, earlier failures are forgotten.
const PROVEN: Duration = Duration::from_secs(30);
/// The least time between looks at whether the helper is idle, which matters only for a tiny limit.
const IDLE_CHECK: Duration = Duration::from_millis(20);

impl Supervisor {
    pub(super) fn new(transport: Transport, slot: Slot, idle_limit: Duration) -> Self {
        let usage = Mutex::new(Usage { leases: 0, last: Instant::now() });
        let (phase, dropped) = (watch::Sender::new(Phase::Stopped), CancellationToken::new());
        Self(Arc::new(Shared { transport, slot, idle_limit, phase, usage, dropped }))
    }

    pub(super) fn status(&self) -> DriverStatus {
        let (name, reason) = match &*self.0.phase.borrow() {
            Phase::Stopped => ("helper", "the default; starts on first use".to_owned()),
            Phase::Starting => ("helper", "the default; starting".to_owned()),
            Phase::Running(_) => ("helper", "the default; running".to_owned()),
            Phase::Failed { reason, .. } => ("shell", reason.clone()),
        };
        DriverStatus { name, reason }
    }

    pub(super) fn lease(&self) -> Lease<'_> {
        self.0.usage.lock().leases += 1;
        Lease(&self.0.usage)
    }

    /// The running helper, started if that is due; or why there is none.
    pub(super) async fn connection(&self) -> Result<Arc<Connection>, String> {
        let mut phases = self.0.phase.subscribe();
        let mut has_waited_for_start = false;
        loop {
            match &*phases.borrow_and_update() {
                Phase::Running(connection) if !connection.has_ended() => return Ok(Arc::clone(connection)),
                Phase::Failed { reason, retry_at, .. }
                    if has_waited_for_start || Instant::now() < *retry_at =>
                {
                    return Err(reason.clone());
                }
                phase => has_waited_for_start |= !matches!(phase, Phase::Running(_)),
            }
            self.start_if_due();
            phases.changed().await.map_err(|error| error.to_string())?;
        }
    }

    /// Returns once a helper runs, and so holds the slot.
    pub(super) async fn running(&self) {
        let mut phases = self.0.phase.subscribe();
        let is_running =
            |phase: &Phase| matches!(phase, Phase::Running(connection) if !connection.has_ended());
        while !is_running(&phases.borrow_and_update()) && phases.changed().await.is_ok() {}
    }

    fn start_if_due(&self) {
        let mut earlier_failures = 0;
        let is_due = self.0.phase.send_if_modified(|phase| {
            match *phase {
                Phase::Stopped => {}
                Phase::Failed { in_a_row, retry_at, .. } if retry_at <= Instant::now() => {
                    earlier_failures = in_a_row
                }
                _ => return false,
            }
            *phase = Phase::Starting;
            true
        });
        if is_due {
            tokio::spawn(Arc::clone(&self.0).supervise(earlier_failures));
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.0.dropped.cancel();
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut usage = self.0.lock();
        *usage = Usage { leases: usage.leases - 1, last: Instant::now() };
    }
}

impl Shared {
    async fn supervise(self: Arc<Self>, earlier_failures: u32) {
        let began = Instant::now();
        let Err(Failure { reason, waits }) = self.run(began + START_LIMIT).await else {
            self.phase.send_replace(Phase::Stopped);
            return;
        };
        tracing::info!(serial = self.transport.serial(), reason, "the helper is not in use");
        let earlier_failures = if began.elapsed() < PROVEN { earlier_failures } else { 0 };
        let retry_at = Instant::now() + back_off(earlier_failures, waits);
        self.phase.send_replace(Phase::Failed {
            reason,
            in_a_row: earlier_failures.saturating_add(1),
            retry_at,
        });
    }

    /// One helper, from start to exit.
    async fn run(&self, start_by: Instant) -> Result<(), Failure> {
        let not_started =
            |cause: &str, waits| Failure { reason: format!("the helper could not start: {cause}"), waits };
        let launching = async {
            let turn = self.slot.take().await;
            match launch(&self.transport).await {
                Ok(launched) => Ok((turn, launched)),
                Err(error) => {
                    turn.finish();
                    Err(not_started(&gist(&error.message), error.kind != ErrorKind::Unreachable))
                }
            }
        };
        let Some(launched) = self.dropped.run_until_cancelled(timeout_at(start_by, launching)).await else {
            return Ok(());
        };
        let (turn, (stream, output)) = launched.map_err(|_| not_started("no answer in time", true))??;

        let connection = Arc::new(Connection::new(stream.writer));
        let mut serving = pin!(connection.serve(stream.reader, output));
        let has_exited = tokio::select! {
            has_exited = &mut serving => has_exited,
            () = self.keep(&connection, start_by) => {
                let exiting = async { tokio::join!(connection.close_stdin(), &mut serving).1 };
                timeout(EXIT_LIMIT, exiting).await.unwrap_or(false)
            }
        };
        connection.hang_up();
        if has_exited {
            turn.finish();
        }
        let was_in_use = matches!(*self.phase.borrow(), Phase::Running(_));
        match connection.ending().await {
            Ending::Dismissed => Ok(()),
            Ending::Died(cause) => {
                Err(Failure { reason: format!("the helper died: {cause}"), waits: !was_in_use })
            }
            Ending::Rejected(cause) => {
                Err(Failure { reason: format!("the helper was stopped: {cause}"), waits: true })
            }
        }
    }

    /// Checks the helper, offers it to callers, and returns once the connection has ended.
    async fn keep(&self, connection: &Arc<Connection>, start_by: Instant) {
        let deadline = Deadline::from_now().at_most(start_by.saturating_duration_since(Instant::now()));
        let mut session = Session::new(Arc::clone(connection), deadline);
        match session.read(Request::new(Operation::Display), |reply| reply.display()).await {
            Ok(_) => self.phase.send_modify(|phase| *phase = Phase::Running(Arc::clone(connection))),
            Err(Fault::Unable(cause)) => connection.end(Ending::Rejected(cause)),
            Err(Fault::Final(error)) => connection.end(Ending::Rejected(gist(&error.message))),
            Err(Fault::Gone) => {}
        }
        tokio::select! {
            _ = connection.ending() => {}
            () = self.dropped.cancelled() => connection.end(Ending::Dismissed),
            () = self.dismiss_when_idle(connection) => {}
        }
    }

    async fn dismiss_when_idle(&self, connection: &Connection) {
        let mut wait = self.idle_limit;
        loop {
            sleep(wait.max(IDLE_CHECK)).await;
            let usage = self.usage.lock();
            wait = self.idle_limit.saturating_sub(if usage.leases == 0 {
                usage.last.elapsed()
            } else {
                Duration::ZERO
            });
            if usage.leases == 0 && wait.is_zero() {
                // Under the lock, so that a caller who takes a lease now finds the connection ended.
                return connection.end(Ending::Dismissed);
            }
        }
    }
}

fn back_off(earlier_failures: u32, waits: bool) -> Duration {
    if earlier_failures == 0 && !waits {
        return Duration::ZERO;
    }
    FIRST_RETRY.saturating_mul(2_u32.saturating_pow(earlier_failures)).min(LAST_RETRY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_slow_down_but_never_stop() {
        let seconds = |(failures, waits)| back_off(failures, waits).as_secs();
        assert_eq!(
            [(0, false), (0, true), (1, false), (3, true), (u32::MAX, true)].map(seconds),
            [0, 5, 10, 40, 300]
        );
    }
}
