//! The `connect` capability.

use async_trait::async_trait;
use tapgate_sandbox::Answer;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::Error;

/// The longest host name, and a port.
const LONGEST_ADDRESS: usize = 260;

#[async_trait]
impl tapgate_sandbox::Connect for Capabilities {
    async fn attach(&mut self, address: String) -> Answer<String> {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || ".-_:".contains(character);
        if !(1..=LONGEST_ADDRESS).contains(&address.len()) || !address.chars().all(is_plain) {
            return Err(
                Error::invalid("That is no phone's address. Give one such as 192.168.1.20:5555.").into()
            );
        }
        let action = format!("attach the phone at {address}, and use it for this session");
        self.cleared_on_host(Capability::Connect, action).await?;
        let session = &self.call.session;
        let server = self.call.runtime().running_server(&session.options.adb).await?;
        let listing = server.attach(&address).await.map_err(Error::from)?;
        if let Some(remedy) = listing.remedy() {
            let message =
                format!("{} is attached, but not ready ({}). {remedy}", listing.serial, listing.state);
            return Err(Error::unreachable(message).into());
        }
        session.choose(Some(listing.serial.clone()));
        Ok(listing.serial)
    }

    async fn forget_choice(&mut self) -> Answer<()> {
        self.cleared_on_host(Capability::Connect, "forget which phone this session uses".into()).await?;
        self.call.session.choose(None);
        Ok(())
    }
}
