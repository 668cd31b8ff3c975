//! YAML as a tree that knows its lines, with scalars typed as Maestro's parser types them.

use saphyr_parser::{Event, Parser, ScalarStyle};

/// Far deeper than any flow, and shallow enough for the stack.
const DEEPEST: usize = 64;

#[derive(Debug)]
pub struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Null,
    /// With its text as it was written.
    Scalar(String, Kind),
    List(Vec<Node>),
    /// In the file's order. A key may come twice.
    Map(Vec<(Key, Node)>),
}

#[derive(Debug)]
pub struct Key {
    pub line: usize,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Boolean(bool),
    Whole(i128),
    Real(f64),
}

/// What is wrong at a line of the file that is being read.
#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Mistake>;

pub fn mistake<T>(line: usize, message: impl Into<String>) -> Result<T> {
    Err(Mistake { line, message: message.into() })
}

/// The file's first documents, and the line at which any further one begins.
pub fn documents(text: &str, most: usize) -> Result<(Vec<Node>, Option<usize>)> {
    let text = text.trim_start_matches('\u{feff}');
    let (mut open, mut done): (Vec<(usize, Vec<Node>)>, Vec<Node>) = (Vec::new(), Vec::new());
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| Mistake {
            line: error.marker().line(),
            message: format!(
                "This is not YAML: {}. Check the indents, and put text with signs in quotes.",
                error.info()
            ),
        })?;
        let line = span.start.line();
        let node = match event {
            Event::Scalar(text, ScalarStyle::Plain, _, None) => Node { line, value: plain(&text) },
            Event::Scalar(text, ..) => Node { line, value: Value::Scalar(text.into(), Kind::Text) },
            // Maestro does not follow an alias, and takes its name for the value.
            Event::Alias(_) => {
                let name = text.lines().nth(line - 1).unwrap_or_default().chars().take(span.end.col());
                Node { line, value: Value::Scalar(name.skip(span.start.col() + 1).collect(), Kind::Text) }
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= DEEPEST => {
                return mistake(
                    line,
                    format!("It is nested more than {DEEPEST} deep. Move a part to a file of its own."),
                );
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if done.len() == most => {
                return Ok((done, Some(line)));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((line, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (line, nodes) = open.pop().unwrap_or_default();
                Node {
                    line,
                    value: if event == Event::SequenceEnd { Value::List(nodes) } else { map(nodes)? },
                }
            }
            _ => continue,
        };
        match open.last_mut() {
            Some((_, nodes)) => nodes.push(node),
            None if done.len() < most => done.push(node),
            None => {}
        }
    }
    Ok((done, None))
}

fn map(nodes: Vec<Node>) -> Result<Value> {
    let (mut nodes, mut entries) = (nodes.into_iter(), Vec::new());
    while let (Some(Node { line, value }), Some(node)) = (nodes.next(), nodes.next()) {
        let Value::Scalar(name, _) = value else {
            return mistake(line, "A key has to be text. Put text that begins with a brace in quotes.");
        };
        entries.push((Key { line, name }, node));
    }
    Ok(Value::Map(entries))
}

fn plain(text: &str) -> Value {
    let kind = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Value::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Kind::Boolean(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Kind::Boolean(false),
        _ => number(text).unwrap_or(Kind::Text),
    };
    Value::Scalar(text.into(), kind)
}

/// By the rules of YAML 1.1, where a leading zero means octal.
fn number(text: &str) -> Option<Kind> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let digits = unsigned.replace('_', "");
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        _ if digits.contains(['.', 'e', 'E']) => return text.replace('_', "").parse().ok().map(Kind::Real),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, &digits[..]),
    };
    let whole = i128::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['-', '+']))?;
    Some(Kind::Whole(if text.starts_with('-') { -whole } else { whole }))
}
