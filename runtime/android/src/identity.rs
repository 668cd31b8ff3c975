//! What a phone says about itself.

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The same over USB and Wi-Fi. Absent where the phone has none of its own.
    pub hardware_serial: Option<String>,
    /// The name of the virtual device that an emulator runs, which is the same on any port.
    pub avd: Option<String>,
    /// Changes with every restart.
    pub boot_id: Option<String>,
    pub model: String,
    /// The Android version as people know it, such as `14`.
    pub release: String,
    pub api: u32,
}

/// Whole product lines ship with one of these, and every emulator of one version with the last.
const SHARED_SERIALS: [&str; 3] = ["UNKNOWN", "0123456789ABCDEF", "EMULATOR"];

impl Identity {
    /// One listing of every property costs a phone less than a process for each.
    pub(crate) const COMMAND: &str = "getprop; cat /proc/sys/kernel/random/boot_id";

    /// At another resolution than their default, older Samsung phones give the helper a part of the screen in a
    /// picture of the right size, so nothing in the picture shows it.
    pub(crate) fn may_crop_screenshots(&self) -> bool {
        self.api <= 29 && ["SM-", "SAMSUNG", "SC-", "SCV"].iter().any(|start| self.model.starts_with(start))
    }

    pub(crate) fn parse(output: &str) -> Result<Self> {
        let property = |name: &str| {
            let value = properties(output).find(|(found, _)| *found == name).map(|(_, value)| value);
            value.map(str::trim).filter(|value| !value.is_empty())
        };
        let api = property("ro.build.version.sdk").and_then(|api| api.parse().ok()).ok_or_else(|| {
            Error::failed("The device does not give an Android version. Wait until Android has started.")
        })?;
        let is_own =
            |serial: &&str| !SHARED_SERIALS.iter().any(|shared| serial.to_uppercase().starts_with(shared));
        let is_uuid = |line: &&str| {
            line.len() == 36 && line.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        };
        let serials = ["ro.serialno", "ro.boot.serialno"].into_iter();
        // The first is that of Android 12 and later.
        let avds = ["ro.boot.qemu.avd_name", "ro.kernel.qemu.avd_name"].into_iter();
        let is_name = |name: &&str| name.len() <= 255 && !name.contains(char::is_control);
        Ok(Self {
            avd: avds.filter_map(property).find(is_name).map(str::to_owned),
            hardware_serial: serials.filter_map(property).find(is_own).map(str::to_owned),
            boot_id: output.lines().next_back().map(str::trim).filter(is_uuid).map(str::to_owned),
            model: property("ro.product.model").unwrap_or("Android device").to_owned(),
            release: property("ro.build.version.release").unwrap_or("unknown").to_owned(),
            api,
        })
    }
}

/// The names and values that `getprop` lists. A value may have several lines.
pub(crate) fn properties(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    listing.split("\n[").filter_map(|entry| {
        let (name, rest) = entry.split_once("]: [")?;
        let end = rest.find("]\n").or_else(|| rest.rfind(']'))?;
        Some((name.trim_start_matches('['), &rest[..end]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(lines: &str, serial: Option<&str>, boot_id: Option<&str>) {
        let identity = Identity::parse(&format!("[ro.build.version.sdk]: [34]\n{lines}")).unwrap();
        assert_eq!((identity.hardware_serial.as_deref(), identity.boot_id.as_deref()), (serial, boot_id));
    }

    #[test]
    fn only_older_samsung_phones_are_distrusted_with_screenshots() {
        let may_crop = |(model, api)| {
            let properties = format!("[ro.build.version.sdk]: [{api}]\n[ro.product.model]: [{model}]\n");
            Identity::parse(&properties).unwrap().may_crop_screenshots()
        };
        assert_eq!([("SM-G965F", 26), ("SM-S911B", 34), ("Pixel 2", 26)].map(may_crop), [true, false, false]);
    }

    #[test]
    fn an_emulator_of_any_version_names_its_avd() {
        let avd = |line| Identity::parse(&format!("[ro.build.version.sdk]: [30]\n{line}\n")).unwrap().avd;
        for line in ["[ro.boot.qemu.avd_name]: [Pixel_8]", "[ro.kernel.qemu.avd_name]: [Pixel_8]"] {
            assert_eq!(avd(line).as_deref(), Some("Pixel_8"));
        }
        assert_eq!(["[ro.boot.qemu.avd_name]: []", "[ro.kernel.qemu]: [1]"].map(avd), [None, None]);
    }

    #[test]
    fn takes_only_what_tells_phones_apart() {
        let boot = "0f8fad5b-d9cb-469f-a165-70867728950e";
        check(&format!("[ro.serialno]: [R5C1]\n{boot}\n"), Some("R5C1"), Some(boot));
        check("[ro.boot.serialno]: [B2]\n[ro.serialno]: []\n", Some("B2"), None);
        check("[ro.serialno]: [0123456789abcdef]\n", None, None);
        check("[ro.serialno]: [EMULATOR35X1X4X0]\n", None, None);
        assert!(Identity::parse("sh: getprop: not found\n").is_err());
    }
}
