//! The sync protocol, which moves files: messages of four letters, a little-endian number and a body.

use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Buf;
use futures::FutureExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::TcpStream;

use super::stream::lost;
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Result, Transport};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEntry {
    pub name: String,
    pub kind: FileKind,
    /// Before Android 11, what is left over from multiples of 4 GB.
    pub size: u64,
    /// Seconds since 1970.
    pub modified: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A link, say.
    Other,
}

/// A transfer has no time limit of its own, but the phone has the usual one for each piece.
pub(crate) struct FileSync<S = TcpStream> {
    socket: BufReader<S>,
    /// Whether the phone has the second version of listings, with sizes of 64 bits.
    is_wide: bool,
}

/// Each read or write of a host's file is a trip to another thread, so they are made in large pieces.
pub(crate) const TRANSFER_BUFFER: usize = 1 << 20;
/// adbd's limit on one message.
const MAX_BODY: usize = 64 << 10;
/// A camera's folder of many years has a few tens of thousands.
const MAX_ENTRIES: usize = 200_000;
/// File systems allow 255 bytes or UTF-16 units, and a unit takes at most three bytes.
pub(super) const MAX_NAME: usize = 3 * 255;
/// A plain file that only its owner may write.
const MODE: u32 = 0o100_644;

impl FileSync {
    pub(crate) async fn open(transport: &Transport, api: u32) -> Result<Self> {
        let socket = Deadline::from_now().enforce(transport.request("sync:")).await?;
        Ok(Self::new(socket.0, api))
    }

