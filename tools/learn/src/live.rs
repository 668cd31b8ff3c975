//! `go_to` and `run_routine` on the real phone, which they touch only through other tools.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_host_api::host::info::App;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{
    CrashWatch, Detail, Element, Error, Phone, Reply, Result, Screen, host, naming, tool, tools,
};

use crate::blocked::{is_blocked, open_routines, touch_blocked_app};
use crate::control::{Trace, controls, label_hash, label_of};
use crate::destination::Destination;
use crate::map::{Map, Place};
use crate::routine::Routine;
use crate::store;
use crate::travel::{Device, Journey, Traveller, call};

pub struct Live<'a> {
    phone: &'a Phone,
    apps: Option<Vec<App>>,
    /// A step failed, and its error shows a later screen than the traveller's.
    failure_shows_screen: bool,
    /// The first line of the last step's reply.
    last_said: String,
}

#[derive(Deserialize, JsonSchema)]
struct GoTo {
    /// A screen's title, or a row's label
    destination: String,
    /// If several apps have such a screen
    app: Option<String>,
}

/// Go to a screen or row seen before, launching its app if needed.
#[tool(
    write,
    uses(tools, screen, info, state),
    timeout_ms = 300_000,
    lists = "",
    keywords = "navigate, page, route, shortcut"
)]
fn go_to(phone: &Phone, GoTo { destination, app }: GoTo) -> Result<Reply> {
    if folded(&destination).is_empty() {
        return Err(Error::invalid("`destination` is empty. Give a screen's title; `guide` lists them."));
    }
    let mut live = Live::new(phone);
    let app = app.map(|app| naming::choose(live.apps()?, &app)).transpose()?;
    let mut map = store::map()?;
    let mut traveller = Traveller::new(&mut live)?;
    // The host leaves blocked apps out of those that are installed.
    let apps = traveller.device.apps()?;
    map.0.retain(|_, place| apps.iter().any(|app| app.package == place.signature.app));
    let Destination { places, control } = map.named(&destination, app.as_deref(), traveller.app())?;
    let name = control.map_or_else(|| places[0].name(), |_| quoted(&destination));
    let problem = match (traveller.go(&map, &places), control) {
        (Ok(Journey::Arrived), None) => {
            return conclude(&traveller, Ok(format!("At {name} after {} steps.", traveller.steps)));
        }
        (Ok(Journey::Arrived), Some(control)) => {
            match bring_into_view(&mut traveller, &map, &name, control) {
                Ok(line) => {
                    return Ok(Reply::text(format!("{name} is in view, and was not tapped:\n{line}")));
                }
                Err(error) => error.message,
            }
        }
        (Ok(Journey::Stopped { reason, mut rest }), _) => {
            let app = &places[0].signature.app;
            rest.extend(control.map(|_| call("go_to", json!({"destination": destination, "app": app}))));
            format!(
                "{reason} If you mean it, send the rest of the way, as with `batch`:\n{}",
                json!({"steps": rest})
            )
        }
        (Ok(Journey::NoWay), _) => {
            format!("No way there is known from {}. Go on by hand, and it is learned.", traveller.present())
        }
        (Err(error), _) => format!("{} Go on by hand, and it is learned.", error.message),
    };
    conclude(
        &traveller,
        Err(format!("Stopped on the way to {name}, after {} steps. {problem}", traveller.steps)),
    )
}

/// Gives the control's line of the outline. One that is no longer there was content, and is forgotten.
fn bring_into_view(traveller: &mut Traveller<Live>, map: &Map, name: &str, control: u32) -> Result<String> {
    let here = traveller.signature.as_ref().and_then(|now| map.locate(now));
    let find = |screen: &Screen| {
        let fits =
            |element: &&Element| label_of(screen, element).is_some_and(|label| label_hash(label) == control);
        let mut found: Vec<usize> = controls(screen).filter(fits).map(|element| element.node).collect();
        // A heading may repeat its row's label.
        found.sort_by_key(|node| !screen.nodes()[*node].is_control());
        found.truncate(1);
        found
    };
    let Some(node) = traveller.seek(name, find)? else {
        let forget = |place: &mut Place| place.controls.retain(|known| *known != control);
        here.map_or(Ok(()), |here| store::update(&store::key(here), forget))?;
        return Err(Error::failed(format!("It is no longer on {}.", traveller.present())));
    };
    Ok(traveller.screen.line(node, Detail::default()))
}

#[derive(Deserialize, JsonSchema)]
struct RunRoutine {
    name: String,
    /// A value for each parameter
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    arguments: BTreeMap<String, String>,
}

