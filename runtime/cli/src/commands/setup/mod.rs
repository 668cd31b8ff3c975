//! `tapgate setup`: telling a client how to start tapgate.

mod clients;
mod formats;
mod program;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use tapgate_owner::files::FileEdit;
use tapgate_owner::operations::{GetPermissions, SetWrites};
use tapgate_runtime::link_scheme;

use self::clients::Client;
use self::formats::{Entry, extend_lists};
use super::tell;
use crate::host::Host;
use crate::output::{confirm, print, printable};

/// With the host's own these are 40 tools, where some clients stop. So `ui`, `device` and `library` are not whole.
const QA_TOOLS: &str = "screen,screenshot,tap,swipe,scroll,scroll_to,type_text,hide_keyboard,set_value,press_key,\
    wait_for,set_clipboard,apps,debug,device_info,notifications,wait_for_notification,set_setting,rotate,\
    set_app_locale,search_library,create_bundle,move_items,export_items";

#[derive(Args)]
pub struct Setup {
    client: Client,
    /// Only show the entry, and change nothing
    #[arg(long)]
    print: bool,
    /// List other tools by default
    #[arg(long)]
    profile: Option<Profile>,
    /// A project folder that tools may take files from and save files to (may be repeated)
    #[arg(long = "folder", value_name = "DIR", value_parser = project_folder)]
    folders: Vec<String>,
    /// Link schemes that tools may open, besides http and https
    #[arg(long = "schemes", visible_alias = "scheme", value_name = "SCHEME", value_delimiter = ',', value_parser = link_scheme)]
    schemes: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Profile {
    /// The tools for testing an app, in place of those for learning one
    Qa,
}

pub fn run(host: &Host, mut setup: Setup) -> Result<()> {
    let (client, path) = (setup.client, setup.client.file()?);
    let entry = setup.entry(host)?;
    let put =
        |text: &str| if client == Client::Codex { entry.put_in_toml(text) } else { entry.put_in_json(text) };
    let config = host.home.path().join("config.toml");
    if setup.print {
        eprintln!("{}", printable(&format!("For {}:", path.display())));
        print(put("")?.trim_end())?;
        let allowances = setup.allow("")?;
        if !allowances.is_empty() {
            eprint!("{}", printable(&format!("For {}:\n{allowances}", config.display())));
        }
        return Ok(());
    }
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    if is_attended && setup.profile.is_some() {
        setup.ask_for_allowances()?;
    }
    // Both are worked out before either is written.
    let client_edit = FileEdit::prepare(&path, put)?;
    let allows = !setup.folders.is_empty() || !setup.schemes.is_empty();
    let config_edit = allows.then(|| FileEdit::prepare(&config, |text| setup.allow(text))).transpose()?;
    print(&if client_edit.write()? {
        format!("Wrote tapgate's entry to {}. Restart {} to use it.", path.display(), client.name())
    } else {
        format!("{} has tapgate's entry already.", path.display())
    })?;
    if let Some(edit) = config_edit {
        edit.write()?;
        print(&format!(
            "Allowed in {}: {}.",
            config.display(),
            [&setup.folders[..], &setup.schemes].concat().join(", ")
        ))?;
    }
    if !is_attended {
        return print("Clients can tap and type only while writes are on: `tapgate writes on`.");
    }
    offer_writes(host)
}

impl Setup {
    fn entry(&self, host: &Host) -> Result<Entry> {
        let mut args = vec!["stdio".into(), "--client".into(), self.client.name()];
        if let Some(Profile::Qa) = self.profile {
            args.extend(["--tools".into(), QA_TOOLS.into()]);
        }
        args.extend(host.virtual_phone.then(|| "--virtual".into()));
        // Clients pass on neither a shell's PATH nor its variables.
        let moves_home = |variable| std::env::var_os(variable).is_some_and(|path| !path.is_empty());
        let is_moved = moves_home("TAPGATE_HOME") || moves_home("XDG_DATA_HOME");
        let home = host.home.path().ancestors().nth(host.virtual_phone.into()).filter(|_| is_moved);
        Ok(Entry {
            section: self.client.section(),
            names_transport: self.client.names_transport(),
            command: text(&program::lasting_path(&host.home)?)?,
            args,
            home: home.map(text).transpose()?,
        })
    }

    fn allow(&self, config: &str) -> Result<String> {
        extend_lists(
            config,
            &[("allowed_folders", self.folders.clone()), ("link_schemes", self.schemes.clone())],
        )
    }

    fn ask_for_allowances(&mut self) -> Result<()> {
        if self.folders.is_empty() {
            let question = "Project folder that tools may take builds from and save captures to";
            self.folders =
                ask(question, |answer| Ok(vec![project_folder(answer.trim_matches(['"', '\'']))?]))?;
        }
        if self.schemes.is_empty() {
            self.schemes = ask("Link schemes that tools may open, such as myapp", |answer| {
                let schemes = answer.split([',', ' ']).filter(|scheme| !scheme.is_empty());
                schemes.map(|scheme| link_scheme(scheme).map_err(anyhow::Error::msg)).collect()
            })?;
        }
        Ok(())
    }
}

fn project_folder(written: &str) -> Result<String> {
    let in_home =
        Path::new(written).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = std::path::absolute(in_home.unwrap_or_else(|| written.into()))?;
    ensure!(path.is_dir(), "{} is not a folder. Give one that exists", path.display());
    text(&path.components().collect::<PathBuf>())
}

fn text(path: &Path) -> Result<String> {
    let text = path
        .to_str()
        .with_context(|| format!("{} is not Unicode, which config files need. Rename it", path.display()))?;
    Ok(text.into())
}

/// Asks until the answer is good or empty.
fn ask(question: &str, read: impl Fn(&str) -> Result<Vec<String>>) -> Result<Vec<String>> {
    loop {
        eprint!("{question} (Enter for none): ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        if answer.trim().is_empty() {
            return Ok(Vec::new());
        }
        match read(answer.trim()) {
            Ok(values) => return Ok(values),
            Err(error) => eprintln!("{}.", printable(&error.to_string())),
        }
    }
}

fn offer_writes(host: &Host) -> Result<()> {
    if host.ask(GetPermissions {})?.writes {
        print("Write tools are on.")
    } else if confirm("Turn writes on, so that every client can tap, type and launch apps?")? {
        tell(host, "Write tools are on. `tapgate writes off` turns them off.", SetWrites { on: true })
    } else {
        print("Write tools stay off. `tapgate writes on` turns them on.")
    }
}
