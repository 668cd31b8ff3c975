//! Where an adb server listens.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ServerAddress {
    pub(super) host: String,
    pub(super) port: u16,
}

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 5037;

impl ServerAddress {
    /// The address that the environment names, if any. An empty variable counts as unset.
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let set =
            |name| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let invalid = |name: &str, value: &str, expected: &str| {
            Error::failed(format!("{name} is \"{value}\", which is not {expected}. Correct it or unset it."))
        };
        if let Some(socket) = set("ADB_SERVER_SOCKET") {
            let expected = "a TCP address such as tcp:127.0.0.1:5037";
            return parse(&socket).map(Some).ok_or_else(|| invalid("ADB_SERVER_SOCKET", &socket, expected));
        }
        for (host_name, port_name) in
            [("ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_PORT"), ("ADB_HOST", "ADB_PORT")]
        {
            let (host, port) = (set(host_name), set(port_name));
            if host.is_none() && port.is_none() {
                continue;
            }
            let mut address = Self::default();
            if let Some(host) = host {
                address.host = parse_host(&host)
                    .ok_or_else(|| invalid(host_name, &host, "a host name or an IP address"))?;
            }
            if let Some(port) = port {
                address.port =
                    parse_port(&port).ok_or_else(|| invalid(port_name, &port, "a port from 1 to 65535"))?;
            }
            return Ok(Some(address));
        }
        Ok(None)
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// Reads `host:port`, or `host` alone.
    pub(super) fn with_default_port(text: &str, default_port: Option<u16>) -> Option<Self> {
        if let Some(host) = parse_host(text) {
            return Some(Self { host, port: default_port? });
        }
        let (host, port) = text.rsplit_once(':')?;
        Some(Self { host: parse_host(host)?, port: parse_port(port)? })
    }
}

impl Default for ServerAddress {
    fn default() -> Self {
        Self { host: DEFAULT_HOST.to_owned(), port: DEFAULT_PORT }
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') {
            write!(formatter, "[{host}]:{port}")
        } else {
            write!(formatter, "{host}:{port}")
        }
    }
}

impl FromStr for ServerAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).ok_or_else(|| {
            Error::failed(format!(
                "\"{text}\" is not an adb server's address. Write it as HOST:PORT, such as 127.0.0.1:5037."
            ))
        })
    }
}

fn parse(text: &str) -> Option<ServerAddress> {
    let text = text.strip_prefix("tcp:").unwrap_or(text);
    match parse_port(text) {
        Some(port) => Some(ServerAddress { port, ..ServerAddress::default() }),
        None => ServerAddress::with_default_port(text, None),
    }
}

/// One spelling for one server, since its emulators are known by it.
fn parse_host(text: &str) -> Option<String> {
    if text.eq_ignore_ascii_case("localhost") {
        return Some(DEFAULT_HOST.to_owned());
    }
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let is_name =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    (is_name || bare.parse::<Ipv6Addr>().is_ok()).then(|| bare.to_ascii_lowercase())
}

fn parse_port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|&port| port != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(variables: &[(&str, &str)], expected: &str) {
        let lookup = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        let found = match ServerAddress::from_environment(lookup) {
            Ok(address) => address.map_or("none".to_owned(), |address| address.to_string()),
            Err(error) => format!("bad {}", error.message.split(' ').next().unwrap()),
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn reads_every_form_of_address() {
        for (text, expected) in [
            ("box:5038", "box:5038"),
            ("tcp:10.0.0.2:5038", "10.0.0.2:5038"),
            ("tcp:5038", "127.0.0.1:5038"),
            ("LocalHost:5038", "127.0.0.1:5038"),
            ("Box:5038", "box:5038"),
            ("5038", "127.0.0.1:5038"),
            ("[::1]:5037", "[::1]:5037"),
            ("box", "bad ADB_SERVER_SOCKET"),
            ("box:0", "bad ADB_SERVER_SOCKET"),
            ("box:70000", "bad ADB_SERVER_SOCKET"),
            ("localfilesystem:/run/adb", "bad ADB_SERVER_SOCKET"),
        ] {
            check(&[("ADB_SERVER_SOCKET", text)], expected);
        }
    }

    #[test]
    fn variables_have_an_order() {
        check(&[], "none");
        check(&[("ADB_SERVER_SOCKET", ""), ("ADB_HOST", "box")], "box:5037");
        check(&[("ADB_SERVER_SOCKET", "1"), ("ANDROID_ADB_SERVER_PORT", "2")], "127.0.0.1:1");
        check(&[("ANDROID_ADB_SERVER_PORT", "2"), ("ADB_HOST", "box")], "127.0.0.1:2");
        check(&[("ANDROID_ADB_SERVER_ADDRESS", "::1")], "[::1]:5037");
        check(&[("ADB_PORT", "many")], "bad ADB_PORT");
        check(&[("ADB_HOST", "two words")], "bad ADB_HOST");
    }
}
