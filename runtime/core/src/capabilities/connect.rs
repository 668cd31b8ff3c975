//! The `connect` capability.

use async_trait::async_trait;
use tapgate_devices::Wanted;
use tapgate_sandbox::HostResult;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::Error;
use crate::session::{Choose, DeviceChoice};

/// The longest host name, and a port.
const LONGEST_ADDRESS: usize = 260;

#[async_trait]
impl tapgate_sandbox::Connect for Capabilities {
    async fn attach(&mut self, address: String) -> HostResult<String> {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || ".-_:".contains(character);
        if !(1..=LONGEST_ADDRESS).contains(&address.len()) || !address.chars().all(is_plain) {
            return Err(
                Error::invalid("That is no phone's address. Give one such as 192.168.1.20:5555.").into()
            );
        }
        let listing = self.gate.attach(&address).await?;
        if let Some(remedy) = listing.remedy() {
            let message =
                format!("{} is attached, but not ready ({}). {remedy}", listing.serial, listing.state);
            return Err(Error::unreachable(message).into());
        }
        self.call.session.ask(Choose(DeviceChoice::Made(Wanted::Written(listing.serial.clone())))).await?;
        Ok(listing.serial)
    }

    async fn forget_choice(&mut self) -> HostResult<()> {
        self.gate.clear_on_host(Capability::Connect, "forget which phone this session uses".into()).await?;
        Ok(self.call.session.ask(Choose(DeviceChoice::Open)).await?)
    }
}
