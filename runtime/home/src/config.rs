//! `config.toml`, as it stands at each call.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use tapgate_android::{DriverChoice, DriverSettings, ServerAddress};
use tapgate_shared::text::quoted;

use crate::error::{Error, Result};
use crate::folder::expanded;
use crate::names::check_name;

const SPENDING_WORDS: &str = "pay, buy, purchase, transfer, place order, place your order, order now, confirm order, \
    confirm payment, make payment, send money, donate, withdraw, top up, 支付, 付款, 转账, 轉帳, 购买, 購買, 下单, 下單, \
    提交订单, 充值, 購入, 支払, 送金, 注文を確定, 결제, 구매, 송금, pagar, comprar, transferir, payer, acheter, virement, \
    bezahlen, kaufen, zahlungspflichtig, kostenpflichtig, überweisen, obligation de paiement, paga, acquista, \
    оплатить, купить, ادفع, שלם";

#[derive(Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "server_address")]
    pub adb_server: ServerAddress,
    /// Those whose phones join every session's, by the owner's names for them.
    #[serde(deserialize_with = "named_servers")]
    pub adb_servers: BTreeMap<String, ServerAddress>,
    pub adb_path: Option<PathBuf>,
    driver: Driver,
    helper_idle_seconds: u32,
    #[serde(deserialize_with = "schemes")]
    pub link_schemes: Vec<String>,
    ask_seconds: NonZeroU16,
    pub library_megabytes: u32,
    pub compile_seconds: NonZeroU16,
    #[serde(deserialize_with = "folders")]
    pub allowed_folders: Vec<PathBuf>,
    #[serde(deserialize_with = "hosts")]
    pub web_hosts: Vec<String>,
    pub spending_words: Vec<String>,
    pub desktop_notifications: bool,
    pub on_request: Vec<String>,
    pub keychain: bool,
    /// For whoever serves it, through [`ConfigFile::current_as`].
    http: IgnoredAny,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Driver {
    Helper,
    Shell,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            adb_server: ServerAddress::default(),
            adb_servers: BTreeMap::new(),
            adb_path: None,
            driver: Driver::Helper,
            helper_idle_seconds: 60,
            link_schemes: Vec::new(),
            web_hosts: Vec::new(),
            ask_seconds: const { NonZeroU16::new(60).unwrap() },
            library_megabytes: 10_000,
            // Several times what an 18 MB Python pack takes on two slow cores.
            compile_seconds: const { NonZeroU16::new(180).unwrap() },
            allowed_folders: Vec::new(),
            spending_words: SPENDING_WORDS.split(", ").map(Into::into).collect(),
            desktop_notifications: true,
            on_request: Vec::new(),
            keychain: true,
            http: IgnoredAny,
        }
    }
}

impl Config {
    /// How long the owner has to answer a request.
    pub fn ask_time(&self) -> Duration {
        Duration::from_secs(self.ask_seconds.get().into())
    }

    pub fn driver_settings(&self) -> DriverSettings {
        let choice = match self.driver {
            Driver::Helper => DriverChoice::Helper,
            Driver::Shell => DriverChoice::Shell,
        };
        DriverSettings { choice, helper_idle: Duration::from_secs(self.helper_idle_seconds.into()) }
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        parse(bytes)
    }
}

/// The error says where and what.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let line = |error: &toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1
    };
    let document = toml::Deserializer::parse(&text).map_err(|error| {
        let line = line(&error);
        let written = quoted(text.lines().nth(line - 1).unwrap_or_default());
        format!("line {line}, {written}: {}", error.message().trim_end())
    })?;
    serde_path_to_error::deserialize(document).map_err(|error| {
        format!(
            "line {}, `{}`: {}",
            line(error.inner()),
            error.path(),
            error.inner().message().trim_end_matches(['.', '\n'])
        )
    })
}

type Check = fn(&[u8]) -> Result<(), String>;

/// Reading the file takes microseconds, so an edit applies at once with nothing to watch or restart.
pub struct ConfigFile {
    path: PathBuf,
    parsed: Mutex<Parsed>,
}

#[derive(Default)]
struct Parsed {
    bytes: Vec<u8>,
    config: Arc<Config>,
    /// Of the tables that others read.
    checks: BTreeMap<&'static str, Check>,
}

