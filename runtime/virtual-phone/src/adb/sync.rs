//! The sync protocol: pushing, pulling and the second version of listings.

use std::io;

use bytes::BufMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::VirtualPhone;
use crate::phone::State;

/// adbd's own limit on one message.
const MESSAGE_LIMIT: u32 = 64 * 1024;

pub async fn serve(mut socket: TcpStream, phone: &VirtualPhone) -> io::Result<()> {
    let (mut path, mut content) = (String::new(), Vec::new());
    loop {
        let mut kind = [0; 4];
        socket.read_exact(&mut kind).await?;
        let length = socket.read_u32_le().await?;
        phone.until_responsive().await;
        match &kind {
            b"SEND" => {
                let target = String::from_utf8_lossy(&read_body(&mut socket, length).await?).into_owned();
                path = target.rsplit_once(',').map_or(&*target, |(path, _mode)| path).to_owned();
            }
            b"DATA" => content.extend(read_body(&mut socket, length).await?),
            // Here the length is a modification time.
            b"DONE" => {
                phone.update(|state| state.files.insert(path.clone(), std::mem::take(&mut content)));
                socket.write_all(b"OKAY\0\0\0\0").await?;
            }
            b"LST2" | b"LIS2" | b"RECV" => {
                let path = String::from_utf8_lossy(&read_body(&mut socket, length).await?).into_owned();
                socket.write_all(&phone.read(|state| answer(state, &kind, &path))).await?;
            }
            b"QUIT" => return Ok(()),
            _ => return socket.write_all(b"FAIL\x0f\0\0\0unknown command").await,
        }
    }
}

fn answer(state: &State, request: &[u8; 4], path: &str) -> Vec<u8> {
    let counted = |start: &[u8], body: &[u8]| [start, &(body.len() as u32).to_le_bytes(), body].concat();
    match (request, state.files.get(path)) {
        (b"LST2", _) => record(state, request, path),
        (b"LIS2", _) => {
            let names = state.folder(path).unwrap_or_default().into_iter();
            let entries = names
                .map(|name| counted(&record(state, b"DNT2", &format!("{path}/{name}")), name.as_bytes()));
            entries.chain([[&b"DONE"[..], &[0; 72]].concat()]).collect::<Vec<_>>().concat()
        }
        (_, Some(content)) => {
            let pieces = content.chunks(MESSAGE_LIMIT as usize).map(|piece| counted(b"DATA", piece));
            pieces.chain([counted(b"DONE", b"")]).collect::<Vec<_>>().concat()
        }
        (_, None) => counted(b"FAIL", b"open failed: No such file or directory"),
    }
}

/// An error, a device and an inode; the mode; links and owners; the size; three times.
fn record(state: &State, kind: &[u8; 4], path: &str) -> Vec<u8> {
    const NEW_YEAR_2025: i64 = 1_735_689_600;
    let file = state.files.get(path).map(|content| (0o100_660, content.len()));
    let (mode, size) = file.or_else(|| state.folder(path).map(|_| (0o040_770, 4096))).unwrap_or_default();
    let mut record = kind.to_vec();
    record.put_u32_le(if mode == 0 { 2 } else { 0 });
    record.put_bytes(0, 16);
    record.put_u32_le(mode);
    record.put_bytes(0, 12);
    record.put_u64_le(size as u64);
    record.extend([NEW_YEAR_2025.to_le_bytes(); 3].as_flattened());
    record
}

async fn read_body(socket: &mut TcpStream, length: u32) -> io::Result<Vec<u8>> {
    if length > MESSAGE_LIMIT {
        return Err(io::Error::other("the message is too long"));
    }
    let mut body = vec![0; length as usize];
    socket.read_exact(&mut body).await?;
    Ok(body)
}
