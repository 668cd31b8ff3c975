//! Giving a phone back to the assistants. Saying so to one that waits in `ask_owner`, and ending a takeover, each
//! bring the other with them.

use tapgate_runtime::{AdbAccess, Answer, Request, Result};

use crate::{Caller, Owner};

impl Owner {
    /// With no device, every phone.
    pub(crate) async fn hand_back(&self, adb: &AdbAccess, device: Option<&str>) -> Result<()> {
        let phones = self.runtime.phones(adb);
        let returned = phones.hand_back(device).await?;
        for request in self.runtime.requests().iter().filter(|_| !returned.is_empty()) {
            if let Some(device) = handed_over(request)
                && phones.device_id(device).await.is_ok_and(|id| returned.contains(&id.0))
            {
                // Its time may have run out just now.
                let _ = self.runtime.answer(&request.id, Answer::Once);
            }
        }
        Ok(())
    }

    /// Gives the answer as it counts.
    pub(crate) async fn answer(&self, caller: &Caller, id: &str, answer: Answer) -> Result<Answer> {
        let request = self.runtime.requests().into_iter().find(|request| request.id == id);
        let only_once = request.as_ref().is_some_and(|request| request.only_once);
        let answer = if only_once && answer == Answer::Session { Answer::Once } else { answer };
        if let Some(device) = request.as_ref().and_then(handed_over).filter(|_| answer != Answer::No) {
            self.runtime.phones(&caller.adb()?).hand_back(Some(device)).await?;
        }
        self.runtime.answer(id, answer).map(|()| answer)
    }
}

/// The phone, if the request hands one over.
fn handed_over(request: &Request) -> Option<&str> {
    request.message.as_ref().and(request.device.as_deref())
}