/// Replay a saved routine that guide lists. Stops where the screen differs.
#[tool(
    write,
    uses(tools, screen, info, state, logs),
    timeout_ms = 1_800_000,
    lists = "arguments",
    keywords = "macro, script, play, repeat, automate"
)]
fn run_routine(phone: &Phone, RunRoutine { name, arguments }: RunRoutine) -> Result<Reply> {
    let apps = host::info::installed_apps()?;
    let routine = state::get::<Routine>(Scope::Device, &Routine::key(&name))?;
    let Some(routine) = routine.filter(|routine| !touch_blocked_app(&routine.steps, &apps)) else {
        let saved: String = open_routines(&apps)?.iter().map(|routine| format!("\n{routine}")).collect();
        return Err(Error::invalid(format!(
            "This phone has no routine {}, or its app is blocked or gone. `save_routine` makes one. It has {}{saved}",
            quoted(&name),
            if saved.is_empty() { "none yet." } else { "these:" }
        )));
    };
    let crashes = CrashWatch::begin()?;
    let reply = run(phone, &routine, &arguments, None);
    // Where the owner keeps the log from clients, a step's own reply has said that the app crashed.
    let crash =
        routine.apps().into_iter().find_map(|app| crashes.find(&naming::choose(&apps, app).ok()?).ok()?);
    crash.map_or(reply, |crash| {
        Err(Error::failed(format!("{} failed: {}", quoted(&routine.name), crash.message)))
    })
}

/// Takes every step, or `only` the one at that index.
pub fn run(
    phone: &Phone,
    routine: &Routine,
    arguments: &BTreeMap<String, String>,
    only: Option<usize>,
) -> Result<Reply> {
    let steps = routine.filled(arguments)?;
    let mut live = Live::new(phone);
    let mut traveller = Traveller::new(&mut live)?;
    let map = || {
        let (mut map, apps) = (store::map()?, host::info::installed_apps()?);
        let mut blocked = BTreeMap::new();
        map.0.retain(|_, Place { signature, .. }| {
            !*blocked.entry(signature.app.clone()).or_insert_with(|| is_blocked(&apps, &signature.app))
        });
        Ok(map)
    };
    if let Some(index) = only.filter(|index| *index < steps.len()) {
        let failed = |error: Error| {
            Error::failed(format!("{} failed: {}", steps[index].heading(index), error.message))
        };
        return traveller.replay_step(&steps, index, &map).map(|()| Reply::text("Done.")).map_err(failed);
    }
    let outcome = traveller.replay(&steps, map, |index| {
        host::report::progress(index as u32, Some(steps.len() as u32), &steps[index].heading(index));
    });
    let done = format!("Ran {}: {} steps.", quoted(&routine.name), steps.len());
    // A last step that checks something or sets a switch has said all that the caller wants to know.
    let ends_verified =
        steps.last().is_some_and(|last| last.is_check() || last.arguments.contains_key("checked"));
    if outcome.is_ok() && ends_verified {
        let said = traveller.device.last_said.trim_end_matches(" Changes:");
        return Ok(Reply::text(format!("{done} {said}")));
    }
    conclude(&traveller, outcome.map(|()| done).map_err(|error| error.message))
}

fn conclude(traveller: &Traveller<Live>, outcome: std::result::Result<String, String>) -> Result<Reply> {
    let (phone, screen) = (traveller.device.phone, &traveller.screen);
    match outcome {
        Ok(done) => Ok(Reply::text(format!("{done}\n{}", phone.show(screen, Detail::default())))),
        Err(message) if traveller.device.failure_shows_screen => Err(Error::failed(message)),
        Err(message) => Err(phone.failure_on(screen, &message)),
    }
}

impl<'a> Live<'a> {
    pub fn new(phone: &'a Phone) -> Self {
        Self { phone, apps: None, failure_shows_screen: false, last_said: String::new() }
    }

    pub fn apps(&mut self) -> Result<&[App]> {
        let apps = self.apps.take().map_or_else(host::info::installed_apps, Ok)?;
        Ok(self.apps.insert(apps))
    }
}

impl Device for Live<'_> {
    fn look(&mut self) -> Result<Screen> {
        self.phone.screen()
    }

    fn wait(&mut self, since: &Screen) -> Result<()> {
        // The shell driver's next look waits by itself.
        if self.phone.notices_changes() {
            self.phone.settle(Some(since))?;
        }
        Ok(())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<()> {
        tools::call(tool, &arguments)
            .map(|reply| self.last_said = reply.lines().next().unwrap_or_default().into())
            .inspect_err(|_| self.failure_shows_screen = host::scene::shown_by_inner_call())
    }

    fn can_launch(&mut self, package: &str) -> Result<bool> {
        Ok(self.apps()?.iter().any(|app| app.package == package && app.launcher_activity.is_some()))
    }

    fn would_ask(&mut self, screen: &Screen, node: usize) -> Result<bool> {
        host::tools::would_ask("tap", screen.touch_point(node)?)
    }

    fn demote(&mut self, from: &Place, tap: Trace) -> Result<()> {
        store::update(&store::key(from), |place| place.demote(tap))
    }
}
