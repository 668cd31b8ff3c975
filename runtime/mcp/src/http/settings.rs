//! The `[http]` table of `config.toml`.

use std::num::NonZeroU16;

use serde::{Deserialize, Deserializer, de};
use tapgate_runtime::{Result, Runtime};

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct HttpSettings {
    pub enabled: bool,
    pub port: NonZeroU16,
    /// The web pages that may connect, each as a browser writes it in `Origin`.
    #[serde(deserialize_with = "origins")]
    pub origins: Vec<String>,
    /// Whether an HTTP client's prompt may answer for the owner.
    pub elicitation: bool,
}

impl HttpSettings {
    /// As the file stands now.
    pub fn of(runtime: &Runtime) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            http: HttpSettings,
        }
        Ok(runtime.config_as::<File>()?.http)
    }
}

impl Default for HttpSettings {
    fn default() -> Self {
        let port = const { NonZeroU16::new(47823).unwrap() };
        Self { enabled: false, port, origins: Vec::new(), elicitation: false }
    }
}

fn origins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let read = |written: String| {
        origin(&written).ok_or_else(|| {
            de::Error::custom(format!(
                "{written:?} is not one origin, such as \"https://chat.example.com\" or \"http://localhost:5173\""
            ))
        })
    };
    Vec::deserialize(deserializer)?.into_iter().map(read).collect()
}

/// Extensions and desktop apps have schemes of their own, so any scheme will do.
fn origin(written: &str) -> Option<String> {
    let written = written.trim().trim_end_matches('/').to_lowercase();
    let (scheme, host) = written.split_once("://")?;
    let host = match scheme {
        "http" => host.trim_end_matches(":80"),
        "https" => host.trim_end_matches(":443"),
        _ => host,
    };
    let is_plain = |part: &str| {
        !part.is_empty() && part.chars().all(|one| one.is_ascii_alphanumeric() || "-_.:[]".contains(one))
    };
    (is_plain(scheme) && is_plain(host)).then(|| format!("{scheme}://{host}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_reads_as_a_browser_sends_it() {
        for (written, read) in [
            ("HTTPS://Chat.Example.com:443/", Some("https://chat.example.com")),
            ("http://localhost:8080", Some("http://localhost:8080")),
            ("tauri://localhost", Some("tauri://localhost")),
            ("*", None),
            ("null", None),
            ("https://*.example.com", None),
            ("https://example.com/chat", None),
        ] {
            assert_eq!(origin(written).as_deref(), read);
        }
    }
}
