//! `tapgate call`, and a tool's result on a terminal.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use tapgate_owner::McpReply;
use tapgate_owner::operations::{CallTool, ListRequests, ListTools};
use tapgate_runtime::{Arguments, Content, Reply, ToolSummary};

use super::flags::{Flags, join_switches};
use super::picture::save_picture;
use crate::arguments::{DefaultDevice, Format};
use crate::host::Host;
use crate::output::{print, printable, show};

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Call {
    /// The tool, then its words and flags, or one JSON object. `tapgate call TOOL --help` shows them
    #[arg(value_name = "TOOL", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
    #[command(flatten)]
    options: Options,
}

/// These may stand before the tool or after it.
#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    device: DefaultDevice,
    /// Save the result's picture here, as a PNG if the name ends in .png
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Call {
    /// Says whether the tool succeeded.
    pub fn run(self, virtual_phone: bool) -> Result<bool> {
        let (mut words, before) = (self.words, self.options);
        let tool = words.remove(0).to_string_lossy().into_owned();
        let virtual_phone =
            virtual_phone || words.iter().take_while(|word| *word != "--").any(|word| word == "--virtual");
        let host = Host::from_environment(virtual_phone)?;
        // JSON needs no schema, which saves asking for them all.
        let (arguments, after) = match parse(&tool, None, &words) {
            Ok(parsed) => parsed,
            Err(_) => match host.ask(ListTools {})?.iter().find(|known| known.name == tool) {
                Some(known) => parse(&tool, Some(known), &words).unwrap_or_else(|usage| usage.exit()),
                // The host says why it is not there, unless this is an alias.
                None if !tool.contains("::") => return Self::send(&host, tool, Arguments::new(), before),
                None => anyhow::bail!(
                    "Words and flags need the name that `tapgate tools` shows. Use that, or JSON."
                ),
            },
        };
        let options = Options {
            device: DefaultDevice { device: after.device.device.or(before.device.device) },
            output: after.output.or(before.output),
            format: Format { json: after.format.json || before.format.json },
        };
        Self::send(&host, tool, arguments, options)
    }

    fn send(host: &Host, tool: String, arguments: Arguments, options: Options) -> Result<bool> {
        // The host's messages are JSON.
        let folder = std::env::current_dir().ok().filter(|folder| folder.to_str().is_some());
        let device = options.device.or_from_environment(host.virtual_phone);
        let watching = host.clone();
        std::thread::spawn(move || tell_of_a_wait(&watching, "cli"));
        let result = host.ask(CallTool { tool, arguments, device, folder })?;
        report(&result, options.output.as_deref(), options.format)
    }
}

/// Runs until the command ends. It never names the request, which the caller could then answer.
pub fn tell_of_a_wait(host: &Host, client: &str) {
    loop {
        std::thread::sleep(BETWEEN_LOOKS);
        let Ok(requests) = host.ask(ListRequests {}) else { return };
        if let Some(request) = requests.iter().find(|request| request.client == client) {
            return eprintln!("Waiting for the phone's owner, because {}.", printable(&request.reason));
        }
    }
}

/// What follows the tool's name.
fn parse(
    name: &str,
    tool: Option<&ToolSummary>,
    words: &[OsString],
) -> Result<(Arguments, Options), clap::Error> {
    let no_schema = Arguments::new();
    let flags = Flags::of(tool.map_or(&no_schema, |tool| &tool.input_schema));
    let command = Options::augment_args(Command::new(printable(name)))
        .no_binary_name(true)
        .about(printable(tool.map_or("", |tool| &tool.description)))
        .long_about(None)
        .arg(Arg::new("virtual").long("virtual").action(ArgAction::SetTrue).hide(true));
    let mut command = flags.add_to(command);
    let matches = command.try_get_matches_from_mut(join_switches(&command, words))?;
    let arguments =
        flags.read(&matches).map_err(|(kind, message)| command.error(kind, printable(&message)))?;
    Ok((arguments, Options::from_arg_matches(&matches)?))
}

/// Prints an MCP result, and says whether the tool succeeded.
pub fn report(result: &McpReply, picture_file: Option<&Path>, format: Format) -> Result<bool> {
    let reply = result.to_reply()?;
    show(format, result, |_| describe(&reply, picture_file.is_some()))?;
    if let Some(path) = picture_file.filter(|_| !reply.is_error) {
        // An action has landed by now, and a failure would have it repeated.
        if !reply.content.iter().any(|content| matches!(content, Content::Image(_))) {
            eprintln!(
                "The result has no picture, so none was saved. An action gives one with `--observe image`."
            );
            return Ok(true);
        }
        save_picture(&reply, path)?;
        if !format.json {
            print(&format!("Saved {}", path.display()))?;
        }
    }
    Ok(!reply.is_error)
}

fn describe(reply: &Reply, saves_picture: bool) -> String {
    let lines = reply.content.iter().filter_map(|content| {
        Some(match content {
            Content::Text(text) => text.clone(),
            Content::Image(_) if saves_picture => return None,
            Content::Image(media) => {
                format!("({}, {} KB; `--output FILE` saves it)", media.mime_type, media.data.len() / 1000)
            }
            Content::Audio(media) => format!("({}; `--json` prints it)", media.mime_type),
            Content::Link(link) => format!("{}: {}", link.name, link.uri),
            Content::TextResource(resource) => format!("{}:\n{}", resource.uri, resource.text),
            Content::BinaryResource(resource) => format!("({}; `--json` prints it)", resource.uri),
        })
    });
    lines.collect::<Vec<_>>().join("\n")
}
