//! The adb server's request protocol: strings behind four hex digits of length, answered by OKAY or FAIL.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::ServerAddress;

pub(super) struct Socket<S = TcpStream>(pub(super) S);

#[derive(Debug, thiserror::Error)]
pub(super) enum WireError {
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The server's reason.
    #[error("{0}")]
    Refused(String),
}

impl Socket {
    pub(super) async fn connect(address: &ServerAddress) -> io::Result<Self> {
        let stream = TcpStream::connect((address.host.as_str(), address.port)).await?;
        stream.set_nodelay(true)?;
        Ok(Self(stream))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Socket<S> {
    pub(super) async fn request(&mut self, service: &str) -> Result<(), WireError> {
        let length = u16::try_from(service.len()).map_err(io::Error::other)?;
        self.0.write_all(format!("{length:04x}{service}").as_bytes()).await?;
        match &self.word().await? {
            b"OKAY" => Ok(()),
            b"FAIL" => Err(WireError::Refused(self.string().await?)),
            _ => Err(not_adb().into()),
        }
    }

    pub(super) async fn string(&mut self) -> io::Result<String> {
        let digits = self.word().await?;
        let length = str::from_utf8(&digits).ok().and_then(|digits| usize::from_str_radix(digits, 16).ok());
        let mut bytes = vec![0; length.ok_or_else(not_adb)?];
        self.0.read_exact(&mut bytes).await?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    async fn word(&mut self) -> io::Result<[u8; 4]> {
        let mut word = [0; 4];
        self.0.read_exact(&mut word).await?;
        Ok(word)
    }
}

fn not_adb() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "what listens there is not an adb server")
}
