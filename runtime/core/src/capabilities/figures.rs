//! The parts of the `info` capability that tell of the hardware, and of apps and their processes.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_android::{self as android, Info};
use tapgate_devices::Convert;
use tapgate_home::check_package;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::hardware::{Battery, BatteryRow, CpuTimes, DisplayMetrics, Metrics};
use tapgate_sandbox::wit::processes::{Activity, Figures, Memory, PackageDetails};
use tapgate_sandbox::wit::types::Display;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::Result;
use crate::gate::About;

/// Several times what a phone with a few hundred apps reports.
const MOST_ROWS: usize = 20_000;
const LONGEST_INTERVAL_MS: usize = 60_000;

/// Each of the phone's users has this many uids.
const UIDS_PER_USER: i64 = android::UIDS_PER_USER as i64;

#[async_trait]
impl tapgate_sandbox::Hardware for Capabilities {
    async fn properties(&mut self) -> HostResult<Vec<(String, String)>> {
        let hidden = self.gate.hidden(Capability::Info, About::Phone).await?;
        let properties = self.inquire(About::Phone, async |info| info.properties().await).await?;
        let shown =
            |(name, value): &(String, String)| !hidden.is_named_in(name) && !hidden.is_named_in(value);
        Ok(properties.into_iter().filter(shown).take(MOST_ROWS).collect())
    }

    async fn get_battery(&mut self) -> HostResult<Option<Battery>> {
        Ok(self.inquire(About::Phone, async |info| info.battery().await).await?.map(|battery| Battery {
            percent: battery.percent,
            status: battery.status.into(),
            health: battery.health.into(),
            charger: battery.charger.map(Into::into),
            tenths_celsius: battery.celsius.map(|celsius| (celsius * 10.0).round() as i32),
            millivolts: battery.millivolts,
        }))
    }

    async fn battery_statistics(&mut self) -> HostResult<Vec<BatteryRow>> {
        let hidden = self.gate.hidden(Capability::Info, About::Phone).await?;
        let sections = self.inquire(About::Phone, async |info| info.battery_statistics().await).await?;
        let row = |mut row: Vec<String>| {
            let columns = row.drain(4..).collect();
            Some(BatteryRow { uid: row[1].parse().ok()?, section: row.pop()?, columns })
        };
        let mut rows: Vec<BatteryRow> = sections.into_values().flatten().filter_map(row).collect();
        // The `uid` section says which app each of the other rows is about.
        let hidden_id = |row: &BatteryRow| match (&*row.section, &row.columns[..]) {
            ("uid", [uid, package, ..]) if hidden.has(package) => {
                Some(uid.parse::<i64>().ok()? % UIDS_PER_USER)
            }
            _ => None,
        };
        let hidden_ids: HashSet<i64> = rows.iter().filter_map(hidden_id).collect();
        rows.retain(|row| {
            !hidden_ids.contains(&(row.uid % UIDS_PER_USER))
                && !row.columns.iter().any(|column| hidden.is_named_in(column))
        });
        rows.truncate(MOST_ROWS);
        Ok(rows)
    }

    async fn display_state(&mut self) -> HostResult<Display> {
        Ok(self.gate.reader(Capability::Info, About::Phone).await?.display().await?.convert())
    }

    async fn get_display_metrics(&mut self) -> HostResult<DisplayMetrics> {
        let display = self.inquire(About::Phone, async |info| info.display().await).await?;
        let metrics = |android::Size { width, height }, density| Metrics { width, height, density };
        Ok(DisplayMetrics {
            effective: metrics(
                display.override_size.unwrap_or(display.physical_size),
                display.override_density.unwrap_or(display.physical_density),
            ),
            physical: metrics(display.physical_size, display.physical_density),
        })
    }

    async fn get_cpu_times(&mut self) -> HostResult<CpuTimes> {
        Ok(self.inquire(About::Phone, async |info| info.cpu_times().await).await?.convert())
    }

    async fn cpu_percent(&mut self, interval_ms: u32) -> HostResult<f64> {
        at_most("`interval` in ms", interval_ms as usize, LONGEST_INTERVAL_MS)?;
        let interval = Duration::from_millis(interval_ms.into());
        let earlier = self.inquire(About::Phone, async |info| info.cpu_times().await).await?;
        self.gate.lease().release_if_long(interval);
        tokio::time::sleep(interval).await;
        let later = self.inquire(About::Phone, async |info| info.cpu_times().await).await?;
        Ok(later.busy_percent_since(&earlier))
    }

    async fn cpu_count(&mut self) -> HostResult<u32> {
        Ok(self.inquire(About::Phone, async |info| info.cpu_count().await).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Processes for Capabilities {
    async fn details(&mut self, package: String) -> HostResult<Option<PackageDetails>> {
        let about = About::App(check_package(&package)?);
        Ok(self.inquire(about, async |info| info.package(&package).await).await?.map(|app| PackageDetails {
            version_name: app.version_name,
            version_code: app.version_code,
            min_sdk: app.min_sdk,
            target_sdk: app.target_sdk,
            uid: app.uid,
            system: app.system,
            debuggable: app.debuggable,
            requested_permissions: app.requested_permissions.into_iter().collect(),
            granted_permissions: app.granted_permissions.into_iter().collect(),
        }))
    }

    async fn top_activities(&mut self) -> HostResult<Vec<Activity>> {
        let hidden = self.gate.hidden(Capability::Info, About::Phone).await?;
        let activities = self.inquire(About::Phone, async |info| info.top_activities().await).await?;
        // Android lists the one in front last.
        let shown = activities.into_iter().rev().filter(|activity| !hidden.has(&activity.package));
        Ok(shown.map(Convert::convert).collect())
    }

    async fn get_memory(&mut self, package: String) -> HostResult<Option<Memory>> {
        let about = About::App(check_package(&package)?);
        Ok(self.inquire(about, async |info| info.memory(&package).await).await?.map(Convert::convert))
    }

    async fn pid(&mut self, package: String) -> HostResult<Option<u32>> {
        let about = About::App(check_package(&package)?);
        Ok(self.inquire(about, async |info| info.pid(&package).await).await?)
    }

    async fn process(&mut self, pid: u32) -> HostResult<Figures> {
        self.check_process(pid).await?;
        Ok(self.inquire(About::Phone, async |info| info.process(pid).await).await?.convert())
    }

    async fn threads(&mut self, pid: u32) -> HostResult<Vec<Figures>> {
        self.check_process(pid).await?;
        let threads = self.inquire(About::Phone, async |info| info.threads(pid).await).await?;
        Ok(threads.into_iter().take(MOST_ROWS).map(Convert::convert).collect())
    }
}

impl Capabilities {
    async fn inquire<T>(
        &mut self,
        about: About<'_>,
        read: impl AsyncFnOnce(Info) -> android::Result<T>,
    ) -> Result<T> {
        self.gate.reader(Capability::Info, about).await?.info(read).await
    }

    async fn check_process(&mut self, pid: u32) -> Result<()> {
        let hidden = self.gate.hidden(Capability::Info, About::Phone).await?;
        if !hidden.has_apps() {
            return Ok(());
        }
        // A thread's id opens its process's figures too, and is not listed.
        match self.inquire(About::Phone, async |info| info.process_names().await).await?.get(&pid) {
            Some(name) if !hidden.is_named_in(name) => Ok(()),
            _ => Err(self.gate.refuse(format!(
                "{pid} is no process that it may see, since some apps are blocked. Look up the app's present id."
            ))),
        }
    }
}
