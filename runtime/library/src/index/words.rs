//! Text as SQLite's full-text search needs it.

/// Ends a word for the tokenizer, and shows as nothing.
const BREAK: char = '\u{200b}';

/// Chinese, Japanese and Thai put no spaces between words, and Korean joins particles to them. Each of their
/// characters is indexed as a word, so that any run of them is found as a phrase.
pub(super) fn indexable(text: &str) -> String {
    let mut indexable = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
        {
            indexable.extend([BREAK, character, BREAK]);
        } else {
            indexable.push(character);
        }
    }
    indexable
}

pub(super) fn readable(indexed: &str) -> String {
    indexed.replace(BREAK, "")
}

/// Every word as a quoted prefix, so that nothing in a query is read as an operator.
pub(super) fn expression(query: &str) -> String {
    let words = query.split(|character: char| {
        character.is_whitespace() || character.is_control() || "\"，、。".contains(character)
    });
    words.filter(|word| !word.is_empty()).map(|word| format!("\"{}\"* ", indexable(word))).collect()
}
