//! The names of phones, clients and apps.

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};
use tapgate_shared::text::quoted;

use crate::error::{Error, Result};

const LONGEST_NAME: usize = 40;

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub String);

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(self)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                String::column_result(value).map(Self)
            }
        }
    )*};
}

names! {
    /// The same over every route to a phone. Its rules, its pause and what was learned are kept under it.
    DeviceId
    /// What a caller writes for one way to a phone: adb's serial, after `SERVER/` on a named server.
    RouteName
    /// The owner's name for a phone.
    DeviceName
}

/// A client's name, by how far it can be believed.
#[derive(Clone, Debug, PartialEq)]
pub enum Client {
    Token(String),
    /// Given by whoever started the shim, who could as well run the owner's commands.
    Label(String),
    /// What the client calls itself.
    Claim(String),
}

impl Client {
    pub fn name(&self) -> &str {
        let (Self::Token(name) | Self::Label(name) | Self::Claim(name)) = self;
        name
    }
}

/// The owner's names go into commands and file names as they are.
pub fn check_name(whose: &str, name: &str) -> Result<()> {
    let allowed = |character: char| character.is_alphanumeric() || "-_".contains(character);
    if name.is_empty()
        || name.starts_with('-')
        || name.chars().count() > LONGEST_NAME
        || !name.chars().all(allowed)
    {
        let name = quoted(name);
        return Err(Error::invalid(format!(
            "{whose} name cannot be {name}. Use up to {LONGEST_NAME} letters, digits, `-` and `_`."
        )));
    }
    Ok(())
}

/// Quoting keeps a name from the shell, and this keeps it from being read as an option or a component.
pub fn check_package(package: &str) -> Result<&str> {
    let allowed = |character: char| character.is_ascii_alphanumeric() || "._".contains(character);
    if package.is_empty() || package.len() > 255 || !package.chars().all(allowed) {
        let package: String = package.chars().take(80).collect();
        return Err(Error::invalid(format!(
            "{} is not a package name. `list_apps` shows them.",
            quoted(&package)
        )));
    }
    Ok(package)
}
