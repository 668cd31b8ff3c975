//! The `folders` and `web` capabilities, which reach past the phone to what the owner has named.

use async_trait::async_trait;
use tapgate_actions::shown;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::web::{Request, Response};
use tapgate_shared::manifest::Capability;
use tokio::io::AsyncReadExt;
use url::Url;

use super::{Capabilities, at_most};
use crate::call::Place;
use crate::text::quoted;
use crate::{Effect, Error};

/// Both leave room in a pack's memory for what it makes of them.
const LARGEST_FILE: usize = 32 << 20;
const LARGEST_BODY: u64 = 16 << 20;

#[async_trait]
impl tapgate_sandbox::Folders for Capabilities {
    async fn read(&mut self, path: String) -> HostResult<Vec<u8>> {
        self.gate.check(Capability::Folders, Effect::Read, Place::PENDING)?;
        let path = self.host_path(&path)?;
        if path.real.is_dir() {
            return Err(Error::invalid(format!("{} is a folder. Give one file.", path.quoted())).into());
        }
        let file = path.files().await?.remove(0);
        at_most("The size of the file in bytes", file.size as usize, LARGEST_FILE)?;
        let mut content = Vec::new();
        file.open()?
            .take(file.size)
            .read_to_end(&mut content)
            .await
            .map_err(|error| path.unreadable(&error))?;
        Ok(content)
    }
}

#[async_trait]
impl tapgate_sandbox::Web for Capabilities {
    async fn send(&mut self, Request { method, url, headers, body }: Request) -> HostResult<Response> {
        self.gate.check(Capability::Web, Effect::Write, Place::PENDING)?;
        let url = Url::parse(&url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| Error::invalid("That is no http or https address. Write it whole."))?;
        let (host, port) =
            (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let (config, address) = (self.call.config()?, format!("{host}:{port}"));
        let mut named =
            config.web_hosts.iter().chain(self.call.session.trial.iter().flat_map(|run| &run.plan.hosts));
        if !named.any(|named| named.eq_ignore_ascii_case(host) || named.eq_ignore_ascii_case(&address)) {
            return Err(self
                .gate
                .refuse(format!(
                    "{} is not a host that the owner named. They can add it to `web_hosts` in config.toml, or give \
                     it to `tapgate test --allow-host`.",
                    quoted(&address)
                ))
                .into());
        }
        self.gate
            .clear_on_host(Capability::Web, format!("send a {} request to {address}", shown(&method)))
            .await?;
        let exchange = move || {
            let headers: Vec<_> = headers.iter().map(|(name, value)| (&**name, &**value)).collect();
            tapgate_distribution::exchange(&method, &url, &headers, body.as_deref(), LARGEST_BODY)
        };
        let answer = tokio::task::spawn_blocking(exchange).await.map_err(Error::from)?;
        let (status, headers, body) = answer.map_err(|error| {
            Error::failed(format!("The request to {address} failed: {error:#}. Check the server."))
        })?;
        Ok(Response { status, headers, body })
    }
}
