//! One driver call's use of the helper. It knows whether the call has acted, and so may not be made again.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use super::connection::{Connection, Ending, HelperReply};
use super::reply::Reply;
use super::request::{Operation, Request};
use crate::complaint::gist;
use crate::timing::{Deadline, compute};
use crate::{Error, ErrorKind, Result};

pub(super) struct Session {
    pub(super) connection: Arc<Connection>,
    deadline: Deadline,
    has_acted: bool,
}

pub(super) enum Fault {
    /// The helper has ended, and the call changed nothing: it can be made again.
    Gone,
    /// The helper runs but cannot do this, for that reason, and the call changed nothing.
    Unable(String),
    Final(Error),
}

/// Reads a reply's body.
pub(super) type Decode<T> = fn(&mut Reply) -> Result<T>;

/// How long a read gets before the helper's life is in doubt. It leaves the shell driver time for a dump.
pub(super) const READ_LIMIT: Duration = Duration::from_millis(3500);
/// A helper that cannot describe the display in this time, which asks no app, has hung.
const PROBE_LIMIT: Duration = Duration::from_secs(1);
/// A reply of this size takes about a millisecond to decode, too long for an async thread.
const LARGE_REPLY: usize = 512 << 10;

const DONE: u8 = 0;
const ASLEEP: u8 = 2;
const FROZEN: u8 = 3;
const UNABLE: u8 = 4;

impl Session {
    pub(super) fn new(connection: Arc<Connection>, deadline: Deadline) -> Self {
        Self { connection, deadline, has_acted: false }
    }

    pub(super) fn has_time_for(&self, pause: Duration) -> bool {
        self.deadline.sooner_by(READ_LIMIT).leaves(pause)
    }

    pub(super) async fn read<T: Send + 'static>(
        &mut self,
        request: Request,
        decode: Decode<T>,
    ) -> Result<T, Fault> {
        let operation = request.operation;
        let was_stuck = self.connection.is_stuck(operation);
        let mut exchange = pin!(self.prepare(&request)?);
        let answer = loop {
            let answered = self.connection.answered(operation);
            let until = self.deadline.at_most(request.lasts + READ_LIMIT);
            if let Some(answer) = self.wait(exchange.as_mut(), until).await? {
                break answer;
            }
            // Requests of one kind take turns, and the turns may be moving.
            let is_moving = self.connection.answered(operation) != answered;
            if was_stuck && !is_moving {
                return Err(self.hung());
            }
            if !((is_moving || operation.walks()) && self.deadline.leaves(PROBE_LIMIT)) {
                self.connection.give_up(operation, answered);
                return Err(if operation.walks() {
                    Error::slow_to_answer().into()
                } else {
                    self.unable("it was too slow")
                });
            }
        };
        match answer.status {
            DONE => self.decode(answer, decode).await,
            FROZEN => Err(Error::not_responding().into()),
            _ => Err(Fault::Unable(format!("it failed: {}", complaint(&answer)?))),
        }
    }

    pub(super) async fn act<T: Send + 'static>(
        &mut self,
        request: Request,
        decode: Decode<T>,
    ) -> Result<T, Fault> {
        let operation = request.operation;
        if self.connection.is_stuck(operation) {
            // In the queue it could land long after its caller was told that it had failed.
            return Err(self.unable("an earlier input is still waiting for an app that is not responding"));
        }
        let (exchange, answered) = (pin!(self.prepare(&request)?), self.connection.answered(operation));
        let had_acted = std::mem::replace(&mut self.has_acted, true);
        let Some(answer) = self.wait(exchange, self.deadline.later_by(request.lasts)).await? else {
            self.connection.give_up(operation, answered);
            return Err(Error::may_yet_land().into());
        };
        // Long text takes as long as it takes, while the phone keeps answering.
        self.deadline = Deadline::from_now();
        match answer.status {
            DONE => self.decode(answer, decode).await,
            ASLEEP => Err(Error::asleep().into()),
            FROZEN => Err(Error::not_responding().into()),
            UNABLE => {
                self.has_acted = had_acted;
                Err(self.unable(&format!("this phone lacks a method that it needs: {}", complaint(&answer)?)))
            }
            _ => {
                let complaint = complaint(&answer)?;
                if Error::refuses_input(&complaint) {
                    return Err(Error::input_refused().into());
                }
                let reason =
                    if request.operation.carries_text() { "the text was not taken" } else { &complaint };
                Err(Error::failed(format!(
                    "The phone failed to do that ({reason}). Look at the screen before trying again."
                ))
                .into())
            }
        }
    }

    /// For when the phone has answered that the call's only action did nothing.
    pub(super) fn forget_action(&mut self) {
        self.has_acted = false;
    }

    /// Stops a helper that cannot be relied on.
    pub(super) fn reject(&self, reason: String) -> Fault {
        self.connection.end(Ending::Rejected(reason));
        self.gone()
    }

    /// `None` if time ran out although the helper lives. One that does not is stopped.
    async fn wait(
        &self,
        mut exchange: Pin<&mut impl Future<Output = Option<HelperReply>>>,
        until: Deadline,
    ) -> Result<Option<HelperReply>, Fault> {
        let mut outcome = until.sooner_by(PROBE_LIMIT).race(&mut exchange).await;
        if outcome.is_none() {
            let probes = self.connection.answered(Operation::Display);
            // In a task of its own, since a request that is dropped half written ends the helper.
            if let Ok(probe) = self.prepare(&Request::new(Operation::Display)) {
                tokio::spawn(probe);
            }
            outcome = until.race(exchange).await;
            if outcome.is_none() && self.connection.answered(Operation::Display) == probes {
                return Err(self.hung());
            }
        }
        outcome.map(|answer| answer.ok_or_else(|| self.gone())).transpose()
    }

    /// Nothing is sent until the future is polled. It gives `None` if the helper ends first.
    fn prepare(&self, request: &Request) -> Result<impl Future<Output = Option<HelperReply>> + use<>, Fault> {
        let (id, answer) = self.connection.expect(request.operation).ok_or_else(|| self.gone())?;
        let frame =
            request.frame(id).ok_or_else(|| Error::unsupported("The text is over 16 MB. Shorten it."))?;
        let connection = Arc::clone(&self.connection);
        Ok(async move {
            connection.send(&frame).await;
            answer.await.ok()
        })
    }

    async fn decode<T: Send + 'static>(
        &self,
        HelperReply { body, .. }: HelperReply,
        decode: Decode<T>,
    ) -> Result<T, Fault> {
        let is_large = body.len() > LARGE_REPLY;
        let work = move || decode(&mut Reply(&body));
        let decoded = if is_large { compute(work).await } else { work() };
        decoded.map_err(|error| match error.kind {
            ErrorKind::Unreadable => error.into(),
            _ => self.reject("it sent a malformed reply".to_owned()),
        })
    }

    fn hung(&self) -> Fault {
        self.reject("it stopped answering".to_owned())
    }

    /// The shell driver may take over only a call that has changed nothing.
    fn unable(&self, reason: &str) -> Fault {
        if !self.has_acted {
            return Fault::Unable(reason.to_owned());
        }
        Error::failed(format!(
            "The helper did only a part of that ({reason}). Look at the screen before trying again."
        ))
        .into()
    }

    fn gone(&self) -> Fault {
        if self.has_acted { Error::may_have_landed().into() } else { Fault::Gone }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

fn complaint(answer: &HelperReply) -> Result<String> {
    Ok(gist(&Reply(&answer.body).string()?))
}
