//! Running one test for the owner.

use serde::{Deserialize, Serialize};
use tapgate_runtime::{Arguments, Note, Result, SessionOptions, Trial};
use tokio::sync::mpsc;

use crate::{Caller, McpReply, Owner};

/// It is apart from the operations, since it has notes to pass on before its answer.
#[derive(Serialize, Deserialize)]
pub struct RunTest {
    /// For the flow pack's `run_test`.
    pub arguments: Arguments,
    pub device: String,
    pub trial: Trial,
}

impl RunTest {
    pub async fn run(self, owner: &Owner, caller: &Caller, notes: mpsc::Sender<Note>) -> Result<McpReply> {
        let (client, device) = (Some("test".into()), Some(self.device));
        let options = SessionOptions { client, packs: Vec::new(), device, adb: caller.adb()? };
        let session = owner.runtime.open_trial(options, self.trial, notes);
        Ok(session.call_as_owner("flow", "run_test", self.arguments).await?.into())
    }
}
