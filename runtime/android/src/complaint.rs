//! What a program on the phone said was wrong, without what its vendor's libraries say on every run.

/// In characters: room for a Java exception's class and message.
pub(crate) const MAX_GIST: usize = 240;

/// The part of a program's complaint that is worth quoting in a message: one line, of bounded length.
pub(crate) fn gist(report: &str) -> String {
    let report = without_noise(report);
    let lines: Vec<_> = report.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let remarks: Vec<_> = remarks(&lines).collect();
    // A program that went on to print another trace had survived this one.
    let last_trace = remarks.iter().rposition(|remark| is_trace(remark));
    let cause = remarks.iter().enumerate().find(|&(place, remark)| {
        !remark[0].starts_with("Exception occurred while") && (!is_trace(remark) || Some(place) == last_trace)
    });
    let line = cause.map_or("no reason given", |(_, remark)| remark[0]);
    line.trim_end_matches('.').chars().take(MAX_GIST).collect()
}

/// Leaves out the linker's and `screencap`'s warnings, and the traces that MIUI prints whenever Java starts.
pub(crate) fn without_noise(report: &str) -> String {
    let lines: Vec<_> = report.split_inclusive('\n').collect();
    remarks(&lines).filter(|remark| !is_noise(remark)).flatten().copied().collect()
}

fn is_noise(remark: &[&str]) -> bool {
    // What escapes a class's initialiser is an `Error`, so anything else from there was caught and printed.
    let is_error = remark[0].split(':').next().is_some_and(|class| class.trim_end().ends_with("Error"));
    let was_caught = !is_error && remark[1..].iter().any(|line| line.contains(".<clinit>("));
    was_caught || ["WARNING: linker", "[Warning]"].iter().any(|start| remark[0].starts_with(start))
}

/// Each line, with the Java stack trace that follows it.
fn remarks<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    const TRACE: [&str; 4] = ["at ", "Caused by: ", "Suppressed: ", "... "];
    lines.chunk_by(|_, next| TRACE.iter().any(|start| next.trim_start().starts_with(start)))
}

fn is_trace(remark: &[&str]) -> bool {
    remark.len() > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_the_cause_and_not_the_noise_before_it() {
        let theme = "java.io.FileNotFoundException: theme.xml\r\n\tat v.Theme.<clinit>(Theme.java:3)\r\n\
                     Caused by: android.system.ErrnoException\r\n\t... 22 more\r\n";
        for (noise, rest, expected) in [
            (
                theme,
                "java.lang.SecurityException: no\n\tat a.B.c(B.java)\nStarting",
                "java.lang.SecurityException: no",
            ),
            (theme, "Error: no such user.\nUsage", "Error: no such user"),
            (theme, "", "no reason given"),
            ("WARNING: linker: libvendor.so: unused DT entry\n", "Aborted", "Aborted"),
            ("java.io.IOException: survived\n\tat v.A.b(A.java)\n", "a.Fatal\n\tat a.B.c(B.java)", "a.Fatal"),
            (
                "",
                "java.lang.NoSuchMethodError: x\n\tat a.B.<clinit>(B.java)",
                "java.lang.NoSuchMethodError: x",
            ),
            ("\nException occurred while executing 'start':\n", "Boom\n\tat a.B.c(B.java)", "Boom"),
        ] {
            assert_eq!(gist(&format!("{noise}{rest}")), expected);
        }
    }
}
