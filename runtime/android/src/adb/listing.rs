//! The adb server's list of devices.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub serial: String,
    /// As adb words it: `device`, `offline`, `unauthorized`, `no permissions` and so on.
    pub state: String,
    pub model: Option<String>,
    /// Changes whenever the phone reconnects, but is counted anew by a server that has restarted.
    pub transport_id: Option<u64>,
}

const READY: &str = "device";

/// Serials and states can both hold spaces, so a line is divided at the first state that adb is known to have.
const STATES: [&str; 13] = [
    READY,
    "offline",
    "unauthorized",
    "authorizing",
    "connecting",
    "no permissions",
    "bootloader",
    "recovery",
    "rescue",
    "sideload",
    "detached",
    "host",
    "unknown",
];

impl Listing {
    pub fn is_ready(&self) -> bool {
        self.state == READY
    }

    /// What to do about a phone that is not ready.
    pub fn remedy(&self) -> Option<String> {
        let remedy = match self.state.as_str() {
            READY => return None,
            "unauthorized" => "Unlock the phone and accept its \"Allow USB debugging?\" prompt.",
            "authorizing" | "connecting" => "Wait a moment: adb is still connecting to it.",
            "offline" => "Reconnect its cable or Wi-Fi link, or run `adb reconnect offline`.",
            "no permissions" => {
                "Give this account access to the USB device: install Android's udev rules, join the plugdev \
                 group, and plug the phone in again."
            }
            "bootloader" | "recovery" | "rescue" | "sideload" => "Restart the phone into Android.",
            "detached" => "Run `adb attach` to give it back to this adb server.",
            _ => "Reconnect it, and check that it has started Android with USB debugging on.",
        };
        Some(remedy.to_owned())
    }

    /// adb lists a new connection as `offline` until the phone's banner arrives.
    pub(super) fn is_in_handshake(&self) -> bool {
        matches!(self.state.as_str(), "offline" | "connecting" | "authorizing")
    }

    /// Reads the short or the long form. An odd line never hides the others.
    pub(super) fn parse_all(list: &str) -> Arc<[Self]> {
        list.lines().map(str::trim).filter(|line| !line.is_empty()).map(Self::parse).collect()
    }

    fn parse(line: &str) -> Self {
        let gaps = || line.match_indices([' ', '\t']).map(|(gap, _)| (&line[..gap], &line[gap + 1..]));
        let known = gaps().find_map(|(serial, rest)| {
            let begins = |state: &&str| {
                rest.strip_prefix(state)
                    .is_some_and(|after| after.is_empty() || after.starts_with([' ', ';']))
            };
            Some((serial, STATES.into_iter().find(begins)?, rest))
        });
        let (serial, state, details) = known.unwrap_or_else(|| {
            let (serial, rest) = line.split_once('\t').or_else(|| gaps().next()).unwrap_or((line, ""));
            (serial, rest.split_whitespace().next().unwrap_or("unknown"), rest)
        });
        let detail = |name| details.split_whitespace().find_map(|word| word.strip_prefix(name));
        Self {
            // Trimming at every gap would take the square of a run of spaces.
            serial: serial.trim_end().to_owned(),
            state: state.to_owned(),
            model: detail("model:").map(|model| model.replace('_', " ")),
            transport_id: detail("transport_id:").and_then(|id| id.parse().ok()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, serial: &str, state: &str, model: Option<&str>, transport_id: Option<u64>) {
        let listing = Listing::parse(line);
        let (serial, state, model) = (serial.to_owned(), state.to_owned(), model.map(str::to_owned));
        assert_eq!(listing, Listing { serial, state, model, transport_id });
        assert_eq!(listing.remedy().is_none(), listing.is_ready());
    }

    #[test]
    fn reads_odd_lines() {
        check(
            "A1    device usb:1 model:Pixel_8 device:x transport_id:7",
            "A1",
            "device",
            Some("Pixel 8"),
            Some(7),
        );
        check("A1\tunauthorized", "A1", "unauthorized", None, None);
        let wireless = "adb-R5 (2)._adb-tls-connect._tcp";
        check(&format!("{wireless} device transport_id:2"), wireless, "device", None, Some(2));
        check("(no serial number)  offline", "(no serial number)", "offline", None, None);
        check("A1 no permissions (is the device known?); see [x]", "A1", "no permissions", None, None);
        check("A1   hibernating transport_id:3", "A1", "hibernating", None, Some(3));
        check("A1", "A1", "unknown", None, None);
    }
}
