//! Who may do what. Pure: it decides from the tables that it is given, and does no I/O.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use tapgate_shared::manifest::{Capability, Effect, Entry, Verdict};

/// Stands for every phone among the paused ones.
pub(crate) const EVERY_DEVICE: &str = "*";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    pub writes: bool,
    /// Device ids, or [`EVERY_DEVICE`].
    pub paused: BTreeSet<String>,
    pub rules: Vec<Rule>,
    /// Bundled packs are here only once the owner has changed something about them.
    pub packs: BTreeMap<String, Standing>,
    pub blocked_apps: BTreeSet<String>,
    /// If there are any, every other app is blocked.
    pub allowed_apps: BTreeSet<String>,
    /// The clients that have a token, for whom no label can pass.
    pub token_holders: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub pack: String,
    pub tool: String,
    #[serde(flatten)]
    pub narrowing: Narrowing,
    pub verdict: Verdict,
}

/// A rule holds only for these, where they are given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Narrowing {
    pub client: Option<String>,
    pub device: Option<String>,
    pub app: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Standing {
    pub enabled: bool,
    /// The digest that the owner approved.
    pub approved: Option<String>,
    pub observes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The host's own tools and the bundled packs.
    Bundled,
    ThirdParty {
        digest: String,
    },
    /// Another MCP server's, or the embedding program's.
    External,
}

