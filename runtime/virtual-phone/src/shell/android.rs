//! Android's own commands, as API 34 has them.

use std::time::Duration;

use embedded_graphics::prelude::{Point, Size};

use super::{Reply, staging};
use crate::model::{App, Event, Model, Ui, Window, can_type, edges, key};
use crate::phone::State;
use crate::picture;

const DISPLAY_ID: &str = "4619827259835644672";

pub fn run(state: &mut State, words: &[&str]) -> Option<Reply> {
    let model = &mut state.model;
    Some(match words {
        ["input", arguments @ ..] | ["cmd", "input", arguments @ ..] => input(model, arguments),
        ["am", arguments @ ..] | ["cmd", "activity", arguments @ ..] => activities(model, arguments),
        ["pm", arguments @ ..] | ["cmd", "package", arguments @ ..] => packages(&model.ui, arguments),
        ["cmd", "statusbar", "expand-notifications"] => {
            model.open_shade();
            Reply::default()
        }
        ["cmd", service, ..] => Reply::error(20, format!("cmd: Can't find service: {service}")),
        ["dumpsys", arguments @ ..] => dumpsys(model.shown(), arguments),
        ["screencap"] | ["screencap", "-d", DISPLAY_ID] => {
            let (rgba, srgb, screen) = (1, 1, model.ui.screen());
            let header = [screen.size.width, screen.size.height, rgba, srgb].map(u32::to_le_bytes);
            Reply::output(
                [header.as_flattened(), &picture::draw(model.shown(), screen, screen.size)].concat(),
            )
        }
        ["screencap", ..] => Reply::error(1, "screencap: this phone only writes raw frames to stdout"),
        ["getprop"] => Reply::lines(properties(state).map(|(name, value)| format!("[{name}]: [{value}]"))),
        ["getprop", wanted] => {
            let found = properties(state).find(|(name, _)| name == wanted);
            Reply::lines([found.map_or("", |(_, value)| value)])
        }
        _ => return None,
    })
}

fn properties(state: &State) -> impl Iterator<Item = (&str, &str)> {
    [
        ("ro.build.version.release", "14"),
        ("ro.build.version.sdk", "34"),
        ("ro.product.brand", "tapgate"),
        ("ro.product.cpu.abi", "arm64-v8a"),
        ("ro.product.manufacturer", "tapgate"),
        ("ro.product.model", "Virtual Phone"),
        ("ro.serialno", &state.serial),
    ]
    .into_iter()
    .chain(state.avd.as_deref().map(|avd| ("ro.boot.qemu.avd_name", avd)))
}

fn input(model: &mut Model, arguments: &[&str]) -> Reply {
    let Some((&verb, rest)) = arguments.split_first() else { return unknown(arguments) };
    let numbers: Vec<i32> =
        rest.iter().filter_map(|word| word.parse::<f32>().ok()).map(|n| n as i32).collect();
    let exception = |text| Reply::exception(verb, text);
    match (verb, rest, &numbers[..]) {
        ("tap", _, &[x, y]) => model.stroke(Point::new(x, y), Point::new(x, y), Duration::ZERO),
        ("swipe" | "draganddrop", _, &[x1, y1, x2, y2, ref duration @ ..]) => {
            let duration = Duration::from_millis(duration.first().map_or(300, |ms| ms.unsigned_abs().into()));
            model.stroke(Point::new(x1, y1), Point::new(x2, y2), duration);
        }
        ("text", [text, ..], _) if can_type(text) => model.type_text(&text.replace("%s", " ")),
        ("text", [_, ..], _) => {
            return exception("java.lang.NullPointerException: Attempt to get length of null array");
        }
        ("press", [], _) => model.record(Event::TrackballPress),
        ("roll", _, &[dx, dy]) => model.record(Event::TrackballRoll { dx, dy }),
        ("keyevent", [_, ..], _) => key_codes(rest).into_iter().for_each(|code| model.key(code, 0)),
        ("keycombination", [_, _, ..], _) => {
            let codes = key_codes(rest);
            let meta = if codes.contains(&key::CTRL_LEFT) { key::CTRL_ON } else { 0 };
            codes.into_iter().for_each(|code| model.key(code, meta));
        }
        ("tap" | "swipe" | "draganddrop" | "text" | "keyevent" | "keycombination", ..) => {
            return exception("java.lang.IllegalArgumentException: Invalid arguments");
        }
        _ => return unknown(arguments),
    }
    Reply::default()
}

