//! `mcp.json`, in the spellings that other clients use too.

use std::collections::BTreeMap;
use std::time::Duration;

use jsonc_parser::ParseOptions;
use jsonc_parser::ast;
use serde::Deserialize;
use serde_json::{Map, Value};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Error, Result};
use ureq::http::{HeaderName, HeaderValue};

use super::{offer, variables};

/// JSON as editors let people write it: with comments and trailing commas.
pub const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const DEFAULT_TIMEOUT_SECONDS: f64 = 10.0;
/// How much longer a request that reports progress may take, unless the entry says.
const DEFAULT_TOTAL_FACTOR: f64 = 1.5;
const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

/// They steer another client's prompts and display. Here the owner's rules decide.
const IGNORED_KEYS: [&str; 9] =
    ["autoApprove", "alwaysAllow", "trust", "description", "name", "source", "gallery", "version", "dev"];

#[derive(Clone, Default)]
pub struct GatewayConfig {
    pub servers: Vec<ServerEntry>,
}

/// One server, checked. It may hold credentials.
#[derive(Clone)]
pub struct ServerEntry {
    pub(super) name: String,
    pub(super) route: Route,
    pub(super) enabled: bool,
    /// For a request that shows no progress.
    pub(super) timeout: Duration,
    /// For any request, and for starting.
    pub(super) total_timeout: Duration,
    pub(super) only_tools: Option<Vec<String>>,
    pub(super) excluded_tools: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Route {
    Program(Program),
    Http { url: String, headers: BTreeMap<String, String> },
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
struct Written {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    cwd: Option<String>,
    enabled: Option<bool>,
    disabled: bool,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    #[serde(rename = "type", alias = "transport", alias = "transportType")]
    kind: Option<Kind>,
    timeout: Option<f64>,
    timeout_seconds: Option<f64>,
    total_timeout_seconds: Option<f64>,
    #[serde(alias = "tools")]
    include_tools: Option<Vec<String>>,
    #[serde(alias = "disabledTools")]
    exclude_tools: Vec<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[serde(alias = "local")]
    Stdio,
    #[serde(alias = "streamable-http", alias = "streamableHttp", alias = "streamable_http", alias = "sse")]
    Http,
}

impl GatewayConfig {
    /// An error begins with the path of what is wrong, or names its line.
    pub fn parse(text: &str) -> Result<Self> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &jsonc_parser::CollectOptions::default(), &JSON_WITH_COMMENTS)
                .map_err(|error| Error::invalid(format!("it is not JSON: {error}")))?;
        let Some(root) = parsed.value else { return Ok(Self::default()) };
        check_unique("", &root)?;
        let mut servers: Vec<ServerEntry> = Vec::new();
        for (key, value) in object("the top level", root.into())? {
            match key.as_str() {
                "mcpServers" | "servers" => {}
                "$schema" | "inputs" => continue,
                _ => return Err(at(&key, "unknown key; servers go inside `mcpServers`")),
            }
            for (name, written) in object(&key, value)? {
                let path = format!("{key}.{name}");
                let entry = ServerEntry::read(&path, name, written)?;
                if let Some(twin) = servers.iter().find(|other| other.prefix() == entry.prefix()) {
                    let twin = quoted(&twin.name);
                    return Err(at(
                        &path,
                        format!("its tools would be named like those of {twin}; rename one"),
                    ));
                }
                servers.push(entry);
            }
        }
        Ok(Self { servers })
    }

    pub fn server(&self, name: &str) -> Result<&ServerEntry> {
        self.servers.iter().find(|entry| entry.prefix() == offer::server_name(name)).ok_or_else(|| {
            let name = quoted(name);
            Error::invalid(format!("mcp.json has no server named {name}. `tapgate server list` shows them."))
        })
    }
}

