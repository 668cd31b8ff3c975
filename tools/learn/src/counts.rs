//! Telling a count in a label, which changes by itself, from a number that names something.

use tapgate_host_api::text::folded;

/// A longer number is a code, a year or an amount.
const MOST_DIGITS: usize = 3;

/// As in "Chats, 3 new messages".
const MOST_WORDS_OF_A_BADGE: usize = 3;

/// The folded label without a count in brackets, as in "Inbox (3)", or after a comma, as in "Chats, 3 new".
pub fn without_counts(label: &str) -> String {
    if !label.contains(char::is_numeric) {
        return folded(label);
    }
    let mut kept = label;
    while let Some((rest, _)) = kept.rsplit_once([',', '，', '·', '\n']).filter(|(rest, badge)| {
        // The comma of "1,500" starts no badge.
        is_badge(badge) && !rest.ends_with(char::is_numeric)
    }) {
        kept = rest;
    }
    let bracketed =
        kept.trim_end().strip_suffix([')', ']', '）']).and_then(|rest| rest.rsplit_once(['(', '[', '（']));
    let name = bracketed.filter(|(_, count)| is_count(count)).map_or(kept, |(name, _)| name);
    folded(if name.contains(char::is_alphabetic) { name } else { label })
}

/// As [`without_counts`], and without any small number that stands alone.
pub fn without_numbers(label: &str) -> String {
    without_counts(label).split(' ').filter(|word| !is_count(word)).collect::<Vec<_>>().join(" ")
}

/// Whether a number that stands alone in this label is a count: it leads plain words, as in "3 new messages", or the
/// rest of the label is the title of the page that it opens, as "Inbox 3" opens "Inbox".
pub fn has_bare_count(label: &str, opens: Option<&str>) -> bool {
    let leads_words = |(first, rest): (&str, &str)| {
        is_count(first) && rest.chars().all(|sign| sign.is_lowercase() || sign == ' ')
    };
    label.split_once(' ').is_some_and(leads_words)
        || opens.is_some_and(|title| folded(title) == without_numbers(label))
}

/// A count and plain words. "Room 12" names something, and "20 EUR" and "20 €" are amounts.
fn is_badge(part: &str) -> bool {
    let words: Vec<&str> = part.split_whitespace().collect();
    let is_plain = |word: &&str| word.contains(char::is_alphabetic) && !word.chars().all(char::is_uppercase);
    words.len() <= MOST_WORDS_OF_A_BADGE
        && words.split_first().is_some_and(|(first, rest)| is_count(first) && rest.iter().all(is_plain))
}

fn is_count(word: &str) -> bool {
    let digits = word.strip_suffix('+').unwrap_or(word);
    (1..=MOST_DIGITS).contains(&digits.chars().count()) && digits.chars().all(char::is_numeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_go_and_numbers_that_name_something_stay() {
        for label in ["Inbox (3)", "Inbox(99+)", "Inbox [12]", "Inbox（3）", "Inbox, 3 unread", "Inbox · 4"]
        {
            assert_eq!(without_counts(label), "inbox");
        }
        for label in ["room 12", "pay $5", "pay 1,500", "dune (2021)", "ada, 5550 1234", "(3)"] {
            assert_eq!(without_counts(label), label);
        }
        assert!(has_bare_count("3 new messages", None) && has_bare_count("Inbox 3", Some("Inbox")));
        for (label, opens) in [("12 Main Street", None), ("5 EUR", None), ("Room 12", Some("Room 12"))] {
            assert!(!has_bare_count(label, opens), "{label}");
        }
    }
}
