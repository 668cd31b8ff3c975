//! The sync protocol, as far as a push needs it.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::VirtualPhone;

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
            b"QUIT" => return Ok(()),
            _ => return socket.write_all(b"FAIL\x0f\0\0\0unknown command").await,
        }
    }
}

async fn read_body(socket: &mut TcpStream, length: u32) -> io::Result<Vec<u8>> {
    if length > MESSAGE_LIMIT {
        return Err(io::Error::other("the message is too long"));
    }
    let mut body = vec![0; length as usize];
    socket.read_exact(&mut body).await?;
    Ok(body)
}
