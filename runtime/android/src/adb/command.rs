//! Lines for the phone's shell. Only a `&'static str` is ever run as it stands: all else is quoted here.

use std::fmt::Display;

use crate::{Error, Result};

/// It may hold typed text, so outside tests it cannot be printed.
#[derive(Clone)]
#[cfg_attr(test, derive(Debug))]
pub(crate) struct Command(String);

/// The server's four hex digits of length allow 65,535 bytes, some of which name the service.
const MAX_LENGTH: usize = 65_000;

impl Command {
    pub(crate) fn new(start: &'static str) -> Self {
        Self(start.to_owned())
    }

    /// Adds words that the program receives exactly as given.
    pub(crate) fn with(self, arguments: impl IntoIterator<Item = impl Display>) -> Result<Self> {
        arguments
            .into_iter()
            .try_fold(self, |command, argument| command.then("").joined_to(&argument.to_string()))
    }

    /// Continues the last word, as a variable's value does.
    pub(crate) fn joined_to(mut self, text: &str) -> Result<Self> {
        let quoted = shlex::try_quote(text)
            .map_err(|_| Error::unsupported("A NUL character cannot be sent to the phone. Remove it."))?;
        self.0.push_str(&quoted);
        if self.0.len() > MAX_LENGTH {
            return Err(Error::unsupported(
                "The request is too long for adb, which takes 64 KB. Shorten it.",
            ));
        }
        Ok(self)
    }

    pub(crate) fn then(mut self, rest: &'static str) -> Self {
        self.0.extend([" ", rest]);
        self
    }

    /// Continues the last word with text that the shell expands.
    pub(crate) fn joined_to_pattern(mut self, pattern: &'static str) -> Self {
        self.0.push_str(pattern);
        self
    }

    pub(crate) fn after(self, start: &'static str) -> Self {
        Self(format!("{start} {}", self.0))
    }

    pub(crate) fn line(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn arguments_arrive_as_given(arguments in prop::collection::vec("[ -~\n\t你]{0,12}", 0..4)) {
            let command = Command::new("echo").with(&arguments).unwrap();
            prop_assert_eq!(&shlex::split(command.line()).unwrap()[1..], arguments);
        }
    }

    #[test]
    fn refuses_what_adb_cannot_carry() {
        assert!(Command::new("echo").with(["a\0b"]).is_err());
        assert!(Command::new("echo").with(["a".repeat(MAX_LENGTH)]).is_err());
    }
}
