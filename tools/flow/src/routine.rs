//! A routine's file as a test. The `learn` pack knows what one of its steps means.

use serde_json::{Map, Value, json};
use tapgate_flows::journal::names_a_secret;
use tapgate_flows::{Variables, routine_app};
use tapgate_host_api::{naming, tools};

use crate::evidence::Heading;
use crate::failure::{Failure, Result};
use crate::runner::{Done, Runner};

impl Runner<'_> {
    pub fn run_routine(&mut self, path: &str, routine: &Value, env: &Variables) -> Result<()> {
        let steps = routine["step"].as_array().map_or(&[][..], Vec::as_slice);
        let values: Map<String, Value> =
            env.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        env.iter()
            .filter(|(name, _)| names_a_secret(name))
            .for_each(|(_, value)| self.evidence.keep_secret(value));
        let app = match routine_app(routine) {
            // It may be about to be installed.
            Some(name) => Some(naming::package_of(name).unwrap_or(name.into())),
            None => self.watch.look()?.app().map(String::from),
        };
        app.map_or(Ok(()), |app| self.begin(app))?;
        let outcome = steps.iter().enumerate().try_for_each(|(index, step)| {
            let words = ["tool", "label", "id", "app"].into_iter().filter_map(|key| step[key].as_str());
            let (title, line) =
                (Vec::from_iter(words).join(" "), step["line"].as_u64().unwrap_or(0) as usize);
            self.step(Heading { title, path: path.into(), line, holds_steps: false }, false, |runner| {
                let taken = tools::call(
                    "learn/take_step",
                    &json!({"json": json!([routine, values, index]).to_string()}),
                );
                runner.watch.disturb();
                // The screen that follows the message is in the step's evidence.
                taken.map_err(|error| {
                    Failure::unmet(error.message.split("\nThe screen now:").next().unwrap_or_default())
                })?;
                if step["tool"] == "type_text" {
                    runner.keep_typed_secrets(step, env);
                }
                runner.check_crash().map(|()| Done::Passed)
            })
        });
        self.end(outcome)
    }

    /// What was typed and does not show has gone into a password field.
    fn keep_typed_secrets(&mut self, step: &Value, env: &Variables) {
        let Some(text) = step["text"].as_str() else { return };
        let screen = self.watch.look().ok();
        let typed = env
            .iter()
            .filter(|(name, _)| text.contains(&format!("{{{name}}}")))
            .map(|(_, value)| value.as_str());
        for typed in typed.chain((!text.contains('{')).then_some(text)) {
            if !screen.iter().flat_map(|screen| screen.nodes()).any(|node| node.text.contains(typed)) {
                self.evidence.keep_secret(typed);
            }
        }
    }
}
