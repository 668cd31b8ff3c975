//! Taking typed values from YAML, with the leniency of Maestro's reader and no more.

use std::cell::RefCell;

use tapgate_shared::text::{closest, quoted};

use crate::yaml::{Key, Kind, Node, Result, Value, mistake};

/// A map's entries. It remembers which keys were asked for, so that any other can be refused.
pub struct Fields<'a> {
    pub line: usize,
    owner: &'a str,
    entries: &'a [(Key, Node)],
    /// The key for which a bare value stands, as `appId` does in `launchApp: com.example`.
    bare: Option<(&'static str, &'a Node)>,
    known: RefCell<Vec<&'static str>>,
}

impl<'a> Fields<'a> {
    pub fn of(owner: &'a str, node: &'a Node) -> Result<Self> {
        match &node.value {
            Value::Map(entries) => Ok(Self { entries, ..Self::none(owner, node.line) }),
            _ => mistake(
                node.line,
                format!("`{owner}` takes keys with values. Put them on indented lines below it."),
            ),
        }
    }

    pub fn none(owner: &'a str, line: usize) -> Self {
        Self { line, owner, entries: &[], bare: None, known: RefCell::default() }
    }

    pub fn bare(owner: &'a str, key: &'static str, node: &'a Node) -> Self {
        Self { bare: Some((key, node)), ..Self::none(owner, node.line) }
    }

    pub fn is_bare(&self) -> bool {
        self.bare.is_some()
    }

    /// Also if it has no value.
    pub fn entry(&self, key: &'static str) -> Option<&'a Node> {
        self.known.borrow_mut().push(key);
        let bare = self.bare.filter(|(bare, _)| *bare == key).map(|(_, node)| node);
        bare.or(self.entries.iter().rfind(|(written, _)| written.name == key).map(|(_, node)| node))
    }

    pub fn get<T>(&self, key: &'static str, take: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.entry(key).filter(|node| !matches!(node.value, Value::Null)).map(take).transpose()
    }

    pub fn need<T>(&self, key: &'static str, take: impl FnOnce(&'a Node) -> Result<T>) -> Result<T> {
        let missing = || mistake(self.line, format!("`{}` needs `{key}`. Add it, with a value.", self.owner));
        self.get(key, take)?.map_or_else(missing, Ok)
    }

    /// For a key that may be left out, and not left empty.
    pub fn or<T>(
        &self,
        key: &'static str,
        default: T,
        take: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<T> {
        if self.entry(key).is_some() { self.need(key, take) } else { Ok(default) }
    }

    pub fn flag(&self, key: &'static str) -> Result<bool> {
        Ok(self.get(key, Node::boolean)?.unwrap_or(false))
    }

    /// Refuses a key that nobody has asked for.
    pub fn finish(&self) -> Result<()> {
        let known = self.known.borrow();
        let Some((key, _)) = self.entries.iter().find(|(key, _)| !known.contains(&key.name.as_str())) else {
            return Ok(());
        };
        let advice = suggestion(&key.name, known.iter().copied());
        mistake(key.line, format!("`{}` has no key {}. {advice}", self.owner, quoted(&key.name)))
    }
}

pub fn suggestion<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> String {
    match closest(written, names.map(|name| (name, name)), 1).first() {
        Some(name) => format!("Is `{name}` meant?"),
        None => "Remove it, or check its indent.".into(),
    }
}

impl Node {
    /// Any scalar, as it was written.
    pub fn text(&self) -> Result<String> {
        match &self.value {
            Value::Scalar(text, _) => Ok(text.clone()),
            Value::Null => mistake(self.line, "A value is missing here. Write \"\" for an empty one."),
            _ => mistake(
                self.line,
                "One value belongs here, and no list or keys. Put text with a colon in quotes.",
            ),
        }
    }

