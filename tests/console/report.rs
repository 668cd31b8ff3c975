//! The report of `tapgate test`, which is no page of the console but is worked in the same browser.

use super::HOSTILE;
use super::browser::Browser;
use crate::suites::Workspace;

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_report_opens_at_the_failure_with_its_evidence_and_needs_nothing_else() {
    let workspace = Workspace::new();
    workspace
        .flow("a-passes.yaml", &format!("- tapOn: Form\n- tapOn: {{id: user}}\n- inputText: '{HOSTILE}'"));
    let checks = "- assertVisible: 'Count: 0'\n".repeat(40);
    let compared = "- tapOn: Increase\n- assertScreenshot: {path: before, thresholdPercentage: 100}";
    workspace
        .flow("b-fails.yaml", &format!("- tapOn: Counter\n- takeScreenshot: before\n{checks}{compared}"));
    workspace.test(". --report out", 1);
    // Away from its folder, as when it is sent to someone.
    std::fs::rename(workspace.path("out/index.html"), workspace.path("sent.html")).unwrap();

    let mut browser = Browser::blank();
    browser.step(&["open", &format!("file://{}", workspace.path("sent.html").display())]);
    browser.see("2 tests in");
    browser.find(".fail.step[open] > summary:focus");
    let top = browser.read("document.activeElement.getBoundingClientRect().top / innerHeight");
    assert!((0.0..1.0).contains(&top.as_f64().unwrap()) && browser.read("scrollY > 0") == true, "{top}");
    browser.see("The most differ in:");
    browser.see("\"Count: 1\"");
    let loaded = "Promise.all([...document.querySelectorAll('.step[open] img')].map((one) => one.decode().then(() => one.alt)))";
    assert_eq!(browser.read(loaded)[1], "What differs from the baseline, in red");
    assert_eq!(browser.count(".step"), 49);
    assert_eq!(browser.count(".step:has(img):has(time):has(.lines)"), 49);
    browser.picture("report");

    browser.read("document.querySelectorAll('details').forEach((one) => (one.open = true))");
    browser.see("Playground:");
    browser.see(&format!("inputText: {HOSTILE}"));
    assert_eq!(browser.count("script, [onerror], pre *, .title *"), 0);
    assert_eq!(browser.read("performance.getEntriesByType('resource').length"), 0);
}
