//! `tapgate activity`, a page at a time, so that a long log takes no more memory than a short one.

use anyhow::Result;
use tapgate_owner::operations::PageActivity;
use tapgate_runtime::ActivityPage;

use super::listings;
use crate::arguments::Format;
use crate::host::Host;
use crate::output::{print, show};

pub fn run(host: &Host, mut count: u32, format: Format) -> Result<()> {
    let (mut page, mut is_first) = (host.ask(PageActivity { count, after: None })?, true);
    if page.entries.is_empty() {
        return show(format, &*page.entries, listings::activity);
    }
    while let ActivityPage { entries, last } = page
        && !entries.is_empty()
    {
        count -= u32::try_from(entries.len())?;
        page = match count {
            0 => ActivityPage { entries: Vec::new(), last },
            _ => host.ask(PageActivity { count, after: Some(last) })?,
        };
        let mut text =
            if format.json { serde_json::to_string_pretty(&entries)? } else { listings::activity(&entries) };
        // The pages make one array, or one table: only the first opens it, and only the last closes it.
        if format.json && !page.entries.is_empty() {
            text = format!("{},", text.trim_end_matches([']', '\n']));
        }
        print(text.split_once('\n').filter(|_| !is_first).map_or(&text, |(_, rest)| rest))?;
        is_first = false;
    }
    Ok(())
}
