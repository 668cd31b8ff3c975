//! The child process. A request is a line of JSON and then the picture; an answer is a line of JSON.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use crate::{Line, Models, Reader};

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) source: String,
    pub(crate) length: u64,
}

pub(crate) type Answer = Result<Vec<Line>, String>;

/// Answers an [`Ocr`](crate::Ocr) on stdin and stdout, until stdin ends.
pub fn serve() -> io::Result<()> {
    let mut reader = Reader::load(&Models { folder: Models::named_folder().unwrap_or_default() });
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let Request { source, length } = serde_json::from_str(&line)?;
        let mut picture = Vec::new();
        input.by_ref().take(length).read_to_end(&mut picture)?;
        let answer: Answer = match &mut reader {
            Ok(reader) => reader.read_next(&source, &picture).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        writeln!(output, "{}", serde_json::to_string(&answer)?)?;
        // The next process looks again, when the models may have been repaired.
        if reader.is_err() {
            return Ok(());
        }
    }
}