/// Keys go by number here. As on Android, an unknown name is key 0, with no error.
fn key_codes(arguments: &[&str]) -> Vec<u32> {
    operands(arguments).map(|word| word.parse().unwrap_or(0)).collect()
}

fn activities(model: &mut Model, arguments: &[&str]) -> Reply {
    match arguments {
        ["get-current-user"] => Reply::lines(["0"]),
        ["force-stop", .., package] => {
            model.stop(package);
            Reply::default()
        }
        ["kill", .., package] => {
            if *package == App::Playground.package() {
                model.ui.kill_playground();
            }
            Reply::default()
        }
        ["start" | "start-activity", intent @ ..] => match staging::split_extras(intent) {
            Ok((intent, extras)) => start(model, &intent, extras),
            Err(error) => Reply::exception("start", &error),
        },
        _ => unknown(arguments),
    }
}

fn start(model: &mut Model, intent: &[&str], extras: Vec<String>) -> Reply {
    let (link, named) = (option(intent, "-d"), option(intent, "-n"));
    let summary =
        link.map_or_else(|| format!("cmp={}", named.unwrap_or_default()), |link| format!("dat={link}"));
    let mut report = format!("Starting: Intent {{ {summary} }}\n");
    let waits = intent.contains(&"-W");
    let &[app] = resolve(&model.ui, intent).as_slice() else {
        let error = match named {
            Some(named) => format!("Error type 3\nError: Activity class {{{named}}} does not exist."),
            None => format!("Error: Activity not started, unable to resolve Intent {{ {summary} }}"),
        };
        return if waits {
            Reply::lines([report + &error])
        } else {
            Reply { stdout: report.into(), ..Reply::error(0, error) }
        };
    };
    if intent.contains(&"-S") {
        model.stop(app.package());
    }
    match link {
        Some(link) => model.open(app, extras, link),
        None => model.launch(app, extras),
    }
    if waits {
        let component = component(app);
        report += &format!(
            "Status: ok\nLaunchState: WARM\nActivity: {component}\nTotalTime: 1\nWaitTime: 1\nComplete\n"
        );
    }
    Reply::output(report)
}

fn packages(ui: &Ui, arguments: &[&str]) -> Reply {
    const MATCH: &str = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false";
    match arguments {
        ["list", "packages", filters @ ..] => {
            let excluded = |app| if matches!(app, App::Launcher | App::Settings) { "-3" } else { "-s" };
            let listed = ui.installed.iter().copied().filter(|&app| {
                !filters.contains(&excluded(app))
                    && operands(filters).all(|part| app.package().contains(part))
            });
            let uid = |app: App| {
                if filters.contains(&"-U") { format!(" uid:{}", app.uid()) } else { String::new() }
            };
            Reply::lines(listed.map(|app| format!("package:{}{}", app.package(), uid(app))))
        }
        ["query-activities", intent @ ..] => match resolve(ui, intent) {
            found if found.is_empty() => Reply::lines(["No activities found"]),
            found => {
                let entry = |(n, &app)| format!("  Activity #{n}:\n    {MATCH}\n    {}", component(app));
                let heading = format!("{} activities found:", found.len());
                Reply::lines([heading].into_iter().chain(found.iter().enumerate().map(entry)))
            }
        },
        _ => unknown(arguments),
    }
}

/// The apps that an intent's words match.
fn resolve(ui: &Ui, intent: &[&str]) -> Vec<App> {
    let category =
        option(intent, "-c").and_then(|category| category.strip_prefix("android.intent.category."));
    let candidates: Vec<App> = match (option(intent, "-d").and_then(|link| link.split(':').next()), category)
    {
        (Some("http" | "https"), _) => vec![App::Notes],
        (Some("playground"), _) => vec![App::Playground],
        (None, Some("LAUNCHER")) => ui.with_icons().collect(),
        (None, None) => ui.installed.clone(),
        _ => Vec::new(),
    };
    let wanted = option(intent, "-n").or(option(intent, "-p")).or(operands(intent).last());
    let names = |app: App| [app.package().to_owned(), component(app), long_component(app)];
    let is_wanted = |&app: &App| wanted.is_none_or(|wanted| names(app).iter().any(|name| name == wanted));
    candidates.into_iter().filter(|app| ui.installed.contains(app)).filter(is_wanted).collect()
}

