//! One route to one phone.

use std::sync::Arc;

use super::stream::{Output, Stream};
use super::wire::{Socket, WireError};
use super::{Command, ServerAddress};
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Identity, Result};

/// Holds no connection: each command opens its own, so it outlives unplugging and server restarts.
#[derive(Clone, Debug)]
pub struct Transport {
    server: Arc<ServerAddress>,
    serial: Arc<str>,
}

impl Transport {
    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// Asks the phone what it is.
    pub async fn identify(&self) -> Result<Identity> {
        Identity::parse(&self.run(&Command::new(Identity::COMMAND), Deadline::from_now()).await?.text())
    }

    pub(super) fn new(server: Arc<ServerAddress>, serial: &str) -> Self {
        Self { server, serial: serial.into() }
    }

    /// Whether bytes reach the phone without crossing a cable or a network.
    pub(crate) fn is_local(&self) -> bool {
        let on_loopback =
            || ServerAddress::with_default_port(&self.serial, None).is_some_and(|at| at.is_loopback());
        self.server.is_loopback() && (self.serial.starts_with("emulator-") || on_loopback())
    }

    pub(crate) async fn run(&self, command: &Command, deadline: Deadline) -> Result<Output> {
        let mut output = Output::default();
        deadline.enforce(self.run_into(command, &mut output)).await?;
        Ok(output)
    }

    /// Has no time limit. If abandoned, it leaves what has come in `output`.
    pub(crate) async fn run_into(&self, command: &Command, output: &mut Output) -> Result<()> {
        self.start(command).await?.collect(output).await
    }

    pub(crate) async fn start(&self, command: &Command) -> Result<Stream> {
        self.open("raw", command).await
    }

    /// The command can open `/dev/tty`, and its stderr is mixed into its stdout.
    pub(crate) async fn start_on_terminal(&self, command: &Command) -> Result<Stream> {
        self.open("pty", command).await
    }

    async fn open(&self, mode: &str, command: &Command) -> Result<Stream> {
        self.request(&format!("shell,v2,{mode}:{}", command.line())).await.map(Stream::new)
    }

    /// Opens one of adbd's services.
    pub(super) async fn request(&self, service: &str) -> Result<Socket> {
        let opening = async {
            let mut socket = Socket::connect(&self.server).await?;
            socket.request(&format!("host:transport:{}", self.serial)).await?;
            socket.request(service).await?;
            Ok(socket)
        };
        opening.await.map_err(|error| {
            let Self { server, serial } = self;
            Error::unreachable(match error {
                WireError::Io(error) => format!(
                    "The adb server at {server} cannot be reached ({error}). Try again, or start it with \
                     `adb start-server`."
                ),
                WireError::Refused(reason) if reason == "closed" => format!(
                    "{serial} would not open a shell. Reconnect it, and check that it runs Android 7 or later."
                ),
                WireError::Refused(reason) => format!(
                    "adb cannot reach {serial} ({}). Reconnect the phone; `tapgate devices` shows its state.",
                    gist(&reason)
                ),
            })
        })
    }
}
