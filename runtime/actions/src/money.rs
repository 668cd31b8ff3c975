//! Whether a label speaks of spending money: by one of the owner's words, or by a price in any language.

use tapgate_shared::text::normalized;

/// What is written beside an amount, where there is no sign for it or the sign is not used: ISO 4217's codes for the
/// most used currencies, then everyday names. In the form that `normalized` gives.
const CURRENCIES: &str = "aed ars aud bdt bgn brl btc cad chf clp cny cop czk dkk egp eth eur gbp ghs hkd huf idr ils inr \
    isk jpy kes krw kwd kzt lkr mad mxn myr ngn nok nzd pen php pkr pln qar rmb ron rsd rub sar sek sgd thb try twd tzs uah \
    ugx usd usdt vnd xaf xof zar din dollar dollars euro euros fcfa ft kc kč kr ksh lei peso pesos rand rm rp rs rupees tl zł \
    đ đồng грн дин лв р руб сом тг ج د ر درهم دينار ريال ریال جنيه تومان ש रु रुपये টাকা บาท";

/// Names that take endings.
const CURRENCY_STEMS: &str = "baht dirham dinar forint franc franken korun kron kroon lira lire naira pound reais \
    riyal rupi shekel shilling yen yuan złot dólar гривен гривн доллар евро рубл тенге";

/// Scripts without spaces run these into the next word.
const CURRENCY_CHARACTERS: [char; 6] = ['円', '元', '圆', '圓', '块', '원'];

/// After a number with two decimals, these make it a measure.
const MEASURES: [&str; 12] = ["%", "x", "×", "s", "m", "km", "mi", "kg", "kb", "mb", "gb", "°"];

/// A button may have these around a word, and say no more than the word does.
const FILLERS: &str = "now, confirm, and, to, slide, swipe, btn, button, jetzt, bestellen, ahora, agora, maintenant, 立即, 确认, 確認, する, 하기";

pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn new(words: &[String]) -> Self {
        Self(words.iter().map(|word| normalized(word)).collect())
    }

    pub fn are_in(&self, label: &str) -> bool {
        let label = normalized(label);
        self.0.iter().any(|word| place_of(word, &label).is_some())
    }

    /// "Buy now" and "Pay Ann $5" are about spending and nothing else. "Buy milk" may be the name of a note.
    pub fn are_all_of(&self, label: &str) -> bool {
        if !self.are_in(label) {
            return false;
        }
        let mut words: Vec<&str> = self.0.iter().map(String::as_str).chain(FILLERS.split(", ")).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let mut rest = normalized(label);
        for word in words {
            if let Some(start) = place_of(word, &rest) {
                rest.replace_range(start..start + word.len(), " ");
            }
        }
        !rest.contains(char::is_alphabetic) || has_price(label)
    }

    /// Whether a resource id such as `btn_buy` or `placeOrderButton` is one of them. Ids are English in any language.
    pub fn name(&self, id: &str) -> bool {
        let name = id.rsplit('/').next().unwrap_or_default().replace('_', " ");
        let parted =
            name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
        self.are_all_of(&parted.collect::<String>())
    }
}

