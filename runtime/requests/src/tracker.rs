//! How far a call has got, and what it is waiting for.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::approvals::Request;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: String,
}

/// Shared by a call and the calls that it makes.
#[derive(Clone, Default)]
pub struct Tracker(watch::Sender<Status>);

#[derive(Clone, Default)]
pub struct Status {
    /// By depth: a batch's step, then that step's own progress.
    stages: Vec<Option<Progress>>,
    pub asking: Option<Request>,
    asking_since: Option<Instant>,
    asked_for: Duration,
}

impl Tracker {
    pub fn report(&self, depth: usize, progress: Progress) {
        self.0.send_modify(|status| {
            status.stages.resize(depth, None);
            status.stages.push(Some(progress));
        });
    }

    /// Shows the request until the result is dropped.
    pub fn asking(&self, request: Request) -> Asking<'_> {
        self.set_asking(Some(request));
        Asking(self)
    }

    fn set_asking(&self, request: Option<Request>) {
        self.0.send_modify(|status| {
            status.asked_for += status.asking_since.map(|since| since.elapsed()).unwrap_or_default();
            status.asking_since = request.is_some().then(Instant::now);
            status.asking = request;
        });
    }

    /// Ends once `limit` has passed from now, not counting the time spent waiting for the owner.
    pub async fn time_up(&self, limit: Duration) -> Duration {
        let (began, asked_before) = (Instant::now(), self.0.borrow().time_asking());
        let mut left = limit;
        while !left.is_zero() {
            tokio::time::sleep(left).await;
            // It fails only when there is no sender, and this is one.
            let _ = self.watch().wait_for(|status| status.asking.is_none()).await;
            left = (limit + self.0.borrow().time_asking().saturating_sub(asked_before))
                .saturating_sub(began.elapsed());
        }
        limit
    }

    pub fn watch(&self) -> watch::Receiver<Status> {
        self.0.subscribe()
    }

    /// Keeps this tracker level with another's, until the future is dropped.
    pub async fn mirror(
        &self,
        other: &Tracker,
        is_waiting: impl Fn(&Request) -> bool,
    ) -> std::convert::Infallible {
        let mut watched = other.watch();
        loop {
            // A request that has just been answered is still up until its call has run again.
            let mut status = watched.borrow_and_update().clone();
            status.asking.take_if(|request| !is_waiting(request));
            self.0.send_replace(status);
            if watched.changed().await.is_err() {
                std::future::pending::<()>().await;
            }
        }
    }

    /// In words, such as ` (step 2 of 5; 3 swipes)`, or nothing.
    pub fn how_far(&self) -> String {
        let status = self.0.borrow();
        let progress =
            status.progress().map(|progress| progress.message).filter(|message| !message.is_empty());
        // A model with a shell would run the command that answers.
        let asking = status.asking.as_ref().map(|Request { reason, .. }| {
            format!("waiting for the owner's answer, because {reason}; tell them that a request is waiting")
        });
        let parts: Vec<String> = progress.into_iter().chain(asking).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
    }
}

pub struct Asking<'a>(&'a Tracker);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.set_asking(None);
    }
}

impl Status {
    /// The outermost count, with every stage's words.
    pub fn progress(&self) -> Option<Progress> {
        let stages = || self.stages.iter().flatten();
        let messages: Vec<&str> =
            stages().map(|stage| stage.message.as_str()).filter(|message| !message.is_empty()).collect();
        stages().next().map(|outermost| Progress { message: messages.join("; "), ..*outermost })
    }

    fn time_asking(&self) -> Duration {
        self.asked_for + self.asking_since.map(|since| since.elapsed()).unwrap_or_default()
    }
}
