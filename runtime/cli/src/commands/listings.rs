//! The listings, for a person to read.

use jiff::tz::TimeZone;
use tapgate_owner::Status;
use tapgate_runtime::{
    Activity, DeviceReport, Grant, NO_PHONE, Narrowing, Permissions, Request, ToolSummary,
};

use crate::output::table;

pub fn status(status: &Status) -> String {
    let Status { version, pid, home, clients, jobs, writes, paused, problem, .. } = status;
    format!(
        "tapgate {version} is running (process {pid}) in {}\nMCP clients: {clients}. Jobs: {jobs}.\nHTTP: {}\n{}{}\n\n{}",
        home.display(),
        status.http_url.as_deref().or(status.http_problem.as_deref()).unwrap_or("off"),
        switches(*writes, paused),
        status.notifier_problem.as_ref().map(|problem| format!("\n{problem}")).unwrap_or_default(),
        problem.clone().unwrap_or_else(|| devices(&status.devices))
    )
}

pub fn devices(devices: &[DeviceReport]) -> String {
    if devices.is_empty() {
        return NO_PHONE.into();
    }
    let rows = devices.iter().map(|device| {
        [
            [&device.serial].into_iter().chain(&device.other_routes).cloned().collect::<Vec<_>>().join(", "),
            device.name.clone().unwrap_or_default(),
            match &device.reserved_by {
                _ if device.taken_over => "taken over".into(),
                _ if device.paused => "paused".into(),
                Some(client) => format!("reserved by {client}"),
                None => device.state.clone(),
            },
            device.model.clone().unwrap_or_default(),
            device.android.clone().unwrap_or_default(),
            device
                .driver
                .as_ref()
                .map(|driver| format!("{} ({})", driver.name, driver.reason))
                .unwrap_or_default(),
        ]
    });
    let remedies =
        devices.iter().filter_map(|device| Some(format!("\n{}: {}", device.serial, device.remedy.as_ref()?)));
    table(["SERIAL", "NAME", "STATE", "MODEL", "ANDROID", "DRIVER"], rows) + &remedies.collect::<String>()
}

pub fn tools(tools: &[ToolSummary]) -> String {
    let rows = tools.iter().map(|tool| {
        let first_sentence = tool.description.split_inclusive(". ").next().unwrap_or_default();
        let listed = if tool.listed { "yes" } else { "no" };
        [tool.name.clone(), tool.pack.clone(), tool.effect.to_string(), listed.into(), first_sentence.into()]
    });
    table(["TOOL", "PACK", "EFFECT", "LISTED", "DESCRIPTION"], rows)
}

pub fn permissions(permissions: &Permissions) -> String {
    let Permissions { writes, paused, tools, narrowed, blocked_apps, allowed_apps, .. } = permissions;
    let rows = tools.iter().flat_map(|tool| {
        let plain = format!("{}{}", tool.rule, if tool.default { " (default)" } else { "" });
        let narrowed = narrowed
            .iter()
            .filter(|rule| rule.tool == tool.tool)
            .map(|rule| format!("{}{}", rule.verdict, narrowing(&rule.narrowing)));
        [plain]
            .into_iter()
            .chain(narrowed)
            .map(|rule| [tool.tool.clone(), tool.pack.clone(), tool.effect.to_string(), rule])
    });
    let lists = [("Blocked apps", blocked_apps), ("The only apps that are not blocked", allowed_apps)];
    let lists = lists
        .into_iter()
        .filter(|(_, apps)| !apps.is_empty())
        .map(|(title, apps)| format!("\n{title}: {}.", apps.join(", ")));
    let granted = if permissions.grants.is_empty() {
        String::new()
    } else {
        format!("\n\n{}", grants(&permissions.grants))
    };
    format!(
        "{}{}\n\n{}{granted}",
        switches(*writes, paused),
        lists.collect::<String>(),
        table(["TOOL", "PACK", "EFFECT", "RULE"], rows)
    )
}

pub fn grants(grants: &[Grant]) -> String {
    if grants.is_empty() {
        return "No session has a grant.".into();
    }
    let rows = grants.iter().map(|Grant { id, client, tool, reason }| {
        [id.to_string(), client.clone(), tool.clone(), reason.clone()]
    });
    table(["GRANT", "CLIENT", "TOOL", "NOT ASKED IN THIS SESSION, THOUGH"], rows)
        + "\nEnd one with `tapgate grants --revoke ID`."
}

/// Such as ` for claude in com.example.mail`, or nothing.
pub fn narrowing(Narrowing { client, device, app }: &Narrowing) -> String {
    let parts = [("for", client), ("on", device), ("in", app)];
    parts.into_iter().filter_map(|(word, value)| Some(format!(" {word} {}", value.as_ref()?))).collect()
}

pub fn requests(requests: &[Request]) -> String {
    if requests.is_empty() {
        return "No request is waiting.".into();
    }
    let rows = requests.iter().map(|request| {
        let left = request.expires.duration_since(jiff::Timestamp::now()).as_secs().max(0);
        [request.id.clone(), format!("{left} s"), request.to_string()]
    });
    table(["ID", "LEFT", "REQUEST"], rows) + "\nAnswer with `tapgate answer ID yes` or `no`."
}

pub fn activity(entries: &[Activity]) -> String {
    if entries.is_empty() {
        return "Nothing has happened yet.".into();
    }
    let rows = entries.iter().map(|entry| {
        let message = entry.message.as_ref().map(|message| format!("  {message}")).unwrap_or_default();
        [
            local_time(entry.time),
            entry.client.clone(),
            entry.device.clone().unwrap_or_default(),
            entry.tool.clone(),
            format!("{}{}", entry.outcome, if entry.irreversible { ", cannot be undone" } else { "" }),
            entry.duration_ms.to_string(),
            format!("{}{message}", entry.arguments),
        ]
    });
    table(["TIME", "CLIENT", "DEVICE", "TOOL", "OUTCOME", "MS", "ARGUMENTS"], rows)
}

pub fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

fn switches(writes: bool, paused: &[String]) -> String {
    let writes = if writes {
        "Write tools are on."
    } else {
        "Write tools are off; `tapgate writes on` turns them on."
    };
    match paused {
        [] => writes.into(),
        _ if paused.iter().any(|device| device == "*") => format!("{writes} Every phone is paused."),
        _ => format!("{writes} Paused: {}.", paused.join(", ")),
    }
}
