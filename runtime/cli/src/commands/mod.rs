//! What each command does.

mod activity;
mod authoring;
pub mod call;
mod console;
pub mod credentials;
mod demo;
mod doctor;
mod flags;
pub mod learned;
pub mod library;
mod listings;
pub mod manual;
pub mod ocr;
pub mod packs;
pub mod permit;
mod picture;
pub mod server;
pub mod setup;
pub mod skill;
pub mod test;
pub mod undo;

use std::process::ExitCode;

use anyhow::Result;
use tapgate_owner::operations::*;
use tapgate_owner::{HttpFlags, Operation};
use tapgate_runtime::SessionOptions;

use crate::arguments::{Cli, Command, DefaultDevice, DevicesCommand};
use crate::host::{self, Host, Lifetime};
use crate::output::{print, show};

pub fn run(Cli { virtual_phone, command }: Cli) -> Result<ExitCode> {
    let host = || Host::from_environment(virtual_phone);
    let default_device = |device: DefaultDevice| device.or_from_environment(virtual_phone);
    match command {
        Command::Demo { output } => demo::run(&output)?,
        Command::Stdio { tools, device, client } => {
            let host = host()?;
            server::refuse_own_gateway(&host)?;
            let options =
                SessionOptions { client, packs: tools, device: default_device(device), adb: host.adb()? };
            tapgate_mcp::shim::run(|resumed| host.open_mcp(options.clone(), resumed))?;
        }
        Command::Serve { http, port, device, on_demand } => {
            let lifetime = if on_demand { Lifetime::OnDemand } else { Lifetime::Foreground };
            host::serve(
                &host()?,
                lifetime,
                HttpFlags { enabled: http, port, device: default_device(device) },
            )?;
        }
        Command::Status(format) => {
            let status = host()?.ask(GetStatus {})?;
            show(format, &status, listings::status)?;
            return Ok(exit_status(status.config_is_valid));
        }
        Command::Stop => {
            print(if host()?.stop()? { "The host has stopped." } else { "No host is running." })?
        }
        Command::Console { print: only_prints } => {
            let host = host()?;
            let link = host.console_link()?;
            if only_prints { print(&link)? } else { console::open(&host, &link)? }
        }
        Command::Call(call) => return call.run(virtual_phone).map(exit_status),
        Command::Test(options) => return options.run(virtual_phone).map(exit_status),
        Command::Skill => print(skill::text().trim_end())?,
        Command::Tools(format) => show(format, &*host()?.ask(ListTools {})?, listings::tools)?,
        Command::Devices { command: None, format } => {
            show(format, &*host()?.ask(ListDevices {})?, listings::devices)?
        }
        Command::Devices { command: Some(DevicesCommand::Name { device, name }), .. } => {
            let done = name.as_ref().map_or(format!("{device} has no name now."), |name| {
                format!("{device} is now called {name}.")
            });
            tell(&host()?, &done, NameDevice { device, name })?;
        }
        Command::Devices { command: Some(DevicesCommand::Release { device }), .. } => {
            tell(&host()?, "Any client may act on it now.", ReleaseDevice { device })?;
        }
        Command::Disconnect { device } => {
            tell(&host()?, "It is disconnected and forgotten.", Disconnect { device })?;
        }
        Command::Connect { address } => print(&host()?.ask(Connect { address })?)?,
        Command::Pair { address, code } => print(&host()?.ask(Pair { address, code })?)?,
        Command::Doctor { phone: false, .. } => return doctor::check_set_up(host()).map(exit_status),
        Command::Doctor { phone: true, device } => {
            return doctor::examine(&host()?, default_device(device)).map(exit_status);
        }
        Command::Permit(command) => permit::run(&host()?, command)?,
        Command::Credentials(command) => credentials::run(&host()?, command)?,
        Command::Pack(command) => packs::run(host, command)?,
        Command::Ocr(command) => return ocr::run(&host()?.outer_home, command).map(exit_status),
        Command::Server(command) => return server::run(&host()?, command).map(exit_status),
        Command::Setup(arguments) => setup::run(&host()?, arguments)?,
        Command::Learned(options) => return learned::run(options, virtual_phone).map(exit_status),
        Command::Activity { limit, format } => activity::run(&host()?, limit, format)?,
        Command::Library(command) => library::run(&host()?, command)?,
        Command::Open(link) => library::open(&host()?, link)?,
        Command::Undo(undo) => undo::run(&host()?, undo)?,
        Command::Completions { shell } => manual::completions(host().ok(), shell)?,
        Command::Manual { markup } => manual::reference(markup)?,
        Command::CompilePack { cache } => tapgate_runtime::compile_pack(&cache)?,
        Command::OcrWorker => tapgate_ocr::serve()?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Has the host do something that has no answer, and says that it is `done`.
fn tell(host: &Host, done: &str, operation: impl Operation<Output = ()> + Into<AnyOperation>) -> Result<()> {
    host.ask(operation)?;
    print(done)
}

fn exit_status(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
