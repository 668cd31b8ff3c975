//! The `command` capability.

use async_trait::async_trait;
use tapgate_actions::{Action, shown};
use tapgate_devices::CommandLine;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::command::Output;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::Effect;
use crate::call::Place;
use crate::gate::{About, Intent};

#[async_trait]
impl tapgate_sandbox::Command for Capabilities {
    async fn run(&mut self, line: String, values: Vec<String>) -> HostResult<Output> {
        self.gate.check(Capability::Command, Effect::Read, Place::PENDING)?;
        self.check_declared(Capability::Command, "command", &line)?;
        let command =
            CommandLine::new(&line, &values).map_err(|problem| self.gate.refuse(format!("{problem}.")))?;
        // A command such as `input` acts on whatever is in front.
        let (effect, unnamed) = match command.read_only() {
            Some(_) => (Effect::Read, About::Phone),
            None => (Effect::Write, About::Front),
        };
        let app = self.gate.choose_app(Capability::Command, effect, &command.packages, None).await?;
        let about = app.map_or(unnamed, About::App);
        let hidden = self.gate.hidden(Capability::Command, about).await?;
        if command.words().iter().any(|word| !command.packages.contains(word) && hidden.is_named_in(word)) {
            return Err(self.gate.refuse("the command names a blocked app.").into());
        }
        let output = if let Some(command) = command.read_only() {
            self.gate.reader(Capability::Command, about).await?.run_read_only(command).await?
        } else {
            let words: Vec<String> = command.words().iter().map(|word| shown(word)).collect();
            self.gate.focus_is_known = false;
            let mut intent = Intent::new(about, format!("run {}", words.join(" ")));
            let is_input =
                |word: &&str| ["input", "monkey", "sendevent"].iter().any(|name| word.ends_with(name));
            if command.words().iter().take(2).any(is_input) {
                intent.like = Action::TOOLS.into();
            }
            self.gate.writer(Capability::Command, &intent).await?.run(&command).await?
        };
        let text = |bytes: &[u8]| hidden.lines(&String::from_utf8_lossy(bytes));
        Ok(Output { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) })
    }
}
