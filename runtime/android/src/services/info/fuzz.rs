//! See [`crate::fuzz`].

use super::{CpuTimes, UIDS_PER_USER, device, package, process};
use crate::apps::is_package;

pub(crate) fn check(text: &str) {
    let lines = text.lines().count();
    if let Some(Some(battery)) = device::battery(text) {
        assert!(battery.percent <= 100 && battery.celsius.is_none_or(f32::is_finite));
    }
    assert!(device::battery_statistics(text).is_none_or(|rows| rows.values().flatten().count() <= lines));
    assert!(device::display(text).is_none() || text.contains("Physical size: "));

    assert!(process::activities(text).iter().all(|activity| is_package(&activity.package)));
    assert!(process::memory(text).flatten().is_none() || !text.contains("No process found"));
    assert!(process::names(text).values().all(|name| !name.is_empty()));
    assert_ne!(process::cpu_count(text), Some(0));
    assert!(text.lines().filter_map(process::figures).all(|figures| text.contains(&figures.name)));
    if let Some(times) = process::cpu_times(text) {
        assert!((0.0..=100.0).contains(&times.busy_percent_since(&CpuTimes::default()).round()));
    }

    let name = text.split_once("  Package [").and_then(|(_, rest)| rest.split(']').next()).unwrap_or("a");
    for user in [0, 10] {
        assert!(package::parse(text, name, user).is_none_or(|details| details.uid >= user * UIDS_PER_USER));
    }
}
