//! Putting parameters in place of whatever a routine must not keep: typed text, links' queries and codes.

use std::collections::{BTreeMap, VecDeque};

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::private::{HIDDEN, split_link, without_private};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Error, Result};

use crate::observer::SHORTEST_TELLING_TEXT;
use crate::routine::{KEYS, Step, is_parameter_name, texts_in};

/// The host cuts a longer text before an observer is told of it.
const LONGEST_WHOLE_TEXT: usize = 300;

/// Each parameter's name with the text that was typed, as {"city": "Oslo"}; or names, in typing order
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Parameters {
    ByValue(BTreeMap<String, String>),
    InOrder(Vec<String>),
}

/// A name and the value that it had.
type Known = (String, String);

struct Naming {
    /// The caller's, the longest value first, and then those that were made up.
    known: Vec<Known>,
    /// The caller's names for texts that the host hid.
    unplaced: VecDeque<String>,
    /// Those that stand in the steps so far.
    used: Vec<String>,
}

/// Gives the parameters' names.
pub fn take_parameters(steps: &mut [Step], chosen: Option<Parameters>) -> Result<Vec<String>> {
    // A check may come before the typing of what it mentions, so checks go last.
    let (checks, steps): (Vec<_>, Vec<_>) = steps.iter_mut().partition(|step| step.is_check());
    let typed: Vec<String> =
        steps.iter().filter_map(|step| step.text("text").or(step.text(KEYS))).map(Into::into).collect();
    let chosen: Vec<Known> = match chosen {
        Some(Parameters::InOrder(names)) if names.len() > typed.len() => {
            return Err(Error::invalid(format!(
                "`parameters` has more names than the {} typed texts.",
                typed.len()
            )));
        }
        Some(Parameters::InOrder(names)) => names.into_iter().zip(typed.clone()).collect(),
        Some(Parameters::ByValue(values)) => values.into_iter().collect(),
        None => Vec::new(),
    };
    let names: Vec<String> = chosen.iter().map(|(name, _)| name.clone()).collect();
    let was_given = |value: &str| {
        let mut texts = steps.iter().flat_map(|step| step.text("text").or(step.text("url")));
        !value.is_empty() && texts.any(|text| !is_unknown(text) && text.contains(value))
    };
    let (mut known, unplaced): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(_, value)| was_given(value));
    known.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    // Only a caller who names a part of a text means the rest to stay. A name may turn up in a password by chance.
    let parts: Vec<Known> = known.iter().filter(|(_, value)| !typed.contains(value)).cloned().collect();
    let mut hidden: Vec<Known> =
        unplaced.iter().filter(|(_, value)| !value.is_empty() && !is_unknown(value)).cloned().collect();
    let unplaced = unplaced.into_iter().map(|(name, _)| name).collect();
    let mut naming = Naming { known, unplaced, used: Vec::new() };
    for step in steps.into_iter().chain(checks) {
        let is_check = step.is_check();
        if is_check {
            naming.known.extend(hidden.extract_if(.., |(name, _)| naming.used.contains(name)));
        }
        step.on_screen = step.on_screen.as_deref().map(escaped);
        for (argument, value) in &mut step.arguments {
            for text in texts_in(value) {
                *text = match argument.as_str() {
                    _ if is_unknown(text) => {
                        // A password comes with the name of its field.
                        let field = text.strip_prefix(HIDDEN).filter(|field| is_parameter_name(field));
                        naming.unknown(field.unwrap_or(argument))
                    }
                    "text" | "pattern" if is_check => naming.label(text, argument),
                    "text" if parts.iter().any(|(_, part)| text.contains(part)) => {
                        naming.around(text, &parts, argument, Naming::unless_code)
                    }
                    "text" => naming.stand_in(text, argument),
                    "url" => naming.link(text),
                    "label" | "near" | "in" | "value" => naming.label(text, argument),
                    _ => escaped(text),
                };
            }
        }
    }
    match names.iter().find(|name| !naming.used.contains(name)) {
        Some(name) => Err(Error::invalid(format!(
            "The value of the parameter {} was not typed in these actions. Give the text as it was typed, or raise `last`.",
            quoted(name)
        ))),
        None => Ok(naming.used),
    }
}

impl Naming {
    fn unknown(&mut self, hint: &str) -> String {
        let name = self.unplaced.pop_front().unwrap_or_else(|| self.new_name(hint));
        self.place(name)
    }

    /// The parameter for all of `text`, which is called after `hint` if the caller gave it no name.
    fn stand_in(&mut self, text: &str, hint: &str) -> String {
        if text.is_empty() {
            return String::new();
        }
        let names = || self.known.iter().filter(|(_, value)| value == text).map(|(name, _)| name);
        let name = names().find(|name| !self.used.contains(name)).or(names().next()).cloned();
        let name = name.unwrap_or_else(|| {
            let name = self.new_name(hint);
            self.known.push((name.clone(), text.into()));
            name
        });
        self.place(name)
    }

    fn unless_code(&mut self, text: &str, hint: &str) -> String {
        if without_private(text) == text { escaped(text) } else { self.stand_in(text, hint) }
    }

    fn link(&mut self, link: &str) -> String {
        let known = self.known.clone();
        if known.iter().any(|(_, value)| value == link) {
            return self.stand_in(link, "url");
        }
        let (place, query) = split_link(link);
        let pairs = query.split('&').map(|pair| {
            let (key, value) =
                pair.split_once('=').filter(|(key, _)| is_query_key(key)).unwrap_or(("", pair));
            let hint = if is_parameter_name(key) { key } else { "query" };
            let value = self.around(value, &known, hint, Self::stand_in);
            if key.is_empty() { value } else { format!("{key}={value}") }
        });
        let query = pairs.collect::<Vec<_>>().join("&");
        self.around(place, &known, "url", Self::unless_code) + &query
    }

