//! A home of some size, in which steps are run.

use std::fs::{self, File};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tapgate_virtual_phone::{VirtualPhone, VirtualServer};

use super::script::{Case, expand, split_word};
use crate::slow::harness::{Client, Home, Protocol, stdout_of};
use crate::slow::{CHILD, learning, packs};

const ITEM_LINK: &str = "tapgate://items/";

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Stdio,
    Http,
    Command,
}

pub struct World {
    stdio: Client,
    http: Client,
    home: Home,
    stage: Option<(VirtualServer, VirtualPhone)>,
    scale: usize,
    round: usize,
    latest_id: String,
    /// A `tapgate call` that waits for the owner.
    asking: Option<Child>,
}

impl Way {
    pub const ALL: [Self; 3] = [Self::Stdio, Self::Http, Self::Command];
}

impl World {
    pub fn on_virtual_phone(scale: usize) -> Result<Self> {
        Self::new(Home::on_virtual_phone()?, None, scale)
    }

    /// With a virtual phone in this process, which can be made to show and log anything.
    pub fn on_staged_phone(scale: usize) -> Result<Self> {
        let server = VirtualServer::start()?;
        let phone = server.attach("staged");
        Self::new(Home::on_server(server.address())?, Some((server, phone)), scale)
    }

    pub fn prepare(&mut self, count: Option<usize>, step: &str) -> Result<()> {
        (0..count.map_or(1, |count| count * self.scale)).try_for_each(|_| {
            self.round += 1;
            step.split(" ; ").try_for_each(|step| self.run_untimed(step, Way::Stdio))
        })
    }

    /// One round of a case.
    pub fn time(&mut self, case: &Case, way: Way) -> Result<Duration> {
        self.round += 1;
        case.before.iter().try_for_each(|step| self.run_untimed(step, way))?;
        let step = self.fill_in(case.timed)?;
        let (verb, rest) = split_word(&step);
        let took = match self.client(way) {
            Some(client) => client.time(verb, &arguments(rest)?)?,
            None => self.run_command(verb, rest)?.1,
        };
        self.asking.take().map(|mut call| call.wait()).transpose()?;
        Ok(took)
    }

    fn new(mut home: Home, stage: Option<(VirtualServer, VirtualPhone)>, scale: usize) -> Result<Self> {
        let http = Client::over_http(&home.serve_http()?, Protocol::WithSessions)?;
        let stdio = home.client(&[])?;
        Ok(Self { stdio, http, home, stage, scale, round: 0, latest_id: String::new(), asking: None })
    }

    fn run_untimed(&mut self, step: &str, way: Way) -> Result<()> {
        let step = self.fill_in(step)?;
        let (verb, rest) = split_word(&step);
        if let Some(direction) = verb.strip_prefix('!') {
            return self.direct(direction, rest);
        }
        let (job, said) = match self.client(way).filter(|_| verb != "tapgate") {
            Some(client) => {
                client.warm_up(verb, &arguments(rest)?).map(|answer| (answer.job(), answer.text()))?
            }
            None => (None, self.run_command(verb, rest)?.0),
        };
        let item = said
            .split_once(ITEM_LINK)
            .and_then(|(_, id)| id.split(|letter: char| !letter.is_alphanumeric()).next());
        if let Some(id) = job.as_deref().or(item) {
            self.latest_id = id.into();
        }
        Ok(())
    }

    /// A step that sets the stage. Paths start where the tools' do.
    fn direct(&mut self, direction: &str, words: &str) -> Result<()> {
        let (first, rest) = split_word(words);
        let write = |path: &str, content: &[u8]| {
            let path = self.home.exports().join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            Ok(fs::write(path, content)?)
        };
        match direction {
            "write" => return write(first, rest.replace("\\n", "\n").as_bytes()),
            "map" => {
                return write(first, learning::known_screens(rest.parse::<usize>()? * self.scale).as_bytes());
            }
            "pack" => return write(&format!("{first}.wasm"), &packs::idle_pack(first, rest)?),
            "servers" => {
                let server = json!({"command": std::env::current_exe()?, "args": [CHILD, "upstream"]});
                let servers: Value = words.split(' ').map(|name| (name, server.clone())).collect();
                return write("../mcp.json", json!({"mcpServers": servers}).to_string().as_bytes());
            }
            "ask" => return self.raise_request(first, rest),
            _ => {}
        }
        let (server, phone) = self.stage.as_ref().context("this needs the staged phone")?;
        match direction {
            "show" => phone.show_dump(&fs::read(self.home.exports().join(first))?)?,
            "log" => phone.log(first, 'I', "Bench", rest),
            "notify" => phone.notify(first, "Message", rest),
            "put" => phone.put_file(first, rest.as_bytes()),
            "offer" => drop(server.offer(first, rest)),
            "detach" => server.detach(first),
            _ => bail!("!{direction} is not a stage direction"),
        }
        Ok(())
    }

    fn raise_request(&mut self, tool: &str, arguments: &str) -> Result<()> {
        let mut call = self.home.command(&["call", tool, arguments]);
        let call = self
            .asking
            .insert(call.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        loop {
            if let Some(id) = self.home.json("requests")?[0]["id"].as_str() {
                self.latest_id = id.into();
                return Ok(());
            }
            ensure!(call.try_wait()?.is_none(), "{tool} did not ask the owner");
        }
    }

    /// `tapgate WORDS`, or a tool through `tapgate call`: what it printed, and how long it took.
    fn run_command(&self, verb: &str, rest: &str) -> Result<(String, Duration)> {
        let mut command = self.home.command(&[]);
        if verb != "tapgate" {
            command.args(["call", verb, &arguments(rest)?.to_string()]);
        } else if let Some((words, input)) = rest.split_once(" < ") {
            command.args(words.split(' ')).stdin(File::open(self.home.exports().join(input))?);
        } else {
            command.args(rest.split(' '));
        }
        let began = Instant::now();
        Ok((stdout_of(&mut command)?, began.elapsed()))
    }

    fn client(&mut self, way: Way) -> Option<&mut Client> {
        match way {
            Way::Stdio => Some(&mut self.stdio),
            Way::Http => Some(&mut self.http),
            Way::Command => None,
        }
    }

    fn fill_in(&self, step: &str) -> Result<String> {
        let step = expand(step, self.scale).context("a `$(` is not of the form `$(COUNT,TEXT)`")?;
        let step = step.replace("$scale", &self.scale.to_string());
        Ok(step.replace("$n", &self.round.to_string()).replace("$id", &self.latest_id))
    }
}

fn arguments(json: &str) -> Result<Value> {
    Ok(if json.is_empty() { json!({}) } else { serde_json::from_str(json)? })
}
