//! Whether a field that has formatted a text still says the same. In doubt it does not.

/// A phone's, a card's or an account's number has this many characters, and its grouping carries no meaning.
const LONG_NUMBER: usize = 9;
const LONG_NUMBER_SEPARATORS: &str = " -()";

const SEPARATORS: &str = " -()./:";

/// Both are normalized.
pub fn reads_as(shown: &str, typed: &str) -> bool {
    shown == typed || is_same_amount(shown, typed) || is_regrouped(shown, typed)
}

/// A mask may add a currency, group the thousands and pad the decimals.
fn is_same_amount(shown: &str, typed: &str) -> bool {
    let unsigned = typed.strip_prefix('-').unwrap_or(typed);
    let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, ""));
    let number = shown.trim_matches(|character: char| !character.is_ascii_digit());
    let Some((before, after)) = shown.split_once(number).filter(|_| is_digits(whole) && !number.is_empty())
    else {
        return false;
    };
    let is_currency = |sign: &str| {
        let is_apart = !sign.contains(char::is_alphabetic) || sign.contains([' ', '$']);
        sign.chars().count() <= 5 && is_apart && !sign.contains(['.', ',', '%', '(', '!'])
    };
    // Three digits after a mark are thousands, unless they were typed after that very mark.
    let is_decimal =
        |(place, _): &(usize, &str)| number.len() - place != 4 || unsigned.ends_with(&number[*place..]);
    let mark = number.rmatch_indices(['.', ',']).next().filter(is_decimal);
    let (shown_whole, shown_fraction) =
        mark.map_or((number, ""), |(place, _)| (&number[..place], &number[place + 1..]));
    let groups: Vec<&str> = shown_whole.split(['.', ',', ' ', '\'']).collect();
    is_currency(before)
        && is_currency(after)
        && shown.contains('-') == typed.contains('-')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.concat() == whole
        && shown_fraction.trim_end_matches('0') == fraction.trim_end_matches('0')
}

/// A mask may part a number or a code that was typed in one piece, and swap one separator for another.
fn is_regrouped(shown: &str, typed: &str) -> bool {
    let (shown, typed) = shown.strip_prefix('+').zip(typed.strip_prefix('+')).unwrap_or((shown, typed));
    let groups = |text| -> Vec<&str> {
        str::split(text, |mark| SEPARATORS.contains(mark)).filter(|group| !group.is_empty()).collect()
    };
    let (shown_groups, typed_groups) = (groups(shown), groups(typed));
    let whole = typed_groups.concat();
    let uses_only = |text: &str, marks: &str| {
        text.chars().all(|character| character.is_ascii_alphanumeric() || marks.contains(character))
    };
    // A sign, or a point before the first digit, is part of the number.
    let starts_plainly =
        |text: &str| text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '(');
    if shown_groups.concat() != whole
        || !uses_only(&whole, "")
        || !starts_plainly(shown)
        || !starts_plainly(typed)
    {
        return false;
    }
    let has_decimals = |text: &str| text.matches('.').count() == 1;
    match &typed_groups[..] {
        [one] if *one == typed && is_digits(one) => !has_decimals(shown),
        [one] if *one == typed => one.len() >= 6 && uses_only(shown, " -"),
        _ if has_decimals(shown)
            || has_decimals(typed)
            || !whole.contains(|digit: char| digit.is_ascii_digit()) =>
        {
            false
        }
        _ if shown_groups == typed_groups => is_digits(&whole) || uses_only(shown, " -"),
        _ => {
            let digits = whole.bytes().filter(u8::is_ascii_digit).count();
            digits >= LONG_NUMBER
                && uses_only(shown, LONG_NUMBER_SEPARATORS)
                && uses_only(typed, LONG_NUMBER_SEPARATORS)
        }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_format() {
        for (typed, shown) in [
            ("2025550143", "(202) 555-0143"),
            ("202-555-0143", "(202) 555-0143"),
            ("+44 2079460958", "+44 20 7946 0958"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("gb29nwbk60161331926819", "gb29 nwbk 6016 1331 9268 19"),
            ("1228", "12/28"),
            ("01/02/2024", "01.02.2024"),
            ("abcdefgh", "abcd-efgh"),
            ("1500", "$1,500"),
            ("1500", "1 500 kr"),
            ("25", "$25.00"),
            ("12.5", "12,50 €"),
            ("-1234.5", "-1,234.50"),
        ] {
            assert!(reads_as(shown, typed), "{typed} as {shown}");
        }
    }

    #[test]
    fn a_mask_may_not_change_the_meaning() {
        for (typed, shown) in [
            ("02025550143", "02 025 5501"),
            ("150", "1550"),
            ("150", "1.50"),
            ("1.50", "150"),
            ("1.250", "1250"),
            ("1.250", "1,250"),
            ("1", "1,000"),
            ("5", "5k"),
            ("-5", "5"),
            ("50", "$-50"),
            ("5", ".5"),
            ("1/2", "12"),
            ("10-15", "1015"),
            ("1/12/2024", "11/2/2024"),
            ("192.168.1.10", "192.168.11.0"),
            ("john@x.com", "jo.hn@x.com"),
            ("hello", "hello!!"),
            ("rm a b", "rm ab"),
            ("goo", "google.com"),
        ] {
            assert!(!reads_as(shown, typed), "{typed} as {shown}");
        }
    }
}