/// A number beside a currency, or one with two decimals that is no measure.
pub(crate) fn has_price(label: &str) -> bool {
    if !label.contains(char::is_numeric) {
        return false;
    }
    let label = normalized(label);
    let tokens = tokens(&label);
    let is_currency = |token: &str| {
        token.starts_with(is_currency_sign)
            || token.starts_with(CURRENCY_CHARACTERS)
            || CURRENCIES.split(' ').any(|currency| currency == token)
            || CURRENCY_STEMS
                .split(' ')
                .any(|stem| token.strip_prefix(stem).is_some_and(|end| end.chars().count() <= 2))
    };
    (0..tokens.len()).filter(|place| tokens[*place].starts_with(char::is_numeric)).any(|place| {
        let before = place.checked_sub(1).map_or("", |before| tokens[before]);
        // 万, 千 and 만 multiply the number before them.
        let after =
            tokens.get(place + 1).map_or("", |after| after.trim_start_matches(['万', '千', '만', '천']));
        let has_cents = tokens[place]
            .trim_end_matches(',')
            .split_once(['.', ',', '٫'])
            .is_some_and(|(_, cents)| cents.chars().count() == 2);
        // "Try 7 days" names no Turkish lira.
        (is_currency(before) && before != "try")
            || is_currency(after)
            || (has_cents && before != "v" && !MEASURES.contains(&after))
            || ((before == "r" || before == "/")
                && place <= 2
                && tokens[0].len() == 1
                && tokens[0].starts_with(['r', 's']))
            || [",-", ".-"].iter().any(|no_cents| {
                label.contains(&format!("{}{no_cents}", tokens[place].trim_end_matches([',', '.'])))
            })
    })
}

/// Numbers with their separators, runs of letters, and each sign by itself.
fn tokens(label: &str) -> Vec<&str> {
    let is_skipped = |character: char| character.is_whitespace() || ".,:-".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), label.trim_start_matches(is_skipped));
    while let Some(first) = rest.chars().next() {
        let goes_on = |next: char| match first {
            _ if first.is_numeric() => next.is_numeric() || ".,٫٬".contains(next),
            _ => first.is_alphabetic() && next.is_alphabetic(),
        };
        let end =
            rest.char_indices().skip(1).find(|(_, next)| !goes_on(*next)).map_or(rest.len(), |(end, _)| end);
        tokens.push(&rest[..end]);
        rest = rest[end..].trim_start_matches(is_skipped);
    }
    tokens
}

/// Unicode's category of currency symbols, less those that normalising turns into others.
fn is_currency_sign(character: char) -> bool {
    matches!(character, '$' | '¢'..='¥' | '֏' | '؋' | '৲' | '৳' | '૱' | '௹' | '฿' | '៛' | '\u{20a0}'..='\u{20cf}')
}

/// "pay" is not in "display". Scripts without spaces have no such edges.
fn place_of(word: &str, label: &str) -> Option<usize> {
    let stands_alone = |start: &usize| {
        let joined_before =
            label[..*start].ends_with(char::is_lowercase) && word.starts_with(char::is_lowercase);
        let joined_after =
            label[start + word.len()..].starts_with(char::is_lowercase) && word.ends_with(char::is_lowercase);
        !word.is_empty() && !joined_before && !joined_after
    };
    label.match_indices(word).map(|(start, _)| start).find(stands_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spending_word_counts_only_as_a_word() {
        for (label, word, expected) in [
            ("pay $5", "pay", true),
            ("display", "pay", false),
            ("payments", "pay", false),
            ("立即支付", "支付", true),
            ("ok", "", false),
        ] {
            assert_eq!(place_of(word, label).is_some(), expected, "{word} in {label}");
        }
    }

    #[test]
    fn a_price_is_known_in_any_language_and_other_numbers_are_not_one() {
        let prices = "$4.99|Send $500|4,99 €|R$ 9,90|￥１２０|500円で続ける|1만원|₹499|Rs. 250|CHF 12.–|49 kr|199 Kč/měs.|299 ₽|\
                      25.000đ|Rp15.000|٩٫٩٩ ر.س|12 zł|USD 5|£3|4.99|100 TL|500 рублей|10 pounds|50 reais|100 kronor|R 50|S/ 20|499,-";
        for price in prices.split('|') {
            assert!(has_price(price), "{price}");
        }
        let others = "Speaker 12|9:30|Android 14|2 of 5|Version 1.2.10|12.05.2026|4.25 MB|1.25x|Try 7 days|$|100%|4.5 stars|Fr., 12. Jan.|08.01.|v1.25|3 random";
        for other in others.split('|') {
            assert!(!has_price(other), "{other}");
        }
    }
}
