//! The two ways to run a flow: for a client, and for the owner's `tapgate test`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_flows::journal::{Source, Test};
use tapgate_flows::{Files, Flow, Variables, paths};
use tapgate_host_api::host::folders;
use tapgate_host_api::{Detail, Error, Phone, Reply, Result, parse_arguments, tool};

use crate::evidence::Evidence;
use crate::runner::Runner;

/// The longest that the host allows.
const TIME_LIMIT_MS: u32 = 30 * 60_000;

/// What an inline flow is called, and where its relative paths start.
const INLINE: &str = "flow.yaml";

#[derive(Deserialize, JsonSchema)]
struct RunFlow {
    /// A flow's file, in a folder that the owner allowed
    path: Option<String>,
    /// Or its text: `appId: PACKAGE`, a line `---`, and a list of commands
    #[schemars(extend("writeOnly" = true))]
    yaml: Option<String>,
    /// Values for its ${VARIABLES}
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    env: BTreeMap<String, String>,
}

/// Run a Maestro flow as a test. It fails at the first step that does, or if its app crashes.
#[tool(
    write,
    uses(
        screen, input, apps, info, logs, tools, library, folders, web,
        settings("rotation", "dark_mode", "airplane_mode")
    ),
    unlisted,
    timeout_ms = TIME_LIMIT_MS,
    keywords = "maestro, yaml, test, e2e, suite, scenario"
)]
fn run_flow(phone: &Phone, RunFlow { path, yaml, env }: RunFlow) -> Result<Reply> {
    let (path, texts) = match (path, yaml) {
        (Some(path), None) => (paths::beside("", path.trim()), BTreeMap::new()),
        (None, Some(yaml)) => (INLINE.into(), BTreeMap::from([(INLINE.into(), yaml)])),
        _ => return Err(Error::invalid("Give either `path` or `yaml`.")),
    };
    let (flow, warnings) = read(&path, texts, false)?;
    let mut runner = Runner::new(phone, Evidence::for_client(), String::new())?;
    let env: Variables =
        [("MAESTRO_FILENAME".into(), paths::stem(&path).into())].into_iter().chain(env).collect();
    let outcome = runner.run_flow(&flow, &env);
    let verdict = runner.verdict(flow.name(), &outcome);
    let screen = runner
        .watch
        .look()
        .ok()
        .map(|screen| phone.show(&runner.evidence.masked(&screen), Detail::default()));
    let lines = [verdict].into_iter().chain(warnings).chain(runner.evidence.remarks).chain(screen);
    Ok(Reply { is_error: outcome.is_err(), ..Reply::text(Vec::from_iter(lines).join("\n")) })
}

#[derive(Deserialize, JsonSchema)]
struct RunTest {
    #[schemars(extend("writeOnly" = true))]
    json: String,
}

/// Run a flow or a routine for `tapgate test`.
#[tool(
    write,
    uses(
        screen, input, apps, info, logs, tools, library, folders, web,
        settings("rotation", "dark_mode", "airplane_mode")
    ),
    timeout_ms = TIME_LIMIT_MS
)]
fn run_test(phone: &Phone, RunTest { json }: RunTest) -> Result<Reply> {
    let Test { path, source, env, output_folder, keeps_evidence } = parse_arguments(&json)?;
    let mut runner = Runner::new(phone, Evidence::for_owner(keeps_evidence), output_folder)?;
    let (name, outcome) = match source {
        Source::Flow(texts) => {
            let (flow, _) = read(&path, texts, true)?;
            (flow.name().to_owned(), runner.run_flow(&flow, &env))
        }
        Source::Routine(routine) => {
            (routine["name"].as_str().unwrap_or_default().into(), runner.run_routine(&path, &routine, &env))
        }
    };
    Ok(Reply { is_error: outcome.is_err(), ..Reply::text(runner.verdict(&name, &outcome)) })
}

/// The flow, and what there is to say of it.
fn read(
    path: &str,
    texts: BTreeMap<String, String>,
    is_checked: bool,
) -> Result<(std::rc::Rc<Flow>, Vec<String>)> {
    let refusal =
        |problems: Vec<String>| Error::invalid(format!("Nothing was run.\n{}", problems.join("\n")));
    let (flow, findings) = tapgate_flows::read(path, &mut HostFiles { texts, is_checked })
        .map_err(|problem| refusal(vec![problem.to_string()]))?;
    if !findings.unsupported.is_empty() {
        return Err(refusal(findings.unsupported.iter().map(ToString::to_string).collect()));
    }
    Ok((flow, findings.warnings.iter().map(ToString::to_string).collect()))
}

struct HostFiles {
    /// Those that came with the call.
    texts: BTreeMap<String, String>,
    /// The command line has seen that every file is there.
    is_checked: bool,
}

impl Files for HostFiles {
    fn text(&mut self, path: &str) -> std::result::Result<String, String> {
        if let Some(text) = self.texts.get(path) {
            return Ok(text.clone());
        }
        let bytes = folders::read(path).map_err(|error| error.message)?;
        String::from_utf8(bytes).map_err(|_| "It is not UTF-8 text. Save it as UTF-8.".into())
    }

    fn check(&mut self, path: &str) -> std::result::Result<(), String> {
        if self.is_checked { Ok(()) } else { folders::read(path).map(drop).map_err(|error| error.message) }
    }
}
