//! The commands that say who may do what.

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use tapgate_runtime::{Answer, AppStanding, Narrowing, Verdict};

use super::{listings, tell};
use crate::arguments::{Format, Switch};
use crate::host::{Host, Request};
use crate::output::show;

#[derive(Subcommand)]
pub enum Command {
    /// Turn all write tools on or off
    Writes { switch: Switch },
    /// Stop all writes to one phone, or to every phone
    Pause(OneDevice),
    /// Undo a pause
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
        /// Only in this app
        #[arg(long, value_name = "PACKAGE")]
        app: Option<String>,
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
        /// Let a yes hold for that tool for the rest of that client's session
        #[arg(long)]
        session: bool,
    },
}

#[derive(Subcommand)]
pub enum AppCommand {
    /// Block an app
    Block { package: String },
    /// Undo a block
    Unblock { package: String },
    /// Put an app on the allow-list. While that has any app, all others are blocked
    Allow { package: String },
    /// Take an app off the allow-list
    Disallow { package: String },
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
    let (done, request) = match command {
        Command::Permissions(format) => {
            return show(format, &host.ask(Request::Permissions)?, listings::permissions);
        }
        Command::Requests(format) => {
            return show(format, &host.ask::<Vec<_>>(Request::Requests)?, |requests| {
                listings::requests(requests)
            });
        }
        Command::Writes { switch: Switch::On } => ("Write tools are on.".into(), Request::Writes(true)),
        Command::Writes { switch: Switch::Off } => ("Write tools are off.".into(), Request::Writes(false)),
        Command::Pause(OneDevice { device }) => (
            format!("Writes to {} are paused.", device.as_deref().unwrap_or("every phone")),
            Request::Pause { device },
        ),
        Command::Resume(OneDevice { device }) => (
            device
                .as_ref()
                .map_or("No phone is paused now.".into(), |device| format!("{device} is not paused now.")),
            Request::Resume { device },
        ),
        Command::Permit { tool, rule, client, device: OneDevice { device }, app } => {
            let (verdict, state) = match rule {
                Rule::Allow => (Some(Verdict::Allow), "is allowed"),
                Rule::Ask => (Some(Verdict::Ask), "asks first"),
                Rule::Deny => (Some(Verdict::Deny), "is denied"),
                Rule::Default => (None, "has no rule of yours"),
            };
            let narrowing = Narrowing { client, device, app };
            (
                format!("{tool} {state}{}.", listings::narrowing(&narrowing)),
                Request::Permit { tool, narrowing, verdict },
            )
        }
        Command::App(AppCommand::Block { package }) => {
            (format!("{package} is blocked."), Request::ListApp { package, standing: AppStanding::Blocked })
        }
        Command::App(AppCommand::Unblock { package }) => (
            format!("The block on {package} is lifted."),
            Request::UnlistApp { package, standing: AppStanding::Blocked },
        ),
        Command::App(AppCommand::Allow { package }) => {
            let done = format!(
                "{package} is on the allow-list. Every app that is not is blocked, the launcher too."
            );
            (done, Request::ListApp { package, standing: AppStanding::Allowed })
        }
        Command::App(AppCommand::Disallow { package }) => {
            let done = format!("{package} is off the allow-list. An empty list blocks nothing.");
            (done, Request::UnlistApp { package, standing: AppStanding::Allowed })
        }
        Command::Answer { id, answer: YesOrNo::No, .. } => {
            ("Refused.".into(), Request::Answer { id, answer: Answer::No })
        }
        Command::Answer { id, session: false, .. } => {
            ("Allowed, once.".into(), Request::Answer { id, answer: Answer::Once })
        }
        Command::Answer { id, session: true, .. } => {
            ("Allowed for that session.".into(), Request::Answer { id, answer: Answer::Session })
        }
    };
    tell(host, request, &done)
}
