//! A call's wait for the owner's yes.

use std::sync::Arc;

use jiff::Timestamp;
use tapgate_actions::described;
use tapgate_devices::{PendingView, Reading};
use tapgate_requests::{Answer, Request, Scope};

use super::tool::Tool;
use super::{Call, Place};
use crate::policy::{Origin, Reason};
use crate::{Arguments, Result};

/// In bytes. All of it is shown, and it has to fit in a variable for the owner's own command.
const LONGEST_ACTION: usize = 48_000;

/// Why a call needs the owner's yes. With no reasons, it does not.
#[derive(Clone)]
pub(crate) struct Asking {
    /// The outermost tool whose rule is to ask, or else the one that runs.
    pub tool: Arc<Tool>,
    pub reasons: Vec<Reason>,
    /// The phone's id and the app, where they are known.
    place: [Option<String>; 2],
}

/// For a tool whose inputs the host cannot see.
pub(crate) fn words_for(tool: &Tool, arguments: &Arguments, screen: Option<&Reading>) -> String {
    format!("run {} with {}", tool.name(), described(&arguments.clone().into(), screen))
}

impl Call {
    /// For the tools whose own rule is to ask, and for `more` reasons, less what the session has been granted.
    pub fn asking(
        &self,
        running: &Arc<Tool>,
        askers: &[Arc<Tool>],
        more: Vec<Reason>,
        place: Place,
    ) -> Asking {
        let tool = Arc::clone(askers.first().unwrap_or(running));
        let place = [place.device, place.app].map(|fact| fact.value().map(String::from));
        let is_granted = |reason: &Reason| {
            self.host.grants.has(&self.session.client, tool.name(), &tool.origin, &self.scope(reason, &place))
        };
        let mut reasons = Vec::new();
        for reason in askers.iter().map(|asker| Reason::Rule(asker.name().into())).chain(more) {
            if !reasons.contains(&reason) && !is_granted(&reason) {
                reasons.push(reason);
            }
        }
        Asking { tool, reasons, place }
    }

    /// A yes under a rule for one app or phone is none under the rule for another.
    fn scope(&self, reason: &Reason, [device, app]: &[Option<String>; 2]) -> Scope {
        let (policy, mut place) = (self.policy(), String::new());
        if let Reason::Rule(tool) = reason {
            if policy.rules_like(tool).any(|rule| rule.narrowing.app.is_some()) {
                place += &format!(" in {}", app.as_deref().unwrap_or("an unknown app"));
            }
            if policy.rules_like(tool).any(|rule| rule.narrowing.device.is_some()) {
                place += &format!(" on {}", device.as_deref().unwrap_or("any phone"));
            }
        }
        Scope { reason: reason.clone(), place }
    }

    /// Succeeds once the owner has said yes. `screen` begins the picture that they are shown. The `action` may hold
    /// typed text, so it goes to the owner alone: not into a refusal, a job's status or the log.
    pub async fn ask(
        &self,
        Asking { tool, reasons, place }: &Asking,
        (action, app): (String, Option<String>),
        screen: impl FnOnce() -> Option<PendingView>,
    ) -> Result<()> {
        if reasons.is_empty() {
            return Ok(());
        }
        let refused = |why: &str| self.refuse(tool, &why);
        if action.len() > LONGEST_ACTION {
            return Err(refused(
                "the owner has to be asked, and it is too long to show them. Do it in smaller parts.",
            ));
        }
        let config = self.config()?;
        let request = Request {
            id: Request::new_id(),
            client: self.session.client().name().into(),
            tool: tool.name().into(),
            device: self.notes.lock().device.clone(),
            app,
            action,
            reason: reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join(", and "),
            only_once: !reasons.iter().all(Reason::can_be_granted),
            expires: Timestamp::now() + config.ask_time(),
            message: None,
        };
        let (grants, edition) = (&self.host.grants, self.policy());
        let because = &request.reason;
        let may_hold_text = tool.origin != Origin::Bundled
            || !self.callers.is_empty()
            || tool.private_parameters().next().is_some();
        match self.await_answer(tool, &request, screen, may_hold_text).await? {
            None => {
                let seconds = config.ask_time().as_secs();
                return Err(refused(&format!(
                    "it asks because {because}, and the owner did not answer in {seconds} s. Tell them to look at \
                     `tapgate requests`, then call again."
                )));
            }
            Some(Answer::No) => {
                return Err(refused(&format!(
                    "it asks because {because}, and the owner said no. Do not try another way; ask them what they want."
                )));
            }
            // A rule that changed meanwhile would have ended the grant.
            Some(Answer::Session) if !request.only_once && self.policy().rules == edition.rules => {
                for reason in reasons {
                    grants.keep(&self.session.client, tool.name(), &tool.origin, self.scope(reason, place));
                }
            }
            Some(_) => {}
        }
        self.notes.lock().asked = true;
        // The owner may have edited the config while they were asked.
        self.forget_config();
        Ok(())
    }

    /// `None` if the owner's time runs out.
    pub async fn await_answer(
        &self,
        tool: &Tool,
        request: &Request,
        screen: impl FnOnce() -> Option<PendingView>,
        may_hold_text: bool,
    ) -> Result<Option<Answer>> {
        let config = self.config()?;
        let mut waiting = self.host.approvals.raise(request, self.session.id, screen).ok_or_else(|| {
            self.refuse(tool, &"too many requests are waiting for the owner already. Wait for those.")
        })?;
        let _asking = self.tracker.asking(request.clone());
        Ok(waiting.answer(&config, may_hold_text).await)
    }
}
