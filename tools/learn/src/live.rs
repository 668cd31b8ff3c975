//! `go_to` and `run_routine` on the real phone, which they touch only through other tools.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tapgate_host_api::host::info::App;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Detail, Error, Phone, Reply, Result, Screen, host, naming, tool, tools};

use crate::blocked::{is_blocked, open_routines, touch_blocked_app};
use crate::control::Trace;
use crate::map::Place;
use crate::routine::Routine;
use crate::store;
use crate::travel::{Device, Traveller};

pub struct Live<'a> {
    phone: &'a Phone,
    apps: Option<Vec<App>>,
    /// A step failed, and its error shows a later screen than the traveller's.
    failure_shows_screen: bool,
}

#[derive(Deserialize, JsonSchema)]
struct GoTo {
    /// A screen's title, as guide lists them
    destination: String,
    /// If several apps have such a screen
    app: Option<String>,
}

/// Go to a screen that was visited before, launching its app if needed.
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
    let goals = map.named(&destination, app.as_deref(), traveller.app())?;
    let outcome = traveller.go(&map, &goals).map_err(|error| {
        let (name, steps) = (goals[0].name(), traveller.steps);
        format!(
            "Stopped on the way to {name}, after {steps} steps. {} Go on by hand, and it is learned.",
            error.message
        )
    });
    conclude(&traveller, outcome.map(|()| format!("At {} after {} steps.", goals[0].name(), traveller.steps)))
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
    uses(tools, screen, info, state),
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
    run(phone, &routine, &arguments, 0..routine.steps.len())
}

pub fn run(
    phone: &Phone,
    routine: &Routine,
    arguments: &BTreeMap<String, String>,
    part: std::ops::Range<usize>,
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
    let outcome = traveller.replay(&steps[part], map, |index| {
        host::report::progress(index as u32, Some(steps.len() as u32), &steps[index].heading(index));
    });
    let done = format!("Ran {}: {} steps.", quoted(&routine.name), steps.len());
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
        Self { phone, apps: None, failure_shows_screen: false }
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
            .map(drop)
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
