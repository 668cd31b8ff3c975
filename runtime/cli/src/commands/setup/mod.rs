//! `tapgate setup`: telling a client how to start tapgate.

mod clients;
mod formats;
mod notes;
mod program;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use tapgate_owner::files::FileEdit;
use tapgate_owner::operations::{GetPermissions, SetWrites};
use tapgate_runtime::link_scheme;

use self::clients::{Client, Lifting};
use self::formats::{Entry, extend_lists, put_adb, put_rule, read};
use super::{ocr, skill, tell};
use crate::environment;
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
    /// Let the client call tapgate without asking you each time; tapgate's own permissions still hold
    #[arg(long)]
    unattended: bool,
    /// Also install the skill that teaches the client's agent `tapgate call`
    #[arg(long)]
    skill: bool,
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
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    if is_attended && setup.profile.is_some() && !setup.print {
        setup.ask_for_allowances()?;
    }
    let changes = setup.changes(host)?;
    if setup.print {
        return show(&changes);
    }
    // All are worked out before any is written.
    let edits = changes.iter().map(|change| FileEdit::prepare(&change.path, &change.apply));
    let (edits, earlier) = (edits.collect::<Result<Vec<_>>>()?, notes::entry(setup.client)?);
    for (edit, Change { path, what, overwrites, .. }) in edits.into_iter().zip(&changes) {
        if *overwrites && let Some(copy) = edit.keep_copy()? {
            print(&format!("The file as it was is kept in {}.", copy.display()))?;
        }
        let path = path.display();
        print(&if edit.write()? {
            format!("Wrote {what} to {path}.")
        } else {
            format!("{path} has {what} already.")
        })?;
    }
    environment::record_desktop(&host.outer_home)?;
    print(&format!("Restart {} to use it.", setup.client.name()))?;
    let about_skill = setup.skill.then(|| notes::after_skill(setup.client)).into_iter().flatten();
    notes::after_setup(setup.client, &earlier)?
        .into_iter()
        .chain(about_skill)
        .try_for_each(|note| print(&note))?;
    if !is_attended {
        ocr::mention(&host.outer_home)?;
        return print("Clients can tap and type only while writes are on: `tapgate writes on`.");
    }
    offer_writes(host)?;
    ocr::offer(&host.outer_home)
}

/// One file's part in the set-up.
struct Change {
    path: PathBuf,
    what: String,
    apply: Apply,
    /// What it replaces may be the user's own work.
    overwrites: bool,
}

type Apply = Box<dyn Fn(&str) -> Result<String>>;

impl Change {
    fn new(path: PathBuf, what: &str, apply: impl Fn(&str) -> Result<String> + 'static) -> Self {
        Self { path, what: what.into(), apply: Box::new(apply), overwrites: false }
    }
}

/// Only the first, the entry, goes to stdout.
fn show(changes: &[Change]) -> Result<()> {
    for (place, Change { path, apply, .. }) in changes.iter().enumerate() {
        eprintln!("{}", printable(&format!("For {}:", path.display())));
        let text = apply("")?;
        if place == 0 { print(text.trim_end())? } else { eprintln!("{}", printable(text.trim_end())) }
    }
    Ok(())
}

impl Setup {
    fn changes(&self, host: &Host) -> Result<Vec<Change>> {
        let (client, mut entry, mut others) = (self.client, self.entry(host)?, Vec::new());
        match client.lifting()? {
            Lifting::InEntry(key, value) if self.unattended => entry.lifting = Some((key, value)),
            Lifting::Rule(path) if self.unattended => {
                others.push(Change::new(path, "a rule for tapgate", put_rule))
            }
            _ => {}
        }
        if self.skill {
            let path = client.skill_file()?.with_context(|| {
                format!(
                    "{} reads no skills from a folder. Leave out `--skill`; it uses tapgate over MCP",
                    client.name()
                )
            })?;
            let call = if host.virtual_phone { "tapgate --virtual call" } else { "tapgate call" };
            let put = move |_: &str| Ok(skill::text().replace("tapgate call", call));
            others.push(Change { overwrites: true, ..Change::new(path, "tapgate's skill", put) });
        }
        others.extend(self.config_change(host)?);
        let put = if client == Client::Codex { Entry::put_in_toml } else { Entry::put_in_json };
        let first = Change::new(client.file()?, "tapgate's entry", move |text| put(&entry, text));
        let first = Change { overwrites: !notes::entry(client)?.is_null(), ..first };
        Ok([first].into_iter().chain(others).collect())
    }

    fn config_change(&self, host: &Host) -> Result<Option<Change>> {
        let (path, adb) = (host.home.config(), adb_to_record(host)?);
        let lists = [("allowed_folders", self.folders.clone()), ("link_schemes", self.schemes.clone())];
        let named = lists.iter().filter(|(_, values)| !values.is_empty());
        let named = named.map(|(key, values)| format!("`{key}` ({})", values.join(", ")));
        let named: Vec<_> = named.chain(adb.iter().map(|adb| format!("`adb_path` ({adb})"))).collect();
        let apply = move |text: &str| {
            let text = extend_lists(text, &lists)?;
            adb.iter().try_fold(text, |text, adb| put_adb(&text, adb))
        };
        Ok((!named.is_empty()).then(|| Change::new(path, &named.join(" and "), apply)))
    }

    fn entry(&self, host: &Host) -> Result<Entry> {
        let mut args = vec!["stdio".into(), "--client".into(), self.client.name()];
        if let Some(Profile::Qa) = self.profile {
            args.extend(["--tools".into(), QA_TOOLS.into()]);
        }
        args.extend(host.virtual_phone.then(|| "--virtual".into()));
        // Rules go by the client's label, and without its `--device` it would go on with another phone.
        let mut kept_flags = vec!["--client", "--device"];
        if (self.unattended || self.skill) && self.profile.is_none() {
            kept_flags.extend(["--tools", "--virtual"]);
        }
        // Clients pass on neither a shell's PATH nor its variables.
        let moves_home = |variable| std::env::var_os(variable).is_some_and(|path| !path.is_empty());
        let is_moved = moves_home("TAPGATE_HOME") || moves_home("XDG_DATA_HOME");
        let home = host.home.path().ancestors().nth(host.virtual_phone.into()).filter(|_| is_moved);
        Ok(Entry {
            section: self.client.section(),
            names_transport: self.client.names_transport(),
            command: text(&program::lasting_path(&host.home)?)?,
            args,
            kept_flags,
            home: home.map(text).transpose()?,
            lifting: None,
        })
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

/// The adb that this shell finds, which a desktop client's environment may not lead to. One that the config names
/// stays for as long as it exists. A config that cannot be edited does not stop the set-up.
fn adb_to_record(host: &Host) -> Result<Option<String>> {
    let config = host.home.config();
    let is_settled = read(&config)["adb_path"].as_str().is_some_and(|adb| which::which(adb).is_ok())
        || FileEdit::prepare(&config, |text| put_adb(text, "")).is_err();
    let found = host.adb().ok().and_then(|adb| adb.program).filter(|_| !is_settled);
    found.map(|adb| text(&std::path::absolute(adb)?)).transpose()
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
