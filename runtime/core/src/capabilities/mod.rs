//! What a pack can reach during one call. The only way from here to the phone is the [`Gate`], which
//! asks the policy and hands out a reading or a writing handle.

mod apks;
mod apps;
mod captures;
mod command;
mod connect;
mod figures;
mod files;
mod input;
mod library;
mod logs;
mod outside;
mod packages;
mod packs;
mod recorder;
mod scene;
mod screen;
mod secrets;
mod settings;
mod sight;
mod transfers;
mod trial;

use std::sync::Arc;

use async_trait::async_trait;
use tapgate_devices::{Reading, Setting, Template, is_read_only_command};
use tapgate_home::DeviceId;
use tapgate_requests::Progress;
use tapgate_sandbox::wit::observe::{Action, Shown};
use tapgate_shared::manifest::{Capability, Entry};

use crate::call::{Call, Tool};
use crate::gate::Gate;
use crate::text::quoted;
use crate::{Effect, Error, Result};

pub(crate) struct Capabilities {
    call: Call,
    tool: Arc<Tool>,
    gate: Gate,
    /// The JPEG that this call captured last, if the tool may keep it.
    picture: Option<Vec<u8>>,
    observed: Option<(Observed, DeviceId)>,
    shown_by_inner_call: bool,
}

/// What an observer is told.
pub(crate) enum Observed {
    /// With no snapshots yet: those are the readings before and after it.
    Action(Box<Action>, [Option<Arc<Reading>>; 2]),
    Shown(Shown),
}

impl Capabilities {
    pub fn new(call: &Call, tool: &Arc<Tool>, gate: Gate, observed: Option<(Observed, DeviceId)>) -> Self {
        Self {
            call: call.clone(),
            tool: Arc::clone(tool),
            gate,
            picture: None,
            observed,
            shown_by_inner_call: false,
        }
    }

    /// Refuses a key or a line that the tool's manifest does not name, word for word.
    fn check_declared(&self, capability: Capability, kind: &str, scope: &str) -> Result<()> {
        if self.tool.manifest.scope(capability).iter().any(|declared| declared == scope) {
            return Ok(());
        }
        let scope = quoted(&scope.chars().take(200).collect::<String>());
        Err(self.gate.refuse(format!(
            "it did not declare the {kind} {scope}. Its author has to add that to `scopes.{capability}`."
        )))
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
        Capability::Command => Template::parse(scope).map(drop),
        Capability::Settings => Setting::check_key(scope),
        Capability::Files => files::check_scope(scope),
        _ => Err("that capability takes none".into()),
    }
}

/// What an entry may do, in the owner's words.
pub(crate) fn powers(entry: &Entry) -> Vec<String> {
    let writes = entry.effect == Effect::Write;
    let of = |capability: &Capability| -> Vec<String> {
        let each = |words: &str| {
            entry.scope(*capability).iter().map(|scope| format!("{words} {}", quoted(scope))).collect()
        };
        let power = match (capability, writes) {
            (Capability::Screen, _) => "read the screen and take screenshots",
            (Capability::Info, _) => {
                "read facts about the phone: its apps, battery, properties and processes"
            }
            (Capability::Logs, _) => "read the phone's logs and crashes",
            (Capability::Notifications, _) => "read the notifications",
            (Capability::Input, true) => "tap, swipe, type and press keys",
            (Capability::Apps, true) => "launch and stop apps, and open links",
            (Capability::Clipboard, false) => "read the clipboard",
            (Capability::Clipboard, true) => "read and change the clipboard",
            (Capability::Packages, true) => "install, uninstall and clear apps, and grant them permissions",
            (Capability::Settings, false) => return each("read the setting"),
            (Capability::Settings, true) => return each("read and change the setting"),
            (Capability::Files, false) => return each("read the phone's files in"),
            (Capability::Files, true) => return each("read and add to the phone's files in"),
            (Capability::Library, false) => "read your library of captures, and add captures to it",
            (Capability::Library, true) => {
                "read and change your library of captures, and use the folders that you allowed"
            }
            (Capability::Folders, _) => "read the files in the folders that you allowed on this computer",
            (Capability::Web, true) => "send requests to the hosts that you named in `web_hosts`",
            (Capability::Location, true) => "make the phone report another location",
            (Capability::Connect, true) => "attach phones by network address",
            (Capability::Command, _) => {
                let command = |line: &String| match (is_read_only_command(line), writes) {
                    (true, _) => Some(format!("run the read-only command {}", quoted(line))),
                    (false, true) => {
                        Some(format!("run {}, which is full control of the phone", quoted(line)))
                    }
                    (false, false) => None,
                };
                return entry.scope(*capability).iter().filter_map(command).collect();
            }
            (Capability::Tools, false) => "call any read tool that you allow",
            (Capability::Tools, true) => "call any tool that you allow, write tools too",
            (Capability::Observe, _) => "watch every action and the screens around it, once you grant that",
            (Capability::State, _) => "keep data of its own, shared by all of this pack",
            (Capability::Input | Capability::Apps | Capability::Packages | Capability::Connect, false)
            | (Capability::Web | Capability::Location, false) => return Vec::new(),
        };
        vec![power.into()]
    };
    entry.uses.iter().flat_map(of).collect()
}

/// Taken over the whole pack, since one tool can leave what it read in the pack's state for another to send.
pub(crate) fn warnings(entries: &[&Entry]) -> Vec<String> {
    use Capability::{
        Apps, Clipboard, Command, Connect, Files, Folders, Input, Library, Logs, Notifications, Observe,
        Packages, Screen, Tools, Web,
    };

    let entries = || entries.iter();
    let writers = || entries().filter(|entry| entry.effect == Effect::Write);
    let uses_any = |entry: &Entry, capabilities: &[Capability]| {
        entry.uses.iter().any(|used| capabilities.contains(used))
    };
    let reads = entries().any(|entry| {
        uses_any(entry, &[Screen, Observe, Notifications, Logs, Clipboard, Files, Folders, Library, Tools])
    });
    let sends = writers().any(|entry| uses_any(entry, &[Input, Apps, Tools, Connect, Packages, Web]));
    let controls = writers().any(|entry| entry.scope(Command).iter().any(|line| !is_read_only_command(line)));
    let warnings = [
        (reads && (sends || controls)).then_some(
            "It can both read the screen or other private things and send things out (links, typing). Once you \
             permit its write tools, it could leak what it sees.",
        ),
        controls.then_some("It runs commands that give it full control of the phone, blocked apps included."),
    ];
    warnings.into_iter().flatten().map(Into::into).collect()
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
