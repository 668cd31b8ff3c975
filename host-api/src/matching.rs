//! Whether a label is the one that a caller means. In doubt it is not.

use unicode_normalization::char::is_combining_mark;

use crate::text::normalized;

/// Between two letters or digits, these make one word of them: Wi-Fi, don't, example.org.
const WORD_JOINERS: &str = "-'./_@";

/// And these make one number of two digits: 1.50, 1,500, 1 500, 10:30.
const NUMBER_JOINERS: &str = "-'./,:\u{66b}\u{66c} ";

/// How much of a label has to be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    Exact,
    /// All of it, or its start up to the edge of a word or number.
    #[default]
    Start,
    Contains,
}

/// How well a label fits. Later is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// The id of a control that has no label, which is what its line shows.
    Id,
    Inside,
    Start,
    Exact,
}

/// A caller's words for a label.
pub struct Pattern {
    wanted: String,
    strictness: Strictness,
}

impl Pattern {
    pub fn new(wanted: &str, strictness: Strictness) -> Self {
        Self { wanted: normalized(wanted), strictness }
    }

    pub fn fits(&self, label: &str) -> bool {
        self.fit(label).is_some()
    }

    pub(crate) fn takes_any_part(&self) -> bool {
        self.strictness == Strictness::Contains
    }

    pub(crate) fn fit(&self, label: &str) -> Option<Fit> {
        if label.is_empty() || self.wanted.is_empty() {
            return None;
        }
        let (lines, label) = (label, normalized(label));
        let is_first_line =
            || lines.split_once('\n').is_some_and(|(first, _)| normalized(first) == self.wanted);
        match (label.strip_prefix(&self.wanted), self.strictness) {
            (Some(""), _) => Some(Fit::Exact),
            (_, Strictness::Exact) => None,
            (Some(rest), _) if is_edge(&self.wanted, rest) || is_first_line() => Some(Fit::Start),
            (_, Strictness::Contains) => label.contains(&self.wanted).then_some(Fit::Inside),
            _ => None,
        }
    }

    /// An id's words are joined by `_`. A field's often start with its kind or its form's name, so any may fit.
    pub(crate) fn fits_id(&self, id: &str, is_field: bool) -> bool {
        let spaced = Self { wanted: self.wanted.replace('_', " "), ..*self };
        let words = id.replace('_', " ");
        let later = words.match_indices(' ').map(|(place, _)| &words[place + 1..]);
        let is_loose = is_field && self.strictness != Strictness::Exact;
        std::iter::once(words.as_str()).chain(later.filter(|_| is_loose)).any(|words| spaced.fits(words))
    }
}

/// Japanese and Korean put a negation last, so they have no edges but their punctuation: 保存しない and 저장 안 함
/// are "don't save".
fn is_edge(start: &str, rest: &str) -> bool {
    let in_word = |character: char| character.is_alphanumeric() || is_combining_mark(character);
    let after_joiner = |joiners: &str| rest.strip_prefix(|next| joiners.contains(next)).unwrap_or_default();
    let in_one_word = start.ends_with(in_word)
        && (rest.starts_with(in_word) || after_joiner(WORD_JOINERS).starts_with(in_word));
    let in_one_number = match start.strip_suffix(|last| NUMBER_JOINERS.contains(last)) {
        Some(before) => before.ends_with(char::is_numeric) && rest.starts_with(char::is_numeric),
        None => {
            start.ends_with(char::is_numeric) && after_joiner(NUMBER_JOINERS).starts_with(char::is_numeric)
        }
    };
    let in_one_name = start.ends_with(in_word) && rest.starts_with(['+', '#', '^']);
    let in_one_phrase =
        start.ends_with(|last| ('가'..='힣').contains(&last)) && after_joiner(" ").starts_with(in_word);
    !(in_one_word || in_one_number || in_one_name || in_one_phrase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_starts_the_label_and_ends_at_an_edge() {
        for (wanted, label, expected) in [
            ("Home", "Home\nTab 1 of 3", true),
            ("Wi-Fi", "Wi-Fi, connected", true),
            ("Total:", "Total: 1.50", true),
            ("Speaker 1", "Speaker 1 (kitchen)", true),
            ("设置", "设置，3 条通知", true),
            ("Save", "Don't save", false),
            ("Connected", "Not connected", false),
            ("Speaker 1", "Speaker 12", false),
            ("Total: 1", "Total: 1.50", false),
            ("Total: 1.", "Total: 1.50", false),
            ("Total: 1", "Total: 1\u{202f}500", false),
            ("10", "10:30", false),
            ("Can", "Can't attend", false),
            ("Sign", "Sign-out", false),
            ("ann", "ann@example.org", false),
            ("保存", "保存しない", false),
            ("저장", "저장 안 함", false),
            ("홈", "홈\n탭 3개 중 1번째", true),
            ("Galaxy S24", "Galaxy S24+", false),
            ("Call 06 12", "Call 06 12 34", false),
            ("المجموع ١", "المجموع ١٫٥٠", false),
            ("102", "10²", false),
            ("कम", "कमी", false),
            ("Удал", "Удалить", false),
        ] {
            assert_eq!(Pattern::new(wanted, Strictness::Start).fits(label), expected, "{wanted} in {label}");
        }
    }

    #[test]
    fn the_caller_can_ask_for_more_or_less() {
        let fits = |strictness| {
            ["Save", "Save draft", "Don't save"].map(|label| Pattern::new("save", strictness).fits(label))
        };
        assert_eq!(fits(Strictness::Exact), [true, false, false]);
        assert_eq!(fits(Strictness::Contains), [true, true, true]);
    }

    #[test]
    fn only_a_field_is_known_by_the_end_of_its_id() {
        let pattern = Pattern::new("save", Strictness::Start);
        assert_eq!(
            [pattern.fits_id("save_button", false), pattern.fits_id("dont_save", false)],
            [true, false]
        );
        assert!(Pattern::new("Password", Strictness::Start).fits_id("user_password", true));
    }
}
