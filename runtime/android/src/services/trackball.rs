//! The trackball, which Android turns into presses of the direction pad. Only `input` offers it.

use super::Phone;
use crate::adb::Command;
use crate::shell::send_awake;
use crate::{Identity, Result, Transport};

/// Like a driver's input, it fails as [`crate::ErrorKind::Asleep`] while the screen is off.
#[derive(Clone, Debug)]
pub struct Trackball(Phone);

impl Trackball {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    pub async fn press(&self) -> Result<()> {
        send_awake(&self.0.transport, Command::new("input press")).await
    }

    pub async fn roll(&self, dx: i32, dy: i32) -> Result<()> {
        send_awake(&self.0.transport, Command::new("input roll").with([dx, dy])?).await
    }
}
