//! Finding out what is wrong, and saying what to do about it.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::Result;
use tapgate_owner::operations::*;
use tapgate_owner::{PhoneCheck, Status};
use tapgate_runtime::{NO_PHONE, PackState, PackSummary};

use super::{ocr, server};
use crate::host::Host;
use crate::output::{print, table};

/// What was checked, and what is fine or else the problem with its remedy.
type Finding = (&'static str, Result<String, String>);

/// Whether all is well.
pub fn check_set_up(host: Result<Host>) -> Result<bool> {
    let mut findings = Vec::new();
    match host {
        Err(error) => findings.push(problem("home", error)),
        Ok(host) => {
            findings.extend([home(&host), cache(&host), ("ocr", ocr::check(&host.outer_home))]);
            findings.extend(ask_host(&host).unwrap_or_else(|error| vec![problem("host", error)]));
        }
    }
    let healthy = findings.iter().all(|(_, finding)| finding.is_ok());
    let rows = findings.into_iter().map(|(check, finding)| {
        let [verdict, text] = outcome(finding);
        [check.into(), verdict, text]
    });
    print(&table(["CHECK", "RESULT", "FINDING"], rows))?;
    Ok(healthy)
}

/// Whether both drivers work and agree. Prints no serial and nothing that the screen says.
pub fn examine(host: &Host, device: Option<String>) -> Result<bool> {
    let PhoneCheck { steps, disagreements, model, android } = host.ask(CheckPhone { device })?;
    let healthy = disagreements.is_empty() && steps.iter().all(|(.., outcome)| outcome.is_ok());
    let rows = steps.into_iter().map(|(driver, step, milliseconds, result)| {
        let [verdict, text] = outcome(result);
        [driver, step, format!("{milliseconds:.1}"), verdict, text]
    });
    let (version, system, processor) =
        (env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    print(&format!("tapgate {version} on {system} {processor}; {model}, Android {android}\n"))?;
    print(&table(["DRIVER", "STEP", "MS", "RESULT", "FINDING"], rows))?;
    print(&match () {
        () if healthy => "\nBoth drivers work, and their answers agree.".into(),
        () if disagreements.is_empty() => {
            "\nA step failed. If its remedy does not help, put this output in a bug report.".into()
        }
        () => format!(
            "\n{}\nIf the screen held still, put this output in a bug report.",
            disagreements.join("\n")
        ),
    })?;
    Ok(healthy)
}

fn problem(check: &'static str, error: anyhow::Error) -> Finding {
    (check, Err(format!("{error:#}")))
}

fn home(host: &Host) -> Finding {
    let path = host.home.path();
    let written =
        tempfile::tempfile_in(path).and_then(|mut file| std::io::Write::write_all(&mut file, b"test"));
    let remedy = "Check the disk's space and the folder's owner, or set TAPGATE_HOME.";
    let path = path.display();
    (
        "home",
        written
            .map(|()| path.to_string())
            .map_err(|error| format!("Cannot write in {path}: {error}. {remedy}")),
    )
}

fn cache(host: &Host) -> Finding {
    let word = |damaged| match damaged {
        0 => "the compiled packs are whole".into(),
        _ => format!(
            "damaged files were removed ({damaged}), and their packs are compiled again. If it recurs, check the disk"
        ),
    };
    ("cache", host.home.mend_cache().map(word).map_err(|error| error.to_string()))
}

fn ask_host(host: &Host) -> Result<Vec<Finding>> {
    // Only a valid config gives one.
    let config = host.ask(GetHttpPort {});
    let status = host.ask(GetStatus {});
    let mut findings = Vec::new();
    match (config, status) {
        (Err(error), Ok(_)) => findings.push(problem("config", error)),
        (Err(error), Err(_)) => return Err(error),
        (Ok(_), Err(error)) => findings.push(problem("adb", error)),
        (Ok(http_port), Ok(status)) => {
            findings.push(("config", Ok("valid".into())));
            findings.extend(phones(&status));
            findings.extend(status.notifier_problem.clone().map(|problem| ("notifier", Err(problem))));
            let writes =
                if status.writes { "on" } else { "off; `tapgate writes on` lets clients tap and type" };
            findings.extend([("writes", Ok(writes.into())), ("port", port(status, http_port))]);
        }
    }
    let library = host.ask(GetUsage {});
    findings.extend(library.err().map(|error| problem("library", error)));
    findings.extend(packs(host)?);
    findings.extend(servers(host)?);
    // After the servers, whose tools have then arrived.
    match host.ask(ListUnmatched {}) {
        Ok(unmatched) => findings.extend(unmatched.into_iter().map(|finding| ("rules", Err(finding)))),
        Err(error) => findings.push(problem("rules", error)),
    }
    Ok(findings)
}

fn phones(status: &Status) -> Vec<Finding> {
    if let Some(problem) = &status.problem {
        return vec![("adb", Err(problem.clone()))];
    }
    let phones = status.devices.iter().map(|device| {
        let state = format!("{} is {}.", device.serial, device.state);
        match &device.remedy {
            Some(remedy) => Err(format!("{state} {remedy}")),
            None if device.paused || device.taken_over => {
                Ok(format!("{state} It is paused; `tapgate resume` lets clients act on it."))
            }
            None => Ok(state),
        }
    });
    let phones = phones.chain(status.devices.is_empty().then(|| Err(NO_PHONE.into())));
    [("adb", Ok("the server answers".into()))]
        .into_iter()
        .chain(phones.map(|phone| ("phone", phone)))
        .collect()
}

/// A taken port is a problem only once HTTP is wanted.
fn port(status: Status, port: u16) -> Result<String, String> {
    match (status.http_problem, status.http_url) {
        (Some(problem), _) => Err(problem),
        (None, Some(url)) => Ok(format!("serving {url}")),
        (None, None) if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() => {
            Ok(format!("HTTP is off, and port {port} is free"))
        }
        (None, None) => Ok(format!(
            "HTTP is off. Port {port} is taken; before you turn HTTP on, set another `port` under [http] in config.toml"
        )),
    }
}

fn packs(host: &Host) -> Result<Vec<Finding>> {
    let packs = host.ask(ListPacks {})?;
    let (mut serving, mut findings) = (Vec::new(), Vec::new());
    for PackSummary { name, state, enabled, upgrade, .. } in packs {
        let review = host.ask(ReviewPack { name: name.clone() });
        findings.push(match review {
            Err(error) => {
                Err(format!("{name}: {error:#} Install it again, or `tapgate pack remove {name}`."))
            }
            Ok(_) if !enabled => {
                Ok(format!("{name} is disabled; `tapgate pack enable {name}` brings it back"))
            }
            Ok(_) if state == PackState::Waiting || upgrade.is_some() => {
                Ok(format!("{name} has a version that waits for `tapgate pack approve {name}`"))
            }
            Ok(_) => {
                serving.push(name);
                continue;
            }
        });
    }
    findings.insert(0, Ok(format!("{} in use: {}", serving.len(), serving.join(", "))));
    Ok(findings.into_iter().map(|finding| ("packs", finding)).collect())
}

fn servers(host: &Host) -> Result<Vec<Finding>> {
    let servers = host.ask(ListSettledServers {})?;
    let mut findings = vec![match server::unapplied(host, &servers) {
        Ok(unapplied) => ("mcp.json", unapplied.map_or(Ok("valid".into()), Err)),
        Err(error) => problem("mcp.json", error),
    }];
    for server in &servers {
        if server.problem.is_none() {
            let (name, state, tools) = (&server.name, server::state(server), server.tools.len());
            findings.push(("server", Ok(format!("{name} was {state}, and offers {tools} tools"))));
        }
        findings.extend(server::problems(server).into_iter().map(|problem| ("server", Err(problem))));
    }
    Ok(findings)
}

fn outcome(finding: Result<String, String>) -> [String; 2] {
    finding.map_or_else(|problem| ["PROBLEM".into(), problem], |fine| ["ok".into(), fine])
}
