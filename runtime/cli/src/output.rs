//! Printing. Text from phones, packs and clients stays text on a terminal.

use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tapgate_runtime::text::is_hidden;

use crate::arguments::Format;

/// Kept apart from the socket's errors, since a closed stdout is no failure.
#[derive(Debug, thiserror::Error)]
#[error("Cannot print: {0}.")]
pub struct Unwritable(pub io::Error);

pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(text)).map_err(Unwritable)?)
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// A bar of bytes on stderr, if that is a terminal. It vanishes when dropped.
pub fn progress_bar(message: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    Ok(ProgressBar::no_length().with_style(style).with_message(message).with_finish(ProgressFinish::AndClear))
}

/// Prints `value` as JSON if that was asked for, else as `word` puts it.
pub fn show<T: Serialize + ?Sized>(format: Format, value: &T, word: impl FnOnce(&T) -> String) -> Result<()> {
    if format.json { print(&serde_json::to_string_pretty(value)?) } else { print(&word(value)) }
}

/// A cell is one line, whatever it holds.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell).replace('\n', "\\n"))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// Control and hidden characters become escapes, the kind that means the same inside a JSON string.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if (character.is_control() && character != '\n') || is_hidden(character) {
            printable.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            printable.push(character);
        }
    }
    printable
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_cannot_reach_the_terminal_and_json_keeps_its_meaning() {
        let text = "a\u{1b}[2J\u{9b}\u{202e}\u{e0041}é";
        assert_eq!(printable(text), r"a\u001b[2J\u009b\u202e\udb40\udc41é");
        assert_eq!(
            serde_json::from_str::<String>(&printable(&serde_json::to_string(text).unwrap())).unwrap(),
            text
        );
    }
}
