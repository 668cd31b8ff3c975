//! Processes: their activities, memory and processor time.

use std::collections::BTreeMap;

use crate::Foreground;
use crate::services::field;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Activity {
    pub package: String,
    /// The full class name.
    pub class: String,
    /// Absent when its process has gone.
    pub pid: Option<u32>,
}

/// In kilobytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub pss: u64,
    pub private_dirty: u64,
    pub private_clean: u64,
    pub swapped_dirty: u64,
    pub heap_size: u64,
    pub heap_alloc: u64,
    pub heap_free: u64,
}

/// Of all cores since the phone started, in hundredths of a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTimes {
    pub user: u64,
    pub nice: u64,
    pub system: u64,
    pub idle: u64,
    pub iowait: u64,
    pub irq: u64,
    pub softirq: u64,
    pub steal: u64,
    pub guest: u64,
    pub guest_nice: u64,
}

/// A process or one of its threads. Times are in hundredths of a second.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessFigures {
    pub id: u32,
    /// The kernel keeps 15 bytes of it.
    pub name: String,
    pub user_time: u64,
    pub system_time: u64,
}

impl CpuTimes {
    /// How busy the cores were between two readings, from 0 to 100.
    pub fn busy_percent_since(&self, earlier: &Self) -> f64 {
        // The guests' time is part of `user` and `nice` already.
        let split = |times: &Self| {
            let busy = [times.user, times.nice, times.system, times.irq, times.softirq, times.steal];
            (busy.iter().map(|&time| time as f64).sum::<f64>(), times.idle as f64 + times.iowait as f64)
        };
        let (now, then) = (split(self), split(earlier));
        // A core that is switched off can take its idle time with it.
        let (busy, idle) = ((now.0 - then.0).max(0.0), (now.1 - then.1).max(0.0));
        100.0 * busy / (busy + idle).max(1.0)
    }
}

pub(super) fn activities(dump: &str) -> Vec<Activity> {
    let activity = |line: &str| {
        let component = line.trim_start().strip_prefix("ACTIVITY ")?.split(' ').next()?;
        let Foreground { package, activity } = Foreground::from_component(component)?;
        Some(Activity { package, class: activity?, pid: field(line, "pid").and_then(|pid| pid.parse().ok()) })
    };
    dump.lines().filter_map(activity).collect()
}

pub(super) fn memory(dump: &str) -> Option<Option<Memory>> {
    if dump.contains("No process found") {
        return Some(None);
    }
    // Android 11 put a column for the resident size before the heap's.
    match numbers_after(dump, "TOTAL ")?[..] {
        [pss, private_dirty, private_clean, swapped_dirty, .., heap_size, heap_alloc, heap_free] => {
            Some(Some(Memory {
                pss,
                private_dirty,
                private_clean,
                swapped_dirty,
                heap_size,
                heap_alloc,
                heap_free,
            }))
        }
        _ => None,
    }
}

/// By pid, which is the second column of `ps`. The name is the last.
pub(super) fn names(listing: &str) -> BTreeMap<u32, String> {
    let process = |line: &str| {
        let mut words = line.split_whitespace();
        Some((words.nth(1)?.parse().ok()?, words.next_back()?.to_owned()))
    };
    listing.lines().filter_map(process).collect()
}

pub(super) fn cpu_times(stat: &str) -> Option<CpuTimes> {
    let [user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice] =
        *numbers_after(stat, "cpu ")?.first_chunk()?;
    Some(CpuTimes { user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice })
}

/// Reads ranges such as `0-3,6`.
pub(super) fn cpu_count(ranges: &str) -> Option<u32> {
    ranges.trim().split(',').try_fold(0_u32, |count, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        count.checked_add(last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?)?.checked_add(1)
    })
}

pub(super) fn figures(stat: &str) -> Option<ProcessFigures> {
    // The name may hold spaces and brackets.
    let (id, rest) = stat.split_once(" (")?;
    let (name, rest) = rest.rsplit_once(") ")?;
    let mut times = rest.split(' ').skip(11).map(|time| time.parse().ok());
    Some(ProcessFigures {
        id: id.parse().ok()?,
        name: name.to_owned(),
        user_time: times.next()??,
        system_time: times.next()??,
    })
}

fn numbers_after(text: &str, start: &str) -> Option<Vec<u64>> {
    let row = text.lines().find_map(|line| line.trim_start().strip_prefix(start))?;
    row.split_whitespace().map(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_versions_columns() {
        assert_eq!(
            memory(" TOTAL 1 2 3 4 5 6 7\n TOTAL: 1"),
            memory(" TOTAL 1 2 3 4 99 5 6 7\n TOTAL PSS: 1")
        );
        assert_eq!(memory(" TOTAL 1 2 3 4 99 5 6 7").unwrap().unwrap().heap_size, 5);
        assert_eq!(names("USER PID PPID NAME\nu0_a1 7 1 9 9 SyS_epoll 00 S a.b"), names("u0_a1  7 a.b"));
        assert_eq!(cpu_count("0-3,6\n"), Some(5));
        let found = figures("7 (a) (b c) S 1 2 3 4 5 6 7 8 9 10 31 32 0").unwrap();
        assert_eq!((&*found.name, found.user_time, found.system_time), ("a) (b c", 31, 32));
    }

    #[test]
    fn busy_time_is_a_share_of_all() {
        let later = cpu_times("cpu  20 0 5 70 5 0 0 0 9 0\ncpu0 1").unwrap();
        assert_eq!(
            (later.busy_percent_since(&CpuTimes::default()), later.busy_percent_since(&later)),
            (25.0, 0.0)
        );
    }
}
