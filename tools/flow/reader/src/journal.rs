//! What the command line asks of the flow pack, and what the pack tells it while a test runs.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tapgate_shared::text::quoted;

use crate::Variables;

/// Masking anything shorter would garble a report, and so give it away.
const SHORTEST_SECRET: usize = 3;

/// A variable with one of these words in its name holds a secret.
const SECRET_WORDS: [&str; 14] = [
    "PASS",
    "PASSWD",
    "PASSCODE",
    "PASSPHRASE",
    "PW",
    "PWD",
    "PIN",
    "OTP",
    "KEY",
    "APIKEY",
    "AUTH",
    "CVV",
    "CVC",
    "JWT",
];
/// These count as a part of a word too.
const SECRET_PARTS: [&str; 4] = ["PASSWORD", "SECRET", "TOKEN", "CREDENTIAL"];

/// What JavaScript's `encodeURIComponent` encodes.
const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

pub const MASK: &str = "•••";

#[derive(Serialize, Deserialize)]
pub struct Test {
    pub path: String,
    pub source: Source,
    pub env: Variables,
    /// Where earlier tests' screenshots are.
    pub output_folder: String,
    /// Whether each step gets its picture and its lines of the log.
    pub keeps_evidence: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Source {
    /// The text of the flow and of each file that it runs, by path.
    Flow(BTreeMap<String, String>),
    Routine(serde_json::Value),
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// Steps nest: this one is inside any that has begun and not ended.
    Began {
        title: String,
        path: String,
        line: usize,
    },
    /// With its picture attached, as a JPEG, if it has one.
    Ended(Ending),
    /// With a PNG attached, which shows how the screen differs from a baseline.
    Difference,
    /// With a PNG attached, which is to be saved there.
    Screenshot {
        path: String,
    },
    Recording {
        path: String,
        item: String,
    },
    /// This text has to be masked, also in what was told before.
    Secret(String),
    /// Why the test failed. The reply says the same, but only a note has the owner's stored secrets masked.
    Failure(String),
    /// The test failed because its phone does not answer.
    Lost,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub milliseconds: u64,
    /// Why it failed or was skipped, and what its scripts printed.
    pub message: String,
    pub outline: String,
    pub log: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// It failed, and was optional.
    Warned,
    Skipped,
    #[default]
    Failed,
}

/// The texts that no output may hold, the longest first.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Says whether it is new.
    pub fn add(&mut self, secret: &str) -> bool {
        let is_new = secret.trim().chars().count() >= SHORTEST_SECRET
            && !["true", "false", "null", "undefined"].contains(&secret)
            && !self.0.iter().any(|known| known == secret);
        if is_new {
            let escaped = quoted(secret);
            self.0.extend([
                secret.into(),
                escaped[1..escaped.len() - 1].into(),
                utf8_percent_encode(secret, IN_A_LINK).to_string(),
            ]);
            self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
        is_new
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub fn masked(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret, MASK))
    }
}

pub fn names_a_secret(variable: &str) -> bool {
    let mut name = String::new();
    for (previous, character) in [' '].into_iter().chain(variable.chars()).zip(variable.chars()) {
        name.extend((previous.is_lowercase() && character.is_uppercase()).then_some('_'));
        name.push(character.to_ascii_uppercase());
    }
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split(|character: char| !character.is_alphabetic()).any(|word| SECRET_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_a_word_of_its_name_and_masked_also_where_it_is_quoted() {
        assert!(["USER_PASSWORD", "apiKey", "pin2", "MAESTRO_AUTHTOKEN"].into_iter().all(names_a_secret));
        assert!(!["KEYWORD", "SHIPPING", "PASSENGER", "AUTHOR"].into_iter().any(names_a_secret));
        let mut secrets = Secrets::default();
        assert!(secrets.add("a\"b") && secrets.add("a\"bc") && !secrets.add("1"));
        assert_eq!(secrets.masked("?p=a%22b"), "?p=•••");
        assert_eq!(secrets.masked(r#"1 a"bc "a\"b""#), "1 ••• \"•••\"");
    }
}
