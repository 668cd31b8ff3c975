//! What a pack can reach during one call. The only way to the phone is through [`Capabilities::reading`] or
//! [`Capabilities::writing`], which ask the policy each time.

mod apps;
mod input;
mod library;
mod screen;

use std::sync::Arc;

use async_trait::async_trait;
use tapgate_android::ErrorKind;
use tapgate_host_api::manifest::Capability;
use tapgate_sandbox::wit::screen::Snapshot;
use tapgate_sandbox::wit::types::FailureKind;

use crate::call::Call;
use crate::devices::{Lease, Link};
use crate::policy::Subject;
use crate::tools::Tool;
use crate::{Effect, Error, Result};

const LONGEST_PROGRESS_MESSAGE: usize = 200;

pub(crate) struct Capabilities {
    call: Call,
    tool: Arc<Tool>,
    /// Made when the pack first reaches for its phone, and the same from then on.
    link: Option<Link>,
    lease: Lease,
    /// The tree that this call read last.
    read: Option<Arc<Snapshot>>,
    /// No input since `read` can have moved the focus.
    focus_is_known: bool,
    /// The JPEG that this call captured last, if the tool may keep it.
    picture: Option<Vec<u8>>,
}

impl Capabilities {
    pub fn new(call: Call, tool: Arc<Tool>) -> Self {
        Self {
            call,
            tool,
            link: None,
            lease: Lease::default(),
            read: None,
            focus_is_known: false,
            picture: None,
        }
    }

    pub fn lease(&self) -> Lease {
        self.lease.clone()
    }

    async fn reading<T>(
        &mut self,
        capability: Capability,
        read: impl AsyncFnOnce(&mut Link) -> tapgate_android::Result<T>,
    ) -> Result<T> {
        let mut link = self.allowed_link(capability, Effect::Read).await?;
        let answer = self.at_phone(read(&mut link)).await;
        self.heed(answer)
    }

    /// Takes the lease. A screen that is off is turned on, and `write` is tried once more.
    async fn writing<T, F>(&mut self, capability: Capability, write: impl Fn(Link) -> F) -> Result<T>
    where
        F: Future<Output = tapgate_android::Result<T>>,
    {
        let link = self.leased_link(capability, Effect::Write).await?;
        let answer = match self.at_phone(write(link.clone())).await {
            Err(error) if error.kind == ErrorKind::Asleep => {
                let display = self.at_phone(link.driver.wake()).await;
                if self.heed(display)?.locked {
                    let message = "The screen was off. It is on now and the phone is locked, so nothing was sent. \
                                   Swipe up, or ask its owner to unlock it.";
                    return Err(Error::new(FailureKind::Locked, message));
                }
                self.check(capability, Effect::Write)?;
                self.at_phone(write(link)).await
            }
            answer => answer,
        };
        self.heed(answer)
    }

    async fn leased_link(&mut self, capability: Capability, effect: Effect) -> Result<Link> {
        let link = self.allowed_link(capability, effect).await?;
        self.lease.take(&link).await?;
        // The owner may have changed their mind during the wait.
        self.check(capability, effect).map(|()| link)
    }

    async fn allowed_link(&mut self, capability: Capability, effect: Effect) -> Result<Link> {
        self.check(capability, effect)?;
        if let Some(link) = &self.link {
            return Ok(link.clone());
        }
        let runtime = self.call.runtime();
        let link = runtime.link(&self.call.session.options.adb, self.call.device.as_deref()).await?;
        let name = runtime.tables().device_names.get(&link.known.id).cloned();
        self.call.notes.lock().device = Some(name.unwrap_or_else(|| link.transport.serial().into()));
        self.link = Some(link.clone());
        self.check(capability, effect).map(|()| link)
    }

    fn check(&self, capability: Capability, effect: Effect) -> Result<()> {
        let device = self.link.as_ref().map(|link| link.known.id.as_str());
        let subject = Subject { pack: &self.tool.pack, tool: &self.tool.manifest, device };
        self.call.runtime().tables().policy.check_use(subject, capability, effect).map_err(|refusal| {
            self.call.notes.lock().refused = true;
            Call::refusal(&self.tool, &refusal)
        })
    }

    async fn at_phone<T>(&self, work: impl Future<Output = T>) -> T {
        self.lease.step_up();
        let answer = work.await;
        self.lease.step_away();
        answer
    }

    /// Tells the calls that queue for the phone when it did not answer.
    fn heed<T>(&self, answer: tapgate_android::Result<T>) -> Result<T> {
        answer.map_err(Error::from).inspect_err(|error| {
            if let Some(link) = self.link.as_ref().filter(|_| error.kind == FailureKind::Unreachable) {
                link.note_silence(error);
            }
        })
    }
}

#[async_trait]
impl tapgate_sandbox::Report for Capabilities {
    async fn progress(&mut self, done: u32, total: Option<u32>, message: String) {
        let count = total.map(|total| format!("{done} of {total}: ")).unwrap_or_default();
        let message: String = message
            .chars()
            .filter(|character| !character.is_control())
            .take(LONGEST_PROGRESS_MESSAGE)
            .collect();
        self.call.report_progress(count + &message);
    }
}

/// Refuses a number past its limit, under the name that tools give it.
fn at_most(name: &str, value: usize, limit: usize) -> Result<()> {
    if value > limit {
        return Err(Error::invalid(format!(
            "{name} is {value}, and the most is {limit}. Use less, or several calls."
        )));
    }
    Ok(())
}
