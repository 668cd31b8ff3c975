//! A selector's text, which is a Java regular expression that has to fit the whole of a label, in either case.

use fancy_regex::Regex;

pub struct Pattern {
    pub written: String,
    /// None for plain text, and for what is no regular expression, which Maestro then takes for plain text.
    regex: Option<Regex>,
}

/// Where Java's classes are ASCII and Rust's are not, or Rust has none of that name.
const CLASSES: [(&str, &str); 22] = [
    ("d", "[0-9]"),
    ("D", "[^0-9]"),
    ("w", "[0-9A-Za-z_]"),
    ("W", "[^0-9A-Za-z_]"),
    ("s", r"[\x20\t-\r]"),
    ("S", r"[^\x20\t-\r]"),
    ("h", r"[\t\p{Zs}]"),
    ("H", r"[^\t\p{Zs}]"),
    ("v", r"[\n-\r\x{85}\x{2028}\x{2029}]"),
    ("R", r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"),
    ("Z", r"(?=\n?\z)"),
    ("p{Alpha}", "[[:alpha:]]"),
    ("p{Alnum}", "[[:alnum:]]"),
    ("p{Digit}", "[[:digit:]]"),
    ("p{XDigit}", "[[:xdigit:]]"),
    ("p{Lower}", "[[:lower:]]"),
    ("p{Upper}", "[[:upper:]]"),
    ("p{Punct}", "[[:punct:]]"),
    ("p{Space}", "[[:space:]]"),
    ("p{Blank}", "[[:blank:]]"),
    ("p{Graph}", "[[:graph:]]"),
    ("p{Print}", "[[:print:]]"),
];

impl Pattern {
    pub fn new(written: String) -> Self {
        let translated =
            written.contains(|sign| r"\.+*?()[{|^$".contains(sign)).then(|| translated(&written)).flatten();
        let regex = translated.and_then(|translated| Regex::new(&format!(r"\A(?ims:{translated})\z")).ok());
        Self { written, regex }
    }

    pub fn fits(&self, whole: &str) -> bool {
        let lower = |text: &str| text.chars().flat_map(char::to_lowercase).collect::<String>();
        match &self.regex {
            // One that backtracks without end fits nothing.
            Some(regex) => regex.is_match(whole).unwrap_or(false),
            None => lower(whole) == lower(&self.written),
        }
    }

    /// A label also fits if it is the pattern letter for letter, or fits with spaces for its line breaks.
    pub fn fits_label(&self, label: &str) -> bool {
        let fits = |label: &str| self.written == label || self.fits(label);
        fits(label) || (label.contains('\n') && fits(&label.replace('\n', " ")))
    }
}

/// The same expression for `fancy_regex`, or none if Java would refuse it where that crate would not.
fn translated(java: &str) -> Option<String> {
    let literal = |character: char| format!(r"\x{{{:x}}}", u32::from(character));
    let (mut rust, mut rest, mut groups, mut classes) = (String::new(), java, 0_u32, 0_u32);
    while let Some(sign) = rest.chars().next() {
        let begins_class = classes > 0 && (rust.ends_with('[') || rust.ends_with("[^"));
        rest = &rest[sign.len_utf8()..];
        match sign {
            '\\' if let Some(quotation) = rest.strip_prefix('Q') => {
                let (text, after) = quotation.split_once(r"\E").unwrap_or((quotation, ""));
                rust.extend(text.chars().map(literal));
                rest = after;
            }
            '\\' if let Some((name, class)) = CLASSES.iter().find(|(name, _)| rest.starts_with(name)) => {
                rust += class;
                rest = &rest[name.len()..];
            }
            '\\' => {
                let escaped = rest.chars().next()?;
                let has_braces = "pPx".contains(escaped) && rest[1..].starts_with('{');
                let (escape, after) =
                    rest.split_at(if has_braces { rest.find('}')? + 1 } else { escaped.len_utf8() });
                rust +=
                    &if escaped.is_ascii_alphanumeric() { format!("\\{escape}") } else { literal(escaped) };
                rest = after;
            }
            ']' if classes > 0 && !begins_class => {
                classes -= 1;
                rust.push(sign);
            }
            '[' => {
                classes += 1;
                rust.push(sign);
            }
            ']' | '~' => rust += &literal(sign),
            '{' if classes == 0 => {
                let (counts, _) = rest.split_once('}')?;
                let is_count = |count: &str| count.bytes().all(|digit| digit.is_ascii_digit());
                (!counts.is_empty() && !counts.starts_with(',') && counts.splitn(2, ',').all(is_count))
                    .then_some(())?;
                rust.push(sign);
            }
            '(' | ')' if classes == 0 => {
                groups = groups.checked_add_signed(if sign == '(' { 1 } else { -1 })?;
                rust.push(sign);
            }
            _ => rust.push(sign),
        }
    }
    Some(rust)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_means_what_it_does_in_java() {
        let cases = [
            ("sign in", "Sign In", true),
            ("Sign", "Sign in", false),
            ("ÜBER.*", "über\nuns", true),
            ("two lines", "two\nlines", true),
            ("Total (2)", "Total (2)", true),
            ("Total (2)", "total (2)", false),
            ("Total (2", "total (2", true),
            ("a)(b", "ab", false),
            ("+1.", "+1.", true),
            ("+1.", "+12", false),
            ("Hi {name}.*", "Hi {name}!", false),
            (r"\d{2,}\s\w+", "12 ab", true),
            (r"\d", "٣", false),
            (r"[\d\-]+\<", "1-2<", true),
            (r"\Q$5 (a)\E.*", "$5 (A) off", true),
            (r"(?!Off$)\p{Alpha}+", "On", true),
            (r"(?!Off$)\p{Alpha}+", "Off", false),
            (r"(?-i)a|b", "A", false),
            (r"a|b", "ab", false),
            (r"\p{L}[]x]", "é]", true),
        ];
        for (pattern, label, fits) in cases {
            assert_eq!(Pattern::new(pattern.into()).fits_label(label), fits, "{pattern} on {label}");
        }
    }
}
