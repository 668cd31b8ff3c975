//! The `command` capability: declared argument lists with typed holes, such as `dumpsys meminfo {package}`.

use std::time::Duration;

use async_trait::async_trait;
use tapgate_android::Commands;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::command::Output;
use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, Deed, check_package};
use crate::Effect;
use crate::call::Place;
use crate::devices::Link;
use crate::policy::Fact;
use crate::text::quoted;

/// Commands that change nothing and show no app's content. A declared command is read-only only if it is one of
/// these, word for word.
const READ_ONLY: [&str; 16] = [
    "cat /proc/cpuinfo",
    "cat /proc/loadavg",
    "cat /proc/meminfo",
    "cat /proc/stat",
    "cat /proc/uptime",
    "date",
    "df",
    "dumpsys battery",
    "dumpsys gfxinfo {package}",
    "dumpsys meminfo {package}",
    "dumpsys package {package}",
    "dumpsys thermalservice",
    "pidof {package}",
    "uname -a",
    "wm density",
    "wm size",
];

const MOST_WORDS: usize = 32;
const LONGEST_VALUE: usize = 4000;

/// Room for the longest of the read-only reports.
const LARGEST_OUTPUT: usize = 1 << 20;
/// A command that writes keeps the phone from everyone else.
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub(super) struct Template<'a>(Vec<Word<'a>>);

enum Word<'a> {
    Fixed(&'a str),
    Package,
    Number,
    Text,
}

#[async_trait]
impl tapgate_sandbox::Command for Capabilities {
    async fn run(&mut self, line: String, values: Vec<String>) -> Answer<Output> {
        self.check(Capability::Command, Effect::Read, Place::PENDING)?;
        self.check_declared(Capability::Command, "command", &line)?;
        let filled = Template::parse(&line).and_then(|template| template.fill(&values));
        let (words, packages) = filled.map_err(|problem| self.refuse(format!("{problem}.")))?;
        let effect = if is_read_only(&line) { Effect::Read } else { Effect::Write };
        let link = self.allowed_link(Capability::Command, effect).await?;
        let mut asking = None;
        for &package in &packages {
            self.check_app(Some(package))?;
            let place = Place { device: Fact::Is(&link.known.id), app: Fact::Is(package) };
            asking = asking.or(self.check(Capability::Command, effect, place)?.map(|_| package));
        }
        // A command such as `input` acts on whatever is in front.
        let unnamed = if effect == Effect::Read { About::Phone } else { About::Front };
        let about = asking.or(packages.first().copied()).map_or(unnamed, About::App);
        let hidden = self.hidden(Capability::Command, about).await?;
        if words.iter().any(|word| !packages.contains(word) && hidden.is_named_in(word)) {
            return Err(self.refuse("the command names a blocked app.").into());
        }
        let words: &Vec<String> = &words.into_iter().map(Into::into).collect();
        let run = |link: Link| async move {
            link.service(Commands::new).run(words, LARGEST_OUTPUT, TIME_LIMIT).await
        };
        let output = if effect == Effect::Read {
            self.reading(Capability::Command, about, async |link| run(link.clone()).await).await?
        } else {
            let shown: Vec<String> = words.iter().map(|word| quoted(word)).collect();
            self.focus_is_known = false;
            self.writing(Capability::Command, Deed::new(about, format!("run {}", shown.join(" "))), run)
                .await?
        };
        let text = |bytes: &[u8]| hidden.lines(&String::from_utf8_lossy(bytes));
        Ok(Output { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) })
    }
}

pub(crate) fn is_read_only(line: &str) -> bool {
    READ_ONLY.contains(&line)
}

impl<'a> Template<'a> {
    pub fn parse(line: &'a str) -> Result<Self, String> {
        let word = |word: &'a str| {
            match word {
            "{package}" => Ok(Word::Package),
            "{number}" => Ok(Word::Number),
            "{text}" => Ok(Word::Text),
            _ if word.is_empty() || word.contains(['{', '}', '\n']) => {
                Err("write it as words with single spaces, where a whole word may be {package}, {number} or {text}".to_owned())
            }
            fixed => Ok(Word::Fixed(fixed)),
        }
        };
        let words = line.split(' ').map(word).collect::<Result<Vec<_>, _>>()?;
        match words[..] {
            [Word::Fixed(_), ..] if words.len() <= MOST_WORDS => Ok(Self(words)),
            _ => Err(format!("it has to start with a program's name, and have at most {MOST_WORDS} words")),
        }
    }

    /// The argument list with one value in each hole, and the packages among those values.
    pub fn fill(&self, values: &'a [String]) -> Result<(Vec<&'a str>, Vec<&'a str>), String> {
        let holes = self.0.iter().filter(|word| !matches!(word, Word::Fixed(_))).count();
        if values.len() != holes {
            return Err(format!("it gave {} values for a command with {holes} holes", values.len()));
        }
        let (mut values, mut packages) = (values.iter().map(String::as_str), Vec::new());
        let arguments = self.0.iter().map(|word| {
            let Word::Fixed(fixed) = word else {
                let value = values.next().unwrap_or_default();
                return match word {
                    Word::Package if check_package(value).is_ok() => {
                        packages.push(value);
                        Ok(value)
                    }
                    Word::Number if value.parse::<u64>().is_ok() => Ok(value),
                    // A leading dash would make it an option.
                    Word::Text if !value.starts_with('-') && value.len() <= LONGEST_VALUE => Ok(value),
                    _ => Err("a value does not suit its hole: a {package} is a package's name, a {number} is digits, and a \
                              {text} does not start with `-`"
                        .to_owned()),
                };
            };
            Ok(*fixed)
        });
        Ok((arguments.collect::<Result<_, _>>()?, packages))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, values: &[&str], expected: Option<&[&str]>) {
        let values: Vec<String> = values.iter().map(ToString::to_string).collect();
        let filled = Template::parse(line).and_then(|template| template.fill(&values));
        assert_eq!(filled.ok().map(|(arguments, _)| arguments).as_deref(), expected);
    }

    #[test]
    fn each_hole_takes_one_value_of_its_type() {
        check("dumpsys meminfo {package}", &["a.b"], Some(&["dumpsys", "meminfo", "a.b"]));
        check("log {text} {number}", &["a; b $(c)", "7"], Some(&["log", "a; b $(c)", "7"]));
        check("dumpsys meminfo {package}", &["a.b", "--reset"], None);
        check("dumpsys meminfo {package}", &["--reset"], None);
        check("dumpsys meminfo {package}", &["a.b; reboot"], None);
        check("log {text}", &["-p"], None);
        check("{text} now", &["reboot"], None);
        check("cat /proc/{number}/stat", &["1"], None);
    }
}
