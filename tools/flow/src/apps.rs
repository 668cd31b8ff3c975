//! The commands that set an app or the phone up. What may need the owner's yes goes through the tool that has that rule.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tapgate_flows::{Launch, Selector, Tap, Variables};
use tapgate_host_api::host::launcher::{self, Argument};
use tapgate_host_api::host::{apps, info, links, trial};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{ErrorKind, tools};

use crate::failure::{Failure, Result};
use crate::runner::Runner;
use crate::touching::aim;

const BROWSERS: [&str; 2] = ["com.android.chrome", "org.mozilla.firefox"];

/// Between two points of a journey.
const TRAVEL_STEPS: u32 = 50;
const EARTH_RADIUS_METRES: f64 = 6_371_000.0;

impl Runner<'_> {
    pub fn launch(&mut self, launch: &Launch) -> Result<()> {
        let app = self.text(&launch.app)?;
        let mut arguments = Vec::new();
        for (name, value) in &launch.arguments {
            let value = value.as_str().map_or(Ok(value.clone()), |text| self.text(text).map(Value::from))?;
            arguments.push(Argument::from((self.text(name)?, value)));
        }
        let remedy = if app == "undefined" {
            "Give the variable in `appId` a value, with `-e NAME=PACKAGE`."
        } else {
            "Install it first."
        };
        let details = self
            .details(&app)?
            .ok_or_else(|| Failure::unmet(format!("{} is not installed. {remedy}", quoted(&app))))?;
        if launch.clears {
            self.clear(&app)?;
        }
        let lacks_any = details
            .requested_permissions
            .iter()
            .any(|name| launch.clears || !details.granted_permissions.contains(name));
        match &launch.permissions {
            Some(permissions) => self.set_permissions(&app, permissions)?,
            None if !lacks_any => {}
            // Maestro grants everything unasked. The flow does not say so, so it is not worth a question to the owner.
            None if trial::is_free("grant_permission", &app)? => {
                self.set_permissions(&app, &vec![("all".into(), "allow".into())])?
            }
            None => self.evidence.say(format!(
                "The permissions of {app} were left as they are, since granting them needs the owner's yes."
            )),
        }
        if launch.stops && !launch.clears {
            apps::stop(&app)?;
        }
        launcher::launch_with(&app, &arguments)?;
        self.watch.disturb();
        Ok(())
    }

    pub fn stop(&mut self, app: &str, stop: fn(&str) -> tapgate_host_api::Result<()>) -> Result<()> {
        stop(&self.text(app)?)?;
        self.watch.disturb();
        Ok(())
    }

    pub fn clear(&mut self, app: &str) -> Result<()> {
        // `clear_app` would take the name of an app that is not there for a part of another's.
        if self.details(app)?.is_some() {
            self.call_tool("clear_app", &json!({"app": app}))?;
        }
        Ok(())
    }

    pub fn set_permissions(&mut self, app: &str, permissions: &Variables) -> Result<()> {
        let wishes = permissions.iter().map(|(name, value)| Ok((name, self.text(value)? == "allow")));
        let wishes: BTreeMap<_, _> = wishes.collect::<Result<_>>()?;
        if self.details(app)?.is_some() {
            let said = self.call_tool("grant_permission", &json!({"app": app, "permissions": wishes}))?;
            // A name that the app does not ask for may be a misspelt one.
            if said.contains("does not ask for") {
                self.evidence.say(said);
            }
        }
        Ok(())
    }

    pub fn open_link(&mut self, link: &str, in_browser: bool, verifies: bool) -> Result<()> {
        let link = self.text(link)?;
        let installed = if in_browser || verifies { info::installed_apps()? } else { Vec::new() };
        let browser = BROWSERS
            .into_iter()
            .find(|browser| in_browser && installed.iter().any(|app| app.package == *browser));
        match (
            browser.map_or_else(|| apps::open_link(&link), |browser| links::open_in(&link, browser)),
            &self.app,
        ) {
            // The app under test takes links of its own schemes, whatever the owner's list has.
            (Err(error), Some(app)) if error.kind == ErrorKind::Refused && self.is_under_test => {
                links::open_in(&link, app)?
            }
            (opened, _) => opened?,
        }
        self.watch.settle(None)?;
        if verifies {
            let label = installed
                .iter()
                .find(|app| Some(&app.package) == self.app.as_ref())
                .and_then(|app| app.label.as_ref());
            self.pass_chooser(label.map(String::as_str))?;
        }
        Ok(())
    }

    pub fn add_media(&mut self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| self.call_tool("add_media", &json!({"path": path})).map(drop))
    }

    pub fn set_location(&mut self, [latitude, longitude]: [f64; 2]) -> Result<()> {
        self.call_tool("set_location", &json!({"latitude": latitude, "longitude": longitude}))?;
        self.has_set_location = true;
        Ok(())
    }

    pub fn travel(&mut self, points: &[[f64; 2]], metres_a_second: f64) -> Result<()> {
        points.iter().take(1).try_for_each(|start| self.set_location(*start))?;
        for [start, end] in points.array_windows() {
            let pause = Duration::try_from_secs_f64(
                maestro_distance(*start, *end) / metres_a_second / f64::from(TRAVEL_STEPS),
            );
            let pause = pause.map_err(|_| Failure::broken("`speed` has to be more than 0."))?;
            for step in 1..=TRAVEL_STEPS {
                self.set_location([0, 1].map(|axis| {
                    start[axis] + (end[axis] - start[axis]) / f64::from(TRAVEL_STEPS) * f64::from(step)
                }))?;
                std::thread::sleep(pause);
            }
        }
        Ok(())
    }

    fn call_tool(&mut self, tool: &str, arguments: &Value) -> Result<String> {
        let called = tools::call(tool, arguments);
        self.watch.disturb();
        called.map_err(|mut error| {
            if self.evidence.is_for_owner && !self.is_under_test && error.message.contains("was refused") {
                error.message += " A test may do this unasked in its own app, if that is debuggable or is named by `--under-test`.";
            }
            error.into()
        })
    }

    /// Chooses the app where Android asks which one to open, and passes Chrome's first pages.
    fn pass_chooser(&mut self, label: Option<&str>) -> Result<()> {
        let id = |id: &str| Selector { id: Some(id.into()), ..Selector::default() };
        let (once, screen) = (id("android:id/button_once"), self.watch.ready(None)?);
        let is_chooser = !self.query(&once)?.matches(&screen).is_empty();
        let app = label
            .filter(|_| is_chooser)
            .map(|label| Selector { text: Some(format!(r"\Q{label}\E")), ..Selector::default() });
        for selector in app.into_iter().chain([
            once,
            id("com.android.chrome:id/terms_accept"),
            id("com.android.chrome:id/negative_button"),
        ]) {
            // A label is the phone's text, so it is not evaluated.
            let query = crate::select::Query::new(&selector, &mut |text| Ok(text.into()))?;
            if let Ok(at) = aim(&query, None, &*self.watch.ready(None)?) {
                self.touch(&Tap { count: 1, ..Tap::default() }, at)?;
            }
        }
        Ok(())
    }
}

/// Maestro turns degrees into radians twice, so its journeys are about 57 times as fast as their `speed`. Flows are
/// tuned to that.
fn maestro_distance(start: [f64; 2], end: [f64; 2]) -> f64 {
    let twice = |degrees: f64| degrees.to_radians().to_radians();
    let haversine = |axis: usize| (twice(end[axis] - start[axis]) / 2.0).sin().powi(2);
    let chord = haversine(0) + twice(start[0]).cos() * twice(end[0]).cos() * haversine(1);
    EARTH_RADIUS_METRES * 2.0 * chord.sqrt().asin()
}
