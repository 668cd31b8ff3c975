//! The owner's side of `tapgate pack`.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clap::Subcommand;
use tapgate_owner::operations::*;
use tapgate_runtime::{LARGEST_PACK, PackReview, PackState, PackSummary};

use super::{authoring, tell};
use crate::arguments::{Format, Switch};
use crate::host::Host;
use crate::output::{confirm, print, progress_bar, show, table};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Author(authoring::AuthorCommand),
    /// Check and store a pack. It does nothing until you approve it
    Install {
        /// A file, an https URL or an OCI reference
        source: String,
        /// The minisign public key that must have signed it
        #[arg(long, value_name = "BASE64")]
        key: Option<String>,
    },
    /// Read what a pack may do, and let it serve
    Approve {
        name: String,
        /// Do not ask
        #[arg(long)]
        yes: bool,
        /// Also let its observer watch every action
        #[arg(long)]
        observe: bool,
    },
    /// Show what a pack may do
    Show {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// List the packs
    List(Format),
    /// Turn a disabled pack on again
    Enable { name: String },
    /// Turn a pack off, keeping its approval
    Disable { name: String },
    /// Let a pack's observer watch every action, or stop it
    Observe { name: String, switch: Switch },
    /// Withdraw a pack's approval
    Revoke { name: String },
    /// Drop an upgrade that waits, or else go back to the version before
    Rollback { name: String },
    /// Delete a pack, with its rules and its data
    Remove { name: String },
}

/// `host` is called only by the commands that need one.
pub fn run(host: impl Fn() -> Result<Host>, command: Command) -> Result<()> {
    match command {
        Command::Author(command) => authoring::run(command),
        Command::Install { source, key } => {
            let pack = install(&host()?, &source, key)?;
            let PackSummary { name, version, .. } = &pack;
            print(&match (pack.state, &pack.upgrade) {
                (PackState::Waiting, _) => format!(
                    "Installed {name} {version}. It does nothing until you run `tapgate pack approve {name}`."
                ),
                (_, Some(new)) => format!(
                    "Installed {name} {new}. {version} keeps serving until you run `tapgate pack approve {name}`."
                ),
                (_, None) => format!("{name} {version} is installed and approved already."),
            })
        }
        Command::Approve { name, yes, observe } => approve(&host()?, name, yes, observe),
        Command::Show { name, format } => show(format, &host()?.ask(ReviewPack { name })?, describe),
        Command::List(format) => show(format, &*host()?.ask(ListPacks {})?, list),
        Command::Enable { name } => {
            tell(&host()?, &format!("{name} is enabled."), EnablePack { name, enabled: true })
        }
        Command::Disable { name } => {
            tell(&host()?, &format!("{name} is disabled."), EnablePack { name, enabled: false })
        }
        Command::Observe { name, switch } => {
            let observes = matches!(switch, Switch::On);
            let done = format!("{name} watches {}.", if observes { "every action" } else { "nothing" });
            tell(&host()?, &done, LetPackObserve { name, observes })
        }
        Command::Revoke { name } => {
            tell(&host()?, &format!("{name} is no longer approved."), RevokePack { name })
        }
        Command::Rollback { name } => {
            tell(&host()?, &format!("{name} is rolled back."), RollBackPack { name })
        }
        Command::Remove { name } => tell(&host()?, &format!("{name} is removed."), RemovePack { name }),
    }
}

pub fn install(host: &Host, source: &str, key: Option<String>) -> Result<PackSummary> {
    let bar = progress_bar("Fetching")?;
    let download = tapgate_distribution::fetch(source, LARGEST_PACK as u64, &mut |done, total| {
        bar.set_length(total.unwrap_or(done));
        bar.set_position(done);
    })?;
    bar.set_message("Checking and compiling");
    // A link's credentials and query are for fetching, and not for keeping.
    let source = match source.split_once("://") {
        Some((scheme, rest)) => {
            let (authority, path) =
                rest.split('?').next().unwrap_or(rest).split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or(authority))
        }
        None => source.into(),
    };
    let wasm_base64 = BASE64_STANDARD.encode(download.wasm);
    host.ask(InstallPack { wasm_base64, source, signature: download.signature, key })
}

fn approve(host: &Host, name: String, yes: bool, observe: bool) -> Result<()> {
    let review = host.ask(ReviewPack { name: name.clone() })?;
    if review.summary.state == PackState::Bundled {
        return print(&format!("{name} is bundled with tapgate, and needs no approval."));
    }
    print(&(describe(&review) + "\n"))?;
    ensure!(
        yes || io::stdin().is_terminal(),
        "{name} was not approved: there is no terminal to ask on. Read the above, then add `--yes`."
    );
    ensure!(yes || confirm(&format!("Approve {name} {}?", review.version))?, "{name} was not approved.");
    let observes = match (review.has_observer, observe, yes) {
        (true, true, _) => Some(true),
        (true, false, false) => {
            Some(confirm("Also let it watch every action and screen, and add notes to replies?")?)
        }
        _ => None,
    };
    let mut done = format!("{name} {} is approved.", review.version);
    if review.items.iter().any(|item| item.heading.starts_with("write")) {
        done += " A write tool also needs `tapgate permit TOOL allow` (or `ask`).";
    }
    tell(host, &done, ApprovePack { name, digest: review.digest, observes })
}

fn describe(review: &PackReview) -> String {
    // Behind a bar, a pack's own words cannot pass for tapgate's.
    let words = |text: &str| text.lines().map(|line| format!("\n  | {line}")).collect::<String>();
    let PackReview { summary, version, digest, description, source, publisher, .. } = review;
    let mut text = format!(
        "{} {version}{}\nState:     {}\nPublisher: {publisher}\nDigest:    sha256:{digest}\nSource:    {source}",
        summary.name,
        words(description),
        state(summary)
    );
    for item in &review.items {
        text += &format!("\n\n{}{}", item.heading, words(&item.description));
        text.extend(item.arguments.iter().map(|argument| format!("\n  | argument {argument}")));
        text.extend(item.may.iter().map(|power| format!("\n  It may {power}.")));
        if item.may.is_empty() {
            text += "\n  It can reach nothing.";
        }
    }
    if let Some(changes) = &review.changes {
        text += "\n\nWhat differs from the version that you approved before:";
        text.extend(changes.iter().map(|change| format!("\n  - {change}")));
    }
    text.extend(review.warnings.iter().map(|warning| format!("\n\nWARNING: {warning}")));
    text
}

fn list(packs: &[PackSummary]) -> String {
    let rows = packs.iter().map(|pack| {
        [pack.name.clone(), pack.version.clone(), state(pack), pack.description.chars().take(80).collect()]
    });
    table(["PACK", "VERSION", "STATE", "DESCRIPTION"], rows)
}

fn state(pack: &PackSummary) -> String {
    let standing = match pack.state {
        PackState::Bundled => "bundled",
        PackState::Approved => "approved",
        PackState::Waiting => "waiting for approval",
    };
    let more = [
        (!pack.enabled).then(|| "disabled".into()),
        (pack.observes == Some(true)).then(|| "observing".into()),
        pack.upgrade.as_ref().map(|version| format!("upgrade to {version} waiting")),
    ];
    [standing.to_owned()].into_iter().chain(more.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}
