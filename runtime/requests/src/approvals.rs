//! Requests that wait for the owner's yes or no.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_devices::{PendingView, View};
use tapgate_home::{Config, Error, Event, Result, Store};
use tapgate_shared::text::{is_hidden, quoted};
use tokio::sync::oneshot;

use crate::notifier::announce;

/// More than a person can weigh. Past it, a looping client is refused and the owner is spared.
const MOST_WAITING: usize = 32;

/// A sign-in takes this many times as long as a yes or a no.
const HANDOVER_FACTOR: u32 = 10;

/// Worded by the host. No pack or client chooses what it says, beyond quoted names and `message`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: String,
    pub client: String,
    pub tool: String,
    pub device: Option<String>,
    pub app: Option<String>,
    /// The whole of it, such as `tap "Pay now" 2 times`. It may hold typed text.
    pub action: String,
    /// Such as `it may spend money`.
    pub reason: String,
    /// [`Answer::Session`] counts as [`Answer::Once`].
    pub only_once: bool,
    /// Silence until then is a no.
    pub expires: Timestamp,
    /// The assistant's own words, if it is handing the phone over. A yes then says that the owner is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Request {
    pub fn new_id() -> String {
        format!("{:06x}", uuid::Uuid::new_v4().as_u128() >> 104)
    }

    /// For what only a person can do on the phone.
    pub fn handover(client: &str, device: Option<String>, message: &str, config: &Config) -> Self {
        Self {
            id: Self::new_id(),
            client: client.into(),
            tool: "ask_owner".into(),
            device,
            app: None,
            action: "hand the phone over to you".into(),
            reason: "the phone has been handed to them".into(),
            only_once: true,
            expires: Timestamp::now() + config.ask_time() * HANDOVER_FACTOR,
            message: Some(message.trim().replace(is_hidden, "")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    No,
    /// Exactly this, once.
    Once,
    /// This tool, for the rest of this client's session. It never covers spending.
    Session,
}

/// An embedding program's way of asking the owner.
#[async_trait]
pub trait Approver: Send + Sync {
    /// `None` leaves the request to others. The future is dropped when they answer first, or time runs out.
    async fn ask(&self, request: &Request) -> Option<Answer>;
}

struct Asker {
    session: uuid::Uuid,
    answer: oneshot::Sender<Answer>,
    screen: Option<PendingView>,
}

pub struct Approvals {
    waiting: Mutex<Vec<(Request, Asker)>>,
    approver: Option<Arc<dyn Approver>>,
    store: Arc<Store>,
}

impl Approvals {
    pub fn new(approver: Option<Arc<dyn Approver>>, store: Arc<Store>) -> Self {
        Self { waiting: Mutex::default(), approver, store }
    }

    /// Oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.waiting.lock().iter().map(|(request, _)| request.clone()).collect()
    }

    /// The phone's screen when a waiting request was raised.
    pub async fn view_at_request(&self, id: &str) -> Result<View> {
        let screen = |(request, asker): &(Request, Asker)| asker.screen.clone().filter(|_| request.id == id);
        let screen = self.waiting.lock().iter().find_map(screen);
        screen.ok_or_else(|| Error::invalid("That request has no screen, or is no longer waiting."))?.await
    }

    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        let waiting = self.waiting.lock().extract_if(.., |(request, _)| request.id == id).next();
        waiting.and_then(|(_, asker)| asker.answer.send(answer).ok()).ok_or_else(|| {
            let id = quoted(id);
            Error::invalid(format!("No request {id} is waiting: it was answered, or its time ran out. `tapgate requests` shows the others."))
        })
    }

    /// For a client's prompt, which may answer only that client's requests. A late answer is no error.
    pub fn answer_own(&self, session: uuid::Uuid, id: &str, answer: Answer) {
        let is_own = |(request, asker): &mut (Request, Asker)| request.id == id && asker.session == session;
        for (_, asker) in self.waiting.lock().extract_if(.., is_own) {
            let _ = asker.answer.send(answer);
        }
    }

    /// Puts the request on the list, unless too many are waiting.
    pub fn raise<'a>(
        &'a self,
        request: &'a Request,
        session: uuid::Uuid,
        screen: impl FnOnce() -> Option<PendingView>,
    ) -> Option<Waiting<'a>> {
        let mut waiting = self.waiting.lock();
        if waiting.len() >= MOST_WAITING {
            return None;
        }
        let (answer, answered) = oneshot::channel();
        waiting.push((request.clone(), Asker { session, answer, screen: screen() }));
        self.store.announce(Event::Requests);
        Some(Waiting { approvals: self, request, answered })
    }
}

/// Takes the request off the list however its call ends.
pub struct Waiting<'a> {
    approvals: &'a Approvals,
    request: &'a Request,
    answered: oneshot::Receiver<Answer>,
}

impl Waiting<'_> {
    /// `None` if the owner's time runs out.
    pub async fn answer(&mut self, config: &Config, may_hold_text: bool) -> Option<Answer> {
        let Self { approvals, request, answered } = self;
        let text = format!("{request}. Run: tapgate answer {} yes", request.id);
        let json = json!(request).to_string();
        // Other users of the machine can read a program's arguments, and whoever walks by a notification.
        let brief =
            format!("{} wants to use {}. Run: tapgate requests", quoted(&request.client), request.tool);
        announce(
            &text,
            if may_hold_text { &brief } else { &text },
            &[("TAPGATE_REQUEST_ID", &request.id), ("TAPGATE_REQUEST_JSON", &json)],
            config,
        );
        let left = request.expires.duration_since(Timestamp::now()).try_into().unwrap_or_default();
        let answer = tokio::select! {
            answer = answered => answer.unwrap_or(Answer::No),
            Some(answer) = async { approvals.approver.as_ref()?.ask(request).await } => answer,
            () = tokio::time::sleep(left) => return None,
        };
        // The wording may hold typed text, so it is left out.
        let Request { client, tool, device, app, .. } = request;
        let record = json!({"answer": answer, "client": client, "tool": tool, "device": device, "app": app});
        approvals.store.record_owner("answer", record);
        Some(answer)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.approvals.waiting.lock().retain(|(request, _)| request.id != self.request.id);
        self.approvals.store.announce(Event::Requests);
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} wants {} to {}", quoted(&self.client), self.tool, self.action)?;
        if let Some(app) = &self.app {
            write!(formatter, " in {}", quoted(app).trim_matches('"'))?;
        }
        self.device.iter().try_for_each(|device| write!(formatter, " on {device}"))?;
        match &self.message {
            Some(message) => {
                write!(
                    formatter,
                    ". In the assistant's words: {}. Answer yes when you are done",
                    quoted(message)
                )
            }
            None => write!(formatter, ". It asks because {}", self.reason),
        }
    }
}
