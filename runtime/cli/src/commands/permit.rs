//! The commands that say who may do what.

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use tapgate_owner::operations::*;
use tapgate_runtime::AppStanding::{Allowed, Blocked};
use tapgate_runtime::{Answer, Narrowing, Verdict};

use super::{listings, tell};
use crate::arguments::{Format, Switch};
use crate::host::Host;
use crate::output::{print, show};

#[derive(Subcommand)]
pub enum Command {
    /// Turn all write tools on or off
    Writes { switch: Switch },
    /// Stop all writes to one phone, or to every phone
    Pause(OneDevice),
    /// Undo a pause, and hand back a phone that you took over in the console
    Resume(OneDevice),
    /// Set a tool's rule. Of the rules that match a call, the strictest wins
    Permit {
        tool: String,
        rule: Rule,
        /// Only for the client with this token, or else this `--client` label
        #[arg(long, value_name = "NAME")]
        client: Option<String>,
        #[command(flatten)]
        device: OneDevice,
        /// Only in this app: its name on the phone, or its package
        #[arg(long, value_name = "APP")]
        app: Option<String>,
        /// Take a package that no attached phone has, or a client that has not connected yet
        #[arg(long)]
        force: bool,
    },
    /// Show the write switch, the paused phones, each tool's rules and the blocked apps
    Permissions(Format),
    /// Keep apps out of every tool's sight and reach
    #[command(subcommand)]
    App(AppCommand),
    /// Show the calls that are waiting for your answer
    Requests(Format),
    /// Answer a request
    Answer {
        id: String,
        answer: YesOrNo,
        /// Let a yes hold for that tool for the rest of that client's session. It never covers spending
        #[arg(long)]
        session: bool,
    },
    /// Show the yeses that hold for the rest of a session, or end them
    Grants {
        /// End this grant, or with no ID every grant
        #[arg(long, value_name = "ID", conflicts_with = "json")]
        revoke: Option<Option<u32>>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Subcommand)]
pub enum AppCommand {
    /// Block an app
    Block(NamedApp),
    /// Undo a block
    Unblock { app: String },
    /// Put an app on the allow-list. While that has any app, all others are blocked
    Allow(NamedApp),
    /// Take an app off the allow-list
    Disallow { app: String },
}

#[derive(Args)]
pub struct NamedApp {
    /// Its name on the phone, or its package
    app: String,
    /// Take a package that no attached phone has
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub struct OneDevice {
    /// Only this phone
    #[arg(long, value_name = "SERIAL")]
    device: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Rule {
    Allow,
    Ask,
    Deny,
    /// Remove the rule
    Default,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum YesOrNo {
    Yes,
    No,
}

pub fn run(host: &Host, command: Command) -> Result<()> {
    match command {
        Command::Permissions(format) => show(format, &host.ask(GetPermissions {})?, listings::permissions),
        Command::Requests(format) => show(format, &*host.ask(ListRequests {})?, listings::requests),
        Command::Writes { switch: Switch::On } => tell(host, "Write tools are on.", SetWrites { on: true }),
        Command::Writes { switch: Switch::Off } => {
            tell(host, "Write tools are off.", SetWrites { on: false })
        }
        Command::Pause(OneDevice { device }) => {
            let done = format!("Writes to {} are paused.", device.as_deref().unwrap_or("every phone"));
            tell(host, &done, Pause { device })
        }
        Command::Resume(OneDevice { device: None }) => {
            tell(host, "No phone is paused now.", Resume { device: None })
        }
        Command::Resume(OneDevice { device: Some(device) }) => {
            tell(host, &format!("{device} is not paused now."), Resume { device: Some(device) })
        }
        Command::Permit { tool, rule, client, device: OneDevice { device }, app, force } => {
            let (verdict, state) = match rule {
                Rule::Allow => (Some(Verdict::Allow), "is allowed"),
                Rule::Ask => (Some(Verdict::Ask), "asks first"),
                Rule::Deny => (Some(Verdict::Deny), "is denied"),
                Rule::Default => (None, "has no rule of yours"),
            };
            let narrowing = matched(host, Narrowing { client, device, app }, force, verdict)?;
            let done = format!("{tool} {state}{}.", listings::narrowing(&narrowing));
            tell(host, &done, Permit { tool, narrowing, verdict })
        }
        Command::App(AppCommand::Block(NamedApp { app, force })) => {
            let package = host.look_up(FindApp { name: app.clone(), force }, app)?;
            tell(host, &format!("{package} is blocked."), AddApp { package, standing: Blocked })
        }
        Command::App(AppCommand::Unblock { app }) => {
            let package = listed(host, app, &host.ask(GetPermissions {})?.blocked_apps);
            tell(
                host,
                &format!("The block on {package} is lifted."),
                RemoveApp { package, standing: Blocked },
            )
        }
        Command::App(AppCommand::Allow(NamedApp { app, force })) => {
            let package = host.ask(FindApp { name: app, force })?;
            let done = format!(
                "{package} is on the allow-list. Every app that is not is blocked, the launcher too."
            );
            tell(host, &done, AddApp { package, standing: Allowed })
        }
        Command::App(AppCommand::Disallow { app }) => {
            let package = listed(host, app, &host.ask(GetPermissions {})?.allowed_apps);
            let done = format!("{package} is off the allow-list. An empty list blocks nothing.");
            tell(host, &done, RemoveApp { package, standing: Allowed })
        }
        Command::Answer { id, answer, session } => {
            let answer = match (answer, session) {
                (YesOrNo::No, _) => Answer::No,
                (YesOrNo::Yes, false) => Answer::Once,
                (YesOrNo::Yes, true) => Answer::Session,
            };
            let is_handover = host
                .ask(ListRequests {})?
                .iter()
                .any(|request| request.id == id && request.message.is_some());
            print(match host.ask(AnswerRequest { id, answer })? {
                Answer::No => "Refused.",
                _ if is_handover => "The assistant has the phone again.",
                Answer::Once if session => "Allowed, once. This is asked about every time.",
                Answer::Once => "Allowed, once.",
                Answer::Session => "Allowed for that session. `tapgate grants --revoke` ends that.",
            })
        }
        Command::Grants { revoke: None, format } => {
            show(format, &*host.ask(GetPermissions {})?.grants, listings::grants)
        }
        Command::Grants { revoke: Some(id), .. } => tell(
            host,
            if id.is_some() { "The grant has ended." } else { "Every grant has ended." },
            RevokeGrant { id },
        ),
    }
}

/// With its app as a package, once its client and its app are known to be there. What a rule names already can
/// always be named to remove it.
fn matched(
    host: &Host,
    mut narrowing: Narrowing,
    force: bool,
    verdict: Option<Verdict>,
) -> Result<Narrowing> {
    let removable = if verdict.is_none() { host.ask(GetPermissions {})?.narrowed } else { Vec::new() };
    let removable = || removable.iter().map(|rule| &rule.narrowing);
    if let Some(name) = narrowing.client.clone()
        && !force
        && removable().all(|stored| stored.client != narrowing.client)
    {
        host.look_up(CheckClient { name }, ())?;
    }
    if let Some(name) = narrowing.app.clone()
        && removable().all(|stored| stored.app != narrowing.app)
    {
        narrowing.app = Some(host.look_up(FindApp { name: name.clone(), force }, name)?);
    }
    Ok(narrowing)
}

/// The package to take off a list. A name that fits no app is left for the host to refuse as not listed.
fn listed(host: &Host, name: String, list: &[String]) -> String {
    if list.contains(&name) {
        return name;
    }
    host.ask(FindApp { name: name.clone(), force: true }).unwrap_or(name)
}
