//! Quoting and comparing text that comes from a screen or a caller.

/// Below this likeness, a suggestion is more noise than help.
const LEAST_LIKENESS: f64 = 0.7;

/// Comparing costs the product of the lengths, and no name is this long.
const COMPARED_CHARACTERS: usize = 64;

/// `text` in double quotes and on one line, so that it cannot pass for anything around it.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    push_quoted(&mut quoted, text, usize::MAX);
    quoted
}

/// Such as `1 item` or `3 items`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `12 bytes` or `1.5 MB`.
pub fn size_in_words(bytes: u64) -> String {
    let unit =
        [(1_000_000_000, "GB"), (1_000_000, "MB"), (1000, "KB")].into_iter().find(|(unit, _)| bytes >= *unit);
    unit.map_or_else(
        || counted(bytes as usize, "byte"),
        |(unit, name)| format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit),
    )
}

/// Up to `count` of the candidates whose name is most like `wanted`, the likest first.
pub fn closest<T, N: AsRef<str>>(
    wanted: &str,
    candidates: impl IntoIterator<Item = (N, T)>,
    count: usize,
) -> Vec<T> {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(|character| character.is_alphanumeric());
        letters.take(COMPARED_CHARACTERS).flat_map(char::to_lowercase).collect()
    };
    let wanted = letters(wanted);
    let mut scored: Vec<(f64, T)> = candidates
        .into_iter()
        .map(|(name, candidate)| (strsim::jaro_winkler(&wanted, &letters(name.as_ref())), candidate))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, candidate)| candidate).collect()
}

/// Characters that show nothing and can reorder or smuggle text. Joiners are not among them: emoji and
/// several scripts need those.
pub fn is_hidden(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    )
}

/// Lower case, single spaces and plain punctuation: what a person would call the same label.
pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        for character in word.chars().filter(|character| !is_hidden(*character)) {
            match character {
                '\u{2010}'..='\u{2015}' => folded.push('-'),
                '\u{2018}' | '\u{2019}' => folded.push('\''),
                '\u{2026}' => folded.push_str("..."),
                other => folded.extend(other.to_lowercase()),
            }
        }
    }
    folded
}

/// Appends `text` as [`quoted`] does. Past `limit` characters it is cut, which `…` after the quote shows.
pub(crate) fn push_quoted(line: &mut String, text: &str, limit: usize) {
    let mut characters = text.chars().filter(|character| !is_hidden(*character));
    line.push('"');
    for character in characters.by_ref().take(limit) {
        match character {
            '"' => line.push_str("\\\""),
            '\\' => line.push_str("\\\\"),
            '\n' | '\u{2028}' | '\u{2029}' => line.push_str("\\n"),
            control if control.is_control() => line.push(' '),
            other => line.push(other),
        }
    }
    line.push('"');
    if characters.next().is_some() {
        line.push('…');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_forge_a_line_or_drive_a_terminal() {
        assert_eq!(quoted("a\"\ne9 button \\ \u{1b}[2J\u{202e}"), r#""a\"\ne9 button \\  [2J""#);
    }

    #[test]
    fn typography_does_not_tell_labels_apart() {
        assert_eq!(folded(" Don\u{2019}t use\u{a0}\nWi\u{2011}Fi\u{200e}…"), "don't use wi-fi...");
    }

    #[test]
    fn suggestions_are_ranked_and_unrelated_ones_left_out() {
        let names = ["Battery", "Wi-Fi calling", "Wi-Fi"].map(|name| (name, name));
        assert_eq!(closest("Wifi", names, 3), ["Wi-Fi", "Wi-Fi calling"]);
    }
}
