//! Declared argument lists with typed holes, such as `dumpsys meminfo {package}`.

use tapgate_home::{Result, check_package};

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

pub struct Template<'a>(Vec<Word<'a>>);

/// A template with its holes filled.
pub struct CommandLine<'a> {
    words: Vec<&'a str>,
    pub packages: Vec<&'a str>,
    is_read_only: bool,
}

/// The only kind of command that a [`Reader`](crate::Reader) runs.
pub struct ReadOnly<'a>(pub(crate) &'a CommandLine<'a>);

enum Word<'a> {
    Fixed(&'a str),
    Package,
    Number,
    Text,
}

pub fn is_read_only_command(line: &str) -> bool {
    READ_ONLY.contains(&line)
}

impl<'a> CommandLine<'a> {
    pub fn new(line: &'a str, values: &'a [String]) -> Result<Self, String> {
        let (words, packages) = Template::parse(line)?.fill(values)?;
        Ok(Self { words, packages, is_read_only: is_read_only_command(line) })
    }

    pub fn words(&self) -> &[&'a str] {
        &self.words
    }

    pub fn read_only(&self) -> Option<ReadOnly<'_>> {
        self.is_read_only.then_some(ReadOnly(self))
    }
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
    fn fill(&self, values: &'a [String]) -> Result<(Vec<&'a str>, Vec<&'a str>), String> {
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
