//! The battery and the display.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Battery {
    pub percent: u8,
    /// `charging`, `discharging`, `not charging`, `full` or `unknown`.
    pub status: &'static str,
    /// `good`, `overheated`, `dead`, `over voltage`, `failed`, `cold` or `unknown`.
    pub health: &'static str,
    /// `AC`, `USB`, `Wireless` or `Dock`.
    pub charger: Option<&'static str>,
    pub celsius: Option<f32>,
    pub millivolts: Option<u32>,
}

/// Sizes are of the upright screen, however it is turned. An override is what apps and input see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DisplayMetrics {
    pub physical_size: Size,
    pub override_size: Option<Size>,
    /// In dots per inch.
    pub physical_density: u32,
    pub override_density: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

pub(super) fn battery(dump: &str) -> Option<Option<Battery>> {
    let number = |name| value(dump, name)?.parse::<u32>().ok();
    // Android numbers these from 2, after "unknown".
    let word = |name, words: &[&'static str]| {
        number(name).and_then(|code| words.get(code.checked_sub(2)? as usize).copied()).unwrap_or("unknown")
    };
    let battery = Battery {
        percent: (u64::from(number("level")?) * 100 / u64::from(number("scale").unwrap_or(100).max(1)))
            .min(100) as u8,
        status: word("status", &["charging", "discharging", "not charging", "full"]),
        health: word("health", &["good", "overheated", "dead", "over voltage", "failed", "cold"]),
        charger: ["AC", "USB", "Wireless", "Dock"]
            .into_iter()
            .find(|kind| value(dump, &format!("{kind} powered")) == Some("true")),
        celsius: value(dump, "temperature")
            .and_then(|tenths| tenths.parse::<f32>().ok())
            .filter(|tenths| tenths.is_finite())
            .map(|tenths| tenths / 10.0),
        millivolts: number("voltage"),
    };
    Some((value(dump, "present") != Some("false")).then_some(battery))
}

pub(super) fn battery_statistics(dump: &str) -> Option<BTreeMap<String, Vec<Vec<String>>>> {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for line in dump.lines() {
        // Rows of the history have a letter in place of the uid.
        if let [_, uid, _, section, ..] = line.splitn(5, ',').collect::<Vec<_>>()[..]
            && uid.parse::<i64>().is_ok()
        {
            sections.entry(section.to_owned()).or_default().push(columns(line));
        }
    }
    Some(sections).filter(|sections| !sections.is_empty())
}

pub(super) fn display(answers: &str) -> Option<DisplayMetrics> {
    let size = |name| {
        let (width, height) = value(answers, name)?.split_once('x')?;
        Some(Size { width: width.parse().ok()?, height: height.parse().ok()? })
    };
    let density = |name| value(answers, name)?.parse().ok();
    Some(DisplayMetrics {
        physical_size: size("Physical size")?,
        override_size: size("Override size"),
        physical_density: density("Physical density")?,
        override_density: density("Override density"),
    })
}

/// Names are in quotes, and may hold commas.
fn columns(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let columns = line.split(|character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    columns.map(|column| column.trim_matches('"').to_owned()).collect()
}

fn value<'a>(dump: &'a str, name: &str) -> Option<&'a str> {
    dump.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(": "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_the_level_and_reads_frost() {
        let found = battery("Max charging voltage: 9\nlevel: 51\nscale: 255\ntemperature: -25\nstatus: 0")
            .unwrap()
            .unwrap();
        assert_eq!(
            (found.percent, found.celsius, found.millivolts, found.status),
            (20, Some(-2.5), None, "unknown")
        );
    }

    #[test]
    fn a_temperature_is_a_number() {
        for word in ["NaN", "inf", "1e99"] {
            assert_eq!(battery(&format!("level: 1\ntemperature: {word}")).unwrap().unwrap().celsius, None);
        }
    }

    #[test]
    fn groups_statistics_without_the_history() {
        let sections =
            battery_statistics("9,h,0,Bl=9\n9,hsp,0,1,x\n9,10,l,wl,\"a,b\",3\n9,11,l,wl,c,4").unwrap();
        assert_eq!((sections.len(), sections["wl"].len()), (1, 2));
        assert_eq!(sections["wl"][0][4..], ["a,b", "3"]);
    }
}
