//! Answering a registry's challenge with the credentials that `docker login` keeps.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use ureq::http::{Method, StatusCode};
use url::{Url, form_urlencoded};

use crate::http::{Client, follow};
use crate::reference::{DOCKER_HUB, Reference};

/// Registries whose own token service is on another host. Any other cannot send its password elsewhere.
const TOKEN_HOSTS: [(&str, &str); 2] =
    [(DOCKER_HUB, "auth.docker.io"), ("registry.gitlab.com", "gitlab.com")];

/// The `Authorization` that answers a `WWW-Authenticate`. `actions` is `pull` or `pull,push`.
pub fn authorization(
    client: &Client,
    reference: &Reference,
    actions: &str,
    challenge: &str,
) -> Result<String> {
    let (scheme, parameters) = challenge.split_once(' ').unwrap_or((challenge, ""));
    if !scheme.eq_ignore_ascii_case("bearer") {
        return match stored(&reference.registry).with_context(|| refusal(&reference.registry))? {
            Some(DockerCredential::UsernamePassword(name, password)) => Ok(basic(&name, &password)),
            _ => bail!(refusal(&reference.registry)),
        };
    }
    let realm = parameter(parameters, "realm").context("The registry does not say where to log in.")?;
    let realm = follow(&reference.api, realm)?;
    let scope = format!("repository:{}:{actions}", reference.repository);
    let service = parameter(parameters, "service").unwrap_or_default();
    token(client, realm, reference, &[("service", service), ("scope", &scope)])
}

pub fn refusal(server: &str) -> String {
    format!(
        "Access was refused. Check the name, and run `docker login {server}` with an account that has access"
    )
}

fn token(client: &Client, mut realm: Url, reference: &Reference, request: &[(&str, &str)]) -> Result<String> {
    let server = &reference.registry;
    let is_trusted = is_own_service(reference, &realm);
    // A broken credential helper matters only if the registry turns an anonymous client away.
    let credential = if is_trusted { stored(server) } else { Ok(None) };
    let answer = if let Ok(Some(DockerCredential::IdentityToken(token))) = &credential {
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(request)
            .extend_pairs([
                ("grant_type", "refresh_token"),
                ("client_id", "tapgate"),
                ("refresh_token", token),
            ])
            .finish();
        client.send(
            Method::POST,
            &realm,
            &[("content-type", "application/x-www-form-urlencoded")],
            form.as_bytes(),
        )
    } else {
        realm.query_pairs_mut().extend_pairs(request);
        match &credential {
            Ok(Some(DockerCredential::UsernamePassword(name, password))) => {
                client.authorized(&realm, basic(name, password)).send(Method::GET, &realm, &[], &[])
            }
            _ => client.send(Method::GET, &realm, &[], &[]),
        }
    }?;
    if matches!(answer.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        ensure!(
            is_trusted,
            "{server} wants its password sent to another host, {}, which tapgate does not do. \
             Move the pack as a file, with another tool.",
            realm.host_str().unwrap_or_default(),
        );
        credential.with_context(|| refusal(server))?;
        bail!(refusal(server));
    }
    let grant: serde_json::Value = answer.success()?.json()?;
    let token = grant["token"].as_str().or(grant["access_token"].as_str());
    Ok(format!("Bearer {}", token.context("The registry's token service gave no token.")?))
}

fn is_own_service(reference: &Reference, realm: &Url) -> bool {
    let hosts = (reference.api.host_str().unwrap_or_default(), realm.host_str().unwrap_or_default());
    hosts.0 == hosts.1 || TOKEN_HOSTS.contains(&hosts)
}

fn stored(server: &str) -> Result<Option<DockerCredential>> {
    use CredentialRetrievalError::{ConfigReadError, HelperFailure, NoCredentialConfigured};
    let server = if server == "docker.io" { "https://index.docker.io/v1/" } else { server };
    let Some(config) = docker_config() else { return Ok(None) };
    match docker_credential::get_credential_from_reader(
        config.trim_start_matches('\u{feff}').as_bytes(),
        server,
    ) {
        Ok(credential) => Ok(Some(credential)),
        // A helper fails when it holds nothing for the server.
        Err(ConfigReadError | NoCredentialConfigured | HelperFailure { .. }) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The library would look only under `HOME`, which Windows does not set.
fn docker_config() -> Option<String> {
    let named = std::env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(".docker")))?;
    std::fs::read_to_string(folder.join("config.json")).ok()
}

fn basic(name: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")))
}

fn parameter<'a>(parameters: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = parameters.split(',').filter_map(|pair| pair.split_once('='));
    pairs
        .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim().trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_cannot_send_its_password_to_another_host() {
        for (reference, realm, trusted) in [
            ("a.example:5050/b", "https://a.example/token", true),
            ("docker.io/a/b", "https://auth.docker.io/token", true),
            ("a.example/b", "https://other.example/token", false),
        ] {
            assert_eq!(is_own_service(&reference.parse().unwrap(), &realm.parse().unwrap()), trusted);
        }
    }
}
