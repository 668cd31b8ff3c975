//! Requests that stay on https, and keep a credential to its own server.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body};
use url::{Host, Origin, Url};

use crate::{Progress, body};

/// A slow link may take as long as it needs, so long as it moves.
const SILENCE: Duration = Duration::from_secs(30);
/// A release download takes two or three.
const MOST_REDIRECTS: usize = 10;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    authorization: Option<(Origin, String)>,
}

pub struct Fetched {
    /// Who answered, after any redirects.
    pub url: Url,
    response: Response<Body>,
}

impl Client {
    pub fn new() -> Self {
        Self::waiting(SILENCE)
    }

    /// For a server that may work for minutes before it answers, as one that prepares a test's data does.
    pub fn patient() -> Self {
        Self::waiting(10 * SILENCE)
    }

    fn waiting(for_answer: Duration) -> Self {
        let config = Agent::config_builder()
            .tls_config(tls_config())
            .user_agent(concat!("tapgate/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_resolve(Some(SILENCE))
            .timeout_connect(Some(SILENCE))
            .timeout_per_read(Some(for_answer))
            .timeout_per_write(Some(SILENCE));
        Self { agent: config.build().new_agent(), authorization: None }
    }

    /// A client that sends this `Authorization` to the scheme, host and port of `server`, and nowhere else.
    pub fn authorized(&self, server: &Url, authorization: String) -> Self {
        Self { agent: self.agent.clone(), authorization: Some((server.origin(), authorization)) }
    }

    /// Only a GET follows redirects, since a body may hold a credential.
    pub fn send(&self, method: Method, url: &Url, headers: &[(&str, &str)], body: &[u8]) -> Result<Fetched> {
        let mut url = follow(url, url.as_str())?;
        for _ in 0..=MOST_REDIRECTS {
            let response = self
                .send_once(&method, &url, headers, Some(body))
                .with_context(|| format!("The request to {} failed", url.origin().ascii_serialization()))?;
            let answer = Fetched { url, response };
            match answer.header("location") {
                Some(location) if answer.status().is_redirection() && method == Method::GET => {
                    url = follow(&answer.url, location)?;
                }
                _ => return Ok(answer),
            }
        }
        bail!("The server redirects more than {MOST_REDIRECTS} times.")
    }

    pub fn send_once(
        &self,
        method: &Method,
        url: &Url,
        headers: &[(&str, &str)],
        body: Option<&[u8]>,
    ) -> Result<Response<Body>> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        let authorization = self.authorization.iter().filter(|(origin, _)| *origin == url.origin());
        for (name, value) in
            authorization.map(|(_, value)| ("authorization", &**value)).chain(headers.to_vec())
        {
            request = request.header(name, value);
        }
        Ok(match body {
            Some(bytes) => self.run(url, request.body(bytes)?)?,
            None => self.run(url, request.body(())?)?,
        })
    }

    fn run(&self, url: &Url, request: Request<impl AsSendBody>) -> Result<Response<Body>, ureq::Error> {
        let request = self.agent.configure_request(request);
        // A proxy's loopback is another machine, and would see plain http.
        self.agent.run(if is_loopback(url) { request.proxy(None) } else { request }.build())
    }
}

impl Fetched {
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    pub fn success(self) -> Result<Self> {
        let status = self.status();
        if status.is_success() {
            return Ok(self);
        }
        let explanation = self.json::<serde_json::Value>().unwrap_or_default();
        let detail = explanation["errors"][0]["message"].as_str().map(|message| format!(" ({message:.200})"));
        let remedy = if status == StatusCode::NOT_FOUND { " Check the address." } else { "" };
        bail!("The server answered {status}{}.{remedy}", detail.unwrap_or_default())
    }

    pub fn read(self, limit: u64, progress: Progress) -> Result<Vec<u8>> {
        let size = self.response.body().content_length();
        body::read(self.into_reader(), size, limit, progress)
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        Ok(serde_json::from_slice(&body::read_document(self.into_reader())?)?)
    }

    pub fn into_reader(self) -> impl Read {
        self.response.into_body().into_reader()
    }
}

/// Trusts the system's certificates, or those that `SSL_CERT_FILE` names.
#[allow(deprecated, reason = "ring is already linked for adb; a second provider would only add size")]
pub fn tls_config() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned())))
        .build()
}

/// Where an address that `from` gave leads, if that is as safe as `from` was.
pub fn follow(from: &Url, location: &str) -> Result<Url> {
    let to = from.join(location).context("The server gave an address that is not a URL")?;
    let is_local = |url: &Url| url.scheme() == "http" && is_loopback(url);
    ensure!(
        to.scheme() == "https" || (is_local(from) && is_local(&to)),
        "It leads to {}://{}, which is not https. Plain http works only within this machine.",
        to.scheme(),
        to.host_str().unwrap_or_default(),
    );
    Ok(to)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn http_is_followed_only_from_loopback_to_loopback() {
        for (from, to, allowed) in [
            ("https://a.example/", "https://b.example/", true),
            ("https://a.example/", "/b", true),
            ("http://127.0.0.1:1/", "http://localhost:2/", true),
            ("http://a.example/", "http://a.example/", false),
            ("https://a.example/", "http://a.example/", false),
            ("https://a.example/", "http://127.0.0.1/", false),
            ("http://127.0.0.1/", "http://a.example/", false),
            ("https://a.example/", "file:///pack.wasm", false),
        ] {
            assert_eq!(follow(&from.parse().unwrap(), to).is_ok(), allowed, "{from} to {to}");
        }
    }
}