    pub(crate) async fn send(
        mut self,
        mut source: impl AsyncRead + Unpin,
        path: &str,
        mut progress: impl FnMut(u64),
    ) -> Result<u64> {
        self.request(b"SEND", format!("{path},{MODE}").as_bytes()).await?;
        let (mut ready, mut next) = (vec![0; TRANSFER_BUFFER], vec![0; TRANSFER_BUFFER]);
        let (mut length, mut size, mut message) = (0, 0, Vec::new());
        // adbd speaks early only to refuse, and then lets the rest go by.
        while self.socket.get_ref().peek(&mut [0]).now_or_never().is_none() {
            // The next piece is read while this one is sent.
            let reading = async { source.read(&mut next).await.map_err(unreadable_source) };
            let sending = async {
                self.write_data(&ready[..length]).await?;
                size += length as u64;
                if length > 0 {
                    progress(size);
                }
                Ok(())
            };
            (length, ()) = tokio::try_join!(reading, sending)?;
            std::mem::swap(&mut ready, &mut next);
            if length == 0 {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
                self.write(b"DONE", now as u32, &[]).await?;
                break;
            }
        }
        match &patiently(self.message(&mut message)).await? {
            b"OKAY" => Ok(size),
            _ => Err(Error::failed(format!(
                "The file could not be written to the phone ({}). Check the folder, and that there is free space.",
                gist(&String::from_utf8_lossy(&message))
            ))),
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> FileSync<S> {
    pub(super) fn new(socket: S, api: u32) -> Self {
        Self { socket: BufReader::new(socket), is_wide: api >= 30 }
    }

    /// Does not follow a link.
    pub(crate) async fn stat(&mut self, path: &str) -> Result<Option<FileEntry>> {
        self.request(if self.is_wide { b"LST2" } else { b"STAT" }, path.as_bytes()).await?;
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
        Ok(patiently(self.entry()).await?.1.map(|entry| FileEntry { name, ..entry }))
    }

    pub(crate) async fn list(&mut self, path: &str) -> Result<Vec<FileEntry>> {
        self.request(if self.is_wide { b"LIS2" } else { b"LIST" }, path.as_bytes()).await?;
        let (mut entries, mut name) = (Vec::new(), Vec::new());
        for _ in 0..MAX_ENTRIES {
            let (kind, entry) = patiently(self.entry()).await?;
            patiently(self.body(&mut name, MAX_NAME)).await?;
            if &kind == b"DONE" {
                return Ok(entries);
            }
            let entry =
                entry.map(|entry| FileEntry { name: String::from_utf8_lossy(&name).into_owned(), ..entry });
            entries.extend(entry.filter(|entry| entry.name != "." && entry.name != ".."));
        }
        Err(Error::failed(format!("{path} has over {MAX_ENTRIES} entries. Name the file that you want.")))
    }

    pub(crate) async fn receive(
        mut self,
        path: &str,
        sink: impl AsyncWrite + Unpin,
        mut progress: impl FnMut(u64),
    ) -> Result<u64> {
        self.request(b"RECV", path.as_bytes()).await?;
        let (mut sink, mut body, mut size) = (BufWriter::with_capacity(TRANSFER_BUFFER, sink), Vec::new(), 0);
        loop {
            match &patiently(self.message(&mut body)).await? {
                b"DATA" => sink.write_all(&body).await.map_err(unwritable_sink)?,
                b"DONE" => return sink.flush().await.map(|()| size).map_err(unwritable_sink),
                _ => {
                    return Err(Error::failed(format!(
                        "{path} could not be read ({}). Android keeps some apps' folders from adb: choose another.",
                        gist(&String::from_utf8_lossy(&body))
                    )));
                }
            }
            size += body.len() as u64;
            progress(size);
        }
    }

    async fn request(&mut self, kind: &[u8; 4], body: &[u8]) -> Result<()> {
        self.write(kind, body.len() as u32, body).await
    }

    async fn write_data(&mut self, data: &[u8]) -> Result<()> {
        for piece in data.chunks(MAX_BODY) {
            self.request(b"DATA", piece).await?;
        }
        Ok(())
    }

    async fn write(&mut self, kind: &[u8; 4], number: u32, body: &[u8]) -> Result<()> {
        let header = [*kind, number.to_le_bytes()];
        patiently(self.socket.write_all_buf(&mut Buf::chain(header.as_flattened(), body))).await
    }

    async fn message(&mut self, body: &mut Vec<u8>) -> io::Result<[u8; 4]> {
        let kind = self.socket.read_u32().await?.to_be_bytes();
        self.body(body, MAX_BODY).await.map(|()| kind)
    }

    async fn body(&mut self, body: &mut Vec<u8>, limit: usize) -> io::Result<()> {
        let length = self.socket.read_u32_le().await? as usize;
        if length > limit {
            return Err(io::Error::other("it sent something other than a file"));
        }
        body.resize(length, 0);
        self.socket.read_exact(body).await.map(drop)
    }

    /// A message's kind, and the nameless entry in it. One that is missing or unreadable has no mode.
    async fn entry(&mut self) -> io::Result<([u8; 4], Option<FileEntry>)> {
        let (kind, mut record) = (self.socket.read_u32().await?.to_be_bytes(), [0; 68]);
        self.socket.read_exact(&mut record[..if self.is_wide { 68 } else { 12 }]).await?;
        let at = |offset: usize| &record[offset..];
        let (mode, size, modified) = if self.is_wide {
            (at(20).get_u32_le(), at(36).get_u64_le(), at(52).get_i64_le())
        } else {
            (at(0).get_u32_le(), at(4).get_u32_le().into(), at(8).get_u32_le().into())
        };
        let file_kind = match mode >> 12 {
            0o10 => FileKind::File,
            0o04 => FileKind::Folder,
            _ => FileKind::Other,
        };
        Ok((kind, (mode != 0).then(|| FileEntry { name: String::new(), kind: file_kind, size, modified })))
    }
}

pub(crate) fn unreadable_source(error: io::Error) -> Error {
    Error::failed(format!("The file on this computer could not be read ({error}). Check it and try again."))
}

pub(crate) fn unwritable_sink(error: io::Error) -> Error {
    Error::failed(format!("The file could not be written on this computer ({error}). Check for free space."))
}

async fn patiently<T>(step: impl Future<Output = io::Result<T>>) -> Result<T> {
    Deadline::from_now().enforce(async { step.await.map_err(lost) }).await
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn list(name_length: usize) -> Result<Vec<FileEntry>> {
        let entry = [MODE, 1, 2, name_length as u32].map(u32::to_le_bytes).concat();
        let answer = [&b"DENT"[..], &entry, &vec![b'a'; name_length], b"DONE", &[0; 16]].concat();
        FileSync::new(tokio::io::join(&answer[..], tokio::io::sink()), 29).list("/sdcard").await
    }

    #[tokio::test]
    async fn a_name_that_no_file_can_have_is_refused() {
        assert_eq!(list(MAX_NAME).await.unwrap()[0].name.len(), MAX_NAME);
        assert!(list(MAX_NAME + 1).await.is_err());
    }
}
