//! Made-up names, addresses and numbers, for `faker` and the `inputRandom…` commands.

use fake::Fake;
use fake::faker::address::en::{
    BuildingNumber, CityName, CountryCode, CountryName, StateName, StreetName, ZipCode,
};
use fake::faker::company::en::CompanyName;
use fake::faker::creditcard::en::CreditCardNumber;
use fake::faker::internet::en::{DomainSuffix, Password, SafeEmail, Username};
use fake::faker::lorem::en::{Paragraph, Sentence, Word};
use fake::faker::name::en::{FirstName, LastName};
use fake::faker::phone_number::en::{CellNumber, PhoneNumber};
use fake::rand::{random, random_range};
use serde_json::Value;

const COLOURS: [&str; 12] = [
    "red", "orange", "yellow", "green", "teal", "blue", "indigo", "violet", "pink", "grey", "black", "white",
];

/// As much as a phone is sent at once.
const LONGEST: i64 = 10_000;

/// `call` is one of [`tapgate_flows::FAKER`], such as `name.firstName`.
pub fn answer(call: &str, arguments: &Value) -> Result<Value, String> {
    let number =
        |place: usize, default: i64| arguments[place].as_f64().map_or(default, |number| number as i64);
    let length = |default: i64| {
        random_range(number(0, default)..=number(1, 0).max(number(0, default))).clamp(0, LONGEST) as usize
    };
    let pattern = arguments[0].as_str().unwrap_or_default();
    let domain = || format!("{}.{}", Word().fake::<String>(), DomainSuffix().fake::<String>());
    let text: String = match call {
        "name.firstName" => FirstName().fake(),
        "name.lastName" => LastName().fake(),
        "name.fullName" | "name.name" => {
            format!("{} {}", FirstName().fake::<String>(), LastName().fake::<String>())
        }
        "name.username" | "internet.username" | "credentials.username" => Username().fake(),
        // At example.com and its kin, so that no test writes to a stranger.
        "internet.emailAddress" | "internet.safeEmailAddress" => {
            format!("{}{}", filled("????"), SafeEmail().fake::<String>())
        }
        "internet.password" | "credentials.password" => {
            Password(length(12)..length(12).max(number(1, 0).clamp(0, LONGEST) as usize) + 1).fake()
        }
        "internet.uuid" => {
            let digits = format!("{:032x}", random::<u128>());
            format!(
                "{}-{}-4{}-a{}-{}",
                &digits[..8],
                &digits[8..12],
                &digits[13..16],
                &digits[17..20],
                &digits[20..]
            )
        }
        "internet.domainName" => domain(),
        "internet.url" => format!("https://{}/", domain()),
        "address.city" | "address.cityName" => CityName().fake(),
        "address.country" => CountryName().fake(),
        "address.countryCode" => CountryCode().fake(),
        "address.state" => StateName().fake(),
        "address.streetName" => StreetName().fake(),
        "address.streetAddress" => {
            format!("{} {}", BuildingNumber().fake::<String>(), StreetName().fake::<String>())
        }
        "address.zipCode" | "address.postcode" => ZipCode().fake(),
        "phoneNumber.phoneNumber" => PhoneNumber().fake(),
        "phoneNumber.cellPhone" => CellNumber().fake(),
        "company.name" => CompanyName().fake(),
        "finance.creditCard" => CreditCardNumber().fake(),
        "color.name" => COLOURS[random_range(..COLOURS.len())].into(),
        "lorem.word" => Word().fake(),
        "lorem.sentence" => Sentence(length(4).max(1)..length(4).max(1) + 6).fake(),
        "lorem.paragraph" => Paragraph(3..6).fake(),
        "lorem.characters" | "text.text" => filled(&"?".repeat(length(20))),
        "number.numberBetween" => {
            return Ok(random_range(number(0, 0)..number(1, 0).max(number(0, 0) + 1)).into());
        }
        "number.randomDigit" => return Ok(random_range(0..10).into()),
        "number.randomNumber" => {
            let digits = random_range(1..10).to_string() + &filled(&"#".repeat(length(8).saturating_sub(1)));
            // A longer one would lose digits in JavaScript.
            return Ok(digits
                .parse::<i64>()
                .ok()
                .filter(|_| digits.len() <= 15)
                .map_or(digits.into(), Into::into));
        }
        "number.digit" | "number.digits" => filled(&"#".repeat(length(1))),
        "bool.bool" => return Ok(random::<bool>().into()),
        "numerify" => pattern.split('?').map(filled).collect::<Vec<_>>().join("?"),
        "letterify" => pattern.split('#').map(filled).collect::<Vec<_>>().join("#"),
        "bothify" => filled(pattern),
        "expression" => expression(pattern)?,
        _ => return Err(format!("`faker` has no {call} in tapgate. Use one that its page on flows lists.")),
    };
    Ok(text.into())
}

/// With a digit for each `#`, and a letter for each `?`.
fn filled(pattern: &str) -> String {
    let one = |sign| match sign {
        '#' => random_range('0'..='9'),
        '?' => random_range('a'..='z'),
        _ => sign,
    };
    pattern.chars().map(one).collect()
}

/// Fills in each `#{name.firstName}` and `#{number.numberBetween '1','9'}`.
fn expression(mut rest: &str) -> Result<String, String> {
    let mut text = String::new();
    while let Some((before, (call, after))) =
        rest.split_once("#{").and_then(|(before, inner)| Some((before, inner.split_once('}')?)))
    {
        let (name, arguments) = call.split_once(' ').unwrap_or((call, ""));
        let known = tapgate_flows::FAKER
            .iter()
            .flat_map(|(group, methods)| methods.iter().map(move |method| format!("{group}.{method}")));
        let name = known
            .into_iter()
            .find(|known| tapgate_host_api::text::is_same_name(known, name))
            .unwrap_or(name.into());
        let arguments = arguments
            .split('\'')
            .skip(1)
            .step_by(2)
            .map(|argument| argument.parse::<i64>().map_or(argument.into(), Value::from));
        let value = answer(&name, &arguments.collect())?;
        text = text + before + &value.as_str().map_or_else(|| value.to_string(), Into::into);
        rest = after;
    }
    Ok(text + rest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_call_that_the_reader_lets_through_has_an_answer() {
        for (group, methods) in tapgate_flows::FAKER {
            for method in methods {
                assert!(
                    answer(&format!("{group}.{method}"), &json!([])).is_ok_and(|value| value != ""),
                    "{group}.{method}"
                );
            }
        }
        let text =
            answer("expression", &json!(["#{Number.number_between '7','8'}-#{numerify '##'}"])).unwrap();
        assert!(text.as_str().is_some_and(|text| text.starts_with("7-") && text.len() == 4), "{text}");
    }
}
