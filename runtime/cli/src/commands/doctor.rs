//! Finding out what is wrong, and saying what to do about it.

use anyhow::Result;
use tapgate_runtime::NO_PHONE;

use crate::host::{Examination, Host, Request, Status};
use crate::output::{print, table};

/// Whether all is well.
pub fn check_set_up(host: &Host) -> Result<bool> {
    let mut findings: Vec<(&str, Result<String, String>)> = Vec::new();
    match host.ask::<Status>(Request::Status) {
        Err(error) => findings.push(("host", Err(format!("{error:#}")))),
        Ok(status) => {
            findings.push(("home", Ok(status.home.display().to_string())));
            let config = host.ask::<()>(Request::CheckConfig);
            findings.push(("config", config.map(|()| "valid".into()).map_err(|error| error.to_string())));
            if status.config_is_valid {
                findings.push(("adb", status.problem.clone().map_or(Ok("the server answers".into()), Err)));
            }
            if status.problem.is_none() && status.devices.is_empty() {
                findings.push(("phone", Err(NO_PHONE.into())));
            }
            for device in status.devices {
                let state = format!("{} is {}.", device.serial, device.state);
                findings.push((
                    "phone",
                    device.remedy.map_or(Ok(state.clone()), |remedy| Err(format!("{state} {remedy}"))),
                ));
            }
            let writes =
                if status.writes { "on" } else { "off; `tapgate writes on` lets clients tap and type" };
            findings.push(("writes", Ok(writes.into())));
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
    let Examination { steps, disagreements, model, android } = host.ask(Request::Examine { device })?;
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

fn outcome(finding: Result<String, String>) -> [String; 2] {
    finding.map_or_else(|problem| ["PROBLEM".into(), problem], |fine| ["ok".into(), fine])
}
