//! Who may do what. Pure: it decides from the tables that it is given, and does no I/O.

mod reason;
mod refusal;
#[cfg(test)]
mod tests;
mod under_test;

use std::sync::Arc;

use tapgate_actions::{Action, Risk};
use tapgate_devices::{Reading, Reserved};
use tapgate_home::{Client, Narrowing, PolicyTables, Rule, SYSTEM_UI};
use tapgate_shared::manifest::{Capability, Effect, Entry, Verdict};

pub use reason::Reason;
pub use refusal::Refusal;

/// The owner's tables at one moment.
#[derive(Default)]
pub struct Policy(pub Arc<PolicyTables>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The host's own tools and the bundled packs.
    Bundled,
    ThirdParty {
        digest: String,
    },
    /// Another MCP server's, or the embedding program's.
    External,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact<'a> {
    /// To be found out later, and checked then.
    Pending,
    Is(&'a str),
    /// It cannot be found out, so any rule against it holds.
    Unknown,
    /// The call has none.
    Absent,
}

impl<'a> Fact<'a> {
    pub fn value(self) -> Option<&'a str> {
        if let Self::Is(value) = self { Some(value) } else { None }
    }
}

impl<'a> From<Option<&'a str>> for Fact<'a> {
    fn from(found: Option<&'a str>) -> Self {
        found.map_or(Self::Unknown, Self::Is)
    }
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub pack: &'a str,
    pub origin: &'a Origin,
    pub tool: &'a Entry,
    pub client: &'a Client,
    pub device: Fact<'a>,
    pub app: Fact<'a>,
    /// The app that the owner is testing, in a run of `tapgate test`.
    pub under_test: Option<&'a str>,
}

/// What is known of a use of a phone, beyond the tool and its place.
#[derive(Default)]
pub struct PhoneUse<'a> {
    /// By another session.
    pub reserved: Option<Reserved>,
    /// The owner has taken the phone over, or been handed it.
    pub is_with_owner: bool,
    /// The app that it would see or touch, if it concerns one. `Some(None)` is an app that cannot be told.
    pub app: Option<Option<&'a str>>,
    /// The input that it would send, and the screen that it would land on if that can be read.
    pub input: Option<(&'a Action, Option<&'a Reading>)>,
    pub spending_words: &'a [String],
    pub may_cut_link: bool,
    pub under_test: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permit {
    Go,
    AskFirst,
}

impl Policy {
    /// Whether the tool may run. While a fact is pending, this is the best that can come of it.
    pub fn check_call(&self, subject: Subject) -> Result<Permit, Refusal> {
        self.check_tool(subject, subject.tool.effect)
    }

    fn check_tool(&self, subject: Subject, effect: Effect) -> Result<Permit, Refusal> {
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
            if self.is_paused(subject.device.value()) {
                return Err(Refusal::Paused);
            }
        }
        let is_freed = subject.is_freed_by_test(effect);
        let default =
            if is_freed { Verdict::Allow } else { Self::default_verdict(subject.origin, subject.tool) };
        match self.verdict(self.rules_for(subject.pack, &subject.tool.name), subject, default) {
            Verdict::Allow => Ok(Permit::Go),
            Verdict::Ask => Ok(Permit::AskFirst),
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
    ) -> Result<Permit, Refusal> {
        if !subject.tool.uses.contains(&capability) {
            return Err(Refusal::Undeclared(capability));
        }
        if effect == Effect::Write && subject.tool.effect == Effect::Read {
            return Err(Refusal::ReadToolWrites);
        }
        if capability == Capability::Observe && !self.may_observe(subject.pack, subject.origin) {
            return Err(Refusal::NoObserverGrant { pack: subject.pack.into() });
        }
        self.check_tool(subject, effect)
    }

