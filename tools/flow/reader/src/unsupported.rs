//! What Maestro can do and tapgate cannot, beyond whole commands.

use crate::fields::Fields;
use crate::flow::Reader;
use crate::yaml::{Node, Value};

/// The calls of `faker` that scripts may make. Maestro has a Java library there, with thousands.
pub const FAKER: [(&str, &[&str]); 12] = [
    ("name", &["firstName", "lastName", "fullName", "name", "username"]),
    ("internet", &["emailAddress", "safeEmailAddress", "username", "password", "uuid", "domainName", "url"]),
    ("credentials", &["username", "password"]),
    (
        "address",
        &[
            "city",
            "cityName",
            "country",
            "countryCode",
            "state",
            "streetName",
            "streetAddress",
            "zipCode",
            "postcode",
        ],
    ),
    ("phoneNumber", &["phoneNumber", "cellPhone"]),
    ("company", &["name"]),
    ("finance", &["creditCard"]),
    ("color", &["name"]),
    ("lorem", &["word", "sentence", "paragraph", "characters"]),
    ("text", &["text"]),
    ("number", &["numberBetween", "randomNumber", "randomDigit", "digit", "digits"]),
    ("bool", &["bool"]),
];

/// QuickJS would pass over their arguments in silence.
const LOCALISING: [&str; 3] = [".toLocaleString(", ".toLocaleDateString(", ".toLocaleTimeString("];

/// Those that take a pattern.
const FAKER_PATTERNS: [&str; 4] = ["numerify", "letterify", "bothify", "expression"];

impl Reader<'_> {
    pub fn check_head(&mut self, config: &Fields) {
        let is =
            |key, value: &str| config.entry(key).filter(|node| node.text().is_ok_and(|text| text == value));
        if let Some(url) = config.entry("url").filter(|url| url.text().is_ok()) {
            self.refuse(
                url.line,
                "A web flow (`url`)",
                "Give an Android app's `appId`, or leave the flow out.",
            );
        }
        if let Some(engine) = is("jsEngine", "rhino") {
            self.refuse(
                engine.line,
                "`jsEngine: rhino`",
                "Remove the line; Maestro has dropped that engine too.",
            );
        }
        if let Some(tools) = is("androidWebViewHierarchy", "devtools") {
            self.warn(
                tools.line,
                "Web views are read through Android's accessibility tree, and not through DevTools.",
            );
        }
        config.entry("env").iter().for_each(|env| self.check_expressions(env));
    }

    pub fn check_expressions(&mut self, node: &Node) {
        match &node.value {
            Value::Scalar(text, _) if text.contains("${") => self.check_script(&self.path(), node.line, text),
            Value::List(nodes) => nodes.iter().for_each(|node| self.check_expressions(node)),
            // Those are checked as they are read.
            Value::Map(entries) => entries
                .iter()
                .filter(|(key, _)| key.name != "commands")
                .for_each(|(_, node)| self.check_expressions(node)),
            _ => {}
        }
    }

    pub fn check_script(&mut self, path: &str, first_line: usize, source: &str) {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        for (line, text) in
            (first_line..).zip(source.lines()).filter(|(_, text)| !text.trim().starts_with("//"))
        {
            let is_localised =
                |call: &&str| text.split(call).skip(1).any(|arguments| !arguments.starts_with(')'));
            let uses_intl = text.match_indices("Intl.").any(|(at, _)| !text[..at].ends_with(is_word));
            if uses_intl || LOCALISING.iter().any(is_localised) {
                self.refuse_in(
                    path,
                    line,
                    "Formatting for a locale",
                    "Build the text from its parts, as with `getFullYear()` and `toFixed()`.",
                );
            }
            for (at, _) in text.match_indices("faker.").filter(|(at, _)| !text[..*at].ends_with(is_word)) {
                let Some((group, rest)) = text[at + "faker.".len()..].split_once('(') else { continue };
                let method =
                    rest.strip_prefix(").").and_then(|rest| rest.split(|next| !is_word(next)).next());
                let is_known = |(name, methods): &(&str, &[&str])| {
                    *name == group && method.is_none_or(|one| methods.contains(&one))
                };
                if group.chars().all(is_word)
                    && !FAKER.iter().any(is_known)
                    && !FAKER_PATTERNS.contains(&group)
                {
                    let call = format!(
                        "`faker.{group}(){}`",
                        method.map(|one| format!(".{one}()")).unwrap_or_default()
                    );
                    self.refuse_in(path, line, &call, "Use one that tapgate's page on flows lists.");
                }
            }
        }
    }
}
