//! An adb server and the phones that it knows.

use std::io;
use std::net::SocketAddrV4;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use adb_client::server::ADBServer;
use tokio::sync::{Mutex, watch};

use super::wire::{Socket, WireError};
use super::{Announcement, Listing, ServerAddress, Transport, blocking, program};
use crate::timing::Deadline;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Server {
    address: Arc<ServerAddress>,
    subscription: Arc<Mutex<Option<Listings>>>,
    subscriptions: Arc<AtomicU64>,
}

/// Closed once the server has gone.
type Listings = watch::Receiver<Arc<[Listing]>>;

/// The port that `adb tcpip` is given by custom.
const PHONE_PORT: u16 = 5555;
/// A server's first start makes a key and scans USB, which may outlast the call that asked for it.
const START_LIMIT: Duration = Duration::from_secs(30);
/// How long a phone that has accepted the connection gets to finish its handshake.
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(3);

impl Server {
    /// Connects nothing.
    pub fn new(address: ServerAddress) -> Self {
        Self { address: Arc::new(address), subscription: Arc::default(), subscriptions: Arc::default() }
    }

    pub fn address(&self) -> &ServerAddress {
        &self.address
    }

    /// Changes whenever the server may have restarted.
    pub fn era(&self) -> u64 {
        self.subscriptions.load(Ordering::SeqCst)
    }

    /// The present list, from a subscription that begins on first use and is renewed after the server
    /// restarts. When a server on this machine is not running and `adb` is given, starts it first.
    pub async fn devices(&self, adb: Option<&Path>) -> Result<Arc<[Listing]>> {
        Ok(Arc::clone(&self.listings(adb).await?.borrow()))
    }

    /// Attaches the phone at `HOST[:PORT]`, and gives it as adb then lists it. The server must be running.
    pub async fn attach(&self, address: &str) -> Result<Listing> {
        let deadline = Deadline::from_now();
        let mut listings = self.listings(None).await?;
        let outcome = deadline.race(async {
            let (mut client, phone) = self.client_for(address, Some(PHONE_PORT)).await?;
            match blocking::call(move || client.connect_device(phone)).await {
                // In that case the phone is attached, and is asking its owner.
                Err(reason) if !reason.starts_with("failed to authenticate") => {
                    Err(not_connected(address, &reason))
                }
                _ => Ok(phone.to_string()),
            }
        });
        let serial = outcome.await.unwrap_or_else(|| Err(not_connected(address, "no answer in time")))?;

        let find = |list: &[Listing]| list.iter().find(|listing| listing.serial == serial).cloned();
        let handshake =
            listings.wait_for(|list| find(list).is_some_and(|listing| !listing.is_in_handshake()));
        // However the wait ends, the list says how far the phone got.
        deadline.at_most(HANDSHAKE_LIMIT).race(handshake).await;
        find(&listings.borrow()).ok_or_else(|| not_connected(address, "adb does not list it"))
    }

