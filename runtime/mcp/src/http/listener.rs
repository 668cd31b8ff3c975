//! A loopback port that can neither use up the host's descriptors nor be blocked, whoever connects.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::Router;
use axum::body::Body;
use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::serve::{IncomingStream, Listener};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tapgate_runtime::Presence;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

/// Several tokens' worth of open calls and streams. One more takes the place of the connection that has gone longest
/// without a request, or is closed if all have one open.
const MOST_CONNECTIONS: usize = 1024;

pub struct LoopbackListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
    visitors: Visitors,
    admitted: u64,
}

type Visitors = Arc<Mutex<HashMap<u64, Visitor>>>;

#[derive(Clone, Default)]
struct Visitor {
    presence: Presence,
    dismissed: CancellationToken,
}

pub struct Admitted {
    stream: TcpStream,
    number: u64,
    visitor: Visitor,
    dismissal: Pin<Box<WaitForCancellationFutureOwned>>,
    visitors: Visitors,
    _place: OwnedSemaphorePermit,
}

impl LoopbackListener {
    /// Port 0 means any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self {
            listener,
            places: Arc::new(Semaphore::new(MOST_CONNECTIONS)),
            visitors: Arc::default(),
            admitted: 0,
        })
    }

    /// `router` must refuse a stranger without waiting for the request's body, or strangers could hold every place.
    pub async fn serve(self, router: Router, stopped: CancellationToken) -> io::Result<()> {
        let attend = async |ConnectInfo::<Visitor>(visitor), request: Request, next: Next| {
            let present = visitor.presence.enter();
            holding(next.run(request).await, present)
        };
        let service = router.layer(from_fn(attend)).into_make_service_with_connect_info::<Visitor>();
        axum::serve(self, service).with_graceful_shutdown(stopped.cancelled_owned()).await
    }

    async fn take_place(&self) -> Option<OwnedSemaphorePermit> {
        if self.places.available_permits() == 0 {
            let visitors = self.visitors.lock();
            let silent =
                visitors.values().filter_map(|visitor| Some((visitor.presence.away_since()?, visitor)));
            silent.min_by_key(|(since, _)| *since)?.1.dismissed.cancel();
        }
        Arc::clone(&self.places).acquire_owned().await.ok()
    }
}

/// Keeps `held` until the response has been sent, or its client has gone.
pub(super) fn holding(response: Response, held: impl Send + 'static) -> Response {
    response.map(|body| {
        Body::new(body.map_err(move |error| {
            let _held = &held;
            error
        }))
    })
}

impl Listener for LoopbackListener {
    type Io = Admitted;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Admitted, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.listener).await;
            let Some(place) = self.take_place().await else { continue };
            // An event stream is several small writes, each of which would wait for the last one's acknowledgement.
            if let Err(error) = stream.set_nodelay(true) {
                tracing::debug!("an HTTP connection will be slow: {error}");
            }
            let (visitor, visitors) = (Visitor::default(), Arc::clone(&self.visitors));
            let dismissal = Box::pin(visitor.dismissed.clone().cancelled_owned());
            self.admitted += 1;
            visitors.lock().insert(self.admitted, visitor.clone());
            return (
                Admitted { stream, number: self.admitted, visitor, dismissal, visitors, _place: place },
                peer,
            );
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Connected<IncomingStream<'_, LoopbackListener>> for Visitor {
    fn connect_info(stream: IncomingStream<LoopbackListener>) -> Self {
        stream.io().visitor.clone()
    }
}

impl Admitted {
    /// Fails once the connection has lost its place.
    fn stream(&mut self, context: &mut Context) -> io::Result<Pin<&mut TcpStream>> {
        match self.dismissal.as_mut().poll(context) {
            Poll::Ready(()) => Err(io::ErrorKind::ConnectionAborted.into()),
            Poll::Pending => Ok(Pin::new(&mut self.stream)),
        }
    }
}

impl Drop for Admitted {
    fn drop(&mut self) {
        self.visitors.lock().remove(&self.number);
    }
}

impl AsyncRead for Admitted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Admitted {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_connection_past_the_limit_is_closed_while_all_others_have_a_request_open() {
        let listener = LoopbackListener::bind(0).await.unwrap();
        let mut listener = LoopbackListener { places: Arc::new(Semaphore::new(1)), ..listener };
        let address = listener.local_addr().unwrap();
        let _first = TcpStream::connect(address).await.unwrap();
        let (mut admitted, _) = listener.accept().await;
        let request = admitted.visitor.presence.enter();
        let accepting = tokio::spawn(async move { listener.accept().await.1 });
        TcpStream::connect(address).await.unwrap().read_u8().await.unwrap_err();
        drop(request);
        let third = TcpStream::connect(address).await.unwrap();
        admitted.read_u8().await.unwrap_err();
        drop(admitted);
        assert_eq!(accepting.await.unwrap(), third.local_addr().unwrap());
    }
}