    /// The rest of a use of a phone, once the rules allow it. Gives the reasons for asking the owner whatever the
    /// rule. Reading is open on a reserved phone.
    pub fn check_phone(&self, effect: Effect, using: PhoneUse) -> Result<Vec<Reason>, Refusal> {
        let input = using.input.filter(|_| !using.stays_in_app_under_test());
        // Even a look would show what the owner is typing.
        if using.is_with_owner {
            return Err(Refusal::WithOwner);
        }
        if let Some(reserved) = using.reserved.filter(|_| effect == Effect::Write) {
            return Err(Refusal::Reserved(reserved));
        }
        using.app.map(|app| self.check_app(app)).transpose()?;
        let risk = input.and_then(|(action, screen)| action.risk(screen, using.spending_words));
        let risk = risk.map(|risk| if risk == Risk::Spends { Reason::Spends } else { Reason::Unreadable });
        Ok(risk.into_iter().chain(using.may_cut_link.then_some(Reason::CutsLink)).collect())
    }

    /// The owner's rules for a bundled tool bind whichever tool does its work. Its default does not.
    pub fn check_like(&self, subject: Subject, tool: &str) -> Result<Option<Reason>, Refusal> {
        match self.verdict(self.rules_like(tool), subject, Verdict::Allow) {
            Verdict::Allow => Ok(None),
            Verdict::Ask => Ok(Some(Reason::Rule(tool.into()))),
            Verdict::Deny => Err(Refusal::DeniedAction { tool: tool.into() }),
        }
    }

    /// No other pack's tool can have a bundled one's name.
    pub fn rules_like(&self, tool: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.tool == tool)
    }

    /// While clients can only look, that means the screen, unless the owner has set a rule for the tool.
    pub fn check_private(&self, subject: Subject, capability: Capability) -> Option<Reason> {
        use Capability::{Clipboard, Files, Logs, Notifications};

        let is_ruled = |rule: &Rule| self.fit(&rule.narrowing, subject) == Fit::Certain;
        let asks = matches!(capability, Clipboard | Files | Logs | Notifications)
            && (!self.writes || self.is_paused(subject.device.value()))
            && !self.rules_for(subject.pack, &subject.tool.name).any(is_ruled);
        asks.then_some(Reason::Private)
    }

    /// Whether an app may be seen, touched or started. `None` is one that cannot be told, and so is the system UI,
    /// which shows any app's words, unless it is on the allow-list.
    pub fn check_app(&self, app: Option<&str>) -> Result<(), Refusal> {
        match app.filter(|app| *app != SYSTEM_UI || self.allowed_apps.contains(SYSTEM_UI)) {
            None if self.blocks_apps() => Err(Refusal::UnknownApp),
            Some(app) if self.is_blocked(app) => Err(Refusal::BlockedApp),
            _ => Ok(()),
        }
    }

    /// As [`Self::check_app`], for an app's own folder. Shared storage does not tell cases apart.
    pub fn check_files_of(&self, app: &str) -> Result<(), Refusal> {
        let is_twin = self.blocked_apps.iter().any(|blocked| blocked.to_uppercase() == app.to_uppercase());
        if is_twin || self.check_app(Some(app)).is_err() { Err(Refusal::BlockedApp) } else { Ok(()) }
    }

    /// The shade shows every app's words, so it cannot be read while any app is blocked.
    pub fn check_shade(&self) -> Result<(), Refusal> {
        self.check_app(Some(SYSTEM_UI)).map_err(|_| Refusal::Shade)
    }

    /// A video shows whatever comes to the front, and every banner, so any block forbids it.
    pub fn check_recording(&self) -> Result<(), Refusal> {
        self.check_app(None).map_err(|_| Refusal::Recording)
    }

    pub fn may_observe(&self, pack: &str, origin: &Origin) -> bool {
        self.packs.get(pack).map_or(*origin == Origin::Bundled, |standing| standing.observes)
    }

    pub fn default_verdict(origin: &Origin, tool: &Entry) -> Verdict {
        match (origin, tool.effect) {
            (Origin::ThirdParty { .. }, Effect::Write) => Verdict::Deny,
            _ => tool.default_rule,
        }
    }

    /// The strictest rule that matches, or else the default. A rule that only might match never loosens it.
    fn verdict<'a>(
        &self,
        rules: impl Iterator<Item = &'a Rule>,
        subject: Subject,
        default: Verdict,
    ) -> Verdict {
        let (mut certain, mut doubtful, mut hoped) = (None, None, default);
        for rule in rules {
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

impl std::ops::Deref for Policy {
    type Target = PolicyTables;

    fn deref(&self) -> &PolicyTables {
        &self.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Pending,
    Doubtful,
    Certain,
}
