//! The command line. Wrong usage ends here, with status 2.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use tapgate_runtime::Arguments;

use crate::commands::{call, credentials, learned, manual, ocr, packs, permit, server, setup, test};

/// Lets AI assistants operate Android phones over MCP, through sandboxed tools.
#[derive(Parser)]
#[command(name = "tapgate", version, after_help = "Exit status: 0 done, 1 refused or failed, 2 wrong usage.")]
pub struct Cli {
    /// Use a virtual phone and no real one, in a home of its own with writes on
    #[arg(long = "virtual", global = true)]
    pub virtual_phone: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Drive the virtual phone through a real MCP client, and save a screenshot
    Demo {
        /// Where to save the screenshot
        #[arg(long, value_name = "FILE", default_value = "tapgate-demo.jpg")]
        output: PathBuf,
    },
    /// Serve an MCP client on stdin and stdout
    Stdio {
        /// List these packs, or single tools, in place of the default ones
        #[arg(long, value_name = "PACK", value_delimiter = ',')]
        tools: Vec<String>,
        #[command(flatten)]
        device: DefaultDevice,
        /// The client's label in the activity log
        #[arg(long, value_name = "NAME")]
        client: Option<String>,
    },
    /// Run the host in the foreground (other commands start one when they need it)
    Serve {
        /// Serve MCP over HTTP too, on 127.0.0.1, to clients with a token
        #[arg(long)]
        http: bool,
        /// Serve HTTP on this port in place of the configured one; 0 takes any that is free
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        #[command(flatten)]
        device: DefaultDevice,
        /// Started by another command: report on stdout when ready, and leave when idle
        #[arg(long, hide = true)]
        on_demand: bool,
    },
    /// Show the host, the write switch and the phones
    Status(Format),
    /// Stop the host
    Stop,
    /// Open the owner's console in a browser
    Console {
        /// Only print the link, which works once
        #[arg(long)]
        print: bool,
    },
    /// Call a tool and print its result
    Call(call::Call),
    /// Run Maestro flows and routine files as tests
    Test(test::Options),
    /// Print a SKILL.md that teaches an agent with a shell to use `call`
    Skill,
    /// List the tools
    Tools(Format),
    /// List the phones, each with its state
    Devices {
        #[command(subcommand)]
        command: Option<DevicesCommand>,
        #[command(flatten)]
        format: Format,
    },
    /// Attach a phone by its network address, and remember it
    Connect {
        #[arg(value_name = "HOST[:PORT]")]
        address: String,
    },
    /// Detach a wireless phone, and reconnect it no more
    Disconnect { device: String },
    /// Pair with a phone's wireless debugging (Android 11 and later)
    Pair {
        #[arg(value_name = "HOST:PORT")]
        address: String,
        /// The six digits that the phone shows
        code: String,
    },
    /// Add tapgate to an MCP client's config
    Setup(setup::Setup),
    /// Check the set-up, with a remedy for each finding
    Doctor {
        /// Try both drivers on a phone, reading only, and print timings for a bug report
        #[arg(long)]
        phone: bool,
        #[command(flatten)]
        device: DefaultDevice,
    },
    #[command(flatten)]
    Permit(permit::Command),
    #[command(flatten)]
    Credentials(credentials::Command),
    /// Install, approve and write tool packs
    #[command(subcommand)]
    Pack(packs::Command),
    /// Install and try the text recogniser, which reads screens that have no tree
    #[command(subcommand)]
    Ocr(ocr::Command),
    /// Offer the tools of the other MCP servers in mcp.json
    #[command(subcommand)]
    Server(server::Command),
    /// Manage what has been learned about a phone: screens, notes and routines
    Learned(learned::Options),
    /// Show the latest calls and changes of permissions
    Activity {
        /// How many entries
        #[arg(long, short = 'n', value_name = "N", default_value_t = 100)]
        limit: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Search, arrange, export and delete saved screenshots, recordings, logs and files
    Library(crate::commands::library::Library),
    /// Open a tapgate:// link
    Open(crate::commands::library::Open),
    /// Take back the latest reversible change, whoever made it
    Undo(crate::commands::undo::Undo),
    /// Print a shell's completions, with the tools of the running host, or else the bundled ones
    Completions { shell: clap_complete::Shell },
    /// Print the reference of every command
    #[command(hide = true)]
    Manual { markup: manual::Markup },
    /// Compile the component on stdin into a cache folder
    #[command(hide = true)]
    CompilePack { cache: PathBuf },
    /// Read the pictures that a host sends on stdin
    #[command(hide = true)]
    OcrWorker,
}

#[derive(Subcommand)]
pub enum DevicesCommand {
    /// Give a phone a name that works wherever its serial does, or remove its name
    Name { device: String, name: Option<String> },
    /// End a client's reservation of a phone
    Release { device: String },
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Default)]
pub struct DefaultDevice {
    /// The phone to use when a call names none [default: ANDROID_SERIAL]
    #[arg(long, value_name = "SERIAL")]
    pub device: Option<String>,
}

impl DefaultDevice {
    pub fn or_from_environment(self, virtual_phone: bool) -> Option<String> {
        let variable =
            || std::env::var("ANDROID_SERIAL").ok().filter(|serial| !serial.is_empty() && !virtual_phone);
        self.device.or_else(variable)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub fn json_object(text: &str) -> Result<Arguments, String> {
    serde_json::from_str(text)
        .map_err(|error| format!(r#"{error}. Write one JSON object, such as '{{"label": "Settings"}}'"#))
}
