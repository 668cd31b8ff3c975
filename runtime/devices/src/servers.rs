//! The adb servers that a caller sees: its own, and those that the config names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tapgate_android::{Listing, Server, ServerAddress};
use tapgate_home::{Config, Error, Result};

use crate::fleet::Phones;

/// How long a named server gets to send its list: many round trips of a slow tunnel.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where one caller's environment says that adb is. The config fills in the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AdbAccess {
    pub server: Option<String>,
    /// Starts the server when it is not running.
    pub program: Option<PathBuf>,
}

impl AdbAccess {
    /// From this process's variables and PATH.
    pub fn from_environment() -> Result<Self> {
        let server = ServerAddress::from_environment(|name| std::env::var(name).ok())?;
        Ok(Self { server: server.map(|address| address.to_string()), program: tapgate_android::find_adb() })
    }
}

#[derive(Default)]
pub(crate) struct Servers(Mutex<HashMap<ServerAddress, Arc<Followed>>>);

/// Which servers a caller waits for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Await {
    All,
    /// Not for one that failed last time, so that it delays no call to another's phones.
    Sound,
}

pub(crate) struct ServerList {
    pub server: Server,
    /// The config's name for it, unless it is the caller's own.
    pub name: Option<String>,
    /// What tells it from the others, whoever asks. The config's default server has none.
    pub qualifier: Option<String>,
    pub listings: Result<Arc<[Listing]>>,
    /// The failure is an earlier one's.
    pub was_passed_over: bool,
}

struct Followed {
    server: Server,
    failure: Mutex<Option<Error>>,
    retrying: Arc<tokio::sync::Mutex<()>>,
}

impl Phones {
    /// The caller's own server comes first.
    pub(crate) async fn server_lists(&self, waits: Await) -> Result<Vec<ServerList>> {
        let config = self.config()?;
        let own = self.own_server()?;
        let program = config.adb_path.as_deref().or(self.adb.program.as_deref());
        let named = config.adb_servers.iter().filter(|(_, address)| **address != own);
        let all = [(None, &own)].into_iter().chain(named.map(|(name, address)| (Some(name), address)));
        let list = async |(name, address): (Option<&String>, &ServerAddress)| {
            let (followed, name) = (self.fleet.servers.follow(address), name.cloned());
            let failure = followed.failure.lock().clone();
            let failure = failure.filter(|_| waits == Await::Sound && !config.adb_servers.is_empty());
            let (server, was_passed_over) = (followed.server.clone(), failure.is_some());
            let listings = match failure {
                Some(failure) => {
                    followed.retry(name.clone(), program.map(Into::into));
                    Err(failure)
                }
                None => followed.list(name.as_deref(), program).await,
            };
            ServerList { server, name, qualifier: qualifier(address, config), listings, was_passed_over }
        };
        let listing: Vec<_> = all.map(list).collect();
        Ok(join_all(listing).await)
    }

    /// The caller's own adb server, started if need be.
    pub async fn running_server(&self) -> Result<Server> {
        let config = self.config()?;
        let followed = self.fleet.servers.follow(&self.own_server()?);
        followed.list(None, config.adb_path.as_deref().or(self.adb.program.as_deref())).await?;
        Ok(followed.server.clone())
    }

    pub(crate) fn own_server(&self) -> Result<ServerAddress> {
        let default = &self.config()?.adb_server;
        Ok(self.adb.server.as_deref().map_or_else(|| Ok(default.clone()), str::parse)?)
    }
}

impl Servers {
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    fn follow(&self, address: &ServerAddress) -> Arc<Followed> {
        let new = || {
            let server = Server::new(address.clone());
            Arc::new(Followed { server, failure: Mutex::default(), retrying: Arc::default() })
        };
        Arc::clone(self.0.lock().entry(address.clone()).or_insert_with(new))
    }
}

impl Followed {
    async fn list(&self, name: Option<&str>, program: Option<&Path>) -> Result<Arc<[Listing]>> {
        let listed = match name {
            None => self.server.devices(program).await.map_err(Error::from),
            // None is started: on loopback it would take the port of a tunnel that is down.
            Some(name) => match tokio::time::timeout(PATIENCE, self.server.devices(None)).await {
                Ok(Ok(listings)) => Ok(listings),
                _ => Err(Error::unreachable(format!(
                    "The adb server `{name}` does not answer at {}. Check its tunnel and that adb runs there, \
                     or take it out of [adb_servers] in config.toml.",
                    self.server.address()
                ))),
            },
        };
        *self.failure.lock() = listed.as_ref().err().cloned();
        listed
    }

    fn retry(self: Arc<Self>, name: Option<String>, program: Option<PathBuf>) {
        if let Ok(turn) = Arc::clone(&self.retrying).try_lock_owned() {
            tokio::spawn(async move {
                let _turn = turn;
                self.list(name.as_deref(), program.as_deref()).await.is_ok()
            });
        }
    }
}

pub(crate) fn qualifier(address: &ServerAddress, config: &Config) -> Option<String> {
    let name = config.adb_servers.iter().find(|(_, named)| *named == address).map(|(name, _)| name.clone());
    (*address != config.adb_server).then(|| name.unwrap_or_else(|| address.to_string()))
}