impl ConfigFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, parsed: Mutex::default() }
    }

    /// A broken file is an error, not the defaults: those might allow what the owner meant to forbid.
    pub fn current(&self) -> Result<Arc<Config>> {
        let bytes = match std::fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| self.broken(error.to_string()))?,
        };
        let mut parsed = self.parsed.lock();
        if parsed.bytes != bytes {
            let config = Config::parse(&bytes).map_err(|cause| self.broken(cause))?;
            parsed.checks.values().try_for_each(|check| check(&bytes)).map_err(|cause| self.broken(cause))?;
            (parsed.bytes, parsed.config) = (bytes, Arc::new(config));
        }
        Ok(Arc::clone(&parsed.config))
    }

    /// For a table that the runtime does not read. From now on, a file that does not read as `T` is broken.
    pub fn current_as<T: DeserializeOwned>(&self) -> Result<T> {
        let mut parsed = self.parsed.lock();
        if parsed.checks.insert(std::any::type_name::<T>(), |bytes| parse::<T>(bytes).map(drop)).is_none() {
            // What was read so far has not passed the new check.
            (parsed.bytes, parsed.config) = Default::default();
        }
        drop(parsed);
        self.current()?;
        parse(&self.parsed.lock().bytes).map_err(|cause| self.broken(cause))
    }

    fn broken(&self, cause: String) -> Error {
        let path = self.path.display();
        Error::invalid(format!("{path}: {cause}. Correct the file or remove it; no restart is needed."))
    }
}

fn server_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ServerAddress, D::Error> {
    String::deserialize(deserializer)?.trim().parse().map_err(de::Error::custom)
}

fn named_servers<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, ServerAddress>, D::Error> {
    #[derive(Deserialize)]
    struct Address(#[serde(deserialize_with = "server_address")] ServerAddress);

    let mut servers = BTreeMap::new();
    for (name, Address(address)) in BTreeMap::<String, Address>::deserialize(deserializer)? {
        check_name("A server's", &name).map_err(de::Error::custom)?;
        if servers.values().any(|earlier| *earlier == address) {
            return Err(de::Error::custom(format!("{address} has two names; keep one")));
        }
        servers.insert(name, address);
    }
    Ok(servers)
}

fn folders<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    let folder = |written: PathBuf| {
        let folder = Some(expanded(&written)).filter(|folder| folder.is_absolute());
        folder
            .ok_or_else(|| de::Error::custom(format!("{written:?} is not a full path, such as \"~/builds\"")))
    };
    Vec::deserialize(deserializer)?.into_iter().map(folder).collect()
}

fn hosts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let written = Vec::<String>::deserialize(deserializer)?;
    written.iter().map(|host| web_host(host).map_err(de::Error::custom)).collect()
}

/// A host's name, with a port if only that one is meant.
pub fn web_host(written: &str) -> Result<String, String> {
    let allowed = |character: char| character.is_ascii_alphanumeric() || "-_.:[]".contains(character);
    match written.trim() {
        host if !host.is_empty() && host.chars().all(allowed) => Ok(host.into()),
        _ => Err(format!("{written:?} is not a host, such as \"api.example.com\" or \"localhost:8080\"")),
    }
}

fn schemes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let written = Vec::<String>::deserialize(deserializer)?;
    written.iter().map(|scheme| link_scheme(scheme).map_err(de::Error::custom)).collect()
}

/// A scheme's name, however it was written: `TEL:` is `tel`.
pub fn link_scheme(written: &str) -> Result<String, String> {
    let name = written.trim().trim_end_matches([':', '/']).to_lowercase();
    let allowed = |character: char| character.is_ascii_alphanumeric() || "+-.".contains(character);
    if name.is_empty() || !name.chars().all(allowed) {
        return Err(format!("{written:?} is not a scheme, such as \"tel\""));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "driver = \"shell\"\nlink_schemes = [\"tel\"]\n";

    #[track_caller]
    fn check_error(text: &str, expected: &str) {
        let error = Config::parse(text.as_bytes()).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }

    #[test]
    fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
        let clean = Config::parse(CLEAN.as_bytes()).unwrap();
        let saved = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n").replace("tel", "TEL:"));
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(clean.driver, Driver::Shell);
        assert_eq!(Config::parse(saved.as_bytes()).unwrap(), clean);
        assert_eq!(Config::parse(&utf16).unwrap(), clean);
    }

    #[test]
    fn errors_name_the_line_and_the_key() {
        check_error(
            "\ndriver = \"fast\"",
            "line 2, `driver`: unknown variant `fast`, expected `helper` or `shell`",
        );
        check_error(
            "drivr = \"shell\"",
            "line 1, `drivr`: unknown field `drivr`, expected one of `adb_server`",
        );
        check_error("driver = shell", "line 1, \"driver = shell\": ");
        check_error("adb_server = \"here:there\"", "line 1, `adb_server`: ");
        check_error("[adb_servers]\nlab = \"here\"", "line 2, `adb_servers.lab`: \"here\" is not an adb");
        check_error("adb_servers = {'a/b' = '1'}", "line 1, `adb_servers`: A server's name cannot be");
        check_error("adb_servers = {a = '1', b = '1'}", "line 1, `adb_servers`: 127.0.0.1:1 has two names");
        check_error("link_schemes = [\"*\"]", "line 1, `link_schemes`: \"*\" is not a scheme");
    }
}
