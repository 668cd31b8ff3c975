//! One command line on a stream of the shell v2 protocol.

use std::io;

use bytes::BufMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::shell::{self, Ending, Mode};
use crate::{VirtualPhone, helper};

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
/// adb's own limit on a payload.
const PACKET_LIMIT: usize = 1 << 20;

pub type Stdin = mpsc::UnboundedReceiver<Vec<u8>>;

pub struct Stdout(OwnedWriteHalf);

impl Stdout {
    pub async fn write(&mut self, data: &[u8]) -> io::Result<()> {
        self.send(STDOUT, data).await
    }

    async fn send(&mut self, kind: u8, data: &[u8]) -> io::Result<()> {
        for chunk in data.chunks(PACKET_LIMIT / 4) {
            let mut packet = vec![kind];
            packet.put_u32_le(chunk.len() as u32);
            packet.put_slice(chunk);
            self.0.write_all(&packet).await?;
        }
        Ok(())
    }
}

pub async fn serve(socket: TcpStream, phone: &VirtualPhone, line: &str, mode: Mode) -> io::Result<()> {
    let (reader, writer) = socket.into_split();
    let (sender, stdin) = mpsc::unbounded_channel();
    let hang_up = read_stdin(reader, sender);
    tokio::pin!(hang_up);
    // Closing the stream ends the command, as SIGHUP does, so one that waited for a hung phone never runs.
    tokio::select! {
        biased;
        result = &mut hang_up => return result,
        result = run(phone, line, mode, stdin, Stdout(writer)) => result?,
    }
    // Closing a socket with input unread resets it, which could cost the client the end of the output.
    hang_up.await
}

async fn run(
    phone: &VirtualPhone,
    line: &str,
    mode: Mode,
    mut stdin: Stdin,
    mut stdout: Stdout,
) -> io::Result<()> {
    phone.until_responsive().await;
    if line.contains("; screenrecord ") && line.starts_with("trap ") {
        let status = super::recorder::serve(phone, stdin, &mut stdout).await?;
        return stdout.send(EXIT, &[status]).await;
    }
    // The shell cannot wait, so the one command that reads the stream gets its bytes beforehand.
    let size = line
        .strip_prefix("cmd package install-write -S ")
        .and_then(|rest| rest.split(' ').next()?.parse().ok());
    let mut input = Vec::new();
    while input.len() < size.unwrap_or(0)
        && let Some(data) = stdin.recv().await
    {
        input.extend(data);
    }
    let began = Instant::now();
    let outcome = phone.update(|state| shell::run(state, line, mode, input));
    // Made before the first wait, so that the slot is freed however this task ends.
    let ending = match outcome.ending {
        Ending::Exit(status) => Err(status),
        Ending::Helper(id) => Ok(helper::Process { phone, id }),
    };
    if phone.read(|state| state.has_costs) {
        sleep_until(began + outcome.cost).await;
    }
    stdout.send(STDERR, &outcome.stderr).await?;
    stdout.write(&outcome.stdout).await?;
    let status = match ending {
        Ok(helper) => helper.serve(stdin, &mut stdout).await?,
        Err(status) => status,
    };
    stdout.send(EXIT, &[status]).await
}

async fn read_stdin(mut reader: OwnedReadHalf, sender: mpsc::UnboundedSender<Vec<u8>>) -> io::Result<()> {
    let mut sender = Some(sender);
    loop {
        let kind = reader.read_u8().await?;
        let length = reader.read_u32_le().await? as usize;
        if length > PACKET_LIMIT {
            return Err(io::Error::other("the packet is too long"));
        }
        let mut data = vec![0; length];
        reader.read_exact(&mut data).await?;
        let unread = kind == STDIN && sender.as_ref().is_some_and(|sender| sender.send(data).is_err());
        if unread || kind == CLOSE_STDIN {
            sender = None;
        }
    }
}
