//! The shell v2 protocol: a running command's streams, as packets of a kind, a length and data.

use std::borrow::Cow;
use std::io;

use bytes::BufMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};

use super::wire::Socket;
use crate::complaint::without_noise;
use crate::timing::Deadline;
use crate::{Error, Result};

/// Dropping either half hangs up on the command.
pub(crate) struct Stream {
    pub(crate) reader: StreamReader,
    pub(crate) writer: StreamWriter,
}

pub(crate) struct StreamReader<R = OwnedReadHalf>(BufReader<R>);

pub(crate) struct StreamWriter(OwnedWriteHalf);

/// What a command has written so far.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Output {
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: Vec<u8>,
    /// Set once the command has exited.
    pub(crate) status: Option<u8>,
}

/// A raw frame of a 4K panel at eight bytes a pixel, the largest thing that is read, is 66 MB.
pub(crate) const MAX_OUTPUT: usize = 80 << 20;
/// Only the start of a complaint is ever used; the rest is read and let go.
pub(super) const MAX_STDERR: usize = 64 << 10;

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;

/// With its header, a packet of this size fits the 4 KB buffer that the oldest adbd reads into.
const MAX_STDIN_PACKET: usize = 4000;

impl Stream {
    pub(super) fn new(socket: Socket) -> Self {
        let (reader, writer) = socket.0.into_split();
        Self { reader: StreamReader::new(reader), writer: StreamWriter(writer) }
    }

    /// Reads until the command exits. If abandoned, it leaves what has come in `output`.
    pub(crate) async fn collect(mut self, output: &mut Output) -> Result<()> {
        while output.status.is_none() {
            self.reader.read_packet(output).await?;
        }
        Ok(())
    }
}

impl<R: AsyncRead + Unpin> StreamReader<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self(BufReader::new(reader))
    }

    /// Not safe to cancel and call again.
    pub(crate) async fn read_packet(&mut self, output: &mut Output) -> Result<()> {
        self.receive(output).await.map_err(lost)
    }

    async fn receive(&mut self, output: &mut Output) -> io::Result<()> {
        let kind = self.0.read_u8().await?;
        let length = self.0.read_u32_le().await? as usize;
        if length > MAX_OUTPUT.saturating_sub(output.stdout.len()) {
            return Err(io::Error::other("it sent more than any answer should hold"));
        }
        match kind {
            STDOUT => self.append(length, &mut output.stdout).await,
            STDERR => {
                let kept = length.min(MAX_STDERR.saturating_sub(output.stderr.len()));
                self.append(kept, &mut output.stderr).await?;
                self.skip(length - kept).await
            }
            EXIT if length == 1 => {
                output.status = Some(self.0.read_u8().await?);
                Ok(())
            }
            _ => Err(io::Error::other("it sent something other than shell output")),
        }
    }

    /// Large packets go from the socket to their place with no copy between.
    async fn append(&mut self, length: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.reserve(length);
        let mut room = bytes.limit(length);
        while room.has_remaining_mut() {
            if self.0.read_buf(&mut room).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }

    async fn skip(&mut self, length: usize) -> io::Result<()> {
        let mut rest = (&mut self.0).take(length as u64);
        tokio::io::copy_buf(&mut rest, &mut tokio::io::sink()).await?;
        if rest.limit() == 0 { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl StreamWriter {
    /// Not safe to cancel and call again.
    pub(crate) async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut packets = Vec::new();
        for piece in bytes.chunks(MAX_STDIN_PACKET) {
            packets.put_u8(STDIN);
            packets.put_u32_le(piece.len() as u32);
            packets.put_slice(piece);
        }
        self.0.write_all(&packets).await
    }

    /// Takes as long as the link needs, and fails only if the phone stops taking bytes.
    pub(crate) async fn write_patiently(&mut self, bytes: &[u8]) -> Result<io::Result<()>> {
        /// Even a poor Wi-Fi link carries this much within the time for an answer.
        const PIECE: usize = 16 * MAX_STDIN_PACKET;
        for piece in bytes.chunks(PIECE) {
            if let failed @ Err(_) =
                Deadline::from_now().race(self.write(piece)).await.ok_or_else(Error::no_answer)?
            {
                return Ok(failed);
            }
        }
        Ok(Ok(()))
    }

    pub(crate) async fn close_stdin(&mut self) -> io::Result<()> {
        self.0.write_all(&[CLOSE_STDIN, 0, 0, 0, 0]).await
    }
}

impl Output {
    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    /// Both streams, stderr first. Android's commands differ by version in where they complain.
    pub(crate) fn report(&self) -> String {
        format!("{}\n{}", without_noise(&String::from_utf8_lossy(&self.stderr)), self.text())
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.status == Some(0)
    }

    /// Android's runtime answers an uncaught exception with SIGKILL, and says why only in its log.
    pub(crate) fn was_killed(&self) -> bool {
        self.status == Some(128 + 9) || self.report().lines().any(|line| line.trim() == "Killed")
    }
}

pub(crate) fn lost(error: io::Error) -> Error {
    Error::unreachable(format!(
        "The link to the phone broke before it had answered ({error}). Check its cable or Wi-Fi link, and \
         look at the screen before repeating an action."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adb::fuzz::packet;

    #[tokio::test]
    async fn a_long_complaint_is_not_held_in_memory() {
        let packets = [packet(STDERR, &vec![b'x'; 4 * MAX_STDERR]), packet(STDOUT, b"after")].concat();
        let (mut reader, mut output) = (StreamReader::new(&packets[..]), Output::default());
        reader.read_packet(&mut output).await.unwrap();
        reader.read_packet(&mut output).await.unwrap();
        assert_eq!((output.stderr.len(), &output.stdout[..]), (MAX_STDERR, &b"after"[..]));
        assert!(output.stderr.capacity() < 2 * MAX_STDERR);

        let cut_short = &packets[..2 * MAX_STDERR];
        assert!(StreamReader::new(cut_short).read_packet(&mut Output::default()).await.is_err());
    }

    #[tokio::test]
    async fn too_long_a_packet_is_refused_by_its_header() {
        let header = [&[STDOUT][..], &(MAX_OUTPUT as u32 + 1).to_le_bytes()].concat();
        let error = StreamReader::new(&header[..]).read_packet(&mut Output::default()).await.unwrap_err();
        assert!(error.message.contains("more than any answer"), "{error}");
    }
}
