//! Which tools a query asks for. A word counts by how rare it is among the tools, and by where a tool has it.

use std::collections::HashMap;

use serde_json::Value;
use tapgate_shared::manifest::Entry;

const IN_NAME: f64 = 3.0;
const IN_KEYWORDS: f64 = 2.0;
const IN_DESCRIPTION: f64 = 1.5;
const IN_SCHEMA: f64 = 1.0;

/// Two words in a row count this much again, which tells "long press" from "press key".
const AS_PHRASE: f64 = 1.0;

/// A tool with less than this share of the best score is noise.
const LEAST_SHARE: f64 = 0.5;

const FILLERS: &str = "a an and any are as at be by can do does for from how i in into is it its me my of or \
                       please so some that the this to tool use want what when which with";

/// The places in `tools` of those that match, the best first. Equals keep their order.
pub(super) fn rank<'a>(query: &str, tools: impl Iterator<Item = &'a Entry>) -> Vec<usize> {
    let tools: Vec<Terms> = tools.map(Terms::of).collect();
    let mut asked = Terms::default();
    asked.add(query, 1.0);
    let mut asked = Vec::from_iter(asked.0.into_keys());
    // The order of a sum shows in its last digit, and so in ties.
    asked.sort();
    let mut scores = vec![0.0; tools.len()];
    for term in asked {
        let holders = tools.iter().filter(|tool| tool.0.contains_key(&term)).count();
        let rarity = (1.0 + tools.len() as f64 / holders.max(1) as f64).ln();
        let kind = if term.contains(' ') { AS_PHRASE } else { 1.0 };
        for (score, tool) in scores.iter_mut().zip(&tools) {
            *score += kind * rarity * tool.0.get(&term).unwrap_or(&0.0);
        }
    }
    let least = scores.iter().copied().fold(0.0, f64::max) * LEAST_SHARE;
    let mut places = Vec::from_iter((0..tools.len()).filter(|place| scores[*place] > least));
    places.sort_by(|one, other| scores[*other].total_cmp(&scores[*one]));
    places
}

/// Words and pairs of words, each with the weight of the best place where it stands.
#[derive(Default)]
struct Terms(HashMap<String, f64>);

impl Terms {
    fn of(tool: &Entry) -> Self {
        let mut terms = Self::default();
        // A word says more of a short name than of a long one.
        let length = words(&tool.name).len().max(1) as f64;
        terms.add(&tool.name, IN_KEYWORDS + (IN_NAME - IN_KEYWORDS) / length);
        tool.keywords.iter().for_each(|phrase| terms.add(phrase, IN_KEYWORDS));
        terms.add(&tool.description, IN_DESCRIPTION);
        let parameters = tool.input_schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        for (name, parameter) in parameters.filter(|(name, _)| *name != "device") {
            let choices = parameter["enum"].as_array().into_iter().flatten();
            let texts = choices.chain([&parameter["description"]]).filter_map(Value::as_str);
            texts.chain([name.as_str()]).for_each(|text| terms.add(text, IN_SCHEMA));
        }
        terms
    }

    fn add(&mut self, text: &str, weight: f64) {
        let words = words(text);
        for term in words.windows(2).map(|pair| pair.join(" ")).chain(words.iter().cloned()) {
            let best = self.0.entry(term).or_default();
            *best = best.max(weight);
        }
    }
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text.split(|character: char| !character.is_alphanumeric());
    let is_telling =
        |word: &&str| !["", "s"].contains(word) && FILLERS.split(' ').all(|filler| filler != *word);
    words.filter(is_telling).map(stem).collect()
}

/// Enough for "tapping" to meet "tap", "copies" "copy" and "saved" "save".
fn stem(word: &str) -> String {
    let shorter = |ending: &str| word.strip_suffix(ending).filter(|rest| rest.len() >= 3);
    let mut stem: Vec<char> =
        ["ing", "ed", "s"].into_iter().find_map(shorter).unwrap_or(word).chars().collect();
    while stem.len() > 3 && matches!(stem.last(), Some('e' | 'i' | 'y')) {
        stem.pop();
    }
    stem.dedup();
    stem.into_iter().collect()
}
