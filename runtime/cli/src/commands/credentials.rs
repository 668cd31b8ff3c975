//! Secrets and tokens.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result};
use clap::Subcommand;
use tapgate_owner::operations::*;
use tapgate_runtime::SecretSummary;

use super::tell;
use crate::arguments::Format;
use crate::host::Host;
use crate::output::{print, show, table};

#[derive(Subcommand)]
pub enum Command {
    /// Store passwords that the host types, and that no model or pack sees
    #[command(subcommand)]
    Secret(SecretCommand),
    /// Manage the tokens with which HTTP clients prove who they are
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a password, from a prompt or from stdin, for `type_text {"secret": NAME}`
    Set {
        name: String,
        /// The only app into whose password fields it is typed: its name on the phone, or its package
        #[arg(long, value_name = "APP")]
        app: String,
        /// Take a package that no attached phone has
        #[arg(long)]
        force: bool,
    },
    /// List the secrets' names
    List(Format),
    /// Delete a secret
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token for a client. It cannot be shown again
    Create { name: String },
    /// List the clients that have a token
    List(Format),
    /// Replace a client's token, and drop its connections
    Rotate { name: String },
    /// Withdraw a client's token, and drop its connections
    Revoke { name: String },
}

pub fn run(host: &Host, command: Command) -> Result<()> {
    let place = |secret: &SecretSummary| {
        if secret.in_keychain { "the system's keychain" } else { "a file that only you can read" }
    };
    match command {
        Command::Secret(SecretCommand::Set { name, app, force }) => {
            let app = host.ask(FindApp { name: app, force })?;
            let value = read_secret(&name).context("Cannot read the secret")?;
            let secret = host.ask(SetSecret { name, app, value })?;
            print(&format!("{} is stored in {}, for {}.", secret.name, place(&secret), secret.app))
        }
        Command::Secret(SecretCommand::List(format)) => show(format, &host.ask(ListSecrets {})?, |secrets| {
            table(
                ["NAME", "APP", "STORED IN"],
                secrets.iter().map(|secret| [secret.name.clone(), secret.app.clone(), place(secret).into()]),
            )
        }),
        Command::Secret(SecretCommand::Remove { name }) => {
            tell(host, "The secret is deleted.", RemoveSecret { name })
        }
        Command::Token(TokenCommand::Create { name }) => print(&host.ask(CreateToken { client: name })?),
        Command::Token(TokenCommand::Rotate { name }) => print(&host.ask(RotateToken { client: name })?),
        Command::Token(TokenCommand::Revoke { name }) => {
            tell(host, "The token is revoked.", RevokeToken { client: name })
        }
        Command::Token(TokenCommand::List(format)) => show(format, &host.ask(ListTokens {})?, |tokens| {
            table(
                ["CLIENT", "CREATED"],
                tokens.iter().map(|token| [token.client.clone(), format!("{:.0}", token.created)]),
            )
        }),
    }
}

fn read_secret(name: &str) -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Password for {name}: "));
    }
    // Enough for the host to refuse one that is too long.
    Ok(io::read_to_string(io::stdin().take(1 << 16))?
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
        .into())
}