/// A client's name, by how far it can be believed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Client {
    Token(String),
    /// Given by whoever started the shim, who could as well run the owner's commands.
    Label(String),
    /// What the client calls itself.
    Claim(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fact<'a> {
    /// To be found out later, and checked then.
    Pending,
    Is(&'a str),
    /// It cannot be found out, so any rule against it holds.
    Unknown,
    /// The call has none.
    Absent,
}

#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub pack: &'a str,
    pub origin: &'a Origin,
    pub tool: &'a Entry,
    pub client: &'a Client,
    pub device: Fact<'a>,
    pub app: Fact<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leave {
    Go,
    AskFirst,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Refusal {
    NotApproved { pack: String },
    Disabled { pack: String },
    Undeclared(Capability),
    ReadToolWrites,
    NoObserverGrant { pack: String },
    WritesOff,
    Paused,
    Denied { tool: String, narrowed: bool },
    BlockedApp,
    UnknownApp,
}

impl Policy {
    /// Whether the tool may run. While a fact is pending, this is the best that can come of it.
    pub fn check_call(&self, subject: Subject) -> Result<Leave, Refusal> {
        let standing = self.packs.get(subject.pack);
        if let Origin::ThirdParty { digest } = subject.origin
            && standing.is_none_or(|standing| standing.approved.as_ref() != Some(digest))
        {
            return Err(Refusal::NotApproved { pack: subject.pack.into() });
        }
        if standing.is_some_and(|standing| !standing.enabled) {
            return Err(Refusal::Disabled { pack: subject.pack.into() });
        }
        if subject.tool.effect == Effect::Write {
            if !self.writes {
                return Err(Refusal::WritesOff);
            }
            if self.is_paused(if let Fact::Is(device) = subject.device { Some(device) } else { None }) {
                return Err(Refusal::Paused);
            }
        }
        match self.verdict(subject) {
            Verdict::Allow => Ok(Leave::Go),
            Verdict::Ask => Ok(Leave::AskFirst),
            Verdict::Deny => {
                let narrowed = self
                    .rules_for(subject.pack, &subject.tool.name)
                    .any(|rule| rule.narrowing != Narrowing::default());
                Err(Refusal::Denied { tool: subject.tool.name.clone(), narrowed })
            }
        }
    }

    /// Whether the running tool may use a capability now, to read or to write.
    pub fn check_use(
        &self,
        subject: Subject,
        capability: Capability,
        effect: Effect,
    ) -> Result<Leave, Refusal> {
        if !subject.tool.uses.contains(&capability) {
            return Err(Refusal::Undeclared(capability));
        }
        if effect == Effect::Write && subject.tool.effect == Effect::Read {
            return Err(Refusal::ReadToolWrites);
        }
        if capability == Capability::Observe && !self.may_observe(subject.pack, subject.origin) {
            return Err(Refusal::NoObserverGrant { pack: subject.pack.into() });
        }
        self.check_call(subject)
    }

    /// Whether an app may be seen, touched or started. `None` is one that cannot be told.
    pub fn check_app(&self, app: Option<&str>) -> Result<(), Refusal> {
        match app {
            None if self.blocks_apps() => Err(Refusal::UnknownApp),
            Some(app) if self.blocked_apps.contains(app) => Err(Refusal::BlockedApp),
            Some(app) if !self.allowed_apps.is_empty() && !self.allowed_apps.contains(app) => {
                Err(Refusal::BlockedApp)
            }
            _ => Ok(()),
        }
    }

    pub fn blocks_apps(&self) -> bool {
        !self.blocked_apps.is_empty() || !self.allowed_apps.is_empty()
    }

    pub fn may_observe(&self, pack: &str, origin: &Origin) -> bool {
        self.packs.get(pack).map_or(*origin == Origin::Bundled, |standing| standing.observes)
    }

    pub fn is_paused(&self, device: Option<&str>) -> bool {
        self.paused.contains(EVERY_DEVICE) || device.is_some_and(|device| self.paused.contains(device))
    }

    pub fn rules_for(&self, pack: &str, tool: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.tool == tool && rule.pack == pack)
    }

    pub fn default_verdict(origin: &Origin, tool: &Entry) -> Verdict {
        match (origin, tool.effect) {
            (Origin::ThirdParty { .. }, Effect::Write) => Verdict::Deny,
            _ => tool.default_rule,
        }
    }

    /// The strictest rule that matches, or else the default. A rule that only might match never loosens it.
    fn verdict(&self, subject: Subject) -> Verdict {
        let (mut certain, mut doubtful, mut hoped) =
            (None, None, Self::default_verdict(subject.origin, subject.tool));
        for rule in self.rules_for(subject.pack, &subject.tool.name) {
            match self.fit(&rule.narrowing, subject) {
                Fit::Certain => certain = certain.max(Some(rule.verdict)),
                Fit::Doubtful => doubtful = doubtful.max(Some(rule.verdict)),
                Fit::Pending => hoped = hoped.min(rule.verdict),
                Fit::No => {}
            }
        }
        certain.unwrap_or(hoped).max(doubtful.unwrap_or(Verdict::Allow))
    }

    fn fit(&self, narrowing: &Narrowing, subject: Subject) -> Fit {
        let fact = |wanted: &Option<String>, fact: Fact| match (wanted, fact) {
            (None, _) => Fit::Certain,
            (Some(wanted), Fact::Is(value)) if wanted == value => Fit::Certain,
            (Some(_), Fact::Unknown) => Fit::Doubtful,
            (Some(_), Fact::Pending) => Fit::Pending,
            (Some(_), Fact::Is(_) | Fact::Absent) => Fit::No,
        };
        let client = match (&narrowing.client, subject.client) {
            (None, _) => Fit::Certain,
            (Some(wanted), client) if wanted != client.name() => Fit::No,
            (Some(_), Client::Token(_)) => Fit::Certain,
            (Some(wanted), Client::Label(_)) if !self.token_holders.contains(wanted) => Fit::Certain,
            (Some(_), _) => Fit::Doubtful,
        };
        client.min(fact(&narrowing.device, subject.device)).min(fact(&narrowing.app, subject.app))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Pending,
    Doubtful,
    Certain,
}

impl Client {
    pub fn name(&self) -> &str {
        let (Self::Token(name) | Self::Label(name) | Self::Claim(name)) = self;
        name
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const OWNER: &str = "The phone's owner can run";
        match self {
            Self::NotApproved { pack } => {
                write!(formatter, "its pack is not approved. {OWNER} `tapgate pack approve {pack}`.")
            }
            Self::Disabled { pack } => {
                write!(formatter, "its pack is disabled. {OWNER} `tapgate pack enable {pack}`.")
            }
            Self::Undeclared(capability) => {
                write!(
                    formatter,
                    "it did not declare the `{capability}` capability. Its author has to add that to `uses`."
                )
            }
            Self::ReadToolWrites => write!(
                formatter,
                "it is a read tool, and tried to write. Its author has to declare it `write`."
            ),
            Self::NoObserverGrant { pack } => {
                write!(formatter, "its pack may not watch actions. {OWNER} `tapgate pack observe {pack} on`.")
            }
            Self::WritesOff => write!(formatter, "write tools are off. {OWNER} `tapgate writes on`."),
            Self::Paused => write!(formatter, "the phone is paused. Its owner can run `tapgate resume`."),
            Self::Denied { tool, narrowed: false } => {
                write!(formatter, "it is denied. {OWNER} `tapgate permit {tool} allow`.")
            }
            Self::Denied { narrowed: true, .. } => {
                write!(
                    formatter,
                    "it is denied for this client, phone or app. {OWNER} `tapgate permissions` and `tapgate permit`."
                )
            }
            Self::BlockedApp => write!(
                formatter,
                "the app is blocked. Use another (the home key and `launch_app` still work), or its owner can change \
                 that with `tapgate app`."
            ),
            Self::UnknownApp => write!(
                formatter,
                "some apps are blocked, and what is in front may be showing one. Press the home key or use `launch_app`."
            ),
        }
    }
}
