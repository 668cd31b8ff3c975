//! From the session's last actions to a routine.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Error, Phone, Reply, Result, tool};

use crate::live::Live;
use crate::observer::{Done, HIDDEN, Trail};
use crate::routine::{Routine, Step, texts_in};
use crate::travel::Device;

/// The host cuts a longer text before an observer is told of it.
const LONGEST_WHOLE_TEXT: usize = 300;

#[derive(Deserialize, JsonSchema)]
struct SaveRoutine {
    name: String,
    /// How many actions (default: all of this session, up to 50); looks and waits don't count
    #[schemars(range(min = 1))]
    last: Option<u32>,
    #[schemars(extend("writeOnly" = true))]
    parameters: Option<Parameters>,
}

/// Each parameter's name with the text that was typed, as {"city": "Oslo"}; or names, in typing order
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Parameters {
    ByValue(BTreeMap<String, String>),
    InOrder(Vec<String>),
}

/// Save this session's last actions as a routine for run_routine.
#[tool(write, uses(state, info), unlisted, keywords = "macro, script, record, steps, automate")]
fn save_routine(phone: &Phone, SaveRoutine { name, last, parameters }: SaveRoutine) -> Result<Reply> {
    let actions = Trail::load()?.actions;
    let count = last.map_or(actions.len(), |last| last as usize);
    if actions.is_empty() || count > actions.len() {
        return Err(Error::invalid(format!(
            "Only {} actions of this session are known. Do the steps first, or lower `last`. None is recorded \
             after `tapgate pack observe learn off`.",
            actions.len()
        )));
    }
    let mut steps = steps(&actions[actions.len() - count..], &mut Live::new(phone))?;
    let parameters = take_parameters(&mut steps, parameters)?;
    let warning = if parameters.is_empty() {
        ""
    } else {
        "\nA label shown without {braces} is tapped whatever the arguments."
    };
    let routine = Routine { name: name.trim().into(), parameters, steps };
    routine.check()?;
    let key = Routine::key(&name);
    let verb = if state::get::<Routine>(Scope::Device, &key)?.is_some() { "Replaced" } else { "Saved" };
    state::set(Scope::Device, &key, &routine)?;
    let lines = routine.steps.iter().map(|step| format!("\n{} {}", step.tool, json!(step.arguments)));
    Ok(Reply::text(format!("{verb} the routine {routine}:{}{warning}", lines.collect::<String>())))
}

fn steps(actions: &[Done], device: &mut impl Device) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    for (index, done) in actions.iter().enumerate() {
        let mut step = done.step.clone().ok_or_else(|| {
            Error::failed(format!(
                "Action {} of these {} cannot be repeated: it entered a PIN, or touched something with no label or \
                 id of its own, or a screen that had not been read. Set `last` to {} or less.",
                index + 1,
                actions.len(),
                actions.len() - index - 1
            ))
        })?;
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

/// Puts `{name}` in place of each chosen value, and of each text that is not known, such as a password.
fn take_parameters(steps: &mut [Step], chosen: Option<Parameters>) -> Result<Vec<String>> {
    let typed: Vec<String> = steps.iter().filter_map(|step| step.text("text")).map(Into::into).collect();
    let chosen: Vec<(String, String)> = match chosen {
        Some(Parameters::InOrder(names)) if names.len() > typed.len() => {
            return Err(Error::invalid(format!(
                "`parameters` has more names than the {} typed texts.",
                typed.len()
            )));
        }
        Some(Parameters::InOrder(names)) => names.into_iter().zip(typed).collect(),
        Some(Parameters::ByValue(values)) => values.into_iter().collect(),
        None => Vec::new(),
    };
    let is_unknown = |text: &str| text.contains(HIDDEN) || text.chars().count() > LONGEST_WHOLE_TEXT;
    let was_given = |value: &str| {
        let mut texts = steps.iter().flat_map(|step| step.text("text").or(step.text("url")));
        !value.is_empty() && texts.any(|text| !is_unknown(text) && text.contains(value))
    };
    let (mut known, unplaced): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(_, value)| was_given(value));
    known.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let mut names: Vec<String> = known.iter().map(|(name, _)| name.clone()).collect();
    let mut unplaced = unplaced.into_iter().map(|(name, _)| name);
    for step in steps {
        if let Some(title) = &mut step.on_screen {
            *title = title.replace('{', "{{");
        }
        for (argument, value) in &mut step.arguments {
            let Some(text) = value.as_str() else {
                texts_in(value).into_iter().for_each(|text| *text = text.replace('{', "{{"));
                continue;
            };
            let whole = known.iter().find(|(_, value)| folded(value) == folded(text));
            *value = match (argument.as_str(), whole) {
                _ if is_unknown(text) => {
                    let mut spare = std::iter::once(argument.clone())
                        .chain((2..).map(|number| format!("{argument}{number}")));
                    let name = unplaced
                        .next()
                        .or_else(|| spare.find(|name| !names.contains(name)))
                        .unwrap_or_default();
                    names.push(name.clone());
                    format!("{{{name}}}")
                }
                ("text" | "url", _) => with_parameters(text, &known),
                ("label" | "near", Some((name, _))) => format!("{{{name}}}"),
                _ => text.replace('{', "{{"),
            }
            .into();
        }
    }
    match unplaced.next() {
        Some(name) => Err(Error::invalid(format!(
            "The value of the parameter {} was not typed in these actions. Give the text as it was typed, or raise `last`.",
            quoted(&name)
        ))),
        None => Ok(names),
    }
}

fn with_parameters(text: &str, parameters: &[(String, String)]) -> String {
    let Some(((name, value), others)) = parameters.split_first() else { return text.replace('{', "{{") };
    let parts: Vec<String> = text.split(value.as_str()).map(|part| with_parameters(part, others)).collect();
    parts.join(&format!("{{{name}}}"))
}
