//! What is generated from the command line's definition: completions, the man page and the reference.

use anyhow::Result;
use clap::{Arg, Args, Command, CommandFactory, ValueEnum};
use clap_complete::Shell;
use roff::{Roff, bold, roman};
use tapgate_owner::operations::ListTools;
use tapgate_runtime::bundled_tools;

use super::call;
use super::flags::Flags;
use crate::arguments::Cli;
use crate::host::Host;
use crate::output::print;

#[derive(Clone, Copy, ValueEnum)]
pub enum Markup {
    Man,
    Markdown,
}

/// A shell may ask for these each time that it starts, so no host is started for them.
pub fn completions(host: Option<Host>, shell: Shell) -> Result<()> {
    let running = host.filter(|host| host.home.is_in_use().unwrap_or(false));
    let offered = running.and_then(|host| host.ask(ListTools {}).ok());
    let tools = offered.map_or_else(bundled_tools, |tools| {
        tools.into_iter().map(|tool| (tool.name, tool.input_schema)).collect()
    });
    let tools = tools.into_iter().map(|(name, schema)| {
        call::Options::augment_args(Command::new(name)).about(None).args(Flags::of(&schema).for_completion())
    });
    let call =
        call::Options::augment_args(Command::new("call")).subcommands(tools).disable_help_subcommand(true);
    let mut root = Cli::command().mut_subcommand("call", |plain| {
        call.about(plain.get_about().cloned().unwrap_or_default()).display_order(plain.get_display_order())
    });
    // Straight to stdout, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "tapgate", &mut script);
    print(String::from_utf8(script)?.trim())
}

pub fn reference(markup: Markup) -> Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let text = match markup {
        Markup::Man => man_page(&root),
        Markup::Markdown => markdown(&root),
    };
    print(text.trim_end())
}

/// One command, as both markups show it.
struct Section {
    name: String,
    synopsis: String,
    about: String,
    /// The arguments about which there is more to say than the synopsis does.
    arguments: Vec<(String, String)>,
}

fn markdown(root: &Command) -> String {
    let mut page = format!(
        "# Command line\n\n<!-- Generated from the code; tests/references.rs says how. -->\n\n{}\n",
        root.get_after_help().unwrap_or_default()
    );
    for Section { name, synopsis, about, arguments } in sections(root, "tapgate", &[]) {
        let level = "#".repeat(name.split(' ').count().max(2));
        // Markdown would take `<tab>` for a tag.
        let about = about.replace('<', "&lt;");
        page += &format!("\n{level} {name}\n\n{about}\n\n`{synopsis}`\n");
        if !arguments.is_empty() {
            page += "\n";
        }
        page.extend(arguments.iter().map(|(argument, help)| format!("- `{argument}`: {help}\n")));
    }
    page
}

fn man_page(root: &Command) -> String {
    let mut page = Roff::new();
    page.control("TH", ["TAPGATE", "1", "\"\"", concat!("tapgate ", env!("CARGO_PKG_VERSION"))]);
    page.control("SH", ["NAME"]).text([roman(format!("tapgate - {}", env!("CARGO_PKG_DESCRIPTION")))]);
    for (position, section) in sections(root, "tapgate", &[]).into_iter().enumerate() {
        if position == 0 {
            page.control("SH", ["SYNOPSIS"]);
        } else {
            if position == 1 {
                page.control("SH", ["COMMANDS"]);
            }
            page.control("SS", [section.name.as_str()]);
        }
        page.text([bold(section.synopsis)]).control("PP", []).text([roman(section.about)]);
        for (argument, help) in section.arguments {
            page.control("TP", []).text([bold(argument)]).text([roman(help)]);
        }
    }
    page.control("SH", ["NOTES"]).text([roman(root.get_after_help().unwrap_or_default().to_string())]);
    page.render()
}

/// The command and all below it. A global option is shown once, where it is declared.
fn sections(command: &Command, name: &str, inherited: &[&Arg]) -> Vec<Section> {
    let is_shown = |argument: &&Arg| {
        !argument.is_hide_set() && argument.get_id() != "help" && !inherited.contains(argument)
    };
    let own: Vec<&Arg> = command.get_positionals().chain(options(command)).filter(is_shown).collect();
    let mut words = vec![name.to_owned()];
    words.extend(own.iter().map(|argument| {
        let is_bare = argument.is_positional() || argument.is_required_set();
        if is_bare { argument.to_string() } else { format!("[{argument}]") }
    }));
    if command.has_subcommands() {
        words.push(if command.is_subcommand_required_set() { "<COMMAND>" } else { "[COMMAND]" }.into());
    }
    let about = command.get_long_about().or(command.get_about());
    let arguments = own.iter().map(|argument| (spelling(argument), help(argument)));
    let section = Section {
        name: name.into(),
        synopsis: words.join(" "),
        about: about.map(sentence).unwrap_or_default(),
        arguments: arguments.filter(|(_, help)| !help.is_empty()).collect(),
    };
    let globals: Vec<&Arg> = command.get_arguments().filter(|argument| argument.is_global_set()).collect();
    let below = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    let below = below.flat_map(|inner| sections(inner, &format!("{name} {}", inner.get_name()), &globals));
    [section].into_iter().chain(below).collect()
}

fn options(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|argument| !argument.is_positional())
}

fn spelling(argument: &Arg) -> String {
    argument.get_short().map_or_else(|| argument.to_string(), |short| format!("-{short}, {argument}"))
}

fn help(argument: &Arg) -> String {
    let mut parts = Vec::from_iter(argument.get_long_help().or(argument.get_help()).map(sentence));
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values().into_iter().map(|value| match value.get_help() {
            Some(help) => format!("{} ({help})", value.get_name()),
            None => value.get_name().into(),
        });
        let defaults = argument.get_default_values().iter().map(|value| value.to_string_lossy().into_owned());
        for (label, list) in [("One of", Vec::from_iter(values)), ("Default", Vec::from_iter(defaults))] {
            parts.extend((!list.is_empty()).then(|| format!("{label}: {}.", list.join(", "))));
        }
    }
    parts.join(" ")
}

fn sentence(text: &impl ToString) -> String {
    format!("{}.", text.to_string().trim_end_matches('.'))
}
