//! The commands behind settings, packages and figures, as API 34 has them.

use super::Reply;
use crate::model::{App, Event, Model};

const INTERNET: &str = "android.permission.INTERNET";
/// Every app asks for the first two, and the playground for all.
const RUNTIME_PERMISSIONS: [&str; 6] = [
    "android.permission.CAMERA",
    "android.permission.POST_NOTIFICATIONS",
    "android.permission.ACCESS_COARSE_LOCATION",
    "android.permission.ACCESS_FINE_LOCATION",
    "android.permission.READ_CONTACTS",
    "android.permission.RECORD_AUDIO",
];
/// The playground asks for this too, which is an app op.
const ALL_FILES: &str = "android.permission.MANAGE_EXTERNAL_STORAGE";

pub fn run(model: &mut Model, words: &[&str], stdin: &[u8]) -> Option<Reply> {
    match words {
        ["pm", rest @ ..] | ["cmd", "package", rest @ ..] => packages(model, rest, stdin),
        _ => settings(model, words).or_else(|| reports(model, words).map(|text| Reply::lines([text]))),
    }
}

fn settings(model: &mut Model, words: &[&str]) -> Option<Reply> {
    let bit = |verb| Some(if verb == "enable" { "1" } else { "0" });
    match *words {
        ["settings", "get", table, key] => {
            return Some(Reply::lines([model.setting(table, key).unwrap_or("null".into())]));
        }
        ["settings", "put", table, key, value] => model.set_setting(table, key, Some(value)),
        ["settings", "delete", table, key] => model.set_setting(table, key, None),
        ["wm", "user-rotation", "free"] => model.set_setting("system", "accelerometer_rotation", Some("1")),
        ["wm", "user-rotation", "lock", turns] => {
            model.set_setting("system", "accelerometer_rotation", Some("0"));
            model.set_setting("system", "user_rotation", Some(turns));
        }
        ["svc", "wifi", verb] => model.set_setting("global", "wifi_on", bit(verb)),
        ["cmd", "connectivity", "airplane-mode", verb] => {
            model.set_setting("global", "airplane_mode_on", bit(verb))
        }
        ["cmd", "uimode", "night", "yes"] => model.set_setting("secure", "ui_night_mode", Some("2")),
        ["cmd", "uimode", "night", "no"] => model.set_setting("secure", "ui_night_mode", Some("1")),
        ["cmd", "locale", _, package, ..] if model.installed(package).is_none() => {
            return Some(Reply::lines([format!("Unknown package {package} for userId 0")]));
        }
        ["cmd", "locale", "set-app-locales", package, ref rest @ ..] => {
            let locales = rest.last().copied().unwrap_or_default();
            model.system.locales.insert(package.into(), locales.into());
            model.record(Event::Locales { package: package.into(), locales: locales.into() });
        }
        _ => return None,
    }
    Some(Reply::default())
}

fn packages(model: &mut Model, words: &[&str], stdin: &[u8]) -> Option<Reply> {
    let failure = |code| Some(Reply { status: 1, ..Reply::lines([format!("Failure [{code}]")]) });
    match *words {
        ["install-create", ..] => {
            let session = model.system.tick().to_string();
            model.system.sessions.insert(session.clone(), Vec::new());
            return Some(Reply::lines([format!("Success: created install session [{session}]")]));
        }
        ["install-write", "-S", size, session, _, "-"] => {
            model.system.sessions.get_mut(session)?.push(stdin.starts_with(b"PK"));
            return Some(Reply::lines([format!("Success: streamed {size} bytes")]));
        }
        ["install-abandon", session] => drop(model.system.sessions.remove(session)?),
        ["install-commit", session] => {
            let files = model.system.sessions.remove(session)?;
            if files.is_empty() || files.contains(&false) {
                return failure("INSTALL_PARSE_FAILED_NOT_APK: Failed to parse");
            }
            model.ui.installed.retain(|&app| app != App::Crashy);
            model.ui.installed.push(App::Crashy);
            model.record(Event::Install { package: App::Crashy.package().into(), files: files.len() });
        }
        ["uninstall" | "clear", .., package] => {
            let Some(app) = model.installed(package) else { return failure("DELETE_FAILED_INTERNAL_ERROR") };
            model.clear(app);
            let stays = words[0] == "clear";
            model.ui.installed.retain(|&other| stays || other != app);
            model.record(if stays { Event::Clear(package.into()) } else { Event::Uninstall(package.into()) });
        }
        [verb @ ("grant" | "revoke"), .., package, permission] => {
            if !runtime_permissions(package).contains(&permission) {
                return Some(Reply::error(
                    255,
                    format!(
                        "java.lang.SecurityException: Permission {permission} is not a changeable permission type"
                    ),
                ));
            }
            let (grant, granted) = ((package.to_owned(), permission.to_owned()), verb == "grant");
            // Android kills an app that loses a permission.
            if model.system.grants.remove(&grant) && !granted && package == App::Playground.package() {
                model.stop(package);
            }
            model.system.grants.extend(granted.then_some(grant));
            model.record(Event::Permission {
                package: package.into(),
                permission: permission.into(),
                granted,
            });
            return Some(Reply::default());
        }
        _ => return None,
    }
    Some(Reply::lines(["Success"]))
}

