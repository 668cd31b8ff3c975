//! Why the owner is asked.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The rule for this tool, or for what it does.
    Rule(String),
    Spends,
    /// There is no tree to say whether it spends.
    Unreadable,
    CutsLink,
    /// It reads more than the screen, while the owner lets clients only look.
    Private,
}

impl Reason {
    /// Whether a yes can hold for the rest of a session.
    pub fn can_be_granted(&self) -> bool {
        !matches!(self, Self::Spends | Self::Unreadable | Self::CutsLink)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rule(tool) => return write!(formatter, "the rule for {tool} is to ask"),
            Self::Spends => "it may spend money",
            Self::Unreadable => "the screen cannot be read, so what it presses is not known",
            Self::CutsLink => "the phone may be out of reach afterwards",
            Self::Private => "it reads more than the screen while writes are off or the phone is paused",
        })
    }
}
