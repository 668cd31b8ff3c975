//! What is taken out of a screen's or a caller's text before it is stored. It goes by form, never by words.

/// Stands in place of whatever is not kept.
pub const HIDDEN: &str = "(hidden)";

/// The shortest PINs and one-time codes.
const DIGITS_OF_A_CODE: usize = 4;
/// A code of letters and digits has at least this many characters, and digits among them.
const MIXED_CODE: (usize, usize) = (6, 2);

/// `text` without its links' queries and credentials, and without anything that has the form of a code.
pub fn without_private(text: &str) -> String {
    without_codes(&without_queries(text))
}

/// `text` with each link in it as [`bare_link`] gives it.
pub fn without_queries(text: &str) -> String {
    let word = |spaced: &str| {
        let word = spaced.trim_end();
        let is_link = split_link(word).0.contains([':', '/', '.']);
        if is_link { bare_link(word) + &spaced[word.len()..] } else { spaced.into() }
    };
    text.split_inclusive(char::is_whitespace).map(word).collect()
}

/// Where a link leads, without its `user:password@`, its query or its fragment.
pub fn bare_link(link: &str) -> String {
    let (place, query) = split_link(link);
    let query = if query.is_empty() { "" } else { HIDDEN };
    // A password may hold any sign, so it ends only at the last `@`.
    let credentials = place.split_once("://").and_then(|(scheme, rest)| {
        let (user, host) = rest.rsplit_once('@')?;
        (!user.contains('/') || user.contains(':')).then(|| format!("{scheme}://{HIDDEN}@{host}"))
    });
    credentials.unwrap_or_else(|| place.into()) + query
}

/// A link up to and with the sign that begins its query, its fragment or its path's parameters, and the rest.
pub fn split_link(link: &str) -> (&str, &str) {
    link.split_at(link.find(['?', '#', ';']).map_or(link.len(), |sign| sign + 1))
}

fn without_codes(text: &str) -> String {
    let is_part = |character: char| character.is_ascii_alphabetic() || character.is_numeric();
    let word_end = |text: &str| text.find(|character| !is_part(character)).unwrap_or(text.len());
    let digits = |text: &str| text.chars().filter(|character| character.is_numeric()).count();
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(is_part) {
        kept.push_str(&rest[..start]);
        rest = &rest[start..];
        let mut end = word_end(rest);
        // Cards and codes are shown in groups.
        while digits(&rest[..word_end(rest)]) > 0
            && let Some(next) = rest[end..].strip_prefix([' ', '-', '\u{a0}', '\u{2009}', '\u{202f}'])
            && digits(&next[..word_end(next)]) > 0
        {
            end = rest.len() - next.len() + word_end(next);
        }
        let (group, count) = (&rest[..end], digits(&rest[..end]));
        let is_code = count >= DIGITS_OF_A_CODE || (group.len() >= MIXED_CODE.0 && count >= MIXED_CODE.1);
        kept.push_str(if is_code { HIDDEN } else { group });
        rest = &rest[end..];
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_and_queries_go_and_ordinary_labels_stay() {
        for (text, kept) in [
            ("Your code is 775533.", "Your code is (hidden)."),
            ("G-775 533 is yours", "G-(hidden) is yours"),
            ("验证码７７５５，勿泄露", "验证码(hidden)，勿泄露"),
            ("Visa 4111-1111 1111\u{a0}1111 saved", "Visa (hidden) saved"),
            ("Enter K7QX2M or A7K-9Q2", "Enter (hidden) or (hidden)"),
            ("See example.com/in?code=abc now", "See example.com/in?(hidden) now"),
            ("app://done#token=abc", "app://done#(hidden)"),
            ("mailto:ada@example.com?body=hi", "mailto:ada@example.com?(hidden)"),
            ("https://ada:p@s/s@example.com/a?q", "https://(hidden)@example.com/a?(hidden)"),
        ] {
            assert_eq!(without_private(text), kept);
        }
        for text in
            ["Forgot password?", "Step 2 of 3", "12:30", "$1,299.00", "5G", "C#", "https://a.b/@ada", ""]
        {
            assert_eq!(without_private(text), text);
        }
    }
}
