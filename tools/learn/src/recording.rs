//! From the session's last actions to a routine.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::counted;
use tapgate_host_api::{Error, Phone, Reply, Result, naming, tool};

use crate::blocked::touch_blocked_app;
use crate::live::Live;
use crate::observer::{Done, Trail};
use crate::parameters::{Parameters, take_parameters};
use crate::routine::{KEYS, Routine, Step};
use crate::travel::Device;

#[derive(Deserialize, JsonSchema)]
struct SaveRoutine {
    name: String,
    /// How many actions (default: all of this session, up to 50); waits and assertions come along
    #[schemars(range(min = 1))]
    last: Option<u32>,
    #[schemars(extend("writeOnly" = true))]
    parameters: Option<Parameters>,
}

/// Save this session's last actions as a routine for run_routine.
#[tool(write, uses(state, info), unlisted, keywords = "macro, script, record, steps, automate")]
fn save_routine(phone: &Phone, SaveRoutine { name, last, parameters }: SaveRoutine) -> Result<Reply> {
    let actions = Trail::load()?.actions;
    let starts: Vec<usize> = (0..actions.len()).filter(|index| !actions[*index].is_check).collect();
    let start = last.map_or(Some(&0), |last| starts.get(starts.len().checked_sub(last as usize)?));
    let Some(actions) = start.map(|start| &actions[*start..]).filter(|actions| !actions.is_empty()) else {
        return Err(Error::invalid(format!(
            "Only {} actions of this session are known. Do the steps first, or lower `last`. None is recorded \
             after `tapgate pack observe learn off`.",
            starts.len()
        )));
    };
    let mut live = Live::new(phone);
    let mut steps = steps(actions, &mut live)?;
    if touch_blocked_app(&steps, live.apps()?) {
        return Err(Error::failed(
            "Some of these actions were in an app that is blocked or gone. Lower `last`.",
        ));
    }
    let parameters = take_parameters(&mut steps, parameters)?;
    let warning = if parameters.is_empty() {
        ""
    } else {
        "\nTyped text is not kept: run_routine needs a value for each name in {braces}. A label shown without \
         them is tapped whatever the arguments."
    };
    let routine = Routine { name: name.trim().into(), parameters, steps };
    routine.check()?;
    let key = Routine::key(&name);
    let replaced = state::get::<Routine>(Scope::Device, &key)?;
    let verb = if replaced.is_some() { "Replaced" } else { "Saved" };
    state::set(Scope::Device, &key, &routine)?;
    crate::offer::refresh(
        replaced.iter().chain([&routine]).flat_map(Routine::apps).collect::<BTreeSet<_>>(),
    )?;
    let lost = match actions.iter().filter(|done| done.step.is_none()).count() {
        0 => String::new(),
        count => format!(
            "\nLeft out: {} whose target has no label or id of its own, or holds a secret.",
            counted(count, "check")
        ),
    };
    let lines = routine.steps.iter().map(|step| format!("\n{} {}", step.tool, json!(step.arguments)));
    Ok(Reply::text(format!("{verb} the routine {routine}:{}{warning}{lost}", lines.collect::<String>())))
}

fn steps(actions: &[Done], device: &mut Live) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    let count = |actions: &[Done]| actions.iter().filter(|done| !done.is_check).count();
    for (index, done) in actions.iter().enumerate() {
        if done.is_check {
            steps.extend(done.step.clone());
            continue;
        }
        let mut step = done.step.clone().ok_or_else(|| {
            Error::failed(format!(
                "Action {} of these {} cannot be repeated: it entered a character key by key, or touched something with no label or \
                 id of its own, or a screen that had not been read. Set `last` to {} or less.",
                count(&actions[..=index]),
                count(actions),
                count(&actions[index + 1..])
            ))
        })?;
        // A run of keys is one text, whose length is not kept either.
        if step.text(KEYS).is_some()
            && steps.last().is_some_and(|last| {
                last.text(KEYS).is_some()
                    && (&last.in_app, &last.on_screen) == (&step.in_app, &step.on_screen)
            })
        {
            continue;
        }
        // A name may come to fit another app.
        if let Some(name) = step.text("app").filter(|name| !name.contains('.'))
            && let Ok(package) = naming::choose(device.apps()?, name)
        {
            step.arguments.insert("app".into(), package.into());
        }
        // An icon is elsewhere on another phone's launcher, or on another day.
        if let (true, Some(from), Some((to, _))) = (done.only_tapped, &step.in_app, &done.led_to)
            && from != to
            && !device.can_launch(from)?
            && device.can_launch(to)?
        {
            step = Step::new("launch_app", json!({"app": to}));
        }
        // Replay scrolls to a target by itself, as far as that phone needs.
        if ["label", "id"].iter().any(|name| step.text(name).is_some()) && !step.only_scrolls() {
            while let Some(scroll) = steps.pop_if(|last| {
                last.only_scrolls() && last.in_app.iter().all(|app| Some(app) == step.in_app.as_ref())
            }) {
                step.on_screen = scroll.on_screen.or(step.on_screen);
            }
        }
        steps.push(step);
    }
    // Each step checks where the one before led, which leaves the last one's end unchecked.
    if let Some(Done { step: Some(last), led_to: Some((app, Some(title))), .. }) = actions.last()
        && last.tool == "tap"
        && last.on_screen.as_ref() != Some(title)
    {
        steps.push(Step {
            in_app: Some(app.clone()),
            on_screen: Some(title.clone()),
            ..Step::new("screen", json!({}))
        });
    }
    Ok(steps)
}
