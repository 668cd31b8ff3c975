//! Which driver a phone gets.

use std::sync::Arc;
use std::time::Duration;

use crate::helper::HelperDriver;
use crate::shell::ShellDriver;
use crate::slot::Slot;
use crate::{Driver, Identity, Transport};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverChoice {
    /// The helper, and the shell driver whenever the helper is not to be had.
    Helper,
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DriverSettings {
    pub choice: DriverChoice,
    /// How long the helper stays with nothing to do. While it runs, no other automation tool can.
    pub helper_idle: Duration,
}

/// Starts nothing, and needs no tokio runtime. Dropping the driver ends its helper.
pub fn open_driver(transport: Transport, identity: &Identity, settings: DriverSettings) -> Arc<dyn Driver> {
    match settings.choice {
        DriverChoice::Helper => {
            Arc::new(HelperDriver::new(transport, identity, Slot::default(), settings.helper_idle))
        }
        DriverChoice::Shell => {
            let reason = "the configuration chooses the shell driver";
            Arc::new(ShellDriver::new(transport, identity.api, Slot::default(), reason))
        }
    }
}
