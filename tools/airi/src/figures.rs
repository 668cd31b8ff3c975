//! The processor, the battery and the display.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_host_api::host::hardware::{self, Metrics};
use tapgate_host_api::host::processes::{self, Figures};
use tapgate_host_api::{Phone, Reply, Result, tool};

use crate::answer::{each, record, with_fields};
use crate::utils::Process;

/// Some clients drop a result of over 1 MiB, counted with its quotes escaped.
const LARGEST_STATISTICS: usize = 500_000;

/// Get the processor's time in each state since the phone started, in hundredths of a second.
#[tool(read, uses(info), unlisted)]
fn cpu_times(_: &Phone) -> Result<Reply> {
    let times = hardware::get_cpu_times()?;
    Ok(record(&json!({
        "user": times.user,
        "nice": times.nice,
        "system": times.system,
        "idle": times.idle,
        "iowait": times.iowait,
        "irq": times.irq,
        "softirq": times.softirq,
        "stealstolen": times.steal,
        "guest": times.guest,
        "guest_nice": times.guest_nice,
    })))
}

/// Get the same figures as cpu_times.
#[tool(read, uses(info), unlisted)]
fn cpu_total(phone: &Phone) -> Result<Reply> {
    cpu_times(phone)
}

#[derive(Deserialize, JsonSchema)]
struct Interval {
    /// How long to measure, in seconds
    #[serde(default = "one_second")]
    #[schemars(range(min = 0, max = 60))]
    interval: f64,
}

/// Measure how busy the processor is, from 0 to 100.
#[tool(read, uses(info), unlisted, timeout_ms = 80_000)]
fn cpu_percent(_: &Phone, Interval { interval }: Interval) -> Result<Reply> {
    let percent = hardware::cpu_percent((interval * 1000.0) as u32)?;
    Ok(each([json!((percent * 100.0).round() / 100.0)]))
}

/// Get the number of processor cores.
#[tool(read, uses(info), unlisted)]
fn cpu_count(_: &Phone) -> Result<Reply> {
    Ok(each([hardware::cpu_count()?]))
}

/// Get a process's name and processor time, in hundredths of a second.
#[tool(read, uses(info), unlisted)]
fn cpu_process(_: &Phone, Process { pid }: Process) -> Result<Reply> {
    Ok(record(&times_of(&processes::process(pid)?)))
}

/// Get the name and processor time of each of a process's threads, by thread id.
#[tool(read, uses(info), unlisted)]
fn cpu_threads(_: &Phone, Process { pid }: Process) -> Result<Reply> {
    let threads = processes::threads(pid)?;
    Ok(each([threads.iter().map(|thread| (thread.id.to_string(), times_of(thread))).collect::<Value>()]))
}

/// Get the battery's charge in percent. Empty if there is no battery.
#[tool(read, uses(info), unlisted)]
fn battery_level(_: &Phone) -> Result<Reply> {
    Ok(each(hardware::get_battery()?.map(|battery| battery.percent)))
}

/// Get the rows of `dumpsys batterystats -c`, by section. It can be long.
#[tool(read, uses(info), unlisted)]
fn battery_stats(_: &Phone) -> Result<Reply> {
    let (mut sections, mut size, mut left_out) = (BTreeMap::<String, Vec<Value>>::new(), 0, 0);
    for row in hardware::battery_statistics()? {
        let fields = json!({"uid": row.uid, "values": row.columns});
        let rows = sections.entry(row.section).or_default();
        size += fields.to_string().len();
        if size <= LARGEST_STATISTICS || rows.is_empty() {
            rows.push(fields);
        } else {
            left_out += 1;
        }
    }
    let note =
        (left_out > 0).then(|| format!("{left_out} rows of the last sections were left out for size."));
    Ok(each([json!(sections).to_string()].into_iter().chain(note)))
}

/// Get the screen's width and height in device pixels, in its natural orientation.
#[tool(read, uses(info), unlisted)]
fn wm_size(_: &Phone) -> Result<Reply> {
    let Metrics { width, height, .. } = hardware::get_display_metrics()?.effective;
    Ok(with_fields(each([width, height]), &json!({"width": width, "height": height})))
}

/// Get the screen's density, in dots per inch.
#[tool(read, uses(info), unlisted)]
fn wm_density(_: &Phone) -> Result<Reply> {
    Ok(each([hardware::get_display_metrics()?.effective.density]))
}

/// The name keeps the brackets that the kernel puts around it.
fn times_of(figures: &Figures) -> Value {
    json!({"name": format!("({})", figures.name), "utime": figures.user_time, "stime": figures.system_time})
}

fn one_second() -> f64 {
    1.0
}
