//! Which tools a query asks for. A word counts by how rare it is among the tools, and by where a tool has it.

use std::collections::BTreeMap;

use serde_json::Value;
use tapgate_shared::manifest::{Effect, Entry};

const IN_NAME: f64 = 3.0;
const IN_KEYWORDS: f64 = 2.0;
const IN_DESCRIPTION: f64 = 1.5;
const IN_SCHEMA: f64 = 1.0;

/// What a word adds by having the same ending too, which tells "installed apps" from "install app".
const AS_WRITTEN: f64 = 0.5;

/// A question is more likely after a tool that reads.
const QUESTIONS: [&str; 7] = ["is", "are", "does", "what", "which", "why", "where"];
const WRITE_FOR_QUESTION: f64 = 0.6;

/// A tool with less than this share of the best score is noise.
const LEAST_SHARE: f64 = 0.3;

const FILLERS: &str = "a an and any are as at be by can do does for from how i into is it its me my of or \
                       please s so some that the this to tool use want what when which with";

/// The places in `tools` of those that match, the best first. Equals keep their order.
pub fn rank(query: &str, tools: &[&Entry]) -> Vec<usize> {
    let known: Vec<Terms> = tools.iter().map(|tool| Terms::of(tool)).collect();
    let mut asked = Terms::default();
    asked.add(query, 1.0);
    let worths = Vec::from_iter(asked.0.keys().map(|term| {
        let holders = known.iter().filter(|terms| terms.0.contains_key(term)).count();
        let rarity = (1.0 + tools.len() as f64 / holders.max(1) as f64).ln();
        (term, if matches!(term, Term::Written(_)) { rarity * AS_WRITTEN } else { rarity })
    }));
    let is_question = query.split(' ').next().is_some_and(|first| QUESTIONS.contains(&first));
    let score = |(tool, terms): (&&Entry, &Terms)| {
        let sum: f64 = worths.iter().filter_map(|(term, worth)| Some(worth * terms.0.get(term)?)).sum();
        // Two of the words in passing say more than one of them in a name.
        let met = asked.0.keys().filter(|term| matches!(term, Term::Stem(_)) && terms.0.contains_key(term));
        let fit = if is_question && tool.effect == Effect::Write { WRITE_FOR_QUESTION } else { 1.0 };
        sum * (met.count() as f64).sqrt() * fit
    };
    let scores: Vec<f64> = tools.iter().zip(&known).map(score).collect();
    let least = scores.iter().copied().fold(0.0, f64::max) * LEAST_SHARE;
    let mut places = Vec::from_iter((0..tools.len()).filter(|place| scores[*place] > least));
    places.sort_by(|one, other| scores[*other].total_cmp(&scores[*one]));
    places
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Stem(String),
    Written(String),
    /// Two stems in a row, which tell "long press" from "press key".
    Pair(String, String),
}

/// Each with the weight of the best place where it stands.
#[derive(Default)]
struct Terms(BTreeMap<Term, f64>);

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
        let pairs = words.windows(2).map(|pair| Term::Pair(stem(&pair[0]), stem(&pair[1])));
        let single = words.iter().flat_map(|word| [Term::Stem(stem(word)), Term::Written(word.clone())]);
        for term in pairs.chain(single) {
            let best = self.0.entry(term).or_default();
            *best = best.max(weight);
        }
    }
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && FILLERS.split(' ').all(|filler| filler != word)).collect()
}

/// Enough for "tapping" to meet "tap", "copies" "copy" and "saved" "save".
fn stem(word: &str) -> String {
    let shorter = |ending: &str| word.strip_suffix(ending).filter(|rest| rest.len() >= 3);
    let mut stem = Vec::from_iter(["ing", "ed", "s"].into_iter().find_map(shorter).unwrap_or(word).chars());
    while stem.len() > 3 && matches!(stem.last(), Some('e' | 'i' | 'y')) {
        stem.pop();
    }
    stem.dedup();
    stem.into_iter().collect()
}
