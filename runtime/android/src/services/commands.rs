//! Running one argument list. Which lists may run is the caller's decision.

use std::time::Duration;

use super::Phone;
use crate::adb::{Command, Output};
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Commands(Phone);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandOutput {
    /// Absent when stdout passed its limit, at which the command was ended.
    pub status: Option<u8>,
    pub stdout: Vec<u8>,
    /// At most the first 64 KB.
    pub stderr: Vec<u8>,
}

impl Commands {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// Runs a program with exactly these words and no input. It is hung up on at either limit.
    pub async fn run(
        &self,
        words: &[String],
        max_stdout: usize,
        time_limit: Duration,
    ) -> Result<CommandOutput> {
        if words
            .first()
            .is_none_or(|program| program.is_empty() || program.starts_with('-') || program.contains('='))
        {
            return Err(Error::failed("A command begins with the name of a program. Give one."));
        }
        // Through `env`, a first word such as `eval` is only a program's name, and never the shell's own.
        let command = Command::new("exec env").with(words)?.then("</dev/null");
        let mut stream = Deadline::from_now().enforce(self.0.transport.start(&command)).await?;
        let mut output = Output::default();
        let reading = async {
            while output.status.is_none() && output.stdout.len() <= max_stdout {
                stream.reader.read_packet(&mut output).await?;
            }
            Ok(())
        };
        tokio::time::timeout(time_limit, reading).await.unwrap_or_else(|_| {
            Err(Error::failed(format!(
                "The command was ended after {time_limit:?}, perhaps with part of its work done. Use one that \
                 finishes sooner, and check that the phone is not frozen."
            )))
        })?;
        let Output { mut stdout, stderr, status } = output;
        stdout.truncate(max_stdout);
        Ok(CommandOutput { status, stdout, stderr })
    }
}
