//! The parts of the `info` capability that tell of the hardware, and of apps and their processes.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_android::{self as android, Info};
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::hardware::{Battery, BatteryRow, CpuTimes, DisplayMetrics, Metrics};
use tapgate_sandbox::wit::processes::{Activity, Figures, Memory, PackageDetails};
use tapgate_sandbox::wit::types::Display;
use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, at_most, check_package};
use crate::Result;
use crate::devices::{Convert, Link};

/// Several times what a phone with a few hundred apps reports.
const MOST_ROWS: usize = 20_000;
const LONGEST_INTERVAL_MS: usize = 60_000;

/// Each of the phone's users has this many uids.
const UIDS_PER_USER: i64 = android::UIDS_PER_USER as i64;

#[async_trait]
impl tapgate_sandbox::Hardware for Capabilities {
    async fn properties(&mut self) -> Answer<Vec<(String, String)>> {
        let hidden = self.hidden(Capability::Info, About::Phone).await?;
        let properties = self.inquire(About::Phone, async |info| info.properties().await).await?;
        let shown =
            |(name, value): &(String, String)| !hidden.is_named_in(name) && !hidden.is_named_in(value);
        Ok(properties.into_iter().filter(shown).take(MOST_ROWS).collect())
    }

    async fn get_battery(&mut self) -> Answer<Option<Battery>> {
        Ok(self.inquire(About::Phone, async |info| info.battery().await).await?.map(|battery| Battery {
            percent: battery.percent,
            status: battery.status.into(),
            health: battery.health.into(),
            charger: battery.charger.map(Into::into),
            tenths_celsius: battery.celsius.map(|celsius| (celsius * 10.0).round() as i32),
            millivolts: battery.millivolts,
        }))
    }

    async fn battery_statistics(&mut self) -> Answer<Vec<BatteryRow>> {
        let hidden = self.hidden(Capability::Info, About::Phone).await?;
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

    async fn display_state(&mut self) -> Answer<Display> {
        let reading = self.reading(Capability::Info, About::Phone, async |link| link.driver.display().await);
        Ok(reading.await?.convert())
    }

    async fn get_display_metrics(&mut self) -> Answer<DisplayMetrics> {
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

    async fn get_cpu_times(&mut self) -> Answer<CpuTimes> {
        let android::CpuTimes { user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice } =
            self.inquire(About::Phone, async |info| info.cpu_times().await).await?;
        Ok(CpuTimes { user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice })
    }

    async fn cpu_percent(&mut self, interval_ms: u32) -> Answer<f64> {
        at_most("`interval` in ms", interval_ms as usize, LONGEST_INTERVAL_MS)?;
        let interval = Duration::from_millis(interval_ms.into());
        let earlier = self.inquire(About::Phone, async |info| info.cpu_times().await).await?;
        self.lease.release_if_long(interval);
        tokio::time::sleep(interval).await;
        Ok(self
            .inquire(About::Phone, async |info| info.cpu_times().await)
            .await?
            .busy_percent_since(&earlier))
    }

    async fn cpu_count(&mut self) -> Answer<u32> {
        Ok(self.inquire(About::Phone, async |info| info.cpu_count().await).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Processes for Capabilities {
    async fn details(&mut self, package: String) -> Answer<Option<PackageDetails>> {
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

    async fn top_activities(&mut self) -> Answer<Vec<Activity>> {
        let hidden = self.hidden(Capability::Info, About::Phone).await?;
        let activities = self.inquire(About::Phone, async |info| info.top_activities().await).await?;
        // Android lists the one in front last.
        let shown = activities.into_iter().rev().filter(|activity| !hidden.has(&activity.package));
        Ok(shown.map(|android::Activity { package, class, pid }| Activity { package, class, pid }).collect())
    }

    async fn get_memory(&mut self, package: String) -> Answer<Option<Memory>> {
        let about = About::App(check_package(&package)?);
        Ok(self.inquire(about, async |info| info.memory(&package).await).await?.map(|memory| Memory {
            pss: memory.pss,
            private_dirty: memory.private_dirty,
            private_clean: memory.private_clean,
            swapped_dirty: memory.swapped_dirty,
            heap_size: memory.heap_size,
            heap_alloc: memory.heap_alloc,
            heap_free: memory.heap_free,
        }))
    }

    async fn pid(&mut self, package: String) -> Answer<Option<u32>> {
        let about = About::App(check_package(&package)?);
        Ok(self.inquire(about, async |info| info.pid(&package).await).await?)
    }

    async fn process(&mut self, pid: u32) -> Answer<Figures> {
        self.check_process(pid).await?;
        Ok(figures(self.inquire(About::Phone, async |info| info.process(pid).await).await?))
    }

    async fn threads(&mut self, pid: u32) -> Answer<Vec<Figures>> {
        self.check_process(pid).await?;
        let threads = self.inquire(About::Phone, async |info| info.threads(pid).await).await?;
        Ok(threads.into_iter().take(MOST_ROWS).map(figures).collect())
    }
}

impl Capabilities {
    async fn inquire<T>(
        &mut self,
        about: About<'_>,
        read: impl AsyncFnOnce(Info) -> android::Result<T>,
    ) -> Result<T> {
        self.reading(Capability::Info, about, async |link: &mut Link| read(link.service(Info::new)).await)
            .await
    }

    async fn check_process(&mut self, pid: u32) -> Result<()> {
        let hidden = self.hidden(Capability::Info, About::Phone).await?;
        if !hidden.has_apps() {
            return Ok(());
        }
        // A thread's id opens its process's figures too, and is not listed.
        match self.inquire(About::Phone, async |info| info.process_names().await).await?.get(&pid) {
            Some(name) if !hidden.is_named_in(name) => Ok(()),
            _ => Err(self.refuse(format!(
                "{pid} is no process that it may see, since some apps are blocked. Look up the app's present id."
            ))),
        }
    }
}

fn figures(android::ProcessFigures { id, name, user_time, system_time }: android::ProcessFigures) -> Figures {
    Figures { id, name, user_time, system_time }
}
