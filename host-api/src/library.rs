//! Wording the library's items, and choosing what to send to a phone.

use std::fmt;

use crate::host::library::{Item, Source};
use crate::text::{quoted, size_in_words};
use crate::{Error, Result};

impl Source {
    /// From a tool's `item` and `path` arguments, of which exactly one is wanted.
    pub fn one_of(item: Option<String>, path: Option<String>) -> Result<Self> {
        let is_given = |text: &String| !text.trim().is_empty();
        match (item.filter(is_given), path.filter(is_given)) {
            (Some(item), None) => Ok(Self::Item(item)),
            (None, Some(path)) => Ok(Self::Path(path)),
            _ => Err(Error::invalid("Give either `item`, from the library, or `path`, on this computer.")),
        }
    }
}

/// One line, which begins with its link.
impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { link, name, kind, size, created, app, tags, bundle, needs, excerpt } = self;
        let facts = [
            app.as_deref().map(|app| format!("app {}", quoted(app))),
            bundle.as_ref().map(|bundle| format!("in {} {}", quoted(&bundle.path), bundle.link)),
            (!tags.is_empty()).then(|| format!("tags {}", quoted(&tags.join(", ")))),
            (!needs.is_empty()).then(|| format!("needs {}", needs.join(" "))),
            (!excerpt.is_empty()).then(|| format!("text {}", quoted(excerpt))),
        ];
        write!(formatter, "{link} {kind} {}, {}, {created}", quoted(name), size_in_words(*size))?;
        facts.into_iter().flatten().try_for_each(|fact| write!(formatter, ", {fact}"))
    }
}
