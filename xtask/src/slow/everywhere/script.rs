//! The language of the cases. Each line is one of:
//!
//! - `STEP ; … ; STEP  # LABEL`: a case. Every round runs all of its steps, and times the last.
//! - `once STEP`
//! - `fill COUNT STEP`: runs it that many times, or ten times as many in the larger home.
//! - `skip tapgate WORDS  # REASON`
//!
//! A step is `TOOL [JSON]`, `tapgate WORDS [< FILE]`, or one of the stage directions in `World::direct`. In it,
//!
//! - `$(COUNT,TEXT)` is `TEXT` that many times, or ten times as many, with `$i` counting from 1. The character
//!   after `COUNT` goes between them;
//! - `$scale` is 1, or 10;
//! - `$n` is a number that is new in each round;
//! - `$id` is the latest job, request or library item that an untimed step gave.

use anyhow::{Context, Result};

pub enum Line {
    /// With no count, it runs once in either home.
    Prepare {
        count: Option<usize>,
        step: &'static str,
    },
    Time(Case),
    Skip(&'static str),
}

pub struct Case {
    pub before: Vec<&'static str>,
    pub timed: &'static str,
    label: Option<&'static str>,
}

pub fn parse(script: &'static str) -> Result<Vec<Line>> {
    let lines = script.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| Line::parse(line).with_context(|| format!("cannot read the case {line}"))).collect()
}

/// The step with each `$(COUNT,TEXT)` written out.
pub fn expand(step: &str, scale: usize) -> Option<String> {
    let Some((before, rest)) = step.split_once("$(") else { return Some(step.into()) };
    let (repeat, after) = rest.split_once(')')?;
    let (count, rest) = repeat.split_at(repeat.find(|character: char| !character.is_ascii_digit())?);
    let (separator, text) = rest.split_at_checked(1)?;
    let copies =
        (1..=count.parse::<usize>().ok()? * scale).map(|place| text.replace("$i", &place.to_string()));
    Some([before, &copies.collect::<Vec<_>>().join(separator), &expand(after, scale)?].concat())
}

/// The first word, and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

impl Line {
    /// The tool or the command that this accounts for.
    pub fn subject(&self) -> Option<String> {
        match self {
            Self::Prepare { .. } => None,
            Self::Time(case) => Some(case.subject()),
            Self::Skip(command) => Some((*command).into()),
        }
    }

    fn parse(line: &'static str) -> Option<Self> {
        let (line, label) = line.split_once("  # ").map_or((line, None), |(line, label)| (line, Some(label)));
        Some(match split_word(line) {
            ("once", step) => Self::Prepare { count: None, step },
            ("fill", rest) => {
                let (count, step) = split_word(rest);
                Self::Prepare { count: Some(count.parse().ok()?), step }
            }
            ("skip", command) => Self::Skip(command),
            _ => {
                let mut before: Vec<_> = line.split(" ; ").collect();
                Self::Time(Case { timed: before.pop()?, before, label })
            }
        })
    }
}

impl Case {
    pub fn is_command(&self) -> bool {
        split_word(self.timed).0 == "tapgate"
    }

    pub fn name(&self) -> String {
        self.label.map_or_else(|| self.subject(), |label| format!("{}: {label}", self.subject()))
    }

    fn subject(&self) -> String {
        let is_plain = |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['$', '.', '/']);
        self.timed.split(' ').take_while(is_plain).take(3).collect::<Vec<_>>().join(" ")
    }
}
