//! The grammar of a command line: as much of `sh` as the drivers use. Other syntax is an error and never
//! plain text, so that a driver that forgets to quote is found out.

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

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
    pub case: Option<Case>,
}

/// `case $(subject) in *part*|*part*) body;; esac`
pub struct Case {
    pub subject: Pipeline,
    pub parts: Vec<String>,
    pub body: Pipeline,
}

pub struct Redirection {
    pub descriptor: usize,
    pub operator: &'static str,
    pub target: Word,
}

pub enum Part {
    Text(String),
    Variable(String),
    /// An unquoted `*`.
    Wildcard,
}

pub fn parse(line: &str) -> Result<Script, String> {
    Parser { rest: line }.script()
}

/// These end a word.
const BREAKS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'];

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn script(&mut self) -> Result<Script, String> {
        let mut script = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() {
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
        let mut command = Command::default();
        if self.token("case $(") {
            return Ok(Command { case: Some(self.case()?), ..command });
        }
        loop {
            if let Some(redirection) = self.redirection()? {
                command.redirections.push(redirection);
            } else if let Some(word) = self.word()? {
                command.words.push(word);
            } else {
                return if command.words.is_empty() { Err(self.unexpected()) } else { Ok(command) };
            }
        }
    }

    fn case(&mut self) -> Result<Case, String> {
        let subject = self.pipeline()?;
        self.token(") in ").then_some(()).ok_or_else(|| self.unexpected())?;
        let parts = self.until(')')?.split('|').map(|part| part.trim_matches('*').to_owned()).collect();
        let body = self.pipeline()?;
        self.token(";; esac").then_some(Case { subject, parts, body }).ok_or_else(|| self.unexpected())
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
                '$' if name_length(self.rest) > 0 => {
                    let (name, rest) = self.rest.split_at(name_length(self.rest));
                    self.rest = rest;
                    Part::Variable(name.to_owned())
                }
                special @ ('`' | '$') if special == '`' || self.rest.starts_with(['(', '{']) => {
                    return Err("substitution is not supported".into());
                }
                '*' if !quoted => Part::Wildcard,
                character => Part::Text(character.into()),
            });
        }
        Ok(Some(word).filter(|word| !word.is_empty()))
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
