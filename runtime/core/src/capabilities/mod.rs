//! What a pack can reach during one call. Every way to the phone leads through `gate`, which asks the policy
//! each time.

mod apps;
mod captures;
mod command;
mod connect;
mod figures;
mod files;
mod gate;
mod hidden;
mod input;
mod library;
mod logs;
mod packages;
mod packs;
mod privacy;
mod recorder;
mod scene;
mod screen;
mod settings;
mod touched;
mod transfers;
mod undo;

use std::sync::Arc;

use async_trait::async_trait;
use tapgate_shared::manifest::Capability;

pub(crate) use apps::check_package;
pub(crate) use command::is_read_only as is_read_only_command;
use gate::{About, Deed};
pub(crate) use packs::STATE_QUOTA_BYTES;
pub(crate) use privacy::SYSTEM_UI;
pub(crate) use recorder::Recordings;

use crate::call::Call;
use crate::devices::{Lease, Link, Reading, Setting};
use crate::packs::Observed;
use crate::text::quoted;
use crate::tools::Tool;
use crate::{Error, Progress, Result};

pub(crate) struct Capabilities {
    call: Call,
    tool: Arc<Tool>,
    /// Made when the pack first reaches for its phone, and the same from then on.
    link: Option<Link>,
    lease: Lease,
    /// The tree that this call read last.
    read: Option<Arc<Reading>>,
    /// No input since `read` can have moved the focus.
    focus_is_known: bool,
    /// The JPEG that this call captured last, if the tool may keep it.
    picture: Option<Vec<u8>>,
    /// The apps in which the owner's yes covers the rest of this call.
    consented: Vec<Option<String>>,
    /// For an observer: what it is told, and the id of its device.
    observed: Option<(Observed, String)>,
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
            consented: Vec::new(),
            observed: None,
        }
    }

    #[must_use]
    pub fn observing(self, observed: Observed, device: String) -> Self {
        Self { observed: Some((observed, device)), ..self }
    }

    pub fn lease(&self) -> Lease {
        self.lease.clone()
    }

    /// Refuses a key or a line that the tool's manifest does not name, word for word.
    fn check_declared(&self, capability: Capability, kind: &str, scope: &str) -> Result<()> {
        if self.tool.manifest.scope(capability).iter().any(|declared| declared == scope) {
            return Ok(());
        }
        let scope = quoted(&scope.chars().take(200).collect::<String>());
        Err(self.refuse(format!(
            "it did not declare the {kind} {scope}. Its author has to add that to `scopes.{capability}`."
        )))
    }

    fn refuse(&self, why: impl std::fmt::Display) -> Error {
        self.call.refuse(&self.tool, &why)
    }
}

#[async_trait]
impl tapgate_sandbox::Report for Capabilities {
    async fn progress(&mut self, done: u32, total: Option<u32>, message: String) {
        self.call.report(Progress { done: done.into(), total: total.map(Into::into), message });
        // Lets whoever follows the call see this before the next.
        tokio::task::yield_now().await;
    }
}

/// Whether a manifest may name this under `scopes`, and if not, why.
pub(crate) fn check_scope(capability: Capability, scope: &str) -> Result<(), String> {
    match capability {
        Capability::Command => command::Template::parse(scope).map(drop),
        Capability::Settings => Setting::check_key(scope),
        Capability::Files => files::check_scope(scope),
        _ => Err("that capability takes none".into()),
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
