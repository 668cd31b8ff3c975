//! Failures, worded for the person or model that has to act on them.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `message` names the cause and the remedy, in whole sentences. It never holds typed text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The adb server or the phone cannot be reached, or did not answer in time.
    Unreachable,
    /// The screen is off. Nothing was sent.
    Asleep,
    /// The phone answers but gives no UI tree or picture: it animates, forbids capture, or another tool holds it.
    Unreadable,
    /// This driver or this Android version cannot do it. Nothing was sent.
    Unsupported,
    /// The phone refused or failed.
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn unreachable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unreachable, message)
    }

    pub(crate) fn unreadable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unreadable, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn asleep() -> Self {
        Self::new(ErrorKind::Asleep, "The phone's screen is off. Wake it and try again.")
    }

    pub(crate) fn no_answer() -> Self {
        Self::unreachable(
            "The phone did not answer in time. Check its cable or Wi-Fi link and that it is not frozen, \
             then try again.",
        )
    }

    pub(crate) fn may_have_landed() -> Self {
        Self::unreachable(
            "The phone stopped answering during the action, which may or may not have happened. It was not \
             repeated: look at the screen before trying again.",
        )
    }

    pub(crate) fn no_window() -> Self {
        Self::unreadable(
            "Android gave no window to read (a null root), which happens while an app starts or hangs. \
             Try again in a moment, or take a screenshot.",
        )
    }

    pub(crate) fn not_responding() -> Self {
        Self::unreadable(
            "The app is not responding, so nothing was sent. Wait for it, or stop it and launch it again.",
        )
    }

    pub(crate) fn slow_to_answer() -> Self {
        Self::unreadable(
            "The app did not answer in time: it is very busy, or its screen is very large. Try again, or take a \
             screenshot.",
        )
    }

    pub(crate) fn may_yet_land() -> Self {
        Self::failed(
            "The app is not responding, and may yet carry out the action. It was not repeated: look at the \
             screen before trying again.",
        )
    }

    /// Android's own words for this differ by version, but all name the permission.
    pub(crate) fn refuses_input(report: &str) -> bool {
        report.contains("INJECT_EVENTS")
    }

    pub(crate) fn input_refused() -> Self {
        Self::failed(
            "The phone refused the input. On Xiaomi, Redmi and POCO phones, turn on \"USB debugging \
             (Security settings)\" in Developer options and restart the phone; other makers have a similar \
             switch there.",
        )
    }
}
