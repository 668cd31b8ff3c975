//! A loopback port that cannot use up the host's descriptors, whoever connects.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Several tokens' worth of open calls and streams. One more is closed at once.
const MOST_CONNECTIONS: usize = 1024;

/// For [`axum::serve`].
pub struct LoopbackListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
}

pub struct Admitted {
    stream: TcpStream,
    _place: OwnedSemaphorePermit,
}

impl LoopbackListener {
    /// Port 0 means any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { listener, places: Arc::new(Semaphore::new(MOST_CONNECTIONS)) })
    }
}

impl Listener for LoopbackListener {
    type Io = Admitted;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Admitted, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.listener).await;
            let Ok(place) = Arc::clone(&self.places).try_acquire_owned() else { continue };
            // An event stream is several small writes, each of which would wait for the last one's acknowledgement.
            if let Err(error) = stream.set_nodelay(true) {
                tracing::debug!("an HTTP connection will be slow: {error}");
            }
            return (Admitted { stream, _place: place }, peer);
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl AsyncRead for Admitted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Admitted {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_connection_past_the_limit_is_closed_until_another_ends() {
        let listener = LoopbackListener::bind(0).await.unwrap();
        let mut listener = LoopbackListener { places: Arc::new(Semaphore::new(1)), ..listener };
        let address = listener.local_addr().unwrap();
        let _first = TcpStream::connect(address).await.unwrap();
        let admitted = listener.accept().await;
        let accepting = tokio::spawn(async move { listener.accept().await.1 });
        TcpStream::connect(address).await.unwrap().read_u8().await.unwrap_err();
        drop(admitted);
        let third = TcpStream::connect(address).await.unwrap();
        assert_eq!(accepting.await.unwrap(), third.local_addr().unwrap());
    }
}