/// Every installed app counts as running, with two threads.
fn reports(model: &mut Model, words: &[&str]) -> Option<String> {
    Some(match *words {
        ["wm", "size"] => {
            format!("Physical size: {}x{}", model.ui.screen().size.width, model.ui.screen().size.height)
        }
        ["wm", "density"] => "Physical density: 420".into(),
        ["cmd", "uimode", "night"] => {
            format!("Night mode: {}", if model.ui.switches["Dark theme"] { "yes" } else { "no" })
        }
        ["cmd", "locale", "get-app-locales", package] => {
            format!(
                "Locales for {package} for user 0 are [{}]",
                model.system.locales.get(package).map_or("", String::as_str)
            )
        }
        ["cmd", "connectivity", "airplane-mode"] => {
            if model.ui.switches["Airplane mode"] { "enabled" } else { "disabled" }.into()
        }
        ["ps", "-A", ..] => {
            let row = |app: &App| format!("\nu0_a{} {} {}", app.uid() - 10_000, app.pid(), app.package());
            format!(
                "USER PID NAME\nsystem 600 system_server{}",
                model.ui.installed.iter().map(row).collect::<String>()
            )
        }
        ["cat", "/sys/devices/system/cpu/present"] => "0-7".into(),
        ["cat", "/proc/stat"] => {
            let tick = u64::from(model.system.tick());
            format!("cpu  {} 0 {} {} 0 0 0 0 0 0", 20 * tick, 5 * tick, 75 * tick)
        }
        ["cat", path] => {
            let (pid, file) = path.strip_prefix("/proc/")?.split_once('/')?;
            let app = model.ui.installed.iter().find(|app| pid.parse() == Ok(app.pid()))?;
            let stat = |id, name| format!("{id} ({name}) S 1 1 0 0 -1 0 0 0 0 0 120 30 0 0");
            let main = stat(app.pid(), &app.package()[app.package().len() - 15..]);
            match file {
                "stat" => main,
                "task/*/stat" => format!("{main}\n{}", stat(app.pid() + 1, "Signal Catcher")),
                _ => return None,
            }
        }
        ["dumpsys", "battery"] => format!(
            "Current Battery Service state:\n  USB powered: true\n  status: 2\n  health: 2\n  present: true\n  \
             level: {}\n  scale: 100\n  voltage: 4200\n  temperature: 250",
            model.system.battery
        ),
        ["dumpsys", "batterystats", "-c"] => {
            let rows =
                |app: &App| format!("\n9,0,i,uid,{0},{1}\n9,{0},l,fg,1000,1", app.uid(), app.package());
            let apps: String = model.ui.installed.iter().map(rows).collect();
            format!("9,0,i,vers,36,214,VIRTUAL.1,VIRTUAL.1\n9,0,l,bt,0,1000,1000{apps}")
        }
        ["dumpsys", "activity", "top"] => {
            let app = model.ui.app;
            format!(
                "TASK {0} id=7 userId=0\n  ACTIVITY {0}/{1} 9d2a7b1 pid={2}",
                app.package(),
                app.activity(),
                app.pid()
            )
        }
        ["dumpsys", "meminfo", package] => match model.installed(package) {
            Some(app) => format!(
                "** MEMINFO in pid {} [{package}] **\n  TOTAL 48000 30000 9000 100 120000 24000 16000 8000",
                app.pid()
            ),
            None => format!("No process found for: {package}"),
        },
        ["dumpsys", "package", package] => model
            .installed(package)
            .map_or(format!("Unable to find package: {package}"), |app| package_dump(model, app)),
        ["dumpsys", "notification", "--noredact"] => {
            let record = |(id, [package, title, text]): &(u32, [String; 3])| {
                format!(
                    "\n    NotificationRecord(0x{id:08x}: pkg={package} id={id})\n      key=0|{package}|{id}|null\n      extras={{\n        \
                     android.title=String ({title})\n        android.text=String ({text})\n      }}"
                )
            };
            let records: String = model.system.notifications.iter().map(record).collect();
            format!("Current Notification Manager state:\n  Notification List:{records}")
        }
        _ => return None,
    })
}

fn runtime_permissions(package: &str) -> &'static [&'static str] {
    if package == App::Playground.package() { &RUNTIME_PERMISSIONS } else { &RUNTIME_PERMISSIONS[..2] }
}

fn package_dump(model: &Model, app: App) -> String {
    let (package, uid) = (app.package(), app.uid());
    let (flag, more) = match app {
        App::Launcher | App::Settings => ("SYSTEM ", None),
        App::Playground => ("DEBUGGABLE ", Some(&ALL_FILES)),
        App::Notes => ("DEBUGGABLE ", None),
        _ => ("", None),
    };
    let runtime = runtime_permissions(package);
    let requested = runtime.iter().chain(more).copied().collect::<Vec<_>>().join("\n      ");
    let state = |name: &str| {
        format!("\n        {name}: granted={}", model.system.grants.contains(&(package.into(), name.into())))
    };
    format!(
        "Packages:\n  Package [{package}] (f6757b4):\n    appId={uid}\n    versionCode=1 minSdk=24 targetSdk=34\n    \
         versionName=1.0\n    flags=[ {flag}HAS_CODE ]\n    requested permissions:\n      {INTERNET}\n      {requested}\n    \
         install permissions:\n      {INTERNET}: granted=true\n    User 0: installed=true\n      runtime permissions:{}",
        runtime.iter().copied().map(state).collect::<String>()
    )
}
