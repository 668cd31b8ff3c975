//! The grammar of a command line: as much of `sh` as adb clients use.

pub type Script = Vec<(Condition, Pipeline)>;
pub type Pipeline = Vec<Command>;
pub type Word = Vec<Part>;

/// When a pipeline runs, given the status before it.
#[derive(Clone, Copy)]
pub enum Condition {
    Always,
    Succeeded,
    Failed,
}

pub struct Command {
    pub body: Body,
    pub redirections: Vec<Redirection>,
}

pub enum Body {
    Words(Vec<Word>),
    Group(Script),
}

pub struct Redirection {
    pub descriptor: usize,
    pub operator: &'static str,
    pub target: Word,
}

pub enum Part {
    Text(String),
    Variable { name: String, quoted: bool },
    Output { script: Script, quoted: bool },
}

pub fn parse(line: &str) -> Result<Script, String> {
    Parser { rest: line }.script("")
}

/// These end a word.
const BREAKS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'];

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    /// Reads up to and including `closer`, or to the end if that is empty.
    fn script(&mut self, closer: &str) -> Result<Script, String> {
        let mut script = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if if closer.is_empty() { self.rest.is_empty() } else { self.token(closer) } {
                return Ok(script);
            }
            let mut next = Some(Condition::Always);
            while let Some(condition) = next {
                script.push((condition, self.pipeline()?));
                let joints = [("&&", Condition::Succeeded), ("||", Condition::Failed)];
                next =
                    joints.into_iter().find(|(joint, _)| self.token(joint)).map(|(_, condition)| condition);
            }
            self.token(";");
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline, String> {
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && self.token("|") {
            commands.push(self.command()?);
        }
        Ok(commands)
    }

    fn command(&mut self) -> Result<Command, String> {
        let mut body =
            if self.token("{ ") { Body::Group(self.script("}")?) } else { Body::Words(Vec::new()) };
        let mut redirections = Vec::new();
        loop {
            if let Some(redirection) = self.redirection()? {
                redirections.push(redirection);
            } else if let (Body::Words(words), Some(word)) = (&mut body, self.word()?) {
                words.push(word);
            } else if matches!(&body, Body::Words(words) if words.is_empty()) {
                return Err(self.unexpected());
            } else {
                return Ok(Command { body, redirections });
            }
        }
    }

    fn redirection(&mut self) -> Result<Option<Redirection>, String> {
        self.skip_blanks();
        let operators = [">&", ">>", ">", "<"];
        let after_number = self.rest.strip_prefix(['0', '1', '2']).unwrap_or(self.rest);
        let Some(operator) = operators.into_iter().find(|operator| after_number.starts_with(operator)) else {
            return Ok(None);
        };
        let descriptor = self.rest[..1].parse().unwrap_or(usize::from(operator != "<"));
        self.rest = &after_number[operator.len()..];
        let target = self.word()?.ok_or_else(|| self.unexpected())?;
        Ok(Some(Redirection { descriptor, operator, target }))
    }

    fn word(&mut self) -> Result<Option<Word>, String> {
        self.skip_blanks();
        let mut word = Vec::new();
        let mut quoted = false;
        while quoted || !(self.rest.is_empty() || self.rest.starts_with(BREAKS)) {
            word.push(match self.next()? {
                '"' => {
                    quoted = !quoted;
                    Part::Text(String::new())
                }
                '\'' if !quoted => Part::Text(self.until('\'')?.to_owned()),
                '\\' if !quoted || self.rest.starts_with(['"', '\\', '$', '`']) => {
                    Part::Text(self.next()?.into())
                }
                '`' => Part::Output { script: parse(self.until('`')?)?, quoted },
                '$' => self.expansion(quoted)?,
                character => Part::Text(character.into()),
            });
        }
        Ok(Some(word).filter(|word| !word.is_empty()))
    }

    /// What follows a `$`.
    fn expansion(&mut self, quoted: bool) -> Result<Part, String> {
        if let Some(rest) = self.rest.strip_prefix('(') {
            self.rest = rest;
            return Ok(Part::Output { script: self.script(")")?, quoted });
        }
        let name = if let Some(rest) = self.rest.strip_prefix('{') {
            self.rest = rest;
            self.until('}')?
        } else {
            let length = if self.rest.starts_with(['?', '$']) { 1 } else { name_length(self.rest) };
            let (name, rest) = self.rest.split_at(length);
            self.rest = rest;
            name
        };
        Ok(if name.is_empty() {
            Part::Text("$".into())
        } else {
            Part::Variable { name: name.into(), quoted }
        })
    }

    fn token(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
    }

    fn next(&mut self) -> Result<char, String> {
        let character = self.rest.chars().next().ok_or("no closing quote")?;
        self.rest = &self.rest[character.len_utf8()..];
        Ok(character)
    }

    fn until(&mut self, end: char) -> Result<&str, String> {
        let (inside, rest) = self.rest.split_once(end).ok_or("no closing quote")?;
        self.rest = rest;
        Ok(inside)
    }

    fn unexpected(&self) -> String {
        let found = self.rest.chars().next().map_or("EOF".into(), |character| format!("'{character}'"));
        format!("syntax error: unexpected {found}")
    }
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_').unwrap_or(text.len())
}