    /// Any scalar, as Java prints its value: `1.50` is `1.5`.
    pub fn printed(&self) -> Result<String> {
        Ok(match self.value {
            Value::Scalar(_, Kind::Boolean(boolean)) => boolean.to_string(),
            Value::Scalar(_, Kind::Whole(whole)) => whole.to_string(),
            Value::Scalar(_, Kind::Real(real)) if real == 0.0 || (1e-3..1e7).contains(&real.abs()) => {
                format!("{real:?}")
            }
            Value::Scalar(_, Kind::Real(real)) => match format!("{real:E}") {
                short if !short.contains('.') => short.replace('E', ".0E"),
                printed => printed,
            },
            _ => self.text()?,
        })
    }

    /// Only a scalar that is no number, and not true or false.
    pub fn string(&self) -> Result<String> {
        match &self.value {
            Value::Scalar(text, kind) if *kind != Kind::Text => {
                mistake(self.line, format!("{text} has to be text here. Put it in quotes."))
            }
            _ => self.text(),
        }
    }

    pub fn boolean(&self) -> Result<bool> {
        match &self.value {
            Value::Scalar(_, Kind::Boolean(boolean)) => Ok(*boolean),
            Value::Scalar(_, Kind::Whole(whole)) => Ok(*whole != 0),
            Value::Scalar(text, _) if ["true", "True", "TRUE"].contains(&text.trim()) => Ok(true),
            Value::Scalar(text, _) if ["false", "False", "FALSE", ""].contains(&text.trim()) => Ok(false),
            _ => mistake(self.line, "This has to be true or false, and cannot come from a variable."),
        }
    }

    pub fn whole(&self) -> Result<i32> {
        let whole = match &self.value {
            Value::Scalar(_, Kind::Whole(whole)) => i32::try_from(*whole).ok(),
            Value::Scalar(_, Kind::Real(real)) => Some(*real as i32),
            Value::Scalar(text, _) => text.trim().parse().ok(),
            _ => None,
        };
        whole.map_or_else(
            || mistake(self.line, "This has to be a whole number, and cannot come from a variable."),
            Ok,
        )
    }

    pub fn real(&self) -> Result<f64> {
        self.printed()?.trim().parse().or_else(|_| mistake(self.line, "This has to be a number."))
    }

    pub fn list<T>(&self, take: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        match &self.value {
            Value::List(nodes) => nodes.iter().map(take).collect(),
            _ => mistake(self.line, "A list belongs here. Begin each of its lines with a dash."),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list(Node::text)
    }

    /// Of a key that comes twice, the last value counts.
    pub fn pairs<T>(&self, take: impl Fn(&Node) -> Result<T>) -> Result<Vec<(String, T)>> {
        let Value::Map(entries) = &self.value else {
            return mistake(self.line, "Names with values belong here, as in `NAME: value`, with no dashes.");
        };
        entries.iter().map(|(key, node)| Ok((key.name.clone(), take(node)?))).collect()
    }

    pub fn variables(&self) -> Result<Vec<(String, String)>> {
        self.pairs(Node::text)
    }

    /// One of these words, whatever its case.
    pub fn word<T: Copy>(&self, words: &[(&str, T)]) -> Result<T> {
        self.word_by(words, str::eq_ignore_ascii_case)
    }

    /// One of these words, as it stands or in lower case.
    pub fn exact_word<T: Copy>(&self, words: &[(&str, T)]) -> Result<T> {
        self.word_by(words, |word, written| word == written || word.to_lowercase() == written)
    }

    fn word_by<T: Copy>(&self, words: &[(&str, T)], is_same: fn(&str, &str) -> bool) -> Result<T> {
        let written = self.text()?;
        let found = words.iter().find(|(word, _)| is_same(word, written.trim()));
        let choices = || Vec::from_iter(words.iter().map(|(word, _)| *word)).join(", ");
        found.map_or_else(
            || mistake(self.line, format!("{} is not one of {}.", quoted(&written), choices())),
            |(_, value)| Ok(*value),
        )
    }
}
