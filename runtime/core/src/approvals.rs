//! Requests that wait for the owner's yes or no.

use std::fmt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::process::Command;
use tokio::sync::oneshot;

use crate::admin::watch::{Glimpse, View};
use crate::call::Call;
use crate::config::Config;
use crate::text::quoted;
use crate::tools::Tool;
use crate::{Error, Event, Result, Runtime, Session};

/// More than a person can weigh. Past it, a looping client is refused and the owner is spared.
const MOST_WAITING: usize = 32;

/// A command that announces a request has no business running longer.
const ANNOUNCING_LIMIT: Duration = Duration::from_secs(30);

/// Worded by the host. No pack or client chooses what it says, beyond quoted names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: String,
    pub client: String,
    pub tool: String,
    pub device: Option<String>,
    pub app: Option<String>,
    /// Such as `tap "Pay now"`.
    pub action: String,
    /// Silence until then is a no.
    pub expires: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    No,
    /// Exactly this, once.
    Once,
    /// This tool, for the rest of this client's session.
    Session,
}

/// An embedding program's way of asking the owner.
#[async_trait]
pub trait Approver: Send + Sync {
    /// `None` leaves the request to others. The future is dropped when they answer first, or time runs out.
    async fn ask(&self, request: &Request) -> Option<Answer>;
}

/// What a call wants leave for.
pub(crate) struct Question {
    pub action: String,
    pub app: Option<String>,
    /// It is asked whatever the tool's rule, as spending money is. A yes to ordinary use does not cover it.
    pub sensitive: bool,
}

struct Asker {
    session: uuid::Uuid,
    answer: oneshot::Sender<Answer>,
    screen: Option<Glimpse>,
}

pub(crate) struct Approvals {
    waiting: Mutex<Vec<(Request, Asker)>>,
    approver: Option<Arc<dyn Approver>>,
}

impl Approvals {
    pub fn new(approver: Option<Arc<dyn Approver>>) -> Self {
        Self { waiting: Mutex::default(), approver }
    }
}

impl Runtime {
    /// Oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.approvals.waiting.lock().iter().map(|(request, _)| request.clone()).collect()
    }

    /// The phone's screen when a waiting request was raised.
    pub async fn view_at_request(&self, id: &str) -> Result<View> {
        let screen = |(request, asker): &(Request, Asker)| asker.screen.clone().filter(|_| request.id == id);
        let screen = self.approvals.waiting.lock().iter().find_map(screen);
        screen.ok_or_else(|| Error::invalid("That request has no screen, or is no longer waiting."))?.await
    }

    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        let waiting = self.approvals.waiting.lock().extract_if(.., |(request, _)| request.id == id).next();
        waiting.and_then(|(_, asker)| asker.answer.send(answer).ok()).ok_or_else(|| {
            let id = quoted(id);
            Error::invalid(format!("No request {id} is waiting: it was answered, or its time ran out. `tapgate requests` shows the others."))
        })
    }
}

impl Session {
    /// For a client's prompt, which may answer only that client's requests. A late answer is no error.
    pub fn answer_own(&self, id: &str, answer: Answer) {
        let mut waiting = self.runtime.approvals.waiting.lock();
        for (_, asker) in
            waiting.extract_if(.., |(request, asker)| request.id == id && asker.session == self.id)
        {
            let _ = asker.answer.send(answer);
        }
    }
}

