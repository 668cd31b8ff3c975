//! A call's wait for the owner's yes.

use jiff::Timestamp;
use tapgate_devices::PendingView;

use super::Call;
use super::tool::Tool;
use crate::Result;
use crate::approvals::{Answer, Request};
use crate::session::{Grant, IsGranted, KeepGrant};

/// What a call needs the owner's yes for.
pub(crate) struct Question {
    pub action: String,
    pub app: Option<String>,
    /// It is asked whatever the tool's rule, as spending money is. A yes to ordinary use does not cover it.
    pub sensitive: bool,
}

impl Call {
    /// Succeeds once the owner has said yes. True if that took a wait, in which the phone may have moved on.
    /// `screen` begins the picture that the owner is shown.
    pub async fn ask(
        &self,
        tool: &Tool,
        question: Question,
        screen: impl FnOnce() -> Option<PendingView>,
    ) -> Result<bool> {
        let grant =
            Grant { tool: tool.name().into(), origin: tool.origin.clone(), sensitive: question.sensitive };
        if self.session.ask(IsGranted(grant.clone())).await? {
            return Ok(false);
        }
        let config = self.config()?;
        let request = Request {
            id: format!("{:06x}", uuid::Uuid::new_v4().as_u128() >> 104),
            client: self.session.client().name().into(),
            tool: tool.name().into(),
            device: self.notes.lock().device.clone(),
            app: question.app,
            action: question.action,
            expires: Timestamp::now() + config.ask_time(),
        };
        self.notes.lock().note_request(&request.action);
        let refused = |why: &str| self.refuse(tool, &format!("it wanted to {}, and {why}", request.action));
        let waiting = self.host.approvals.raise(&request, self.session.id, screen);
        let mut waiting = waiting
            .ok_or_else(|| refused("too many requests are waiting for the owner already. Wait for those."))?;
        let _asking = self.tracker.asking(request.clone());
        match waiting.answer(&config).await {
            None => {
                let seconds = config.ask_time().as_secs();
                return Err(refused(&format!(
                    "the owner did not answer in {seconds} s. Tell them to look at `tapgate requests`, then call again."
                )));
            }
            Some(Answer::No) => {
                return Err(refused("the owner said no. Do not try another way; ask them what they want."));
            }
            Some(Answer::Once) => {}
            Some(Answer::Session) => self.session.ask(KeepGrant(grant)).await?,
        }
        let mut notes = self.notes.lock();
        // The owner may have edited the config while they were asked.
        (notes.asked, notes.config) = (true, None);
        Ok(true)
    }
}
