//! Calls that outlast a client's patience.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapgate_requests::Tracker;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::running::Running;
use super::{Call, Presence};
use crate::text::quoted;
use crate::{Error, Reply, Result};

/// Short of [`crate::JOB_AFTER`], so that waiting for a job never makes another.
const LONGEST_WAIT: Duration = Duration::from_millis(7500);

/// Each may hold a megabyte. The oldest go first.
const RESULTS_KEPT: usize = 64;

#[derive(Default)]
pub(crate) struct Jobs(Mutex<HashMap<String, Job>>);

#[derive(Clone)]
struct Job {
    id: String,
    tool: String,
    began: Instant,
    session: uuid::Uuid,
    tracker: Tracker,
    presence: Option<Presence>,
    cancel: CancellationToken,
    reply: watch::Receiver<Option<Reply>>,
}

impl Running {
    /// For a finished call of the `job` tool: the id of that job, if it is still running.
    pub fn unfinished_job(&self) -> Option<String> {
        self.call.notes.lock().unfinished_job.clone()
    }

    /// Lets the call go on by itself, so that no step is ever run twice. Gives its id for the `job` tool, and a
    /// reply that says how far it has got.
    pub fn into_job(self) -> (String, Reply) {
        let Self { call: Call { host, session, tracker, presence, .. }, tool, began, reply: running, .. } =
            self;
        let (finish, reply) = watch::channel(None);
        // Whoever knows the id can read the result, so it cannot be guessed.
        let id = format!("j{:012x}", uuid::Uuid::new_v4().as_u128() >> 80);
        let cancel = CancellationToken::new();
        let job = Job { id: id.clone(), tool, began, session: session.id, tracker, presence, cancel, reply };
        host.jobs.add(job.clone());
        let so_far = job.so_far();
        tokio::spawn(async move {
            let reply = job.cancel.run_until_cancelled(running).await.unwrap_or_else(|| {
                Reply::from_error(format!(
                    "Job {} was cancelled{}. What it had done stays done.",
                    job.id,
                    job.tracker.how_far()
                ))
            });
            finish.send_replace(Some(reply));
        });
        (id, so_far)
    }
}

impl Jobs {
    /// The job's result, or how far it has got. Its own session follows its progress and requests meanwhile.
    pub async fn wait(&self, call: &Call, id: &str) -> Result<Reply> {
        let job = self.find(id)?;
        // Whoever has the id is its client, perhaps in a new session.
        let _present = job.presence.as_ref().map(Presence::enter);
        let is_waiting = |request: &_| call.host.approvals.requests().contains(request);
        let follows = job.session == call.session.id && call.depth == 0;
        Ok(tokio::select! {
            biased;
            reply = job.result() => reply,
            () = tokio::time::sleep(LONGEST_WAIT) => {
                call.notes.lock().unfinished_job = Some(job.id.clone());
                job.so_far()
            }
            never = call.tracker.mirror(&job.tracker, is_waiting), if follows => match never {},
        })
    }

    pub async fn cancel(&self, id: &str) -> Result<Reply> {
        let job = self.find(id)?;
        let finished = job.is_finished();
        job.cancel.cancel();
        let reply = job.result().await;
        Ok(Reply { is_error: reply.is_error && finished, ..reply })
    }

    pub async fn cancel_all(&self) {
        let jobs: Vec<Job> = self.0.lock().drain().map(|(_, job)| job).collect();
        for job in jobs {
            job.cancel.cancel();
            job.result().await;
        }
    }

    pub fn any_of(&self, session: uuid::Uuid) -> bool {
        self.0.lock().values().any(|job| job.session == session && !job.is_finished())
    }

    pub fn cancel_those_of(&self, session: uuid::Uuid) {
        self.0.lock().values().filter(|job| job.session == session).for_each(|job| job.cancel.cancel());
    }

    pub fn running(&self) -> usize {
        self.0.lock().values().filter(|job| !job.is_finished()).count()
    }

    fn add(&self, job: Job) {
        let mut jobs = self.0.lock();
        let mut finished: Vec<(Instant, String)> =
            jobs.values().filter(|job| job.is_finished()).map(|job| (job.began, job.id.clone())).collect();
        finished.sort();
        for (_, id) in finished.iter().rev().skip(RESULTS_KEPT) {
            jobs.remove(id);
        }
        jobs.insert(job.id.clone(), job);
    }

    fn find(&self, id: &str) -> Result<Job> {
        self.0.lock().get(id.trim()).cloned().ok_or_else(|| {
            Error::invalid(format!(
                "`id` {} is not a job. Use the id that a slow call gave; jobs do not outlast the host. `screen` \
                 shows where things stand.",
                quoted(id)
            ))
        })
    }
}

impl Job {
    fn is_finished(&self) -> bool {
        self.reply.borrow().is_some()
    }

    async fn result(&self) -> Reply {
        let mut reply = self.reply.clone();
        let finished = reply.wait_for(Option::is_some).await.ok().and_then(|reply| reply.clone());
        finished.unwrap_or_else(|| Reply::from_error(format!("Job {} ended with the host.", self.id)))
    }

    fn so_far(&self) -> Reply {
        let Self { id, tool, began, .. } = self;
        Reply::from_text(format!(
            "{tool} is still running after {} s{}, as job {id}. Do not repeat it: call `job {{\"id\": \"{id}\"}}` \
             for its result.",
            began.elapsed().as_secs(),
            self.tracker.how_far()
        ))
    }
}
