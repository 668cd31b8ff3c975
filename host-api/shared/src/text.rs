//! Quoting and comparing text that comes from a screen or a caller.

use unicode_normalization::UnicodeNormalization;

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

/// Whether two names differ only as `hold_ms`, `holdMs` and `Hold ms` do. In `-1`, the dash is no separator.
pub fn is_same_name(name: &str, written: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let is_word = text.starts_with(char::is_alphabetic);
        text.chars().filter(move |letter| !(is_word && " _-".contains(*letter))).flat_map(char::to_lowercase)
    }
    letters(name).eq(letters(written.trim()))
}

/// `e14`, if `text` is that ref, also as other tools write theirs: `@e14`, `[e14]` or `[ref=e14]`.
pub fn ref_in(text: &str) -> Option<String> {
    let text = text.trim();
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let bare = bare.strip_prefix("ref=").unwrap_or(bare);
    let digits = bare.strip_prefix('@').unwrap_or(bare).strip_prefix('e')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| format!("e{digits}"))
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

/// Whether there is nothing to read in it: only spaces, hidden characters and an icon font's glyphs.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|character| character.is_whitespace() || is_unread(character) || is_glyph(character))
}

/// What a person would call the same label, for comparing: Unicode's compatibility form (NFKC) in one case, with
/// single spaces and plain quotes and dashes, and without hidden characters and an icon font's glyphs.
pub fn normalized(text: &str) -> String {
    if text.is_ascii() {
        return text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    }
    // A toolkit joins an icon's glyph to the label beside it with a comma.
    let is_lead = |character: char| character.is_whitespace() || character == ',' || is_glyph(character);
    let text = if text.trim_start().starts_with(is_glyph) { text.trim_start_matches(is_lead) } else { text };
    let kept = text.chars().filter(|character| !is_unread(*character) && !is_glyph(*character));
    // Unicode would make 10² into 102.
    let kept = kept
        .flat_map(|character| "⁰¹²³⁴⁵⁶⁷⁸⁹".contains(character).then_some('^').into_iter().chain([character]));
    // Through upper case, as Android shows a button, so that ß is SS and ı is I.
    let cased = kept.map(plain_punctuation).nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    let mut previous = ' ';
    let is_lost_in_capitals =
        |previous: char, mark: char| matches!((previous, mark), ('i', '\u{307}') | ('α'..='ω', '\u{301}'));
    let cased = cased
        .filter(|character| !is_lost_in_capitals(std::mem::replace(&mut previous, *character), *character));
    let spaced = cased.nfc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    spaced.replace("« ", "«").replace(" »", "»").replace(['«', '»'], "\"")
}

/// Lower case, single spaces and plain punctuation. Stored keys and hashes are made of this, so it cannot change.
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

/// Also joiners, variation selectors and marks of trade, which nobody types.
fn is_unread(character: char) -> bool {
    is_hidden(character)
        || matches!(
            character,
            '\u{61c}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{fffc}' | '™' | '®'
        )
}

/// Icon fonts use Unicode's private areas.
fn is_glyph(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

fn plain_punctuation(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' | '\u{2032}' | '\u{2bc}' => '\'',
        '\u{201c}'..='\u{201f}' | '\u{2033}' => '"',
        other => other,
    }
}

/// Appends `text` as [`quoted`] does. Past `limit` characters it is cut, which `…` after the quote shows.
pub fn push_quoted(line: &mut String, text: &str, limit: usize) {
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
    fn labels_that_read_the_same_are_normalized_the_same() {
        for (shown, typed) in [
            ("Cafe\u{301} menu", "café MENU"),
            ("\u{200e}Remove “Groceries”\u{a0} ", "Remove \"Groceries\""),
            ("❤\u{fe0f} Likes", "❤ Likes"),
            ("\u{f2b9}, Contacts", "Contacts"),
            ("Don’t\nask…", "Don't ask..."),
            ("ＷｉＦｉ　５", "wifi 5"),
            ("ｶﾞｲﾄﾞ", "ガイド"),
            ("SCHLIESSEN", "Schließen"),
            ("İPTAL", "iptal"),
            ("AYARLARI", "Ayarları"),
            ("ΕΞΟΔΟΣ", "έξοδος"),
            ("«\u{a0}Courses\u{a0}»", "\"Courses\""),
        ] {
            assert_eq!(normalized(shown), normalized(typed));
        }
        assert_ne!(normalized("schon"), normalized("schön"));
        assert!(is_blank("\u{f0f3} ") && !is_blank("❤"));
    }

    #[test]
    fn suggestions_are_ranked_and_unrelated_ones_left_out() {
        let names = ["Battery", "Wi-Fi calling", "Wi-Fi"].map(|name| (name, name));
        assert_eq!(closest("Wifi", names, 3), ["Wi-Fi", "Wi-Fi calling"]);
    }
}