impl Call {
    /// Succeeds once the owner has said yes. True if that took a wait, in which the phone may have moved on.
    pub async fn ask(&self, tool: &Tool, question: Question) -> Result<bool> {
        let grant = (tool.name().to_owned(), tool.origin.clone(), question.sensitive);
        if self.session.is_granted(grant.clone()).await? {
            return Ok(false);
        }
        let (runtime, config) = (self.runtime(), self.runtime().config.current()?);
        let request = Request {
            id: format!("{:06x}", uuid::Uuid::new_v4().as_u128() >> 104),
            client: self.session.client().name().into(),
            tool: tool.name().into(),
            device: self.notes.lock().device.clone(),
            app: question.app,
            action: question.action,
            expires: Timestamp::now() + config.ask_time(),
        };
        let refused = |why: &str| {
            self.notes.lock().refused = true;
            Error::refused(format!("{} was refused: it wanted to {}, {why}", tool.name(), request.action))
        };
        let (asker, answered) = oneshot::channel();
        let _waiting = Waiting::begin(self, &request, asker).ok_or_else(|| {
            refused("and too many requests are waiting for the owner already. Wait for those.")
        })?;
        announce(&request, &config);
        let by_approver = async { runtime.approvals.approver.as_ref()?.ask(&request).await };
        let answer = tokio::select! {
            answer = answered => answer.unwrap_or(Answer::No),
            Some(answer) = by_approver => answer,
            () = tokio::time::sleep(config.ask_time()) => {
                let seconds = config.ask_time().as_secs();
                return Err(refused(&format!("and the owner did not answer in {seconds} s. Tell them to look at `tapgate requests`, then call again.")));
            }
        };
        runtime.record_owner("answer", serde_json::json!({"answer": answer, "request": request.to_string()}));
        match answer {
            Answer::No => {
                return Err(refused(
                    "and the owner said no. Do not try another way; ask them what they want.",
                ));
            }
            Answer::Once => {}
            Answer::Session => self.session.grant(grant).await?,
        }
        self.notes.lock().asked = true;
        Ok(true)
    }
}

/// Takes the request off the list however its call ends.
struct Waiting<'a> {
    call: &'a Call,
    id: &'a str,
}

impl<'a> Waiting<'a> {
    fn begin(call: &'a Call, request: &'a Request, asker: oneshot::Sender<Answer>) -> Option<Self> {
        let mut waiting = call.runtime().approvals.waiting.lock();
        if waiting.len() >= MOST_WAITING {
            return None;
        }
        waiting.push((
            request.clone(),
            Asker { session: call.session.id, answer: asker, screen: call.glimpse() },
        ));
        call.tracker.set_asking(Some(request.clone()));
        call.runtime().announce(Event::Requests);
        Some(Self { call, id: &request.id })
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.call.runtime().approvals.waiting.lock().retain(|(request, _)| request.id != self.id);
        self.call.tracker.set_asking(None);
        self.call.runtime().announce(Event::Requests);
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} wants {} to {}", quoted(&self.client), self.tool, self.action)?;
        if let Some(app) = &self.app {
            write!(formatter, " in {}", quoted(app).trim_matches('"'))?;
        }
        self.device.iter().try_for_each(|device| write!(formatter, " on {device}"))
    }
}

/// The desktop's notification and the owner's command. The request reaches both as variables or as an
/// argument, never as part of a script.
fn announce(request: &Request, config: &Config) {
    let text = format!("{request}. Run: tapgate answer {} yes", request.id);
    let notification = config.desktop_notifications.then(|| notification(&text));
    let own = config.on_request.split_first().map(|(program, arguments)| {
        let mut command = Command::new(program);
        command.args(arguments);
        command
    });
    for mut command in notification.into_iter().chain(own) {
        command.env("TAPGATE_REQUEST_ID", &request.id).env("TAPGATE_REQUEST_TEXT", &text);
        command.env("TAPGATE_REQUEST_JSON", serde_json::json!(request).to_string());
        command.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
        tokio::spawn(async move {
            if let Ok(Err(error)) = tokio::time::timeout(ANNOUNCING_LIMIT, command.status()).await {
                tracing::warn!(
                    "cannot announce a request with {:?}: {error}",
                    command.as_std().get_program()
                );
            }
        });
    }
}

fn notification(text: &str) -> Command {
    const BALLOON: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
        $icon = New-Object System.Windows.Forms.NotifyIcon; $icon.Icon = [System.Drawing.SystemIcons]::Question; \
        $icon.Visible = $true; $icon.ShowBalloonTip(10000, 'tapgate', $env:TAPGATE_REQUEST_TEXT, 'Info'); \
        Start-Sleep 10; $icon.Dispose()";
    // Notification daemons read the body as markup.
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "\\\\");
    let (program, arguments): (&str, &[&str]) = match std::env::consts::OS {
        "macos" => (
            "osascript",
            &[
                "-e",
                "on run text_",
                "-e",
                "display notification (item 1 of text_) with title \"tapgate\"",
                "-e",
                "end run",
                text,
            ],
        ),
        "windows" => ("powershell", &["-NoProfile", "-Command", BALLOON]),
        _ => ("notify-send", &["--app-name=tapgate", "--", "tapgate", &escaped]),
    };
    let mut command = Command::new(program);
    command.args(arguments);
    // PowerShell's own way of hiding would hide the terminal of `tapgate serve` with it.
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}
