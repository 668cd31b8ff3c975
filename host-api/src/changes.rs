//! What differs between two outlines.

use std::collections::HashSet;

/// The lines to add (`+`), change (`~`) and drop (`-`) to get from `old` to `new`, which differ.
/// `None` when the new outline is about as short as that, and so easier to read.
pub(crate) fn between(old: &str, new: &str) -> Option<String> {
    let old_lines: HashSet<&str> = old.lines().collect();
    let new_lines: HashSet<&str> = new.lines().collect();
    let old_refs: HashSet<&str> = old.lines().filter_map(ref_of).collect();
    let new_refs: HashSet<&str> = new.lines().filter_map(ref_of).collect();
    let is_kept = |line: &str, refs: &HashSet<&str>| ref_of(line).is_some_and(|name| refs.contains(name));

    let gone = old.lines().filter(|line| !new_lines.contains(line) && !is_kept(line, &new_refs));
    let come = new.lines().filter(|line| !old_lines.contains(line));
    let changes: Vec<String> = gone
        .map(|line| format!("- {}", line.trim_start()))
        .chain(come.map(|line| {
            format!("{} {}", if is_kept(line, &old_refs) { '~' } else { '+' }, line.trim_start())
        }))
        .collect();
    let changes = changes.join("\n");
    // With no lines to name, the same ones stand in another order.
    (!changes.is_empty() && changes.len() * 4 < new.len() * 3).then_some(changes)
}

fn ref_of(line: &str) -> Option<&str> {
    let word = line.split_whitespace().next()?;
    word.strip_prefix('e')?.parse::<u64>().is_ok().then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str =
        "app \"Settings\"\ne1 button \"Navigate up\"\ne2 list (scrolls)\n e3 \"Internet\" \"Home network\"";

    #[test]
    fn names_changed_new_and_gone_lines() {
        let old = format!("{PAGE}\n e4 switch off \"Wi-Fi\"\n e5 \"Old\"");
        let new = format!("{PAGE}\n e4 switch on \"Wi-Fi\"\n e6 \"New\"");
        assert_eq!(between(&old, &new).unwrap(), "- e5 \"Old\"\n~ e4 switch on \"Wi-Fi\"\n+ e6 \"New\"");
    }

    #[test]
    fn another_screen_or_another_order_is_shown_whole() {
        assert_eq!(between(PAGE, "other\ne9 \"Hello\""), None);
        assert_eq!(between("app\ne1 \"A\"\ne2 \"B\"", "app\ne2 \"B\"\ne1 \"A\""), None);
    }
}
