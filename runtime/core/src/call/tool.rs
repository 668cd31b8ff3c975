//! Tools, wherever they come from. A prompt, a resource or an observer is run and checked just like one.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_devices::Reading;
use tapgate_home::DeviceId;
use tapgate_sandbox::wit::observe::Action;
use tapgate_schemas::{Signature, Validator, listing};
use tapgate_shared::manifest::{Capability, Entry};

use super::Call;
use super::record::Trace;
use crate::policy::Origin;
use crate::text::is_hidden;
use crate::{Arguments, Effect, Reply, Result};

pub(crate) const HOST_PACK: &str = "host";

/// By the time it runs, the arguments fit the schema and the policy has allowed the call.
#[async_trait]
pub(crate) trait Handler: Send + Sync {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply>;

    /// Tells an observer of an action, without waiting for it.
    fn observe(self: Arc<Self>, _: Call, _observer: Arc<Tool>, _: Action, _: Trace) {}

    /// An observer's notes for a screen that is about to be shown.
    async fn annotate(
        &self,
        _: &Call,
        _observer: &Arc<Tool>,
        _: &DeviceId,
        _: &Reading,
    ) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub(crate) struct Tool {
    pub pack: String,
    pub origin: Origin,
    pub kind: Kind,
    /// Under the name that clients see, and with `device` in its schema if it takes one.
    pub manifest: Entry,
    pub alias: Option<String>,
    pub handler: Arc<dyn Handler>,
    /// It runs or steers other calls, each of which is checked and logged by itself.
    pub delegates: bool,
    pub validator: Validator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Tool,
    Prompt,
    Resource,
    Observer,
    OwnerTool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSummary {
    pub name: String,
    pub pack: String,
    pub description: String,
    /// `write` also for the tools that call other tools.
    pub effect: Effect,
    pub listed: bool,
    pub input_schema: Arguments,
}

impl Tool {
    /// A bundled tool.
    pub fn new(pack: &str, manifest: Entry, handler: Arc<dyn Handler>) -> Self {
        Self {
            pack: pack.into(),
            origin: Origin::Bundled,
            kind: Kind::Tool,
            manifest,
            alias: None,
            handler,
            delegates: false,
            validator: OnceLock::new(),
        }
    }

    #[must_use]
    pub fn taking_device(self) -> Self {
        Self { manifest: with_device(self.manifest), ..self }
    }

    pub fn signature(&self) -> Signature<'_> {
        Signature { manifest: &self.manifest, origin: &self.origin, validator: &self.validator }
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// What its own pack calls it.
    pub fn own_name(&self) -> &str {
        match self.origin {
            Origin::ThirdParty { .. } => &self.name()[self.pack.len() + 1..],
            _ => self.name(),
        }
    }

    /// Whether it is a pack's, whose capability calls are each checked when the phone and the app are known.
    pub fn is_sandboxed(&self) -> bool {
        self.origin != Origin::External && self.pack != HOST_PACK
    }

    /// The parameters that hold what is to be typed.
    pub fn private_parameters(&self) -> impl Iterator<Item = &String> {
        let parameters = self.manifest.input_schema.get("properties").and_then(|all| all.as_object());
        parameters
            .into_iter()
            .flatten()
            .filter(|(_, schema)| schema["writeOnly"] == true)
            .map(|(name, _)| name)
    }

    /// Whether its writes reach more than its pack's own state, and so pass the gate.
    pub fn writes_through_gate(&self) -> bool {
        use Capability::{Folders, Info, Logs, Notifications, Observe, Screen, State};

        let passes =
            |used: &Capability| ![Screen, Info, Logs, Notifications, Folders, Observe, State].contains(used);
        self.origin != Origin::External
            && self.manifest.effect == Effect::Write
            && self.manifest.uses.iter().any(passes)
    }

    pub fn is_listed(&self, listed_packs: &[String]) -> bool {
        match listed_packs {
            [] => !self.manifest.unlisted,
            names => {
                (self.pack == HOST_PACK && !self.manifest.unlisted)
                    || names.iter().any(|name| *name == self.pack || name == self.name())
            }
        }
    }

    /// A tool that runs others may write through them.
    pub fn shown_effect(&self) -> Effect {
        if self.delegates { Effect::Write } else { self.manifest.effect }
    }

    pub fn summary(&self, listed_packs: &[String]) -> ToolSummary {
        ToolSummary {
            name: self.name().into(),
            pack: self.pack.clone(),
            description: self.manifest.description.clone(),
            effect: self.shown_effect(),
            listed: self.is_listed(listed_packs),
            input_schema: listing::portable(self.manifest.input_schema.clone()),
        }
    }
}

/// Adds the parameter that chooses a phone.
pub(crate) fn with_device(mut entry: Entry) -> Entry {
    let properties = entry.input_schema.entry("properties").or_insert_with(|| json!({}));
    properties["device"] =
        json!({"description": "Serial or name, if there are several phones", "type": "string"});
    entry
}

/// One name that some client rejects loses it every tool.
pub(crate) fn is_portable_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    name.len() <= 48
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(allowed)
}

/// Joiners, fillers and variation selectors show nothing and can carry a message; a description needs none.
pub(crate) fn is_invisible(character: char) -> bool {
    (character.is_control() && character != '\n')
        || is_hidden(character)
        || matches!(
            character,
            '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'
                ..='\u{180f}' | '\u{200c}' | '\u{200d}' | '\u{2028}' | '\u{2029}'
        )
        || matches!(character, '\u{206a}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}')
}
