//! What the library holds, and how it is named.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapgate_home::{Error, Result};
use tapgate_shared::text::{is_hidden, quoted};

use crate::viewer::Shows;

/// File systems take 255 bytes, and an export may put an id in front.
const LONGEST_NAME_BYTES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub link: String,
    /// Fit to be a file's name on any system.
    pub name: String,
    pub kind: ItemKind,
    /// Its name in the library's `files` folder.
    pub file: String,
    pub size: u64,
    pub created: Timestamp,
    pub device: Option<String>,
    #[serde(flatten)]
    pub shows: Shows,
    pub tags: BTreeSet<String>,
    pub bundle: Option<BundleId>,
    /// What is exported with it.
    pub needs: Vec<ItemId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Screenshot,
    Tree,
    Recording,
    Log,
    Crash,
    File,
}

pub struct NewItem {
    pub name: String,
    pub kind: ItemKind,
    pub device: Option<String>,
    pub shows: Shows,
    /// What a search looks in.
    pub text: String,
    pub needs: Vec<ItemId>,
    pub bundle: Option<BundleId>,
}

macro_rules! id {
    ($name:ident, $letter:literal, $folder:literal, $noun:literal) => {
        #[doc = concat!("Written as `", $letter, "12`, and also read from its link.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub fn link(self) -> String {
                format!("tapgate://{}/{self}", $folder)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                write!(formatter, "{}{}", $letter, self.0)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let id = text.trim().trim_start_matches(concat!("tapgate://", $folder, "/"));
                id.strip_prefix($letter).and_then(|number| number.parse().ok()).map(Self).ok_or_else(|| {
                    let (text, example) = (quoted(&text.chars().take(80).collect::<String>()), Self(12));
                    Error::invalid(format!(
                        "{text} is not {}. Give an id or a link, such as {example} or {}.",
                        $noun,
                        example.link()
                    ))
                })
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }
    };
}

id!(ItemId, "i", "items", "an item");
id!(BundleId, "b", "bundles", "a bundle");

impl NewItem {
    pub fn new(kind: ItemKind, name: &str, shows: Shows) -> Self {
        Self {
            name: file_name(name),
            kind,
            device: None,
            shows,
            text: String::new(),
            needs: Vec::new(),
            bundle: None,
        }
    }
}

impl fmt::Display for ItemKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One visible name that every system takes. A long one keeps its end, which has the extension.
pub fn file_name(name: &str) -> String {
    let is_unfit = |character: char| {
        character.is_control() || is_hidden(character) || r#"/\:*?"<>|"#.contains(character)
    };
    let name = name.replace(is_unfit, "_");
    let start = name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME_BYTES));
    match name[start..].trim_matches(['.', ' ']) {
        "" => "unnamed".into(),
        name if is_windows_device(name) => format!("_{name}"),
        name => name.into(),
    }
}

/// Windows takes these for devices, whatever their extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_or_hide() {
        assert_eq!(["../a\\b\n.txt", "..", ".profile"].map(file_name), ["_a_b_.txt", "unnamed", "profile"]);
        assert_eq!(["aux.txt", "COM1", "console.txt"].map(file_name), ["_aux.txt", "_COM1", "console.txt"]);
        let long = file_name(&format!("{}.png", "图".repeat(200)));
        assert!(long.len() <= LONGEST_NAME_BYTES && long.ends_with("图.png"));
    }
}
