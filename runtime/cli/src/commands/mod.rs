//! What each command does.

mod call;
mod demo;
mod doctor;
mod listings;

use std::process::ExitCode;

use anyhow::Result;
use tapgate_runtime::{SessionOptions, Verdict};

use crate::arguments::{Cli, Command, DefaultDevice, DevicesCommand, OneDevice, Rule, Switch};
use crate::host::{self, Host, Lifetime, Request};
use crate::output::{print, show};

pub fn run(Cli { virtual_phone, command }: Cli) -> Result<ExitCode> {
    let host = || Host::from_environment(virtual_phone);
    let tell = |request: Request, done: &str| host()?.ask::<()>(request).and_then(|()| print(done));
    let default_device = |DefaultDevice { device }| {
        device.or_else(|| {
            std::env::var("ANDROID_SERIAL").ok().filter(|serial| !serial.is_empty() && !virtual_phone)
        })
    };
    match command {
        Command::Demo { output } => demo::run(&output)?,
        Command::Stdio { tools, device, client } => {
            let host = host()?;
            let options =
                SessionOptions { client, packs: tools, device: default_device(device), adb: host.adb()? };
            tapgate_mcp::shim::run(|| host.open_mcp(options.clone()))?;
        }
        Command::Serve { on_demand: true } => host::serve(&host()?, Lifetime::OnDemand)?,
        Command::Serve { on_demand: false } => host::serve(&host()?, Lifetime::Foreground)?,
        Command::Status(format) => {
            let status = host()?.ask(Request::Status)?;
            show(format, &status, listings::status)?;
            return Ok(exit_status(status.config_is_valid));
        }
        Command::Stop => {
            print(if host()?.stop()? { "The host has stopped." } else { "No host is running." })?
        }
        Command::Call { tool, arguments, device, output, format } => {
            let result = host()?.ask(Request::Call { tool, arguments, device: default_device(device) })?;
            return call::report(result, output.as_deref(), format).map(exit_status);
        }
        Command::Tools(format) => {
            show(format, &host()?.ask::<Vec<_>>(Request::Tools)?, |tools| listings::tools(tools))?
        }
        Command::Devices { command: None, format } => {
            show(format, &host()?.ask::<Vec<_>>(Request::Devices)?, |devices| listings::devices(devices))?;
        }
        Command::Devices { command: Some(DevicesCommand::Name { device, name }), .. } => {
            let done = name.as_ref().map_or(format!("{device} has no name now."), |name| {
                format!("{device} is now called {name}.")
            });
            tell(Request::NameDevice { device, name }, &done)?;
        }
        Command::Connect { address } => print(&host()?.ask::<String>(Request::Connect { address })?)?,
        Command::Pair { address, code } => print(&host()?.ask::<String>(Request::Pair { address, code })?)?,
        Command::Doctor { phone: false, .. } => return doctor::check_set_up(&host()?).map(exit_status),
        Command::Doctor { phone: true, device } => {
            return doctor::examine(&host()?, default_device(device)).map(exit_status);
        }
        Command::Writes { switch: Switch::On } => tell(Request::Writes(true), "Write tools are on.")?,
        Command::Writes { switch: Switch::Off } => tell(Request::Writes(false), "Write tools are off.")?,
        Command::Pause(OneDevice { device }) => {
            let done = format!("Writes to {} are paused.", device.as_deref().unwrap_or("every phone"));
            tell(Request::Pause { device }, &done)?;
        }
        Command::Resume(OneDevice { device }) => {
            let done = device
                .as_ref()
                .map_or("No phone is paused now.".into(), |device| format!("{device} is not paused now."));
            tell(Request::Resume { device }, &done)?;
        }
        Command::Permit { tool, rule } => {
            let (verdict, state) = match rule {
                Rule::Allow => (Some(Verdict::Allow), "allowed"),
                Rule::Deny => (Some(Verdict::Deny), "denied"),
                Rule::Default => (None, "back to its default"),
            };
            let done = format!("{tool} is {state}.");
            tell(Request::Permit { tool, verdict }, &done)?;
        }
        Command::Permissions(format) => {
            show(format, &host()?.ask(Request::Permissions)?, listings::permissions)?
        }
        Command::Activity { limit, format } => {
            show(format, &host()?.ask::<Vec<_>>(Request::Activity { limit })?, |entries| {
                listings::activity(entries)
            })?;
        }
        Command::CompilePack { cache } => tapgate_runtime::compile_pack(&cache)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn exit_status(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
