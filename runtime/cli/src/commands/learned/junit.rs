//! A routine's run as a JUnit report, with a case for each step.

use std::path::Path;

use quick_xml::escape::escape;
use serde_json::Value;
use tapgate_runtime::Reply;

use crate::output::printable;

pub fn report(file: &Path, routine: &Value, reply: &Reply) -> String {
    // XML cannot hold these, or control characters, even escaped.
    let xml = |text: &str| escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned();
    let suite = xml(routine["name"].as_str().unwrap_or(&file.to_string_lossy()));
    let timing: Value =
        serde_json::from_str(reply.structured.as_deref().unwrap_or_default()).unwrap_or_default();
    // When each step began, and when the last of them ended.
    let marks: Vec<f64> =
        timing["seconds"].as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
    let steps = routine["step"].as_array().into_iter().flatten().zip(1..).map(|(step, number)| {
        let words = ["tool", "label", "id", "app"].into_iter().filter_map(|key| step[key].as_str());
        format!("{number}. {}", words.collect::<Vec<_>>().join(" "))
    });
    let mut names: Vec<String> = steps.collect();
    if marks.len() < 2 {
        names.insert(0, "start".into());
    }
    let last_run = marks.len().saturating_sub(2);
    let cases = names.iter().enumerate().map(|(index, name)| {
        let text = reply.text();
        let outcome = match index.cmp(&last_run) {
            std::cmp::Ordering::Greater => "<skipped/>".into(),
            std::cmp::Ordering::Equal if reply.is_error => {
                format!(
                    "<failure message=\"{}\">{}</failure>",
                    xml(text.lines().next().unwrap_or_default()),
                    xml(&text)
                )
            }
            _ => String::new(),
        };
        let time = marks.get(index..index + 2).map_or(0.0, |marks| marks[1] - marks[0]);
        format!(
            "  <testcase classname=\"{suite}\" name=\"{}\" time=\"{time:.3}\">{outcome}</testcase>\n",
            xml(name)
        )
    });
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuite name=\"{suite}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3}\">\n{}</testsuite>",
        names.len(),
        u8::from(reply.is_error),
        names.len().saturating_sub(last_run + 1),
        marks.last().unwrap_or(&0.0),
        cases.collect::<String>()
    )
}