impl ServerEntry {
    /// From what would stand under `name` in `mcp.json`.
    pub fn new(name: &str, entry: Value) -> Result<Self> {
        Self::read(name, name.into(), entry)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its tools' names begin with.
    pub(super) fn prefix(&self) -> String {
        offer::server_name(&self.name)
    }

    fn read(path: &str, name: String, entry: Value) -> Result<Self> {
        if name.trim().is_empty() || name.contains("::") {
            return Err(at(path, "a server's name must not be empty or hold `::`"));
        }
        let mut entry = object(path, entry)?;
        entry.retain(|key, _| !IGNORED_KEYS.contains(&key.as_str()));
        let written: Written = serde_path_to_error::deserialize(Value::Object(entry)).map_err(|error| {
            at(format!("{path}.{}", error.path()).trim_end_matches('.'), without_value(error.inner()))
        })?;
        let duration = |key: &str, seconds: f64| {
            (seconds > 0.0 && seconds <= LONGEST_TIMEOUT_SECONDS)
                .then(|| Duration::from_secs_f64(seconds))
                .ok_or_else(|| at(&format!("{path}.{key}"), "must be more than 0, and at most a day"))
        };
        let timeout = match (written.timeout_seconds, written.timeout) {
            (Some(seconds), _) => duration("timeoutSeconds", seconds)?,
            // Gemini CLI counts milliseconds, and Cline seconds.
            (None, Some(number)) => {
                duration("timeout", if number < 1000.0 { number } else { number / 1000.0 })?
            }
            (None, None) => Duration::from_secs_f64(DEFAULT_TIMEOUT_SECONDS),
        };
        let total = written.total_timeout_seconds.map(|seconds| duration("totalTimeoutSeconds", seconds));
        Ok(Self {
            name,
            route: written.route().map_err(|(key, problem)| at(&format!("{path}.{key}"), problem))?,
            enabled: written.enabled != Some(false) && !written.disabled,
            timeout,
            total_timeout: total.transpose()?.unwrap_or(timeout.mul_f64(DEFAULT_TOTAL_FACTOR)),
            only_tools: written.include_tools.filter(|tools| tools != &["*"]),
            excluded_tools: written.exclude_tools,
        })
    }
}

impl Written {
    /// An error is a key and what is wrong with it.
    fn route(&self) -> Result<Route, (String, &'static str)> {
        let check =
            |holds: bool, key: &str, problem| if holds { Ok(()) } else { Err((key.to_owned(), problem)) };
        let (args, env) = (self.args.clone().unwrap_or_default(), self.env.clone().unwrap_or_default());
        let headers = self.headers.clone().unwrap_or_default();
        if let Some(url) = &self.url {
            check(self.command.is_none(), "url", "give either `command` or `url`")?;
            check(self.kind != Some(Kind::Stdio), "type", "stdio needs a `command`, not a `url`")?;
            for (key, unset) in
                [("args", args.is_empty()), ("env", env.is_empty()), ("cwd", self.cwd.is_none())]
            {
                check(unset, key, "goes with `command`, not with `url`")?;
            }
            let is_web = url::Url::parse(url).is_ok_and(|url| ["http", "https"].contains(&url.scheme()));
            check(is_web || variables::occur_in(url), "url", "must be an http or https address")?;
            for (name, value) in &headers {
                let is_valid = HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok();
                check(is_valid, &format!("headers.{name}"), "is not a valid HTTP header")?;
            }
            return Ok(Route::Http { url: url.clone(), headers });
        }
        check(self.command.is_some(), "command", "is missing; give a `command` or a `url`")?;
        let command = self.command.as_deref().unwrap_or_default().trim();
        check(!command.is_empty(), "command", "must not be empty")?;
        check(self.kind != Some(Kind::Http), "type", "http needs a `url`, not a `command`")?;
        check(headers.is_empty(), "headers", "goes with `url`, not with `command`")?;
        for name in env.keys() {
            check(
                !name.is_empty() && !name.contains('='),
                &format!("env.{name}"),
                "is not a variable's name",
            )?;
        }
        let cwd = self.cwd.clone().filter(|cwd| !cwd.is_empty());
        Ok(Route::Program(Program { command: command.into(), args, env, cwd }))
    }
}

fn at(path: &str, problem: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{path}: {problem}"))
}

/// serde quotes a value of the wrong type, which may be a credential.
fn without_value(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.strip_prefix("invalid type").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("invalid type, expected {expected}"),
        None => message,
    }
}

fn object(path: &str, value: Value) -> Result<Map<String, Value>> {
    match value {
        Value::Object(members) => Ok(members),
        _ => Err(at(path, "must be an object")),
    }
}

/// Pasting easily repeats a key, and the first would be lost without a word.
fn check_unique(path: &str, value: &ast::Value) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for property in value.as_object().into_iter().flat_map(|object| &object.properties) {
        let path = format!("{path}{}", property.name.as_str());
        if !seen.insert(property.name.as_str()) {
            return Err(at(&path, "is there twice"));
        }
        check_unique(&format!("{path}."), &property.value)?;
    }
    Ok(())
}
