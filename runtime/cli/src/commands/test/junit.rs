//! The results as a JUnit report.

use tapgate_flows::journal::Outcome;

use super::report::escaped;
use super::results::TestResult;

/// With `by_step`, each step of the one test is a case.
pub fn report(results: &[TestResult], by_step: bool) -> String {
    let steps = results.first().filter(|_| by_step).map(steps).filter(|cases| !cases.is_empty());
    let cases = steps.unwrap_or_else(|| results.iter().map(test).collect());
    let count = |tag: &str| cases.iter().filter(|case| case.contains(tag)).count();
    let time: f64 = results.iter().map(|result| result.time().as_secs_f64()).sum();
    let totals = format!(
        r#"tests="{}" failures="{}" errors="0" skipped="{}" time="{time:.3}""#,
        cases.len(),
        count("<failure"),
        count("<skipped")
    );
    let mut phones: Vec<&str> =
        results.iter().flat_map(|result| &result.attempts).map(|attempt| attempt.phone.as_str()).collect();
    phones.sort_unstable();
    phones.dedup();
    let name = escaped(results.first().filter(|_| by_step).map_or("tapgate test", |result| &result.name));
    let suite = format!(
        "<testsuite name=\"{name}\" {totals} device=\"{}\">\n{}</testsuite>\n",
        escaped(&phones.join(", ")),
        cases.concat()
    );
    let whole = if by_step { suite } else { format!("<testsuites {totals}>\n{suite}</testsuites>\n") };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{whole}")
}

fn test(result: &TestResult) -> String {
    let phone = result.attempts.last().map(|attempt| ("device", attempt.phone.as_str()));
    let properties = phone
        .into_iter()
        .chain(result.properties.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let properties = properties
        .filter(|(name, _)| !["junitId", "junitClassname"].contains(name))
        .map(|(name, value)| format!(r#"<property name="{}" value="{}"/>"#, escaped(name), escaped(value)));
    let mut inside = format!("<properties>{}</properties>", String::from_iter(properties));
    inside.extend(result.failure().map(|text| failure("failure", text)));
    // As Maven's Surefire has them, which most readers of these reports know.
    let earlier = result.earlier_failures();
    inside.extend(
        earlier.map(|text| failure(if result.has_passed() { "flakyFailure" } else { "rerunFailure" }, text)),
    );
    case(result, &result.name, result.time().as_secs_f64(), &inside)
}

/// None if the test failed outside its steps.
fn steps(result: &TestResult) -> Vec<String> {
    let steps = result.attempts.last().map_or(&[][..], |attempt| &attempt.steps);
    if !result.has_passed() && steps.iter().all(|step| step.ending.outcome != Outcome::Failed) {
        return Vec::new();
    }
    let one = |place: usize| match steps.get(place) {
        Some(step) => {
            let failed = result
                .failure()
                .filter(|_| step.ending.outcome == Outcome::Failed)
                .map(|text| failure("failure", text));
            case(
                result,
                &format!("{}. {}", place + 1, step.title),
                step.ending.milliseconds as f64 / 1000.0,
                &failed.unwrap_or_default(),
            )
        }
        None => case(result, &format!("{}.", place + 1), 0.0, "<skipped/>"),
    };
    (0..result.steps.max(steps.len())).map(one).collect()
}

fn case(result: &TestResult, name: &str, seconds: f64, inside: &str) -> String {
    let (id, class) = (
        result.property("junitId").unwrap_or(name),
        result.property("junitClassname").unwrap_or(&result.name),
    );
    let [id, class, name, file] = [id, class, name, &result.path].map(escaped);
    format!(
        "  <testcase id=\"{id}\" classname=\"{class}\" name=\"{name}\" file=\"{file}\" time=\"{seconds:.3}\">{inside}</testcase>\n"
    )
}

fn failure(tag: &str, text: &str) -> String {
    let start = Vec::from_iter(text.lines().take(2)).join(": ");
    format!(r#"<{tag} message="{}">{}</{tag}>"#, escaped(&start), escaped(text))
}
