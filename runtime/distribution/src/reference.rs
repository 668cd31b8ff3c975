//! Where an artifact lies in a registry.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use url::Url;

use crate::http::is_loopback;

#[derive(Debug)]
pub struct Reference {
    /// With its port, as written.
    pub registry: String,
    pub repository: String,
    pub tag: String,
    /// Pins the manifest, whatever the tag says.
    pub digest: Option<String>,
    /// Where the repository's API begins.
    pub api: Url,
}

impl Reference {
    fn parse(text: &str) -> Option<Self> {
        let (registry, rest) = text.strip_prefix("oci://").unwrap_or(text).split_once('/')?;
        let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
        let (repository, tag) = rest.split_once(':').unwrap_or((rest, "latest"));
        let is_host = (registry.contains(['.', ':']) || registry == "localhost")
            && !registry.ends_with(':')
            && is_word(registry.trim_start_matches(['[', ':']), ".-:]");
        let is_name = repository.split('/').all(|part| is_word(part, "._-") && part == part.to_lowercase());
        if !(is_host && is_name && is_word(tag, "._-") && digest.is_none_or(is_digest)) {
            return None;
        }
        let host = if registry == "docker.io" { DOCKER_HUB } else { registry };
        let api = |scheme| Url::parse(&format!("{scheme}://{host}/v2/{repository}/")).ok();
        Some(Self {
            registry: registry.into(),
            repository: repository.into(),
            tag: tag.into(),
            digest: digest.map(Into::into),
            api: api("http").filter(is_loopback).or_else(|| api("https"))?,
        })
    }
}

/// The host that serves references to `docker.io`.
pub const DOCKER_HUB: &str = "registry-1.docker.io";

pub fn is_digest(text: &str) -> bool {
    text.strip_prefix("sha256:")
        .is_some_and(|hex| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).with_context(|| {
            format!(
                "{text} is not a registry reference. Write HOST/NAME:TAG or HOST/NAME@sha256:DIGEST, \
                 with NAME in lower case."
            )
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.digest {
            Some(digest) => write!(formatter, "{}/{}@{digest}", self.registry, self.repository),
            None => write!(formatter, "{}/{}:{}", self.registry, self.repository, self.tag),
        }
    }
}

fn is_word(text: &str, punctuation: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || punctuation.contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_reached_without_tls() {
        for (reference, api) in [
            ("localhost:5000/a:1", "http://localhost:5000/v2/a/"),
            ("127.0.0.1:5000/a/b", "http://127.0.0.1:5000/v2/a/b/"),
            ("[::1]:5000/a", "http://[::1]:5000/v2/a/"),
            ("localhost.example/a", "https://localhost.example/v2/a/"),
            ("oci://registry.example:80/a", "https://registry.example:80/v2/a/"),
        ] {
            assert_eq!(reference.parse::<Reference>().unwrap().api.as_str(), api);
        }
    }

    #[test]
    fn url_syntax_cannot_ride_in_a_reference() {
        for text in
            ["a.example/../b", "a.example/b?c", "a.example/b:c#d", "u@a.example/b", "a.example/b@sha256:1"]
        {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