fn dumpsys(ui: &Ui, arguments: &[&str]) -> Reply {
    let Size { width, height } = ui.screen().size;
    let record = format!("ActivityRecord{{9d2a7b1 u0 {} t7}}", component(ui.app));
    let focus = match (ui.awake, ui.locked || ui.shade.is_some()) {
        (_, true) => "Window{5c1f0e2 u0 NotificationShade}".to_owned(),
        (true, false) if ui.saved.is_some() => format!("Window{{5c1f0e2 u0 {}/.Saved}}", ui.package()),
        (true, false) => format!("Window{{5c1f0e2 u0 {}}}", long_component(ui.app)),
        (false, false) => "null".to_owned(),
    };
    let displays = format!(
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0\n    \
         init={width}x{height} 420dpi cur={width}x{height} app={width}x{height}\n  mCurrentFocus={focus}\n  \
         mFocusedApp={record}\n    mRotation=0 mDeferredRotationPauseCount=0\n    mAwake={}",
        ui.awake
    );
    let policy = format!(
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n    KeyguardServiceDelegate\n      showing={}\n      \
         interactiveState=INTERACTIVE_STATE_{}",
        ui.locked,
        if ui.awake { "AWAKE" } else { "SLEEP" }
    );
    Reply::lines([match arguments {
        ["window"] => format!("{policy}\n{displays}"),
        ["window", "displays"] => displays,
        ["window", "policy"] => policy,
        ["window", "windows"] => window_list(ui),
        ["window", name] => format!("Bad window command, or no windows match: {name}"),
        ["input_method"] => {
            format!("Current Input Method Manager state:\n  mInputShown={}", ui.has_keyboard())
        }
        ["SurfaceFlinger", "--display-id"] => {
            format!("Display {DISPLAY_ID} (HWC display 0): port=0 pnpId=GGL")
        }
        _ => return Reply::error(0, format!("Can't find service: {}", arguments.join(" "))),
    }])
}

fn window_list(ui: &Ui) -> String {
    let entry = |(number, window): (usize, &Window)| {
        let (package, [left, top, right, bottom]) = (&window.package, edges(window.bounds));
        let kind = match window {
            _ if window.is_system() => "STATUS_BAR",
            _ if window.is_keyboard() => "INPUT_METHOD",
            _ => "BASE_APPLICATION",
        };
        format!(
            "\n  Window #{number} Window{{5c1f0e2 u0 {package}}}:\n    showForAllUsers=false package={package} appop=NONE\n    \
             mAttrs={{(0,0)(fillxfill) ty={kind} fmt=TRANSLUCENT}}\n    Frames: frame=[{left},{top}][{right},{bottom}]\n    \
             isVisible=true"
        )
    };
    let entries: String = ui.windows().iter().enumerate().map(entry).collect();
    format!("WINDOW MANAGER WINDOWS (dumpsys window windows){entries}")
}

fn unknown(arguments: &[&str]) -> Reply {
    Reply::lines([format!("Unknown command: {}", arguments.first().unwrap_or(&""))])
}

fn component(app: App) -> String {
    format!("{}/{}", app.package(), app.activity())
}

fn long_component(app: App) -> String {
    format!("{0}/{0}{1}", app.package(), app.activity())
}

fn option<'a>(arguments: &[&'a str], name: &str) -> Option<&'a str> {
    arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1])
}

/// The words that are neither options nor their values.
fn operands<'a>(arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    const VALUED: [&str; 8] = ["-a", "-c", "-d", "-f", "-n", "-p", "-t", "--user"];
    let previous = [""].into_iter().chain(arguments.iter().copied());
    let pairs =
        previous.zip(arguments).filter(|(before, word)| !word.starts_with('-') && !VALUED.contains(before));
    pairs.map(|(_, word)| *word)
}