    /// A label may show what was typed before.
    fn label(&mut self, label: &str, hint: &str) -> String {
        if let Some((name, _)) = self.known.iter().find(|(_, value)| folded(value) == folded(label)) {
            return self.place(name.clone());
        }
        // An app may show it in another case.
        let as_shown = |(name, value): &Known| {
            let words_at = |(start, _): (usize, char)| {
                let words = label.get(start..start + value.len())?;
                let stands_alone = !label[..start].ends_with(char::is_lowercase)
                    && !label[start + value.len()..].starts_with(char::is_lowercase);
                (stands_alone && words.to_lowercase() == value.to_lowercase())
                    .then(|| (name.clone(), words.into()))
            };
            label.char_indices().find_map(words_at).filter(|_| value.chars().count() >= SHORTEST_TELLING_TEXT)
        };
        let shown: Vec<Known> = self.known.iter().filter_map(as_shown).collect();
        self.around(label, &shown, hint, Self::unless_code)
    }

    /// `text` with these parameters in it, and what `rest` makes of the pieces between them.
    fn around(
        &mut self,
        text: &str,
        parameters: &[Known],
        hint: &str,
        rest: fn(&mut Self, &str, &str) -> String,
    ) -> String {
        let Some(((name, value), others)) = parameters.split_first() else { return rest(self, text, hint) };
        let mut filled = String::new();
        for (index, piece) in text.split(value.as_str()).enumerate() {
            if index > 0 {
                filled += &self.place(name.clone());
            }
            filled += &self.around(piece, others, hint, rest);
        }
        filled
    }

    fn new_name(&self, hint: &str) -> String {
        let taken: Vec<&String> =
            self.known.iter().map(|(name, _)| name).chain(&self.unplaced).chain(&self.used).collect();
        let mut names = std::iter::once(hint.into()).chain((2..).map(|number| format!("{hint}{number}")));
        names.find(|name| !taken.contains(&name)).unwrap_or_default()
    }

    fn place(&mut self, name: String) -> String {
        let placeholder = format!("{{{name}}}");
        if !self.used.contains(&name) {
            self.used.push(name);
        }
        placeholder
    }
}

fn is_unknown(text: &str) -> bool {
    text.contains(HIDDEN) || text.chars().count() > LONGEST_WHOLE_TEXT
}

/// What comes before the padding of a token in base64 is none.
fn is_query_key(key: &str) -> bool {
    key.chars().all(|sign| sign.is_ascii_lowercase() || "_-.".contains(sign))
}

fn escaped(text: &str) -> String {
    text.replace('{', "{{")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each step has one argument. `expected` is what becomes of them.
    #[track_caller]
    fn check(steps: &[(&str, &str)], chosen: Value, expected: &[&str]) {
        let mut steps: Vec<Step> =
            steps.iter().map(|(name, text)| Step::new("", json!({*name: text}))).collect();
        take_parameters(&mut steps, serde_json::from_value(chosen).unwrap()).unwrap();
        assert_eq!(steps.iter().flat_map(|step| step.arguments.values()).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn all_typed_text_becomes_a_parameter_unless_the_caller_names_a_part() {
        let typed = [("text", "ada"), ("text", "ada-1815"), ("text", HIDDEN), ("text", "ada"), ("text", "")];
        check(&typed, json!(null), &["{text}", "{text2}", "{text3}", "{text}", ""]);
        check(&typed, json!({"text": "x", "user": "ada"}), &["{user}", "{text2}", "{text}", "{user}", ""]);
        check(&[("text", "a"), ("text", "a")], json!(["one", "two"]), &["{one}", "{two}"]);
        check(&[("text", "Buy {2} milk")], json!({"item": "milk"}), &["Buy {{2} {item}"]);
        check(&[("text", "Hi Ada, 775533")], json!({"who": "Ada"}), &["Hi {who}{text}"]);
    }

    #[test]
    fn a_check_takes_the_parameter_of_what_was_typed_and_makes_none_of_its_own() {
        let steps = [
            ("assert", json!({"text": "No milk yet", "count": 0})),
            ("type_text", json!({"text": "milk"})),
            ("type_text", json!({"text": format!("{HIDDEN}pin")})),
            ("assert", json!({"pattern": "a{2}", "text": "Done"})),
            ("compare_screenshot", json!({"baseline": "home-2048"})),
        ];
        let mut steps = steps.map(|(tool, arguments)| Step::new(tool, arguments));
        assert_eq!(take_parameters(&mut steps, None).unwrap(), ["text", "pin"]);
        assert_eq!([steps[0].text("text"), steps[3].text("text")], [Some("No {text} yet"), Some("Done")]);
        assert_eq!([steps[3].text("pattern"), steps[4].text("baseline")], [Some("a{{2}"), Some("home-2048")]);
    }

    #[test]
    fn labels_and_links_lose_what_was_typed_and_their_codes() {
        let labels = [("text", "net"), ("label", "NET"), ("label", "Internet"), ("near", "Results for net")];
        check(&labels, json!(["q"]), &["{q}", "{q}", "Internet", "Results for {q}"]);
        check(&[("label", "Your code is 775533")], json!(null), &["{label}"]);
        let link = [("url", "https://a.b/in?q=tea&code=xyz&dG9rZW4=")];
        check(&link, json!({"item": "tea"}), &["https://a.b/in?q={item}&code={code}&{query}"]);
        check(&[("url", "https://a.b/help")], json!(null), &["https://a.b/help"]);
    }
}
