//! One driver call's use of the helper. It knows whether the call has acted, and so may not be made again.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::connection::{Answer, Connection, Ending};
use super::reply::Reply;
use super::request::Request;
use crate::error::gist;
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

/// A helper that is silent over a read for this long has hung. It leaves the shell driver time for a dump.
pub(super) const READ_LIMIT: Duration = Duration::from_millis(3500);
/// A reply of this size takes about a millisecond to decode, too long for an async thread.
const LARGE_REPLY: usize = 512 << 10;

const DONE: u8 = 0;
const ASLEEP: u8 = 2;
const FROZEN: u8 = 3;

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
        let mut exchange = pin!(self.prepare(&request)?);
        let answer = loop {
            let answered = self.connection.answered(request.operation);
            match self.deadline.at_most(request.lasts + READ_LIMIT).race(&mut exchange).await {
                Some(answer) => break answer.ok_or_else(|| self.gone())?,
                None if self.connection.answered(request.operation) == answered => return Err(self.hung()),
                // Requests of one kind take turns, and the turns are moving.
                None if self.deadline.leaves(Duration::ZERO) => {}
                None => return Err(Error::no_answer().into()),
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
        let exchange = self.deadline.later_by(request.lasts).race(self.prepare(&request)?);
        self.has_acted = true;
        let answer = exchange.await.ok_or_else(|| self.hung())?.ok_or_else(|| self.gone())?;
        // Long text takes as long as it takes, while the phone keeps answering.
        self.deadline = Deadline::from_now();
        match answer.status {
            DONE => self.decode(answer, decode).await,
            ASLEEP => Err(Error::asleep().into()),
            FROZEN => Err(Error::not_responding().into()),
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

    /// Stops a helper that cannot be relied on.
    pub(super) fn reject(&self, reason: String) -> Fault {
        self.connection.end(Ending::Rejected(reason));
        self.gone()
    }

    /// Nothing is sent until the future is polled. It gives `None` if the helper ends first.
    fn prepare(&self, request: &Request) -> Result<impl Future<Output = Option<Answer>> + use<>, Fault> {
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
        Answer { body, .. }: Answer,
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

    fn gone(&self) -> Fault {
        if self.has_acted { Error::may_have_landed().into() } else { Fault::Gone }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

fn complaint(answer: &Answer) -> Result<String> {
    Ok(gist(&Reply(&answer.body).string()?))
}
