//! The `ask_owner` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_devices::{Fleet, Wanted};

use super::HostTool;
use crate::call::Call;
use crate::gate::Gate;
use crate::{Arguments, Error, Reply, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct AskOwner {
    /// What they should do on the phone, and why
    #[schemars(length(max = 500))]
    message: String,
}

impl HostTool for AskOwner {
    const DESCRIPTION: &str = "Hand the phone to its owner for a sign-in, a captcha or a choice. Waits until they \
                               are done, and gives the screen.";

    async fn run(self, call: &Call, fleet: &Arc<Fleet>) -> Result<Reply> {
        if self.message.trim().is_empty() {
            return Err(Error::invalid("`message` is empty. Say what the owner should do on the phone."));
        }
        let mut gate = Gate::new(call.clone(), call.find_tool("ask_owner")?, Arc::clone(fleet));
        gate.hand_over(&self.message).await?;
        let mut looking = call.inner();
        looking.device = gate.device().cloned().map(Wanted::Id);
        // The owner's work stands even if the screen cannot be read, so that is no failure.
        let screen = looking.run("screen".into(), Arguments::new()).await;
        Ok(Reply::from_text(format!("The owner is done.\n{}", screen.text())))
    }
}