    /// Pairs with the phone at `HOST:PORT` for wireless debugging. The server must be running.
    pub async fn pair(&self, address: &str, code: &str) -> Result<SocketAddrV4> {
        const WHERE: &str = "Developer options > Wireless debugging > Pair device with pairing code";
        if code.is_empty() || !code.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Error::failed(format!("A pairing code is the six digits shown under {WHERE}.")));
        }
        let not_paired = |reason: &str| {
            Error::unreachable(format!(
                "Could not pair with {address} ({reason}). Keep {WHERE} open on the phone, and use the address \
                 and the code that it shows."
            ))
        };
        let outcome = Deadline::from_now().race(async {
            self.listings(None).await?;
            let (mut client, phone) = self.client_for(address, None).await?;
            let code = code.to_owned();
            blocking::call(move || client.pair(phone, code)).await.map_err(|reason| not_paired(&reason))?;
            Ok(phone)
        });
        outcome.await.unwrap_or_else(|| Err(not_paired("no answer in time")))
    }

    /// Detaches a phone that was attached over the network, and returns once adb lists it no more.
    pub async fn detach(&self, serial: &str) -> Result<()> {
        let mut listings = self.listings(None).await?;
        self.ask(&format!("host:disconnect:{serial}")).await?;
        let gone = listings.wait_for(|list| list.iter().all(|listing| listing.serial != serial));
        Deadline::from_now().at_most(HANDSHAKE_LIMIT).race(gone).await;
        Ok(())
    }

    /// Empty where adb has no mDNS, as older ones and Debian's have not.
    pub async fn announcements(&self) -> Vec<Announcement> {
        Announcement::parse_all(&self.ask("host:mdns:services").await.unwrap_or_default())
    }

    pub fn transport(&self, serial: &str) -> Transport {
        Transport::new(Arc::clone(&self.address), serial)
    }

    async fn listings(&self, adb: Option<&Path>) -> Result<Listings> {
        let listings = Deadline::from_now().race(async {
            let mut subscription = Arc::clone(&self.subscription).lock_owned().await;
            if let Some(listings) = subscription.as_ref().filter(|listings| listings.has_changed().is_ok()) {
                return Ok(listings.clone());
            }
            self.subscriptions.fetch_add(1, Ordering::SeqCst);
            // A task keeps the lock, so that a caller who leaves does not make way for a second start.
            let subscribing = subscribe(Arc::clone(&self.address), adb.map(Path::to_owned));
            let task = tokio::spawn(async move { Ok(subscription.insert(subscribing.await?).clone()) });
            task.await.map_err(|error| unusable(&self.address, &error.to_string()))?
        });
        listings.await.unwrap_or_else(|| Err(unusable(&self.address, "no answer in time")))
    }

    async fn ask(&self, service: &str) -> Result<String> {
        let answer = Deadline::from_now().race(async {
            let mut socket = Socket::connect(&self.address).await?;
            socket.request(service).await?;
            Ok(socket.string().await?)
        });
        let answer = answer.await.ok_or_else(|| unusable(&self.address, "no answer in time"))?;
        answer.map_err(|error: WireError| unusable(&self.address, &error.to_string()))
    }

    async fn client_for(&self, phone: &str, default_port: Option<u16>) -> Result<(ADBServer, SocketAddrV4)> {
        let phone = ServerAddress::with_default_port(phone.trim(), default_port).ok_or_else(|| {
            Error::failed(format!(
                "\"{phone}\" is not a phone's address. Write it as HOST:PORT, such as 192.168.1.20:5555."
            ))
        })?;
        // With no program to run, the library cannot start a server that would inherit this process's streams.
        let client = ADBServer::new_from_path(blocking::resolve(&self.address).await?, Some(String::new()));
        Ok((client, blocking::resolve(&phone).await?))
    }
}

async fn subscribe(address: Arc<ServerAddress>, adb: Option<PathBuf>) -> Result<Listings> {
    let attempt = || async {
        let tracked = Deadline::from_now().race(track(&address)).await;
        tracked.unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
    };
    let tracked = match attempt().await {
        Err(WireError::Io(error))
            if error.kind() == io::ErrorKind::ConnectionRefused && address.is_loopback() =>
        {
            let adb = adb.ok_or_else(|| {
                Error::unreachable(format!(
                    "No adb server is running at {address}. Install Android's platform-tools, and put `adb` on \
                     PATH or set ANDROID_HOME; or start the server with `adb start-server`."
                ))
            })?;
            let started = tokio::time::timeout(START_LIMIT, program::start_server(&adb, &address)).await;
            started.map_err(|_| unusable(&address, "it does not finish starting"))??;
            attempt().await
        }
        tracked => tracked,
    };
    tracked.map_err(|error| unusable(&address, &error.to_string()))
}

async fn track(address: &ServerAddress) -> Result<Listings, WireError> {
    let mut socket = Socket::connect(address).await?;
    match socket.request("host:track-devices-l").await {
        // Older servers have only the short list, and close the socket on refusing.
        Err(WireError::Refused(_)) => {
            socket = Socket::connect(address).await?;
            socket.request("host:track-devices").await?;
        }
        answer => answer?,
    }
    let (sender, listings) = watch::channel(Listing::parse_all(&socket.string().await?));
    tokio::spawn(async move {
        loop {
            tokio::select! {
                () = sender.closed() => break,
                list = socket.string() => match list {
                    Ok(list) => sender.send_modify(|listings| *listings = Listing::parse_all(&list)),
                    Err(error) => break tracing::debug!(%error, "the adb server stopped listing devices"),
                },
            }
        }
    });
    Ok(listings)
}

fn unusable(address: &ServerAddress, reason: &str) -> Error {
    Error::unreachable(format!(
        "The adb server at {address} cannot be used ({reason}). Check the address, or restart the server with \
         `adb kill-server` and `adb start-server`."
    ))
}

fn not_connected(address: &str, reason: &str) -> Error {
    Error::unreachable(format!(
        "Could not connect to {address} ({reason}). Check that the phone is on this network with wireless \
         debugging on, and that it is paired (`tapgate pair`)."
    ))
}
