//! Who may do what. Pure: it decides from the tables that it is given, and does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use tapgate_host_api::manifest::{Capability, Effect, ToolManifest};

/// Stands for every phone among the paused ones.
pub(crate) const EVERY_DEVICE: &str = "*";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    pub writes: bool,
    /// Device ids, or [`EVERY_DEVICE`].
    pub paused: BTreeSet<String>,
    /// By pack and tool.
    pub rules: BTreeMap<(String, String), Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Deny,
}

/// A call to decide on.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub pack: &'a str,
    pub tool: &'a ToolManifest,
    /// Unknown until the call first reaches for its phone.
    pub device: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Refusal {
    Undeclared(Capability),
    ReadToolWrites,
    WritesOff,
    Paused,
    Denied { tool: String },
}

impl Policy {
    /// Whether the tool may run at all.
    pub fn check_call(&self, subject: Subject) -> Result<(), Refusal> {
        if subject.tool.effect == Effect::Write {
            if !self.writes {
                return Err(Refusal::WritesOff);
            }
            if self.is_paused(subject.device) {
                return Err(Refusal::Paused);
            }
        }
        match self.rule(subject.pack, &subject.tool.name).unwrap_or(Verdict::Allow) {
            Verdict::Allow => Ok(()),
            Verdict::Deny => Err(Refusal::Denied { tool: subject.tool.name.clone() }),
        }
    }

    /// Whether the running tool may use a capability now, to read or to write.
    pub fn check_use(&self, subject: Subject, capability: Capability, effect: Effect) -> Result<(), Refusal> {
        if !subject.tool.uses.contains(&capability) {
            return Err(Refusal::Undeclared(capability));
        }
        if effect == Effect::Write && subject.tool.effect == Effect::Read {
            return Err(Refusal::ReadToolWrites);
        }
        self.check_call(subject)
    }

    pub fn rule(&self, pack: &str, tool: &str) -> Option<Verdict> {
        self.rules.get(&(pack.to_owned(), tool.to_owned())).copied()
    }

    pub fn is_paused(&self, device: Option<&str>) -> bool {
        self.paused.contains(EVERY_DEVICE) || device.is_some_and(|device| self.paused.contains(device))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undeclared(capability) => {
                write!(
                    formatter,
                    "it did not declare the `{capability}` capability. Its author has to add that to `uses`."
                )
            }
            Self::ReadToolWrites => {
                write!(
                    formatter,
                    "it is a read tool, and tried to write. Its author has to declare it `write`."
                )
            }
            Self::WritesOff => {
                write!(formatter, "write tools are off. The phone's owner can run `tapgate writes on`.")
            }
            Self::Paused => write!(formatter, "the phone is paused. Its owner can run `tapgate resume`."),
            Self::Denied { tool } => {
                write!(formatter, "it is denied. The phone's owner can run `tapgate permit {tool} allow`.")
            }
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(effect: Effect) -> ToolManifest {
        ToolManifest {
            name: "poke".into(),
            description: String::new(),
            effect,
            uses: vec![Capability::Input],
            timeout_ms: 1,
            unlisted: false,
            input_schema: serde_json::Map::new(),
        }
    }

    fn decide(
        policy: &Policy,
        tool_effect: Effect,
        capability: Capability,
        effect: Effect,
    ) -> Result<(), Refusal> {
        policy.check_use(
            Subject { pack: "ui", tool: &tool(tool_effect), device: Some("a") },
            capability,
            effect,
        )
    }

    #[test]
    fn a_write_needs_the_switch_an_unpaused_phone_and_no_denial() {
        let write = |policy: &Policy| decide(policy, Effect::Write, Capability::Input, Effect::Write);
        let on = Policy { writes: true, ..Policy::default() };
        let paused = |device: &str| Policy { paused: [device.into()].into(), ..on.clone() };
        let denied = |pack: &str| Policy {
            rules: [((pack.into(), "poke".into()), Verdict::Deny)].into(),
            ..on.clone()
        };
        assert_eq!(write(&Policy::default()), Err(Refusal::WritesOff));
        assert_eq!(write(&on), Ok(()));
        assert_eq!(write(&paused("a")), Err(Refusal::Paused));
        assert_eq!(write(&paused(EVERY_DEVICE)), Err(Refusal::Paused));
        assert_eq!(write(&paused("b")), Ok(()));
        assert_eq!(write(&denied("ui")), Err(Refusal::Denied { tool: "poke".into() }));
        assert_eq!(write(&denied("other")), Ok(()));
    }

    #[test]
    fn a_tool_is_held_to_what_it_declared() {
        let on = Policy { writes: true, ..Policy::default() };
        assert_eq!(decide(&Policy::default(), Effect::Read, Capability::Input, Effect::Read), Ok(()));
        assert_eq!(decide(&on, Effect::Read, Capability::Input, Effect::Write), Err(Refusal::ReadToolWrites));
        assert_eq!(
            decide(&on, Effect::Write, Capability::Apps, Effect::Write),
            Err(Refusal::Undeclared(Capability::Apps))
        );
    }
}
